"""The two leads that the rhythm networks read, scaled so that a usual beat is 1 high."""

from dataclasses import dataclass

import numpy as np

from biocore.dsp import highpass
from biocore.leads import standard_lead
from ecgen_eval.features.beats import Beats
from ecgen_eval.features.blocks import RATE, Block
from ecgen_eval.features.classification.labels import FRAME_SECONDS
from ecgen_eval.features.per_recording import medians, sums

FRAME_SAMPLES = round(FRAME_SECONDS * RATE)
MARK_SAMPLES = 8
_HIGHPASS_HZ = 0.67
_BEST_COMPANIONS = ("V1", "II", "V2", "V5")  # V1 and II show the atria best
_QRS_SAMPLES = np.arange(-8, 9)
_LEAST_BEATS_FOR_SCALE = 3
_LEAST_RELATIVE_HEIGHT = 0.05  # of the taller lead: a dead lead's hiss is not blown up
_FLAT_RANGE = 1e-5  # of the drift or the beats' height; far below any converter's step
_SWING_SAMPLES = 5  # 40 ms, the rise of a QRS
_LARGEST_SWING = 100.0


@dataclass(frozen=True)
class LeadPair:
    """Two leads of N recordings. A recording with one lead shows it twice.

    Attributes:
        signal: float32 (N, 2, samples) at `RATE`, padded with zeros to whole frames.
        chosen: (N, 2). The leads' positions in the recordings.
        is_flat: bool (N, frames). Whether both leads hold one value throughout the frame.
        swing: float16 (N, frames). How far the calmer live lead moves in 40 ms, in beat heights.
    """

    signal: np.ndarray
    chosen: np.ndarray
    is_flat: np.ndarray
    swing: np.ndarray

    def usable_at(self, beats: Beats) -> np.ndarray:
        """Return whether each lead is readable at each beat, (beats, 2); both if neither is."""
        usable = np.take_along_axis(beats.usable_leads, self.chosen[beats.record], axis=1)
        return usable | ~usable.any(axis=1, keepdims=True)


def pair_leads(block: Block, beats: Beats) -> LeadPair:
    """Choose, filter and scale two leads of each recording."""
    n_records, n_leads, n_samples = block.leads.shape
    chosen = _choose(block, beats)
    raw = block.leads[np.arange(n_records)[:, None], chosen] if n_leads > 2 else block.leads
    n_frames = -(-n_samples // FRAME_SAMPLES)
    signal = np.zeros((n_records, 2, n_frames * FRAME_SAMPLES), np.float32)
    signal[:, :, :n_samples] = highpass(raw, RATE, _HIGHPASS_HZ)

    heights = _beat_heights(signal, beats, block.fs)
    signal /= heights[:, :, None]
    signal /= np.sqrt(1 + np.abs(signal) / 2)  # artifacts can be tens of beats high
    return LeadPair(signal, chosen, *_frame_swings(raw, heights))


def _choose(block: Block, beats: Beats) -> np.ndarray:
    """The positions (N, 2) of the leads: the most telling of those that are mostly readable."""
    n_records, n_leads, _ = block.signal.shape
    if n_leads <= 2:
        return np.tile([0, n_leads - 1], (n_records, 1))
    names = [standard_lead(name) for name in block.lead_names]
    companions = [names.index(name) for name in _BEST_COMPANIONS if name in names]
    by_preference = np.array(list(dict.fromkeys([block.primary, *companions, *range(n_leads)])))
    is_readable = 2 * sums(beats.usable_leads, beats.offsets) > beats.counts[:, None]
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


def _frame_swings(raw: np.ndarray, heights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """`LeadPair.is_flat` and `LeadPair.swing`."""
    starts = np.arange(0, raw.shape[2], FRAME_SAMPLES)
    highest = np.maximum.reduceat(raw, starts, axis=2)
    ranges = highest - np.minimum.reduceat(raw, starts, axis=2)
    size = np.maximum(np.abs(highest - raw[:, :, :1]), heights[:, :, None])
    is_live = ranges > _FLAT_RANGE * size

    steps = np.zeros_like(raw)  # a drift makes them all alike, and so has no swing
    steps[..., _SWING_SAMPLES:] = raw[..., _SWING_SAMPLES:] - raw[..., :-_SWING_SAMPLES]
    swings = np.maximum.reduceat(steps, starts, axis=2) - np.minimum.reduceat(steps, starts, axis=2)
    calmest = (swings / 2 / heights[:, :, None]).min(axis=1, where=is_live, initial=_LARGEST_SWING)
    is_flat = ~is_live.any(axis=1)
    return is_flat, np.where(is_flat, 0, calmest).astype(np.float16)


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
