"""Resampling between any two rates, with no delay. SciPy's needs a ratio of small integers."""

import math
from functools import lru_cache

import numpy as np

from biocore.compiled import kernel
from biocore.dsp.gaps import bridge_gaps

_PHASES = 256  # output times are rounded to this fraction of an input sample
# Cycles of the cutoff on each side. The transition then runs from 0.8 to 1.2 times the cutoff.
_CYCLES = 3.9
_HIGHEST_CUTOFF = 0.41  # of the lower rate
_KAISER_BETA = 4.5
_KAISER_POINTS = 257
_VECTOR_WIDTH = 16  # float32 values


def resample(
    signal: np.ndarray, sample_rate: float, target_rate: float, cutoff: float | None = None
) -> np.ndarray:
    """Return the signal at `target_rate` as float64, with sample k at k / target_rate seconds.

    Args:
        signal: (..., samples). Gaps are bridged.
        sample_rate: The input's rate, Hz.
        target_rate: The output's rate, Hz.
        cutoff: Where the anti-alias filter halves the amplitude, Hz. At most, and by default,
            0.41 of the lower rate.

    Examples:
        >>> resample(np.ones((2, 360)), 360, 125).shape
        (2, 125)
    """
    *leading_shape, n_samples = signal.shape
    n_rows = math.prod(leading_shape)
    n_resampled = math.ceil(n_samples * target_rate / sample_rate - 1e-9)
    rows = np.ascontiguousarray(bridge_gaps(signal)).reshape(n_rows, n_samples)
    resampled = np.empty((n_rows, n_resampled))
    if resampled.size:
        highest_cutoff = _HIGHEST_CUTOFF * min(sample_rate, target_rate)
        cutoff = min(cutoff or math.inf, highest_cutoff)
        taps = _design_taps(round(cutoff / sample_rate, 6))
        _convolve(rows, taps, sample_rate / target_rate, resampled)
    return resampled.reshape(*leading_shape, n_resampled)


@lru_cache(maxsize=32)
def _design_taps(cycles_per_sample: float) -> np.ndarray:
    """A windowed sinc for each fractional delay, as (phases, taps)."""
    reach = _CYCLES / cycles_per_sample
    half_width = _VECTOR_WIDTH * math.ceil(reach / _VECTOR_WIDTH)
    delays = np.arange(_PHASES)[:, None] / _PHASES
    distance = np.arange(1 - half_width, half_width + 1) - delays
    grid = np.linspace(-reach, reach, _KAISER_POINTS)
    window = np.interp(distance, grid, np.kaiser(_KAISER_POINTS, _KAISER_BETA), left=0, right=0)
    taps = np.sinc(2 * cycles_per_sample * distance) * window
    return (taps / taps.sum(axis=1, keepdims=True)).astype(np.float32)


@kernel
def _convolve(rows: np.ndarray, taps: np.ndarray, step: float, out: np.ndarray) -> None:
    n_samples = rows.shape[1]
    width = taps.shape[1]
    n_before = width // 2 - 1
    padded = np.empty(n_samples + width + 1, np.float32)
    from_first = padded[n_before:]
    for row in range(len(rows)):
        samples = rows[row]
        level = samples[0]  # taken out so that float32 keeps a small signal on a large level
        for i in range(n_samples):
            from_first[i] = samples[i] - level
        for i in range(n_before):
            padded[i] = 0.0
        for i in range(n_samples, len(from_first)):
            from_first[i] = from_first[n_samples - 1]
        # Unsigned indices need no wrap-around test, which would stop vectorisation.
        for k in range(out.shape[1]):
            position = np.uint64(k * step * _PHASES + 0.5)
            first = position // np.uint64(_PHASES)
            phase = position % np.uint64(_PHASES)
            total = np.float32(0.0)
            for j in range(np.uint64(width)):
                total += taps[phase, j] * padded[first + j]
            out[row, k] = total + level
