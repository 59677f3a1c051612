"""One training example: a warped cut of some leads of a record, spoilt, and its targets."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
from corpus import RATE as CORPUS_RATE
from corpus import Record
from labels import draw
from noise_bank import NoiseBank
from reshape import reshaped
from spoiling import LENGTH, add_noise, destroy, random_span, smooth_curve

from biocore.dsp import resample
from ecgen_eval.features.blocks import RATE
from ecgen_eval.features.delineator.conditioning import condition
from ecgen_eval.features.supplied.marks import (
    ABSENT,
    P_BOUNDS,
    PEAK,
    QRS_OFFSET,
    QRS_ONSET,
    consensus,
)

_FINE = np.arange(4 * LENGTH)  # an example's samples at the corpus's rate
_GATE_STEP = 16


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

    `clean` says that its leads are known to be readable as they are. A `finely_marked` record, with
    cardiologists' boundaries, is often reshaped, and less often given the noise that would blur
    what those teach.
    """
    chosen = rng.permutation(len(record.signal))[:n_leads]
    if rng.random() < 0.25 and _has_wide_qrs(record):
        record = _paced(record, chosen, rng)
        chosen = np.arange(n_leads)
    elif finely_marked and rng.random() < 0.6:
        record = reshaped(record, chosen, rng)
        chosen = np.arange(n_leads)
    signal, positions = _warped_cut(record, chosen, rng)
    signal = _recoloured(signal, rng)
    steepest = np.abs(np.diff(signal, axis=1)).max(axis=1, keepdims=True)
    heights = np.maximum(1.6 * steepest, 1e-6)  # near the QRS's
    gates = np.full((n_leads, LENGTH), 1.0 if clean else np.nan)
    if rng.random() < (0.6 if finely_marked else 1):
        add_noise(signal, gates, heights, noise, rng)

    survives = np.ones(n_leads, bool)
    if n_leads > 1 and rng.random() < 0.3:
        n_destroyed = min(rng.geometric(0.6 if rng.random() < 0.8 else 0.15), n_leads - 1)
        for lead in range(n_destroyed):
            span = slice(None) if rng.random() < 0.6 else random_span(rng)
            destroy(signal[lead], span, heights[lead], noise.not_ecg + 3 * noise.bad_leads, rng)
            gates[lead, span] = 0
            survives[lead] = span != slice(None)
    tracks = _targets(record.marks_of(chosen[survives]), record.complete, positions)
    example = Example(signal, tracks, gates)
    if rng.random() < 0.1:
        _destroy_all_leads(example, heights, noise, rng)
    return _conditioned(example, rng)


def _destroy_all_leads(
    example: Example, heights: np.ndarray, noise: NoiseBank, rng: np.random.Generator
) -> None:
    span = slice(0, LENGTH) if rng.random() < 0.4 else random_span(rng)
    style_seed = rng.integers(1 << 32)
    sources = [noise.not_ecg[rng.integers(len(noise.not_ecg))]]
    for lead, height in zip(example.leads, heights, strict=True):
        destroy(lead, span, height, sources, rng, np.random.default_rng(style_seed))
    example.gates[:, span] = 0
    # Near the span's edges the truth is unknown; well inside it there is nothing.
    example.tracks[:, max(0, 2 * span.start - 30) : 2 * span.stop + 30] = np.nan
    inner_start = 2 * span.start + (10 if span.start > 0 else 0)
    inner_stop = 2 * span.stop - (10 if span.stop < LENGTH else 0)
    example.tracks[:, inner_start:inner_stop] = 0


def _conditioned(example: Example, rng: np.random.Generator) -> Example:
    """As the network gets it. Some examples are cut short, since short records end in padding."""
    signal, tracks, gates = example
    length = LENGTH if rng.random() < 0.8 else rng.integers(250, LENGTH)
    conditioned = condition(signal[:, :length])
    leads = np.zeros(signal.shape, np.float32)
    leads[:, : conditioned.shape[1]] = conditioned
    tracks[:, 2 * length :] = np.nan
    gates[:, length:] = np.nan
    coarse_gates = gates.reshape(len(signal), -1, _GATE_STEP).mean(axis=2)
    return Example(leads, tracks, coarse_gates.astype(np.float32))


def _has_wide_qrs(record: Record) -> bool:
    widths = record.marks[0, :, QRS_OFFSET] - record.marks[0, :, QRS_ONSET]
    is_strip = record.signal.shape[1] < 20 * CORPUS_RATE
    return is_strip and np.mean(widths > 0.12 * CORPUS_RATE) > 0.6


