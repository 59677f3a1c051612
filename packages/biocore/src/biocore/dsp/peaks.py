"""Peak finding over many rows at once, where SciPy's takes one row per call.

Peaks are (rows, most peaks) int64 arrays of samples, padded with -1.
"""

import numpy as np

from biocore.compiled import kernel


@kernel
def find_peaks(rows: np.ndarray, height: np.ndarray, distance: int) -> np.ndarray:
    """Return the local maxima of each row. Of two that are too close, the higher stays.

    Args:
        rows: (rows, samples).
        height: (rows, parts): what a peak must exceed, in each equal part of its row.
        distance: The fewest samples between two peaks.

    Examples:
        >>> find_peaks(np.array([[0.0, 2, 0, 3, 0]]), np.ones((1, 1)), 3).tolist()
        [[3, -1]]
    """
    n_rows, n_samples = rows.shape
    n_parts = height.shape[1]
    peaks = np.full((n_rows, n_samples // distance + 1), -1, np.int64)
    for row in range(n_rows):
        x = rows[row]
        count = 0
        for part in range(n_parts):
            floor = height[row, part]
            start = max(1, part * n_samples // n_parts)
            stop = min(n_samples - 1, (part + 1) * n_samples // n_parts)
            for i in range(start, stop):
                if x[i] > floor and x[i] > x[i - 1] and x[i] >= x[i + 1]:
                    if count == 0 or i - peaks[row, count - 1] >= distance:
                        peaks[row, count] = i
                        count += 1
                    elif x[i] > x[peaks[row, count - 1]]:
                        peaks[row, count - 1] = i
    return peaks


@kernel
def snap_to_maximum(rows: np.ndarray, peaks: np.ndarray, reach: int) -> np.ndarray:
    """Move each of `peaks` to the highest sample of its row within `reach` samples of it.

    >>> snap_to_maximum(np.array([[0.0, 2, 0, 3, 0]]), np.array([[1, -1]]), 2).tolist()
    [[3, -1]]
    """
    snapped = peaks.copy()
    for row in range(len(rows)):
        x = rows[row]
        for k in range(peaks.shape[1]):
            highest = peaks[row, k]
            if highest < 0:
                break
            start = max(0, highest - reach)
            stop = min(len(x), highest + reach + 1)
            for i in range(start, stop):
                if x[i] > x[highest]:
                    highest = i
            snapped[row, k] = highest
    return snapped
