"""One pass over a window's original samples: their moments, and whether they need a closer look."""

import math
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from biocore.compiled import kernel

_PADDING = 1.11  # times the window's length, so that a filter does not wrap one end onto the other
LEAST_ON_RAIL = 4  # samples


class Standardised(NamedTuple):
    """Windows at zero mean and unit RMS, and what was found on the way. A constant one is all 0.

    Attributes:
        padded: float32 (rows, more samples). The extra ones fade from a mirror image of the end to
            one of the start, so that an FFT sees no step.
        mean: Of each original row; so are `rms` (about the mean), `skewness` and `kurtosis`.
        frame_level: The standardised samples' mean in each frame, (rows, frames).
        frame_variance: Their variance there.
        is_suspect: Whether a row may hold a constant stretch or touch a rail.
    """

    padded: np.ndarray
    mean: np.ndarray
    rms: np.ndarray
    skewness: np.ndarray
    kurtosis: np.ndarray
    frame_level: np.ndarray
    frame_variance: np.ndarray
    is_suspect: np.ndarray


def standardise(
    rows: np.ndarray, low: np.ndarray, high: np.ndarray, frame_edges: np.ndarray, hold: int
) -> Standardised:
    """Standardise gapless (rows, samples), whose least and greatest values are `low` and `high`.

    Args:
        rows: float64 (rows, samples).
        low: Each row's least value.
        high: Each row's greatest value.
        frame_edges: The sample at which each frame starts, and then the rows' length.
        hold: The shortest constant stretch that matters, in samples.
    """
    n_rows, n_samples = rows.shape
    padded = np.empty((n_rows, fast_length(_PADDING * n_samples)), np.float32)
    moments = np.zeros((4, n_rows))
    frames = np.zeros((2, n_rows, len(frame_edges) - 1), np.float32)
    is_suspect = np.ones(n_rows, bool)
    _scan(rows, low, high, frame_edges, hold // 2, padded, moments, frames, is_suspect)
    mean, rms, skewness, kurtosis = moments
    level, variance = frames
    return Standardised(padded, mean, rms, skewness, kurtosis, level, variance, is_suspect)


@lru_cache(maxsize=256)
def fast_length(least: float) -> int:
    """Return the first multiple of 4 from `least` on that has only small prime factors.

    SciPy has `next_fast_len`, but importing it would add a third of a second to each command.
    """
    odd_parts = [3**threes * 5**fives for threes in range(5) for fives in range(4)]
    least = max(least, 8)
    return min(odd << max(2, math.ceil(math.log2(least / odd) - 1e-9)) for odd in odd_parts)


@kernel
def _scan(
    rows: np.ndarray,
    low: np.ndarray,
    high: np.ndarray,
    frame_edges: np.ndarray,
    block: int,
    out: np.ndarray,
    moments: np.ndarray,
    frames: np.ndarray,
    is_suspect: np.ndarray,
) -> None:
    """Fill the last four arrays with the fields of `Standardised`, in their order."""
    n = rows.shape[1]
    for row in range(len(rows)):
        x = rows[row]
        y = out[row]
        lowest = low[row]
        highest = high[row]
        if not highest - lowest > 1e-300:
            moments[0, row] = lowest
            for i in range(len(y)):
                y[i] = 0
            continue

        total = 0.0
        n_lowest = n_highest = 0
        for i in range(n):
            total += x[i]
            n_lowest += x[i] == lowest
            n_highest += x[i] == highest
        mean = total / n

        scale = 1 / (highest - lowest)  # keeps the fourth power from overflowing
        squares = cubes = fourths = 0.0
        for i in range(n):
            deviation = (x[i] - mean) * scale
            square = deviation * deviation
            squares += square
            cubes += square * deviation
            fourths += square * square
        rms = math.sqrt(squares / n)
        moments[0, row] = mean
        moments[1, row] = rms / scale
        moments[2, row] = cubes / squares / rms
        moments[3, row] = fourths / squares / (rms * rms)

        scale /= rms
        for frame in range(len(frame_edges) - 1):
            total = squares = 0.0
            for j in range(np.uint64(frame_edges[frame]), np.uint64(frame_edges[frame + 1])):
                value = (x[j] - mean) * scale
                y[j] = value
                total += value
                squares += value * value
            length = frame_edges[frame + 1] - frame_edges[frame]
            frames[0, row, frame] = total / length
            frames[1, row, frame] = abs(squares - total * total / length) / length

        n_extra = len(y) - n
        for k in range(n_extra):
            share = (k + 1) / (n_extra + 1)
            fade = share * share * (3 - 2 * share)
            y[n + k] = (1 - fade) * y[max(n - 2 - k, 0)] + fade * y[min(n_extra - k, n - 1)]

        # A constant stretch of two blocks' length covers a whole block.
        has_constant_block = False
        for start in range(0, n - block + 1, block):
            stop = start + 1
            while stop < start + block and x[stop] == x[start]:
                stop += 1
            has_constant_block |= stop == start + block
        is_suspect[row] = has_constant_block or max(n_lowest, n_highest) >= LEAST_ON_RAIL
