"""Dynamic time warping within a band."""

import numpy as np

from biocore.compiled import kernel

_ROWS_AT_ONCE = 32  # enough for vector instructions, and few enough for the processor's cache


def warp(first: np.ndarray, second: np.ndarray, reach: int) -> tuple[np.ndarray, np.ndarray]:
    """Return the sum of squared differences along each pair of rows' best path, and its length.

    The rows are (rows, samples) with no gaps, and a path strays at most `reach` samples.

    >>> warp(np.array([[0.0, 1, 0, 0]]), np.array([[0.0, 0, 2, 0]]), reach=1)
    (array([1.]), array([5.]))
    """
    costs = np.empty(len(first))
    lengths = np.empty(len(first))
    for start in range(0, len(first), _ROWS_AT_ONCE):
        rows = slice(start, start + _ROWS_AT_ONCE)
        time_first = [np.ascontiguousarray(signals[rows].T) for signals in (first, second)]
        costs[rows], lengths[rows] = _best_paths(*time_first, reach)
    return costs, lengths


@kernel
def _best_paths(first: np.ndarray, second: np.ndarray, reach: int) -> tuple[np.ndarray, np.ndarray]:
    """Of (samples, rows). Slot `k` holds the path that ends `k - middle` samples into `second`."""
    n_samples, n_rows = first.shape
    middle = reach + 1
    shape = (2 * middle + 1, n_rows)  # the outer slots stay infinite, as the walls of the band
    costs = np.full(shape, np.inf)
    lengths = np.zeros(shape)
    costs[middle] = 0.0
    for i in range(n_samples):
        # In place: a slot is overwritten only after the two paths that start from it are known.
        for k in range(max(1, middle - i), min(2 * middle, middle + n_samples - i)):
            j = i + k - middle
            for row in range(n_rows):
                # All are read before any is chosen, which lets the loop run in vector registers.
                both = costs[k, row]  # the cost so far if both signals advance
                only_first = costs[k + 1, row]
                only_second = costs[k - 1, row]
                length = lengths[k, row]
                length_if_first = lengths[k + 1, row]
                length_if_second = lengths[k - 1, row]
                cost = min(both, only_first)
                length = length_if_first if only_first < both else length
                length = length_if_second if only_second < cost else length
                cost = min(cost, only_second)
                difference = first[i, row] - second[j, row]
                costs[k, row] = cost + difference * difference
                lengths[k, row] = length + 1
    return costs[middle], lengths[middle]
