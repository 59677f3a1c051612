"""Labelling a PPG by the ECG that was recorded beside it. These labels are a program's."""

import numpy as np
from devices import band_pass
from scipy.ndimage import binary_opening, median_filter, uniform_filter1d
from scipy.signal import find_peaks

from biocore.dsp import resample

_RATE = 100  # Hz, at which pulses are timed
_TIMING = 0.17  # share by which a right interval may differ from the ECG's
_LEAST_RUN = 3  # right intervals in a row; fewer can be chance
_EVEN_ODDS_CORRELATION = 0.86  # with the template: the limit of Orphanidou et al. (2015)
_TEMPLATE_PULSES = 15  # on each side


def harm_by_ecg(values: np.ndarray, rate: float, beat_seconds: np.ndarray) -> np.ndarray:
    """Return the harm to each purpose, (2, samples), of an upright PPG; NaN where it is unknown.

    The pulses can be counted where plain peak picking gives the ECG's intervals, and their shape
    is trusted where they also look alike. Where the heart is irregular a pulse may truly be
    missing, so there a mismatch proves nothing. Nor does a lone right interval.
    """
    signal = resample(values, rate, _RATE)
    peaks = _pick_pulses(signal)
    harm = np.full((2, len(values)), np.nan)
    if len(peaks) < 4 or len(beat_seconds) < 8:
        return harm
    intervals = np.diff(peaks) / _RATE
    true_intervals = np.diff(beat_seconds)
    latest = np.searchsorted(beat_seconds, peaks[:-1] / _RATE) - 1
    nearby = true_intervals.take(latest[:, None] + np.arange(-1, 2), mode="clip")
    is_right = (np.abs(intervals[:, None] / nearby - 1) < _TIMING).any(axis=1)
    is_counted = binary_opening(is_right, np.ones(_LEAST_RUN))

    is_odd = np.abs(true_intervals / median_filter(true_intervals, 9) - 1) > 0.15
    is_regular = (uniform_filter1d(is_odd.astype(float), 7) < 0.01).take(latest, mode="clip")
    wrong_share = uniform_filter1d((~is_right).astype(float), 5)
    for_rate = np.where(is_counted, 0.25, 0.6 + 4 * wrong_share)
    for_rate[~is_counted & (is_right | ~is_regular)] = np.nan

    unlikeness = 1 - _template_correlations(band_pass(signal, _RATE, (0.5, 8)), peaks, is_counted)
    unlikeness = median_filter(unlikeness, 3)  # one pulse's figure is too noisy to stand alone
    for_shape = np.sqrt(np.abs(unlikeness) / (1 - _EVEN_ODDS_CORRELATION))
    for_shape = np.maximum(np.where(is_regular, for_shape, 0), for_rate)

    bounds = np.round(peaks * rate / _RATE).astype(int).clip(0, len(values))
    harm[:, bounds[0] : bounds[-1]] = np.repeat([for_shape, for_rate], np.diff(bounds), axis=1)
    return harm


def _pick_pulses(signal: np.ndarray) -> np.ndarray:
    pulses = band_pass(signal, _RATE, (0.6, 4))
    level = np.repeat(median_filter(np.abs(pulses[::10]), 101), 10)[: len(pulses)]
    peaks, _ = find_peaks(pulses, prominence=1.5 * level, distance=_RATE // 4, wlen=4 * _RATE)
    return peaks


def _template_correlations(
    signal: np.ndarray, peaks: np.ndarray, is_good: np.ndarray
) -> np.ndarray:
    """The correlation of each peak-to-peak cycle with the mean of the good ones around it."""
    positions = np.linspace(peaks[:-1], peaks[1:], 24, axis=1)
    cycles = np.interp(positions, np.arange(len(signal)), signal)
    cycles -= cycles.mean(axis=1, keepdims=True)
    cycles /= np.linalg.norm(cycles, axis=1, keepdims=True) + 1e-20
    templates = uniform_filter1d(cycles * is_good[:, None], 2 * _TEMPLATE_PULSES + 1, axis=0)
    return np.vecdot(cycles, templates) / (np.linalg.norm(templates, axis=1) + 1e-9)
