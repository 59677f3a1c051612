"""Which synthetic recordings are copies of training recordings?

Two signatures that ignore shift and gain, the median beat and the magnitude spectrum, pick candidates from the whole
training set. The waveforms of each candidate pair are then correlated at every shift.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy import fft, stats

from biocore import progress
from biocore.parallel import thread_map
from ecgen_eval.comparison.evidence import COPY_ALPHA, Test, score
from ecgen_eval.comparison.profiles import SKETCH_RATE, Profile

_CANDIDATES = 3  # per signature
_QUERIES_PER_BATCH = 128
_MOST_FOR_CALIBRATION = 5000
_FINER = 4  # shifts are tried at this many per sample
_IDENTICAL = 1e-4  # a real recording this close to a training one is that recording
_MOST_DISTANCE = 0.1  # 1 - correlation
_CLOSER_THAN_REAL = 0.4


@dataclass(frozen=True)
class Matches:
    """Each query's best training recording: its row, 1 - correlation, and how many seconds later it shows the same."""

    row: np.ndarray
    distance: np.ndarray
    shift: np.ndarray


def memorisation(
    real: Profile, synthetic: Profile, train: Profile, rng: np.random.Generator, n_jobs: int | None
) -> Iterator[Test]:
    """List the synthetic recordings that are far closer to a training recording than real ones from outside it come."""
    calibration = rng.permutation(len(real))[:_MOST_FOR_CALIBRATION]
    signatures = _signatures(train, np.arange(len(train)))
    outside = _best_matches(real, calibration, train, signatures, _IDENTICAL, n_jobs).distance
    found = _best_matches(synthetic, np.arange(len(synthetic)), train, signatures, -1.0, n_jobs)
    more_tries = min(1, len(outside) / len(synthetic)) ** 0.2
    limit = min(
        _MOST_DISTANCE, _CLOSER_THAN_REAL * more_tries * np.quantile(outside, 0.005, method="lower")
    )
    copies, alike = np.flatnonzero(found.distance < limit), int((outside < limit).sum())
    p = stats.fisher_exact(
        [[len(copies), len(synthetic) - len(copies)], [alike, len(outside) - alike]],
        alternative="greater",
    ).pvalue
    message = (
        f"{len(copies)} of {len(synthetic)} synthetic recordings ({len(copies) / len(synthetic):.1%}) "
        f"are copies of training recordings, with a correlation over {1 - limit:.3f}; "
        f"{alike or 'none'} of {len(outside)} real ones from outside it are as close"
    )
    certain = len(copies) > 0 and (not alike or p < COPY_ALPHA)
    yield score(
        "memorisation",
        "share copied from training",
        len(copies) / len(synthetic),
        alike / len(outside),
        message=message,
        certain=certain,
    )
    yield score(
        "memorisation",
        "median correlation with the nearest training recording",
        1 - np.median(found.distance),
        1 - np.median(outside),
    )
    for row in copies[np.argsort(found.distance[copies], kind="stable")].tolist():
        source = int(found.row[row])
        names = {
            "synthetic_record": synthetic.dataset.record_name(row),
            "train_record": train.dataset.record_name(source),
        }
        pair = {
            "synthetic_idx": row,
            "train_idx": source,
            **names,
            "correlation": 1 - found.distance[row],
            "shift_seconds": found.shift[row],
        }
        yield Test("copies", "memorisation", pair)


def _signatures(profile: Profile, rows: np.ndarray) -> list[np.ndarray]:
    beats = np.diff(
        np.nan_to_num(profile["beats"][rows][:, :, ::2]), axis=2
    )  # the slope, which wander does not move
    beats /= np.linalg.norm(beats, axis=2, keepdims=True) + 1e-20
    size = 1 << (profile["sketch"].shape[2] - 2).bit_length()
    parts = np.array_split(rows, 1 + len(rows) // 512)
    spectra = np.concatenate(
        [
            np.sqrt(np.abs(fft.rfft(profile["sketch"][part].astype(np.float32), size)).sum(axis=1))
            for part in parts
        ]
    )
    signatures = [beats.reshape(len(rows), -1), np.diff(spectra, axis=1)]
    return [
        signature / (np.linalg.norm(signature, axis=1, keepdims=True) + 1e-20)
        for signature in signatures
    ]


def _best_matches(
    queries: Profile,
    rows: np.ndarray,
    train: Profile,
    signatures: list[np.ndarray],
    ignore_under: float,
    n_jobs: int | None,
) -> Matches:
    count = min(_CANDIDATES, len(train))

    def search(batch: np.ndarray) -> np.ndarray:
        likeness = [
            own @ others.T
            for own, others in zip(_signatures(queries, batch), signatures, strict=True)
        ]
        candidates = np.hstack(
            [np.argpartition(-scores, count - 1, axis=1)[:, :count] for scores in likeness]
        )
        correlation, shift = _correlate(queries["sketch"][batch], train["sketch"][candidates])
        distance = np.where(1 - correlation < ignore_under, 1, 1 - correlation)
        best = np.arange(len(batch)), distance.argmin(axis=1)
        return np.array([candidates[best], distance[best], shift[best]])

    batches, parts = np.array_split(rows, -(-len(rows) // _QUERIES_PER_BATCH)), []
    for part in thread_map(search, batches, n_jobs):
        parts.append(part)
        progress.report("searching for copies", len(parts), len(batches))
    return Matches(*np.hstack(parts))


def _correlate(queries: np.ndarray, candidates: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The best correlation of (Q, L, T) with (Q, C, L, T) at any shift that overlaps half, and that shift in s."""
    n = min(queries.shape[-1], candidates.shape[-1])
    first, second = (
        queries[:, None, :, :n].astype(np.float32),
        candidates[..., :n].astype(np.float32),
    )
    size, lags = (
        fft.next_fast_len(n + n // 2, real=True),
        np.arange(-(n // 2) * _FINER, (n // 2) * _FINER),
    )
    products = (
        _FINER
        * fft.irfft(
            (fft.rfft(first, size).conj() * fft.rfft(second, size)).sum(axis=2), _FINER * size
        )[..., lags]
    )

    def overlap_energy(signal: np.ndarray, lag: np.ndarray) -> np.ndarray:
        total = np.pad(np.cumsum(np.square(signal).sum(axis=2), axis=-1), ((0, 0), (0, 0), (1, 0)))
        start, stop = (
            np.floor(np.maximum(lag, 0)).astype(int),
            np.ceil(n + np.minimum(lag, 0)).astype(int),
        )
        # A quiet overlap, such as a padded end, must not pass for a match.
        return np.maximum(total[..., stop] - total[..., start], 0.25 * total[..., -1:]) + 1e-10

    correlation = products / np.sqrt(
        overlap_energy(first, -lags / _FINER) * overlap_energy(second, lags / _FINER)
    )
    return np.minimum(correlation.max(axis=-1), 1), lags[correlation.argmax(axis=-1)] / (
        _FINER * SKETCH_RATE
    )
