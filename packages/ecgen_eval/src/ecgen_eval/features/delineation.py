"""The hybrid method: QRS bounds from the spatial velocity of all leads, P and T from each lead by NeuroKit2."""

import numpy as np
from numpy.typing import ArrayLike

from ecgen_eval.features.beats import (
    P_OFF,
    P_ON,
    P_PEAK,
    QRS_OFF,
    QRS_ON,
    T_OFF,
    T_PEAK,
    WAVE_KEYS,
    Waves,
)
from ecgen_eval.features.neurokit import check_delineation_method
from ecgen_eval.features.per_recording import median_over_leads
from ecgen_eval.features.qrs_detection import delineate_ecg
from ecgen_eval.features.utils import bandpass_filter, is_blank, ms_to_samples

_QRS_LEVEL = 0.04  # of the way from the velocity's floor to its peak
_P_LEVEL = 0.15  # of the wave's height


def delineate_recording(
    recording: ArrayLike,
    rpeaks: ArrayLike,
    fs: float,
    method: str = "prominence",
    pt_waves: bool = True,
) -> Waves | None:
    """Return the wave points of (leads, samples) or (samples,), as medians over leads; `None` for no beats."""
    from scipy.ndimage import uniform_filter1d

    leads, peaks = (
        np.atleast_2d(np.asarray(recording, dtype=np.float64)),
        np.asarray(rpeaks, dtype=np.int64),
    )
    method, leads = (
        check_delineation_method(method),
        leads[[not is_blank(lead, fs) for lead in leads]],
    )
    if not len(peaks) or not len(leads):
        return None
    filtered, points = bandpass_filter(leads, fs), np.full((len(WAVE_KEYS), len(peaks)), np.nan)
    velocity = np.abs(np.diff(filtered, prepend=filtered[:, :1])).sum(axis=0)
    points[[QRS_ON, QRS_OFF]] = _qrs_bounds(
        uniform_filter1d(velocity, max(1, ms_to_samples(8, fs))), peaks, fs
    )
    if pt_waves:
        onsets = np.where(np.isnan(points[QRS_ON]), peaks - 0.05 * fs, points[QRS_ON])
        per_lead = [
            _p_and_t(lead, waves, onsets, fs)
            for raw, lead in zip(leads, filtered, strict=True)
            if (waves := delineate_ecg(raw, peaks, fs, method))
        ]
        if per_lead:
            points[[P_ON, P_PEAK, P_OFF, T_PEAK, T_OFF]] = median_over_leads(np.array(per_lead))
    return dict(zip(WAVE_KEYS, points, strict=True))


def _windows(signal: np.ndarray, centres: np.ndarray, before: int, after: int) -> np.ndarray:
    """The samples around each of `centres`, with the signal's ends repeated."""
    return signal.take(
        np.nan_to_num(centres).astype(np.int64)[:, None] + np.arange(-before, after + 1),
        mode="clip",
    )


def _first(mask: np.ndarray) -> np.ndarray:
    """The first True of each row, or NaN."""
    return np.where(mask.any(axis=1), mask.argmax(axis=1), np.nan)


def _qrs_bounds(velocity: np.ndarray, peaks: np.ndarray, fs: float) -> np.ndarray:
    before, near = ms_to_samples(150, fs), ms_to_samples(50, fs)
    around = _windows(velocity, peaks, before, ms_to_samples(200, fs))
    floor, core = np.quantile(around, 0.1, axis=1), around[:, before - near : before + near + 1]
    quiet, at = (
        around <= (floor + _QRS_LEVEL * (core.max(axis=1) - floor))[:, None],
        np.arange(around.shape[1]) - before,
    )
    # The velocity dips at the R peak itself, so the walk starts from the steepest point on each side of it.
    upstroke, downstroke = core[:, : near + 1].argmax(axis=1) - near, core[:, near:].argmax(axis=1)
    onsets = peaks + at[-1] - _first((quiet & (at < upstroke[:, None]))[:, ::-1])
    bounds = np.array([onsets, peaks - before + _first(quiet & (at > downstroke[:, None]))])
    return np.where((bounds >= 0) & (bounds < len(velocity)), bounds, np.nan)


def _p_and_t(lead: np.ndarray, waves: Waves, qrs_onsets: np.ndarray, fs: float) -> np.ndarray:
    """One lead's P onset, peak and offset, and T peak and offset."""
    baseline = np.median(
        _windows(lead, qrs_onsets - ms_to_samples(10, fs), ms_to_samples(30, fs), 0), axis=1
    )[:, None]
    p_peaks, t_peaks, reach = waves["ECG_P_Peaks"], waves["ECG_T_Peaks"], ms_to_samples(100, fs)
    p_wave = _windows(lead, p_peaks, reach, reach) - baseline
    low = p_wave * np.sign(p_wave[:, [reach]]) <= _P_LEVEL * np.abs(p_wave[:, [reach]])
    p_onsets = np.fmax(p_peaks - _first(low[:, reach::-1]), waves["ECG_P_Onsets"])
    p_offsets = np.fmin(p_peaks + _first(low[:, reach:]), waves["ECG_P_Offsets"])

    t_wave = _windows(lead, t_peaks, 0, ms_to_samples(150, fs)) - baseline
    t_wave *= np.sign(t_wave[:, :1])
    slopes, beats = np.gradient(t_wave, axis=1), np.arange(len(t_peaks))
    steepest = slopes.argmin(axis=1)
    run = t_wave[beats, steepest] / np.where(
        slopes[beats, steepest] < 0, -slopes[beats, steepest], np.nan
    )
    t_offsets = np.where(
        (steepest + run > 0) & (steepest + run < 0.3 * fs), t_peaks + steepest + run, np.nan
    )
    points = np.array([p_onsets, p_peaks, p_offsets, t_peaks, t_offsets])
    return np.where((points >= 0) & (points < len(lead)), points, np.nan)
