"""Small signal helpers."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from biocore.dsp import bandpass, find_peaks, snap_to_maximum
from biocore.errors import InputError
from biocore.types import check_rate

_PART_SECONDS = 2.0
_THRESHOLD_SHARE = 0.2  # of the local peak energy


def bandpass_filter(
    signal: ArrayLike, fs: float, low: float = 0.5, high: float = 40.0
) -> np.ndarray:
    """Filter along the last axis with a zero-phase Butterworth band-pass of order 4. Gaps are bridged."""
    return bandpass(np.asarray(signal), fs, low, high)


def find_r_peaks_scipy(signal: ArrayLike, fs: float) -> np.ndarray:
    """Return the R peaks of a 1-D signal, after Pan and Tompkins, with a threshold that follows the local amplitude."""
    from scipy.ndimage import median_filter, uniform_filter1d

    values = one_lead(signal)
    if is_blank(values, fs):
        return np.empty(0, np.int64)
    qrs = bandpass(values, fs, 5, 15)
    energy = uniform_filter1d(np.gradient(qrs) ** 2, max(1, ms_to_samples(150, fs)))
    parts = max(1, int(len(values) / (_PART_SECONDS * fs)))
    maxima = np.maximum.reduceat(energy, np.arange(parts) * len(values) // parts)
    level = np.maximum(
        median_filter(maxima, 5, mode="mirror"),
        1e-3 * np.quantile(maxima, 0.7, method="lower") + 1e-12 * maxima.max(),
    )
    peaks = find_peaks(energy[None], _THRESHOLD_SHARE * level[None], max(1, ms_to_samples(300, fs)))
    peaks = snap_to_maximum(
        np.abs(bandpass_filter(values, fs))[None], peaks, ms_to_samples(50, fs)
    )[0]
    return np.unique(peaks[peaks >= 0])


def samples_to_ms(samples: Any, fs: float) -> Any:
    """Convert a number of samples, or an array of them, to ms."""
    return samples * 1000.0 / check_rate(fs, "fs")


def ms_to_samples(ms: float, fs: float) -> int:
    """Convert ms to the nearest whole number of samples."""
    return round(ms * check_rate(fs, "fs") / 1000)


def one_lead(signal: ArrayLike) -> np.ndarray:
    """Return a signal as float64, refusing any that is not 1-D."""
    values = np.asarray(signal, dtype=np.float64)
    if values.ndim != 1:
        raise InputError(f"signal must be 1-D; got shape {values.shape}")
    return values


def as_leads(recording: ArrayLike) -> np.ndarray:
    """Return (leads, samples) or (samples,) as float64 (leads, samples)."""
    return np.atleast_2d(np.asarray(recording, dtype=np.float64))


def is_blank(values: np.ndarray, fs: float) -> bool:
    """Return whether a lead is flat, or has under a second of samples."""
    present = values[np.isfinite(values)]
    return len(present) < check_rate(fs, "fs") or present.min() == present.max()
