"""The hybrid method: QRS bounds from the spatial velocity, P and T from NeuroKit2."""

import numpy as np
from numpy.typing import ArrayLike

from ecgen_eval.features.beats import P_WAVE, QRS_COMPLEX, QRS_ON, T_OFF, T_PEAK, WAVE_KEYS, Waves
from ecgen_eval.features.neurokit import check_delineation_method
from ecgen_eval.features.per_recording import median_over_leads
from ecgen_eval.features.qrs_detection import delineate_ecg
from ecgen_eval.features.utils import as_leads, bandpass_filter, is_blank, ms_to_samples

_QRS_LEVEL = 0.04  # of the way from the velocity's floor to its peak
_P_LEVEL = 0.15  # of the wave's height
_LONGEST_T_FALL_MS = 300


def delineate_recording(
    recording: ArrayLike,
    rpeaks: ArrayLike,
    fs: float,
    method: str = "prominence",
    pt_waves: bool = True,
) -> Waves | None:
    """Return the wave points of each beat, as medians over leads; `None` for no beats.

    Args:
        recording: (leads, samples) or (samples,).
        rpeaks: Samples.
        fs: Hz.
        method: NeuroKit2's, for the P and T peaks.
        pt_waves: Whether to look for P and T waves.

    >>> from biocore.simulation import simulate_ecg
    >>> ecg = simulate_ecg()
    >>> waves = delineate_recording(ecg.recording.data, ecg.rpeaks, 500, pt_waves=False)
    >>> bool((waves["ECG_QRS_Onsets"] < ecg.rpeaks).all())
    True
    """
    method = check_delineation_method(method)
    peaks = np.asarray(rpeaks, dtype=np.int64)
    leads = [lead for lead in as_leads(recording) if not is_blank(lead, fs)]
    if not len(peaks) or not leads:
        return None
    filtered = bandpass_filter(leads, fs)
    points = np.full((len(WAVE_KEYS), len(peaks)), np.nan)
    points[QRS_COMPLEX] = _qrs_bounds(_spatial_velocity(filtered, fs), peaks, fs)
    if pt_waves:
        onsets = np.where(np.isnan(points[QRS_ON]), peaks - 0.05 * fs, points[QRS_ON])
        points_by_lead = []
        for lead, smooth in zip(leads, filtered, strict=True):
            waves = delineate_ecg(lead, peaks, fs, method)
            if waves:
                points_by_lead.append(_p_and_t(smooth, waves, onsets, fs))
        if points_by_lead:
            points = np.fmax(points, median_over_leads(np.array(points_by_lead)))
    return dict(zip(WAVE_KEYS, points, strict=True))


def _spatial_velocity(leads: np.ndarray, fs: float) -> np.ndarray:
    from scipy.ndimage import uniform_filter1d

    velocity = np.abs(np.diff(leads, prepend=leads[:, :1])).sum(axis=0)
    return uniform_filter1d(velocity, max(1, ms_to_samples(8, fs)))


def _qrs_bounds(velocity: np.ndarray, peaks: np.ndarray, fs: float) -> np.ndarray:
    """Walk out from each R until the velocity has nearly fallen to its floor."""
    before = ms_to_samples(150, fs)
    near = ms_to_samples(50, fs)
    around = _windows(velocity, peaks, before, ms_to_samples(200, fs))
    from_peak = np.arange(around.shape[1]) - before
    core = around[:, before - near : before + near + 1]
    floor = np.quantile(around, 0.1, axis=1)
    is_quiet = around <= (floor + _QRS_LEVEL * (core.max(axis=1) - floor))[:, None]
    # The velocity dips at the R peak itself, so the walk starts at the steepest point on each side.
    upstroke = core[:, : near + 1].argmax(axis=1) - near
    downstroke = core[:, near:].argmax(axis=1)
    is_quiet_before = is_quiet & (from_peak < upstroke[:, None])
    is_quiet_after = is_quiet & (from_peak > downstroke[:, None])
    onsets = peaks + from_peak[-1] - _first(is_quiet_before[:, ::-1])
    offsets = peaks + from_peak[0] + _first(is_quiet_after)
    return _inside(np.array([onsets, offsets]), len(velocity))


def _p_and_t(lead: np.ndarray, waves: Waves, qrs_onsets: np.ndarray, fs: float) -> np.ndarray:
    """One lead's points in the order of `WAVE_KEYS`, with NaN for the QRS and the T onset."""
    pr_segments = _windows(lead, qrs_onsets - ms_to_samples(10, fs), ms_to_samples(30, fs), 0)
    baselines = np.median(pr_segments, axis=1, keepdims=True)
    points = np.full((len(WAVE_KEYS), len(qrs_onsets)), np.nan)
    points[P_WAVE] = _p_wave(lead, waves, baselines, fs)
    points[T_PEAK] = waves["ECG_T_Peaks"]
    points[T_OFF] = _t_offsets(lead, waves["ECG_T_Peaks"], baselines, fs)
    return _inside(points, len(lead))


def _p_wave(lead: np.ndarray, waves: Waves, baselines: np.ndarray, fs: float) -> np.ndarray:
    """The onsets, peaks and offsets, with NeuroKit2's bounds moved in to where the wave is low."""
    peaks = waves["ECG_P_Peaks"]
    reach = ms_to_samples(100, fs)
    around = _windows(lead, peaks, reach, reach) - baselines
    heights = around[:, [reach]]
    is_low = around * np.sign(heights) <= _P_LEVEL * np.abs(heights)
    onsets = np.fmax(peaks - _first(is_low[:, reach::-1]), waves["ECG_P_Onsets"])
    offsets = np.fmin(peaks + _first(is_low[:, reach:]), waves["ECG_P_Offsets"])
    return np.array([onsets, peaks, offsets])


def _t_offsets(lead: np.ndarray, peaks: np.ndarray, baselines: np.ndarray, fs: float) -> np.ndarray:
    """The tangent method: the steepest return after the peak, extended to the baseline."""
    returns = _windows(lead, peaks, 0, ms_to_samples(150, fs)) - baselines
    returns *= np.sign(returns[:, :1])
    slopes = np.gradient(returns, axis=1)
    steepest = slopes.argmin(axis=1)
    falls = -slopes.min(axis=1)
    heights = returns[np.arange(len(peaks)), steepest]
    delays = steepest + heights / np.where(falls > 0, falls, np.nan)
    is_plausible = (delays > 0) & (delays < _LONGEST_T_FALL_MS * fs / 1000)
    return np.where(is_plausible, peaks + delays, np.nan)


def _windows(signal: np.ndarray, centres: np.ndarray, before: int, after: int) -> np.ndarray:
    """The samples around each of `centres`, with the signal's ends repeated."""
    samples = np.nan_to_num(centres).astype(np.int64)[:, None] + np.arange(-before, after + 1)
    return signal.take(samples, mode="clip")


def _first(mask: np.ndarray) -> np.ndarray:
    """The first True of each row, or NaN."""
    return np.where(mask.any(axis=1), mask.argmax(axis=1), np.nan)


def _inside(points: np.ndarray, n_samples: int) -> np.ndarray:
    return np.where((points >= 0) & (points < n_samples), points, np.nan)
