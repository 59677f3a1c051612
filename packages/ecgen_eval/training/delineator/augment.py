"""One training example: a warped cut of some leads of a record, spoilt in the ways that recordings are."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
from corpus import RATE as CORPUS_RATE
from corpus import Record
from labels import draw
from noise_bank import NoiseBank
from reshape import reshaped

from biocore.dsp import resample
from ecgen_eval.features.delineator.conditioning import RATE, condition
from ecgen_eval.features.supplied.marks import ABSENT, consensus

LENGTH = 1024  # samples at the network's rate
_FINE = np.arange(4 * LENGTH)


class Example(NamedTuple):
    """The network's input and its targets; NaN targets are unknown."""

    leads: np.ndarray  # (L, LENGTH)
    tracks: np.ndarray  # (4, 2 LENGTH)
    gates: np.ndarray  # (L, LENGTH / 16)


def make_example(
    record: Record,
    n_leads: int,
    noise: NoiseBank,
    rng: np.random.Generator,
    *,
    clean: bool,
    finely_marked: bool,
) -> Example:
    """Cut and spoil `n_leads` of a record.

    `clean` says that its leads are known to be readable as they are. A `finely_marked` record, with cardiologists'
    boundaries, is often reshaped, and less often given the noise that would blur what those teach.
    """
    chosen = rng.permutation(len(record.signal))[:n_leads]
    if rng.random() < 0.25 and _has_wide_qrs(record):
        record, chosen = _paced(record, chosen, rng), np.arange(n_leads)
    elif finely_marked and rng.random() < 0.6:
        record, chosen = reshaped(record, chosen, rng), np.arange(n_leads)
    signal, positions = _warped_cut(record, chosen, rng)
    size = np.maximum(
        np.abs(np.diff(signal, axis=1)).max(axis=1, keepdims=True) * 1.6, 1e-6
    )  # near the QRS's height
    gates = np.full((n_leads, LENGTH), 1.0 if clean else np.nan)
    if rng.random() < (0.6 if finely_marked else 1):
        _add_noise(signal, gates, size, noise, rng)

    kept = np.ones(n_leads, bool)
    if n_leads > 1 and rng.random() < 0.3:
        for lead in range(min(rng.geometric(0.6 if rng.random() < 0.8 else 0.15), n_leads - 1)):
            span = slice(None) if rng.random() < 0.6 else _random_span(rng)
            _destroy(signal[lead], span, size[lead], noise.not_ecg + 3 * noise.bad_leads, rng)
            gates[lead, span], kept[lead] = 0, span != slice(None)
    tracks = _targets(record.marks_of(chosen[kept]), record.complete, positions)

    if rng.random() < 0.1:
        span = slice(0, LENGTH) if rng.random() < 0.4 else _random_span(rng)
        state, sources = rng.integers(1 << 32), [noise.not_ecg[rng.integers(len(noise.not_ecg))]]
        for lead in range(n_leads):
            _destroy(signal[lead], span, size[lead], sources, rng, np.random.default_rng(state))
        gates[:, span] = 0
        tracks[:, max(0, 2 * span.start - 30) : 2 * span.stop + 30] = np.nan
        tracks[
            :, 2 * span.start + 10 * (span.start > 0) : 2 * span.stop - 10 * (span.stop < LENGTH)
        ] = 0

    length = (
        LENGTH if rng.random() < 0.8 else rng.integers(250, LENGTH)
    )  # short records end in padding
    leads, conditioned = np.zeros((n_leads, LENGTH), np.float32), condition(signal[:, :length])
    leads[:, : conditioned.shape[1]] = conditioned
    tracks[:, 2 * length :], gates[:, length:] = np.nan, np.nan
    return Example(leads, tracks, gates.reshape(n_leads, -1, 16).mean(axis=2).astype(np.float32))


def _cut(sources: list[np.ndarray], rows: int, rng: np.random.Generator) -> np.ndarray:
    source = sources[rng.integers(len(sources))]
    starts = rng.integers(len(source) - LENGTH, size=rows)
    return np.lib.stride_tricks.sliding_window_view(source, LENGTH)[starts] * rng.choice(
        [-1, 1], (rows, 1)
    )


def _log_uniform(low: float, high: float, rng: np.random.Generator) -> float:
    return low * (high / low) ** rng.random()


