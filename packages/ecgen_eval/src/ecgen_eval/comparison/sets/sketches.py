"""Small copies of recordings, and the search for the one that is most like another.

Two signatures that ignore shift and gain pick candidates from the whole training set. The waveforms
of each candidate pair are then correlated at every shift. None of it needs beats, so the training
set, usually by far the largest, is never delineated.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy import fft

from biocore import progress
from biocore.dsp import resample
from biocore.parallel import thread_map
from ecgen_eval.comparison.sets.common_format import COARSE_RATE, AlignedSet, coarse

SKETCH_RATE = 50.0
_SKETCH_SECONDS = 12
_SKETCH_CUTOFF_HZ = 18
_CANDIDATES = 3  # per signature
_SKETCHES_PER_BATCH = 32  # their candidates' spectra then stay in the processor's cache
_SHAPE_LAGS = (0, 1, 2, 4, 8)  # samples
_FINER = 4  # shifts are tried at this many per sample


class Matches(NamedTuple):
    """Each query's best match: its position, 1 - correlation, and how much later it is, in s."""

    record: np.ndarray
    distance: np.ndarray
    shift: np.ndarray


@dataclass(frozen=True, eq=False)
class SketchIndex:
    """The sketches of a whole set, ready to be searched."""

    aligned: AlignedSet
    sketches: np.ndarray
    signatures: list[np.ndarray]

    @classmethod
    def build(cls, aligned: AlignedSet, n_jobs: int | None) -> SketchIndex:
        """Read a set, a batch at a time."""

        def describe(records: np.ndarray) -> list[np.ndarray]:
            sketches = sketch(coarse(aligned.read(records), aligned.common.fs))
            return [sketches, *_signatures(sketches)]

        batches = aligned.batches()
        parts = []
        for part in thread_map(describe, batches, n_jobs):
            parts.append(part)
            progress.report("reading the training set", len(parts), len(batches))
        sketches, *signatures = map(np.concatenate, zip(*parts, strict=True))
        return cls(aligned, sketches, signatures)

    def search(self, queries: np.ndarray, n_jobs: int | None, ignore_under: float = -1) -> Matches:
        """Return the best match of each sketch, leaving out any nearer than `ignore_under`."""
        batches = np.split(queries, range(_SKETCHES_PER_BATCH, len(queries), _SKETCHES_PER_BATCH))
        parts = []
        for part in thread_map(lambda batch: self._search(batch, ignore_under), batches, n_jobs):
            parts.append(part)
            progress.report("searching for copies", len(parts), len(batches))
        return Matches(*map(np.concatenate, zip(*parts, strict=True)))

    def _search(self, queries: np.ndarray, ignore_under: float) -> Matches:
        count = min(_CANDIDATES, len(self.sketches))
        shortlists = [
            np.argpartition(-wanted @ known.T, count - 1, axis=1)[:, :count]
            for wanted, known in zip(_signatures(queries), self.signatures, strict=True)
        ]
        candidates = np.hstack(shortlists)
        correlation, shift = _correlate(queries, self.sketches[candidates])
        distance = np.where(1 - correlation < ignore_under, 1, 1 - correlation)
        best = np.arange(len(queries)), distance.argmin(axis=1)
        return Matches(candidates[best], distance[best], shift[best])


def sketch(coarse_leads: np.ndarray) -> np.ndarray:
    """Return the start of (N, leads, samples) as float16 at `SKETCH_RATE`, each lead at unit SD."""
    start = coarse_leads[:, :, : round(_SKETCH_SECONDS * COARSE_RATE)]
    slow = resample(start, COARSE_RATE, SKETCH_RATE, _SKETCH_CUTOFF_HZ)
    return (slow / (slow.std(axis=2, keepdims=True) + 1e-12)).astype(np.float16)


def _signatures(sketches: np.ndarray) -> list[np.ndarray]:
    """The ripple of the spectrum, set by the beats' times, and the leads' lagged products."""
    leads = sketches.astype(np.float32)
    n_samples = leads.shape[2]
    size = 1 << (n_samples - 2).bit_length()  # the same for lengths that differ by rounding
    spectrum = np.sqrt(np.abs(fft.rfft(leads, size)).sum(axis=1))
    slopes = np.diff(leads, axis=2)
    products = [
        slopes[:, :, lag:] @ slopes[:, :, : slopes.shape[2] - lag].swapaxes(1, 2)
        for lag in _SHAPE_LAGS
    ]
    signatures = [np.diff(spectrum, axis=1), np.hstack(products).reshape(len(leads), -1)]
    return [rows / (np.linalg.norm(rows, axis=1, keepdims=True) + 1e-20) for rows in signatures]


def _correlate(queries: np.ndarray, candidates: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The best correlation of (Q, L, T) with (Q, C, L, T) that overlaps half, and its shift, s."""
    n_samples = min(queries.shape[-1], candidates.shape[-1])
    first = queries[:, None, :, :n_samples].astype(np.float32)
    second = candidates[..., :n_samples].astype(np.float32)
    most_shift = n_samples // 2
    size = fft.next_fast_len(n_samples + most_shift, real=True)
    steps = np.arange(-most_shift * _FINER, most_shift * _FINER)
    shifts = steps / _FINER
    cross_spectrum = (fft.rfft(first, size).conj() * fft.rfft(second, size)).sum(axis=2)
    products = _FINER * fft.irfft(cross_spectrum, _FINER * size)[..., steps]
    energies = _overlap_energy(first, -shifts) * _overlap_energy(second, shifts)
    correlation = products / np.sqrt(energies)
    best_shifts = shifts[correlation.argmax(axis=-1)]
    return np.minimum(correlation.max(axis=-1), 1), best_shifts / SKETCH_RATE


def _overlap_energy(signals: np.ndarray, shifts: np.ndarray) -> np.ndarray:
    """The energy of (Q, C, L, T) that still overlaps its partner at each shift."""
    power = np.square(signals).sum(axis=2)
    running = np.cumulative_sum(power, axis=-1, include_initial=True)
    starts = np.floor(np.maximum(shifts, 0)).astype(int)
    stops = np.ceil(power.shape[-1] + np.minimum(shifts, 0)).astype(int)
    # A quiet overlap, such as a padded end, must not pass for a match.
    least = 0.25 * running[..., -1:]
    return np.maximum(running[..., stops] - running[..., starts], least) + 1e-10