def _paced(record: Record, chosen: np.ndarray, rng: np.random.Generator) -> Record:
    """Put a pacing spike before each QRS.

    LUDB's few paced records mark no P wave, and start the QRS after the spike.
    """
    signal = record.signal[chosen]
    onsets = consensus(record.marks)[:, QRS_ONSET]
    pulses = np.zeros(signal.shape[1])
    pulses[np.maximum(onsets[np.isfinite(onsets)].astype(int) - rng.integers(5, 12), 0)] = 1
    tail = rng.uniform(-0.5, 0.9) * np.exp(-np.arange(30) / rng.uniform(0.5, 5))
    spikes = np.convolve(pulses, [1, *tail])[: len(pulses)]
    heights = np.ptp(signal, axis=1, keepdims=True) * rng.uniform(0.3, 2)
    signal += heights * rng.normal(size=(len(signal), 1)) * spikes
    marks = record.marks_of(chosen)
    marks[:, :, P_BOUNDS] = ABSENT
    return replace(record, signal=signal, marks=marks)


def _warped_cut(
    record: Record, chosen: np.ndarray, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """The leads at the network's rate, and the record's sample for each of `_FINE`."""
    last = record.signal.shape[1] - 2
    mean_speed = rng.normal(0, 0.1)
    wobble = rng.choice([0, 0, 0.05, 0.1]) * smooth_curve(30, len(_FINE), rng)
    positions = np.cumsum(np.exp(mean_speed + wobble))
    positions *= min(1, last / positions[-1])
    start = rng.choice(record.focus) - rng.uniform(0.1, 0.9) * positions[-1]
    positions += np.clip(start, 0, last - positions[-1])

    whole = positions.astype(np.int64)
    fractions = (positions - whole).astype(np.float32)
    piece = record.signal[chosen, whole[0] : whole[-1] + 2]
    below = piece.take(whole - whole[0], axis=1)
    above = piece.take(whole - whole[0] + 1, axis=1)
    cutoff_hz = rng.choice([41] * 8 + [37, 32])
    signal = resample(below + fractions * (above - below), CORPUS_RATE, RATE, cutoff_hz)
    return signal - signal.mean(axis=1, keepdims=True), positions


def _recoloured(signal: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Other electrode positions, other proportions of slow waves to QRS, and a drifting gain."""
    n_leads = len(signal)
    if n_leads > 1 and rng.random() < 0.25:
        signal += rng.normal(0, 0.3, (n_leads, 1)) * np.roll(signal, 1, axis=0)
    if rng.random() < 0.3:
        lowpass = 1 + (np.fft.rfftfreq(LENGTH, 1 / RATE) / rng.uniform(3, 9)) ** 2
        slow = np.fft.irfft(np.fft.rfft(signal) / lowpass)
        signal += rng.uniform(-0.6, 1.2, (n_leads, 1)) * slow
    drift = rng.choice([0, 0.15, 0.4]) * smooth_curve(rng.integers(3, 10), LENGTH, rng)
    return signal * np.exp(drift)


def _targets(marks: np.ndarray, complete: np.ndarray, positions: np.ndarray) -> np.ndarray:
    """The share of the leads that mark each moment.

    Half its height is their median, and it teaches more than the median alone.
    """
    agreed = consensus(marks)
    tracks = _tracks(agreed, complete, positions)
    if len(marks) < 3:
        return tracks
    filled_in = np.where(np.isnan(marks), agreed, marks)
    each = np.array([_tracks(of_lead, complete, positions) for of_lead in filled_in])
    return np.where(np.isnan(each) | np.isnan(tracks), tracks, each).mean(axis=0)


def _tracks(marks: np.ndarray, complete: np.ndarray, positions: np.ndarray) -> np.ndarray:
    reach = 3 * CORPUS_RATE
    peaks = marks[:, PEAK]
    near = np.flatnonzero((peaks > positions[0] - reach) & (peaks < positions[-1] + reach))
    marks = marks[near]
    # Beyond the cut, time goes on unwarped.
    beyond = 4 * reach
    samples = np.concatenate([[positions[0] - beyond], positions, [positions[-1] + beyond]])
    warped = np.interp(marks, samples, np.concatenate([[-beyond], _FINE, [_FINE[-1] + beyond]])) / 2
    is_adjacent = complete[near] & (np.diff(near, append=-1) == 1)
    return draw(np.where(np.isfinite(marks), warped, marks), is_adjacent, 2 * LENGTH)
