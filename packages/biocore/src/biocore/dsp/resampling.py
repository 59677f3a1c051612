"""Resampling between any two rates, with no delay."""

import math
from functools import lru_cache

import numpy as np

from biocore.compiled import kernel
from biocore.dsp.gaps import bridge_gaps

_PHASES = 256  # output times are rounded to this fraction of an input sample
_CYCLES = (
    3.9  # of the cutoff on each side; the transition then runs from 0.8 to 1.2 times the cutoff
)
_KAISER_BETA = 4.5


def resample(
    signal: np.ndarray, sample_rate: float, target_rate: float, cutoff: float | None = None
) -> np.ndarray:
    """Return the signal at `target_rate`, as float64, with output sample k at k / target_rate seconds.

    Args:
        signal: (..., samples). Gaps are bridged.
        sample_rate: The input's rate, Hz.
        target_rate: The output's rate, Hz.
        cutoff: Where the anti-alias filter halves the amplitude, Hz. At most, and by default, 0.41 of the lower rate.
    """
    *leading, n = signal.shape
    rows = np.ascontiguousarray(bridge_gaps(signal)).reshape(math.prod(leading), n)
    cutoff = min(cutoff or math.inf, 0.41 * min(sample_rate, target_rate))
    out = np.empty((len(rows), math.ceil(n * target_rate / sample_rate - 1e-9)))
    if out.size:
        _convolve(rows, _taps(round(cutoff / sample_rate, 6)), sample_rate / target_rate, out)
    return out.reshape(*leading, out.shape[1])


@lru_cache(maxsize=32)
def _taps(cutoff: float) -> np.ndarray:
    """A windowed sinc for each fractional delay, (phases, taps); `cutoff` is in cycles per input sample."""
    reach = _CYCLES / cutoff
    half = 16 * math.ceil(reach / 16)
    distance = np.arange(1 - half, half + 1) - np.arange(_PHASES)[:, None] / _PHASES
    grid = np.linspace(-reach, reach, 257)
    taps = np.sinc(2 * cutoff * distance) * np.interp(
        distance, grid, np.kaiser(257, _KAISER_BETA), left=0, right=0
    )
    return (taps / taps.sum(axis=1, keepdims=True)).astype(np.float32)


@kernel
def _convolve(rows: np.ndarray, taps: np.ndarray, step: float, out: np.ndarray) -> None:
    n, width = rows.shape[1], taps.shape[1]
    half = width // 2
    padded = np.empty(n + width + 1, np.float32)
    inner = padded[half - 1 :]
    for row in range(len(rows)):
        samples = rows[row]
        offset = samples[0]  # taken out so that float32 keeps a small signal on a large level
        for i in range(n):
            inner[i] = samples[i] - offset
        for i in range(half - 1):
            padded[i] = 0.0
        for i in range(n, len(inner)):
            inner[i] = inner[n - 1]
        for k in range(out.shape[1]):
            position = np.uint64(k * step * _PHASES + 0.5)
            first, phase = position // np.uint64(_PHASES), position % np.uint64(_PHASES)
            total = np.float32(0.0)
            for j in range(
                np.uint64(width)
            ):  # unsigned, so there is no wrap-around test to stop vectorisation
                total += taps[phase, j] * padded[first + j]
            out[row, k] = total + offset