def _random_span(rng: np.random.Generator) -> slice:
    length = int(_log_uniform(60, 700, rng))
    start = int(rng.integers(-length // 2, LENGTH - length // 2))
    return slice(max(start, 0), min(start + length, LENGTH))


def _smooth(knots: int, n: int, rng: np.random.Generator) -> np.ndarray:
    return np.interp(np.arange(n), np.linspace(0, n, knots), rng.normal(size=knots))


def _has_wide_qrs(record: Record) -> bool:
    widths = record.marks[0, :, 4] - record.marks[0, :, 3]
    return record.signal.shape[1] < 20 * CORPUS_RATE and np.mean(widths > 0.12 * CORPUS_RATE) > 0.6


def _paced(record: Record, chosen: np.ndarray, rng: np.random.Generator) -> Record:
    """Put a pacing spike before each QRS. LUDB's few paced records mark no P wave and start the QRS after the spike."""
    signal, marks = record.signal[chosen], record.marks_of(chosen)
    onsets = consensus(record.marks)[:, 3]
    spikes = np.zeros(signal.shape[1])
    spikes[np.maximum(onsets[np.isfinite(onsets)].astype(int) - rng.integers(5, 12), 0)] = 1
    spikes = np.convolve(
        spikes, [1, *rng.uniform(-0.5, 0.9) * np.exp(-np.arange(30) / rng.uniform(0.5, 5))]
    )[: len(spikes)]
    signal += (
        np.ptp(signal, axis=1, keepdims=True)
        * rng.uniform(0.3, 2)
        * rng.normal(size=(len(signal), 1))
        * spikes
    )
    marks[:, :, 1:3] = ABSENT
    return replace(record, signal=signal, marks=marks)


def _warped_cut(
    record: Record, chosen: np.ndarray, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """The leads at the network's rate, and the record's sample for each quarter of an output sample."""
    n = record.signal.shape[1]
    speed = np.exp(
        rng.normal(0, 0.1) + rng.choice([0, 0, 0.05, 0.1]) * _smooth(30, len(_FINE), rng)
    )
    positions = np.cumsum(speed)
    positions *= min(1, (n - 2) / positions[-1])
    start = rng.choice(record.focus) - rng.uniform(0.1, 0.9) * positions[-1]
    positions += (
        start if 0 <= start <= n - 2 - positions[-1] else np.clip(start, 0, n - 2 - positions[-1])
    )
    whole = positions.astype(np.int64)
    piece, fraction = (
        record.signal[chosen, whole[0] : whole[-1] + 2],
        (positions - whole).astype(np.float32),
    )
    below = piece.take(whole - whole[0], axis=1)
    fine = below + fraction * (piece.take(whole - whole[0] + 1, axis=1) - below)
    signal = resample(fine, CORPUS_RATE, RATE, rng.choice([41] * 8 + [37, 32]))
    signal -= signal.mean(axis=1, keepdims=True)
    if len(chosen) > 1 and rng.random() < 0.25:  # other electrode positions
        signal += rng.normal(0, 0.3, (len(chosen), 1)) * np.roll(signal, 1, axis=0)
    if rng.random() < 0.3:  # other proportions of the slow waves to the QRS
        slow = np.fft.irfft(
            np.fft.rfft(signal) / (1 + (np.fft.rfftfreq(LENGTH, 1 / RATE) / rng.uniform(3, 9)) ** 2)
        )
        signal += rng.uniform(-0.6, 1.2, (len(chosen), 1)) * slow
    return signal * np.exp(
        rng.choice([0, 0.15, 0.4]) * _smooth(rng.integers(3, 10), LENGTH, rng)
    ), positions


def _add_noise(
    signal: np.ndarray,
    gates: np.ndarray,
    size: np.ndarray,
    noise: NoiseBank,
    rng: np.random.Generator,
) -> None:
    rows = len(signal)
    if rng.random() < 0.5:
        signal += size * _log_uniform(0.02, 1.0, rng) * _cut(noise.wander, rows, rng)
    for sources, chance, low, high in (
        (noise.muscle, 0.45, 0.003, 0.16),
        (noise.motion, 0.25, 0.02, 0.4),
    ):
        if rng.random() < chance:
            level = _log_uniform(low, high, rng) * rng.lognormal(0, 0.4, (rows, 1))
            if rng.random() < 0.4:
                level = level * np.clip(1.5 * _smooth(8, LENGTH, rng), 0, 2)
            signal += size * level * _cut(sources, rows, rng)
            gates[np.broadcast_to(level > 0.4 * high, gates.shape)] = np.nan


def _destroy(
    lead: np.ndarray,
    span: slice,
    size: np.ndarray,
    sources: list[np.ndarray],
    rng: np.random.Generator,
    style: np.random.Generator | None = None,
) -> None:
    """Replace a span by a flat line, a bridged gap or noise; leads given the same `style` fail in the same way."""
    style, piece = style or rng, lead[span]
    choice = style.random()
    if choice < 0.15:
        piece[:] = piece[0] + size * style.choice([0, 0, 3, -10])
    elif choice < 0.25:
        piece[:] = np.linspace(piece[0], piece[-1], len(piece))
    else:
        junk = _cut(sources, 1, rng if style.random() < 0.7 else style)[0, span]
        piece[:] = piece[0] + size * _log_uniform(0.01, 20, style) * (junk - junk[0])


def _targets(marks: np.ndarray, complete: np.ndarray, positions: np.ndarray) -> np.ndarray:
    """The share of the leads that mark each moment: half its height is their median, and it teaches more."""
    agreed = consensus(marks)
    tracks = _tracks(agreed, complete, positions)
    if len(marks) < 3:
        return tracks
    each = np.array(
        [_tracks(own, complete, positions) for own in np.where(np.isnan(marks), agreed, marks)]
    )
    return np.where(np.isnan(each) | np.isnan(tracks), tracks, each).mean(axis=0)


def _tracks(marks: np.ndarray, complete: np.ndarray, positions: np.ndarray) -> np.ndarray:
    reach = 3 * CORPUS_RATE
    near = np.flatnonzero(
        (marks[:, 0] > positions[0] - reach) & (marks[:, 0] < positions[-1] + reach)
    )
    marks, beyond = marks[near], 4 * reach
    samples = np.concatenate([[positions[0] - beyond], positions, [positions[-1] + beyond]])
    warped = np.interp(marks, samples, np.concatenate([[-beyond], _FINE, [_FINE[-1] + beyond]])) / 2
    adjacent = complete[near] & (np.diff(near, append=-1) == 1)
    return draw(np.where(np.isfinite(marks), warped, marks), adjacent, 2 * LENGTH)
