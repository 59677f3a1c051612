"""Zero-phase Butterworth filters."""

import math
from functools import lru_cache

import numpy as np

from biocore.compiled import kernel
from biocore.dsp.gaps import bridge_gaps
from biocore.errors import InputError
from biocore.types import check_rate

_HIGHEST_EDGE = 0.49  # of the rate


def bandpass(
    signal: np.ndarray, sample_rate: float, low: float, high: float, order: int = 4
) -> np.ndarray:
    """Band-pass between `low` and `high` Hz, as float64. Gaps are bridged; `high` stops short of the Nyquist rate."""
    from scipy.signal import (
        sosfiltfilt,  # half a second to import, so the quick commands stay clear of this filter
    )

    high = min(high, _HIGHEST_EDGE * check_rate(sample_rate))
    if not 0 < low < high:
        raise InputError(
            f"the band must have 0 < low < high < half the rate; got {low} to {high} Hz at {sample_rate}"
        )
    signal, sections = bridge_gaps(signal), _design(order, low, high, sample_rate)
    if signal.shape[-1] < 2:
        return np.zeros_like(signal)
    return sosfiltfilt(
        sections, signal, padlen=min(3 * (2 * len(sections) + 1), signal.shape[-1] - 1)
    )


def highpass(signal: np.ndarray, sample_rate: float, cutoff: float) -> np.ndarray:
    """High-pass a gapless signal at `cutoff` Hz, forwards and backwards at order 2, as float64."""
    k = math.tan(math.pi * cutoff / sample_rate)
    gain = 1 / (1 + math.sqrt(2) * k + k * k)
    # Time first, so that the recursion runs over many rows at once in vector registers.
    columns = np.array(signal.reshape(-1, signal.shape[-1]).T, dtype=np.float64, order="C")
    lead_in = min(round(0.5 * sample_rate / cutoff), len(columns) - 1)
    _both_ways(
        columns, gain, 2 * (k * k - 1) * gain, (1 - math.sqrt(2) * k + k * k) * gain, lead_in
    )
    return np.ascontiguousarray(columns.T).reshape(signal.shape)


@lru_cache(maxsize=64)
def _design(order: int, low: float, high: float, sample_rate: float) -> np.ndarray:
    from scipy.signal import butter

    return butter(order, (low, high), "band", fs=sample_rate, output="sos")


@kernel
def _both_ways(x: np.ndarray, gain: float, a1: float, a2: float, lead_in: int) -> None:
    """Filter (time, rows) in place. Each pass settles on a mirror image of its first `lead_in` samples."""
    n, rows = x.shape
    z1, z2 = np.empty(rows), np.empty(rows)
    for backwards in range(2):
        for row in range(rows):
            z2[row] = gain * x[n - 1 - lead_in if backwards else lead_in, row]
            z1[row] = -z2[row]
        for step in range(-lead_in, n):
            samples = x[n - 1 - abs(step) if backwards else abs(step)]
            for row in range(rows):
                scaled = gain * samples[row]
                y = scaled + z1[row]
                z1[row] = z2[row] - 2 * scaled - a1 * y
                z2[row] = scaled - a2 * y
                samples[row] = y if step >= 0 else samples[row]
