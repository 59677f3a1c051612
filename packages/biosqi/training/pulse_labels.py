"""Labelling a PPG by the ECG beside it, or by its looks. These labels are a program's."""

import numpy as np
from devices import band_pass
from scipy.ndimage import binary_opening, median_filter, uniform_filter1d
from scipy.signal import find_peaks

from biocore.dsp import resample

_RATE = 100  # Hz, at which pulses are timed
_TIMING = 0.17  # share by which a right interval may differ from the ECG's
_LEAST_RUN = 3  # right intervals in a row; fewer can be chance
_EVEN_ODDS_CORRELATION = 0.86  # with the template: the limit of Orphanidou et al. (2015)
_ODD_LENGTH = 0.3  # logarithms of the ratios to the usual pulse's
_ODD_HEIGHT = 0.8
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

    for_shape = _unlikeness(signal, peaks, is_counted)
    for_shape = np.maximum(np.where(is_regular, for_shape, 0), for_rate)

    bounds = np.round(peaks * rate / _RATE).astype(int).clip(0, len(values))
    harm[:, bounds[0] : bounds[-1]] = np.repeat([for_shape, for_rate], np.diff(bounds), axis=1)
    return harm


def harm_by_eye(values: np.ndarray, rate: float) -> np.ndarray:
    """Return how odd each sample's pulse looks in a steady rhythm: in shape, length or height."""
    signal = resample(values, rate, _RATE)
    peaks = _pick_pulses(signal)
    if len(peaks) < 4:
        return np.full(len(values), np.inf)
    intervals = np.diff(peaks)
    heights = np.maximum.reduceat(signal, peaks) - np.minimum.reduceat(signal, peaks)
    oddities = [
        _unlikeness(signal, peaks, np.ones(len(intervals), bool)),
        np.abs(np.log(intervals / np.median(intervals))) / _ODD_LENGTH,
        np.abs(np.log(heights[:-1] / np.median(heights))) / _ODD_HEIGHT,
    ]
    middles = (peaks[:-1] + peaks[1:]) / 2 * rate / _RATE
    return np.interp(np.arange(len(values)), middles, np.max(oddities, axis=0))


def _unlikeness(signal: np.ndarray, peaks: np.ndarray, is_good: np.ndarray) -> np.ndarray:
    """The harm to each cycle's shape, by its distance from the template."""
    distance = 1 - _template_correlations(band_pass(signal, _RATE, (0.5, 8)), peaks, is_good)
    distance = median_filter(distance, 3)  # one pulse's figure is too noisy to stand alone
    return np.sqrt(np.abs(distance) / (1 - _EVEN_ODDS_CORRELATION))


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
