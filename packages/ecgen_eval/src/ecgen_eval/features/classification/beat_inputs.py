"""What the beat network is told of each beat: its waveform, and its timing among its neighbours."""

import numpy as np

from ecgen_eval.features.beats import P_ON, QRS_OFF, QRS_ON, Beats
from ecgen_eval.features.blocks import RATE
from ecgen_eval.features.classification.lead_pair import LeadPair, cut_windows
from ecgen_eval.features.per_recording import medians

# Samples from the middle of the QRS. The slow waves need only every second one.
_BEFORE_QRS = np.arange(-46, -10, 2)
_WITHIN_QRS = np.arange(-11, 13)
_AFTER_QRS = np.arange(14, 58, 2)
_WAVEFORM = np.concatenate([_BEFORE_QRS, _WITHIN_QRS, _AFTER_QRS])
P_PART = slice(0, len(_BEFORE_QRS))
QRS_PART = slice(P_PART.stop, P_PART.stop + len(_WITHIN_QRS))
T_PART = slice(QRS_PART.stop, len(_WAVEFORM))
OUTLINE = np.r_[QRS_PART.start : T_PART.start + 8 : 2]  # what shapes are told apart by

_CENTRING_REACH = np.arange(-14, 15)
_RR_LIMITS_S = (0.15, 3.0)
_NEAR_BEATS = 4  # on each side
_FAR_BEATS = 16
_LEAST_PACED_WIDTH_S = 0.11
_LEAST_RATE_FOR_SPIKES = 240.0


def waveforms(pair: LeadPair, beats: Beats, fs: float) -> np.ndarray:
    """Return float32 (beats, 2, 64) around each QRS; zeros where a lead is unusable."""
    usable = pair.usable_at(beats)
    centres = _qrs_centres(pair, beats, usable, fs)
    whole = np.floor(centres)
    fraction = (centres - whole).astype(np.float32)[:, None, None]
    earlier = cut_windows(pair.signal, beats.record, whole, _WAVEFORM)
    later = cut_windows(pair.signal, beats.record, whole + 1, _WAVEFORM)
    return (earlier + fraction * (later - earlier)) * usable[:, :, None]


def _qrs_centres(pair: LeadPair, beats: Beats, usable: np.ndarray, fs: float) -> np.ndarray:
    """The centre of the slopes' energy, which does not jump between R and S as the peak can."""
    peaks = np.rint(beats.rpeaks * (RATE / fs))
    slopes = np.diff(cut_windows(pair.signal, beats.record, peaks, _CENTRING_REACH))
    energy = np.einsum("blt,bl->bt", slopes**2, usable.astype(np.float32)) + 1e-12
    return peaks + energy @ (_CENTRING_REACH[1:] - 0.5) / energy.sum(axis=1)


def timing(beats: Beats, fs: float) -> np.ndarray:
    """Return float32 (beats, inputs), all of about unit size. Most are logarithms of ratios."""
    index = np.arange(len(beats.rpeaks))
    first = beats.offsets[:-1][beats.record]
    last = beats.offsets[1:][beats.record] - 1
    to_next = np.diff(beats.rpeaks, append=0) / fs
    log_rr = np.where(index < last, np.log(to_next.clip(*_RR_LIMITS_S)), np.nan)
    overall = np.nan_to_num(medians(log_rr, beats.offsets))[beats.record]

    around = _neighbouring_intervals(np.where(index < last, log_rr, overall), first, last)
    before = around[:, _FAR_BEATS - 1]
    after = around[:, _FAR_BEATS]
    near = np.sort(around[:, _FAR_BEATS - _NEAR_BEATS : _FAR_BEATS + _NEAR_BEATS])
    far = np.sort(around)
    usual_near = (near[:, _NEAR_BEATS - 1] + near[:, _NEAR_BEATS]) / 2
    usual_far = far[:, _FAR_BEATS]
    before = np.where(index > first, before, usual_near)
    after = np.where(index < last, after, usual_near)

    ratios = [
        before - usual_near,
        after - usual_near,
        before - usual_far,
        before - overall,
        before - far[:, 3 * _FAR_BEATS // 2],
        before - around[:, _FAR_BEATS - 2],
        before - around[:, _FAR_BEATS - 3],
        after - before,
        np.logaddexp(before, after) - np.log(2) - usual_far,
        *(_usual_change(around, lag) for lag in (1, 2, 3)),
    ]
    # A tenth early matters as much as a third, so small ratios are stretched.
    columns = [np.arcsinh(15 * ratio) / 2 for ratio in ratios]
    columns += [2 * before + 0.5, 2 * usual_far + 0.5, index == first, index == last]
    return np.stack(columns, axis=1, dtype=np.float32)


def _neighbouring_intervals(rr: np.ndarray, first: np.ndarray, last: np.ndarray) -> np.ndarray:
    """The intervals before and after each beat, mirrored at the ends of its recording."""
    count = np.maximum(last - first, 1)[:, None]
    position = (np.arange(len(rr)) - first)[:, None] + np.arange(-_FAR_BEATS, _FAR_BEATS)
    position %= 2 * count
    return rr[first[:, None] + np.minimum(position, 2 * count - 1 - position)]


def _usual_change(around: np.ndarray, lag: int) -> np.ndarray:
    """How much intervals `lag` apart differ: in fibrillation at every lag, in bigeminy not at 2."""
    middle = around[:, _FAR_BEATS // 2 : -_FAR_BEATS // 2 + lag]
    changes = np.sort(np.abs(middle[:, lag:] - middle[:, :-lag]))
    return changes[:, _FAR_BEATS // 3]


def wave_inputs(signal: np.ndarray, beats: Beats, fs: float) -> np.ndarray:
    """Return float32 (beats, inputs) on the waves' bounds and pacing; zeros for what is unknown."""
    width_s = (beats.points[QRS_OFF] - beats.points[QRS_ON]) / fs
    pr_s = (beats.points[QRS_ON] - beats.points[P_ON]) / fs
    spikes = np.zeros((3, len(width_s)))
    is_wide = width_s > _LEAST_PACED_WIDTH_S
    if fs >= _LEAST_RATE_FOR_SPIKES and is_wide.any():
        spikes[:, is_wide] = _spike_signs(signal, beats.select(is_wide), fs)
    columns = [
        ~np.isnan(width_s),
        (width_s.clip(0.04, 0.25) - 0.1) / 0.03,
        ~np.isnan(pr_s),
        (pr_s.clip(0.04, 0.4) - 0.17) / 0.05,
        *spikes,
    ]
    return np.nan_to_num(np.stack(columns, axis=1, dtype=np.float32))


def _spike_signs(signal: np.ndarray, beats: Beats, fs: float) -> list[np.ndarray]:
    """How sharp, how outstanding and how early the sharpest bend of each QRS is, at full rate."""
    offsets = np.arange(round(-0.07 * fs), round(0.15 * fs))
    windows = cut_windows(signal, beats.record, beats.points[QRS_ON], offsets)
    windows = np.where(np.isfinite(windows), windows, np.nan)

    def bends(seconds: float) -> np.ndarray:
        step = max(1, round(seconds * fs))
        middle = windows[:, :, step:-step]
        bend = windows[:, :, : -2 * step] - 2 * middle + windows[:, :, 2 * step :]
        return np.nansum(np.abs(bend), axis=1) + 1e-30

    fine = bends(0.0025)
    sharpest = fine.max(axis=1)
    return [
        3 * np.minimum(sharpest / bends(0.01).max(axis=1), 1.5),
        np.log(sharpest / fine.mean(axis=1)),
        1 - 2 * fine.argmax(axis=1) / len(offsets),
    ]
