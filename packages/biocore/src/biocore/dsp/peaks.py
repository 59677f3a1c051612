"""Peak finding over many rows at once. Results are (rows, most peaks) int64 arrays, padded with -1."""

import numpy as np

from biocore.compiled import kernel


@kernel
def find_peaks(rows: np.ndarray, height: np.ndarray, distance: int) -> np.ndarray:
    """Return the local maxima of (rows, time) that exceed `height` and lie at least `distance` samples apart.

    `height` is (rows, parts): each column is the threshold for an equal part of the row. Of two peaks that are too
    close, the higher stays.
    """
    n, parts = rows.shape[1], height.shape[1]
    peaks = np.full((len(rows), n // distance + 1), -1, np.int64)
    for row in range(len(rows)):
        x, count = rows[row], 0
        for part in range(parts):
            floor = height[row, part]
            for i in range(max(1, part * n // parts), min(n - 1, (part + 1) * n // parts)):
                if x[i] > floor and x[i] > x[i - 1] and x[i] >= x[i + 1]:
                    if count == 0 or i - peaks[row, count - 1] >= distance:
                        peaks[row, count] = i
                        count += 1
                    elif x[i] > x[peaks[row, count - 1]]:
                        peaks[row, count - 1] = i
    return peaks


@kernel
def snap_to_maximum(rows: np.ndarray, peaks: np.ndarray, reach: int) -> np.ndarray:
    """Move each of `peaks` to the highest sample within `reach` samples of it."""
    snapped = peaks.copy()
    for row in range(len(rows)):
        x = rows[row]
        for k in range(peaks.shape[1]):
            best = peaks[row, k]
            if best < 0:
                break
            for i in range(max(0, best - reach), min(len(x), best + reach + 1)):
                if x[i] > x[best]:
                    best = i
            snapped[row, k] = best
    return snapped
