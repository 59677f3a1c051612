"""Small signal helpers."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from biocore.dsp import bandpass, find_peaks, snap_to_maximum
from biocore.errors import InputError
from biocore.types.recording import as_samples, check_rate
from ecgen_eval.features.gaps import blank_wild_samples

_PART_SECONDS = 2.0
_PARTS_FOR_LEVEL = 5
_THRESHOLD_SHARE = 0.2  # of the local peak energy


def bandpass_filter(
    signal: ArrayLike, fs: float, low: float = 0.5, high: float = 40.0
) -> np.ndarray:
    """Filter with a zero-phase Butterworth band-pass of order 4. Gaps are bridged.

    Args:
        signal: (..., samples).
        fs: Hz.
        low: The band's lower edge, Hz.
        high: Its upper edge, Hz.

    >>> float(np.abs(bandpass_filter(np.full(5000, 3), 500)).max().round(6))
    0.0
    """
    return bandpass(_without_wild_samples(as_samples(signal), fs), fs, low, high)


def find_r_peaks_scipy(signal: ArrayLike, fs: float) -> np.ndarray:
    """Return the R peaks in samples, after Pan and Tompkins, with a local threshold.

    Args:
        signal: One lead.
        fs: Hz.

    >>> from biocore.simulation import simulate_ecg
    >>> len(find_r_peaks_scipy(simulate_ecg().recording.data[1], 500))
    12
    """
    from scipy.ndimage import uniform_filter1d

    lead = one_lead(signal, fs)
    if is_blank(lead, fs):
        return np.empty(0, np.int64)
    slopes = np.gradient(bandpass(lead, fs, 5, 15))
    energy = uniform_filter1d(slopes**2, max(1, ms_to_samples(150, fs)))
    thresholds = _THRESHOLD_SHARE * _local_peak_energy(energy, fs)
    peaks = find_peaks(energy[None], thresholds[None], max(1, ms_to_samples(300, fs)))
    heights = np.abs(bandpass_filter(lead, fs))
    (peaks,) = snap_to_maximum(heights[None], peaks, ms_to_samples(50, fs))
    return np.unique(peaks[peaks >= 0])


def _local_peak_energy(energy: np.ndarray, fs: float) -> np.ndarray:
    """For each part of two seconds, the median of the highest values in the parts around it."""
    from scipy.ndimage import median_filter

    n_parts = max(1, int(len(energy) / (_PART_SECONDS * fs)))
    maxima = np.maximum.reduceat(energy, np.arange(n_parts) * len(energy) // n_parts)
    # The floor keeps a flat stretch from having beats of rounding error.
    floor = 1e-3 * np.quantile(maxima, 0.7, method="lower") + 1e-12 * maxima.max()
    return np.maximum(median_filter(maxima, _PARTS_FOR_LEVEL, mode="mirror"), floor)


def samples_to_ms(samples: Any, fs: float) -> Any:
    """Convert a number of `samples` at `fs` Hz, or an array of them, to ms.

    >>> samples_to_ms(50, 500)
    100.0
    """
    return samples * 1000.0 / check_rate(fs, "fs")


def ms_to_samples(ms: float, fs: float) -> int:
    """Convert `ms` to the nearest whole number of samples at `fs` Hz.

    >>> ms_to_samples(101, 360)
    36
    """
    return round(ms * check_rate(fs, "fs") / 1000)


def one_lead(signal: ArrayLike, fs: float) -> np.ndarray:
    """Return a 1-D signal as float64, with NaN for masked and wild samples; refuse any other."""
    samples = as_samples(signal)
    if samples.ndim != 1:
        raise InputError(f"signal must be 1-D; got shape {samples.shape}")
    return _without_wild_samples(samples, fs)


def as_leads(recording: ArrayLike) -> np.ndarray:
    """Return (leads, samples) or (samples,) as float64 (leads, samples), with NaN where masked."""
    leads = np.atleast_2d(as_samples(recording))
    if leads.ndim != 2:
        raise InputError(f"a recording must be (leads, samples); got shape {leads.shape}")
    return leads


def is_blank(lead: np.ndarray, fs: float) -> bool:
    """Return whether a lead is flat, or has under a second of samples."""
    if np.count_nonzero(~np.isnan(lead)) < check_rate(fs, "fs"):
        return True
    return bool(np.fmin.reduce(lead) == np.fmax.reduce(lead))


def _without_wild_samples(samples: np.ndarray, fs: float) -> np.ndarray:
    return blank_wild_samples(samples, check_rate(fs, "fs"))
