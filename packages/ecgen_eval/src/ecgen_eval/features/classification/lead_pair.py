"""The two leads that the rhythm networks read, scaled so that a usual beat is 1 high."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from biocore.dsp import highpass
from biocore.leads import standard_lead
from ecgen_eval.features.beats import Beats
from ecgen_eval.features.per_recording import medians

RATE = 125.0
FRAME_SAMPLES = 32
FRAME_SECONDS = FRAME_SAMPLES / RATE
MARK_SAMPLES = 8
_HIGHPASS_HZ = 0.67
_BEST_COMPANIONS = ("V1", "II", "V2", "V5")  # V1 and II show the atria best
_QRS_SAMPLES = np.arange(-8, 9)
_LEAST_BEATS_FOR_SCALE = 3
_LEAST_RELATIVE_HEIGHT = 0.05  # of the taller lead: a dead lead's hiss is not blown up
_FLAT_RANGE = 1e-5  # of the level or the beats' height; far below any converter's step


@dataclass(frozen=True)
class LeadPair:
    """Two leads of N recordings. A recording with one lead shows it twice.

    Attributes:
        signal: float32 (N, 2, samples) at `RATE`, padded with zeros to whole frames.
        usable: bool (beats, 2). Whether each lead is readable at each beat.
        is_flat: bool (N, frames). Whether both leads hold one value throughout the frame.
    """

    signal: np.ndarray
    usable: np.ndarray
    is_flat: np.ndarray


def pair_leads(
    leads: np.ndarray, beats: Beats, fs: float, lead_names: Sequence[str], primary: int
) -> LeadPair:
    """Choose, filter and scale two of `leads`, (N, L, samples) at `RATE`; `beats` are at `fs`."""
    chosen = _choose(beats, lead_names, primary)
    raw = np.take_along_axis(leads, chosen[:, :, None], axis=1) if len(lead_names) > 2 else leads
    n_records, n_samples = len(raw), raw.shape[2]
    n_frames = -(-n_samples // FRAME_SAMPLES)
    signal = np.zeros((n_records, 2, n_frames * FRAME_SAMPLES), np.float32)
    signal[:, :, :n_samples] = highpass(raw, RATE, _HIGHPASS_HZ)

    heights = _beat_heights(signal, beats, fs)
    signal /= heights[:, :, None]
    signal /= np.sqrt(1 + np.abs(signal) / 2)  # artifacts can be tens of beats high

    usable = np.take_along_axis(beats.usable_leads, chosen[beats.record], axis=1)
    usable |= ~usable.any(axis=1, keepdims=True)
    return LeadPair(signal, usable, _flat_frames(raw, heights))


def _choose(beats: Beats, lead_names: Sequence[str], primary: int) -> np.ndarray:
    """The positions (N, 2) of the leads: the most telling of those that are mostly readable."""
    n_records = len(beats.counts)
    if len(lead_names) <= 2:
        return np.tile([0, len(lead_names) - 1], (n_records, 1))
    names = [standard_lead(name) for name in lead_names]
    companions = [names.index(name) for name in _BEST_COMPANIONS if name in names]
    by_preference = np.array(list(dict.fromkeys([primary, *companions, *range(len(names))])))
    is_readable = medians(beats.usable_leads.astype(np.float64), beats.offsets) > 0.5
    ranks = np.argsort(~is_readable[:, by_preference], axis=1, kind="stable")
    return by_preference[ranks[:, :2]]


def _beat_heights(signal: np.ndarray, beats: Beats, fs: float) -> np.ndarray:
    """Each lead's usual QRS height (N, 2), or that of whatever it shows if it has no beats."""
    around = cut_windows(signal, beats.record, np.rint(beats.rpeaks * (RATE / fs)), _QRS_SAMPLES)
    heights = medians(np.abs(around).max(axis=2).astype(np.float64), beats.offsets)
    has_few_beats = beats.counts < _LEAST_BEATS_FOR_SCALE
    if has_few_beats.any():
        tallest_waves = np.quantile(np.abs(signal[has_few_beats]), 0.98, axis=2)
        heights[has_few_beats] = np.fmax(heights[has_few_beats], tallest_waves)
    floor = _LEAST_RELATIVE_HEIGHT * heights.max(axis=1, keepdims=True)
    return np.maximum(heights, floor + np.finfo(np.float32).tiny)


def _flat_frames(raw: np.ndarray, heights: np.ndarray) -> np.ndarray:
    starts = np.arange(0, raw.shape[2], FRAME_SAMPLES)
    highest = np.maximum.reduceat(raw, starts, axis=2)
    lowest = np.minimum.reduceat(raw, starts, axis=2)
    size = np.maximum(np.abs(highest), heights[:, :, None])
    return (highest - lowest <= _FLAT_RANGE * size).all(axis=1)


def cut_windows(
    signal: np.ndarray, record: np.ndarray, centres: np.ndarray, offsets: np.ndarray
) -> np.ndarray:
    """Return (beats, L, offsets) from (N, L, samples), repeating each recording's end samples."""
    _, n_leads, n_samples = signal.shape
    within = (centres.astype(np.int64)[:, None] + offsets).clip(0, n_samples - 1)
    row_starts = (n_leads * record[:, None] + np.arange(n_leads)) * n_samples
    return signal.take(row_starts[:, :, None] + within[:, None, :])


def beat_marks(pair: LeadPair, beats: Beats, fs: float) -> np.ndarray:
    """Return float32 (N, steps): 1 in each step of `MARK_SAMPLES` where a beat was found."""
    n_records, _, n_samples = pair.signal.shape
    marks = np.zeros((n_records, n_samples // MARK_SAMPLES), np.float32)
    steps = (beats.rpeaks * (RATE / fs / MARK_SAMPLES)).astype(np.int64)
    marks[beats.record, steps.clip(0, marks.shape[1] - 1)] = 1
    return marks
