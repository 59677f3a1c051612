"""Zero-phase Butterworth filters."""

import math
from functools import lru_cache

import numpy as np

from biocore.compiled import recursion
from biocore.dsp.gaps import bridge_gaps
from biocore.errors import InputError
from biocore.types import check_rate

_HIGHEST_EDGE = 0.49  # of the rate


def bandpass(
    signal: np.ndarray, sample_rate: float, low: float, high: float, order: int = 4
) -> np.ndarray:
    """Return the band from `low` to `high` as float64.

    Args:
        signal: (..., samples). Gaps are bridged.
        sample_rate: Hz.
        low: Hz.
        high: Hz. It is lowered, if need be, to stop short of the Nyquist frequency.
        order: The order of each of the two passes.

    Examples:
        >>> level = np.full(500, 3.0)
        >>> np.allclose(bandpass(level, 250, 0.5, 40), 0)
        True
    """
    # Half a second to import, so the quick commands stay clear of this filter.
    from scipy.signal import sosfiltfilt

    high = min(high, _HIGHEST_EDGE * check_rate(sample_rate))
    if not 0 < low < high:
        raise InputError(
            "the band must have 0 < low < high < half the rate; "
            f"got {low} to {high} Hz at {sample_rate}"
        )
    signal = bridge_gaps(signal)
    n_samples = signal.shape[-1]
    if n_samples < 2:
        return np.zeros_like(signal)
    sections = _design_bandpass(order, low, high, sample_rate)
    usual_padding = 3 * (2 * len(sections) + 1)
    return sosfiltfilt(sections, signal, padlen=min(usual_padding, n_samples - 1))


def highpass(signal: np.ndarray, sample_rate: float, cutoff: float) -> np.ndarray:
    """Return what lies above `cutoff` as float64, filtering forwards and backwards at order 2.

    Args:
        signal: (..., samples), with no gaps.
        sample_rate: Hz.
        cutoff: Hz.

    Examples:
        >>> level = np.full(500, 3.0)
        >>> np.allclose(highpass(level, 250, 0.5), 0)
        True
    """
    if not signal.size:
        return np.zeros(signal.shape)
    # Not SciPy's: importing scipy.signal takes longer than measuring a whole short recording.
    warped = math.tan(math.pi * cutoff / sample_rate)
    gain = 1 / (1 + math.sqrt(2) * warped + warped * warped)
    feedback_1 = 2 * (warped * warped - 1) * gain
    feedback_2 = (1 - math.sqrt(2) * warped + warped * warped) * gain

    n_samples = signal.shape[-1]
    lead_in = min(round(0.5 * sample_rate / cutoff), n_samples - 1)
    filtered = np.array(signal, dtype=np.float64, order="C")
    _highpass_both_ways(filtered.reshape(-1, n_samples), gain, feedback_1, feedback_2, lead_in)
    return filtered


@lru_cache(maxsize=64)
def _design_bandpass(order: int, low: float, high: float, sample_rate: float) -> np.ndarray:
    from scipy.signal import butter

    return butter(order, (low, high), "band", fs=sample_rate, output="sos")


@recursion
def _highpass_both_ways(
    rows: np.ndarray, gain: float, feedback_1: float, feedback_2: float, lead_in: int
) -> None:
    """Filter (rows, time) in place. Each pass first settles on `lead_in` mirrored samples."""
    for row in range(len(rows)):
        for direction in (1, -1):
            samples = rows[row, ::direction]
            input_1 = input_2 = samples[lead_in]  # one and two samples ago
            output_1 = output_2 = 0.0
            for step in range(-lead_in, len(samples)):
                value = samples[np.uint64(abs(step))]
                bend = value - 2 * input_1 + input_2
                output = gain * bend - feedback_2 * output_2 - feedback_1 * output_1
                input_2 = input_1
                input_1 = value
                output_2 = output_1
                output_1 = output
                if step >= 0:
                    samples[np.uint64(step)] = output
