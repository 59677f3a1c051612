"""Statistics of each recording's beats in a batch. NaN is left out, and gives NaN only where nothing else is left."""

import math

import numpy as np

from biocore.compiled import kernel


def medians(values: np.ndarray, offsets: np.ndarray) -> np.ndarray:
    """Return the median of the rows `offsets[i]` to `offsets[i + 1]` of float (rows, ...), as (groups, ...)."""
    columns = np.require(
        values.reshape(len(values), math.prod(values.shape[1:])), requirements=["C", "W"]
    )
    return _medians(columns, offsets).reshape(len(offsets) - 1, *values.shape[1:])


def median_over_leads(values: np.ndarray) -> np.ndarray:
    """Return the median over the first axis."""
    return medians(values, np.array([0, len(values)]))[0]


def sums(values: np.ndarray, offsets: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return each group's sum and count of 1-D values."""
    known, group = ~np.isnan(values), np.repeat(np.arange(len(offsets) - 1), np.diff(offsets))
    return np.bincount(group[known], values[known], len(offsets) - 1), np.bincount(
        group[known], minlength=len(offsets) - 1
    )


def means(values: np.ndarray, offsets: np.ndarray, ddof: int = 0) -> np.ndarray:
    """Return each group's sum over its count less `ddof`."""
    total, count = sums(values, offsets)
    return total / np.where(count > ddof, count - ddof, np.nan)


def deviations(values: np.ndarray, offsets: np.ndarray, ddof: int) -> np.ndarray:
    """Return each group's standard deviation."""
    return np.sqrt(
        means((values - np.repeat(means(values, offsets), np.diff(offsets))) ** 2, offsets, ddof)
    )


@kernel
def _medians(values: np.ndarray, offsets: np.ndarray) -> np.ndarray:
    out, known = np.full((len(offsets) - 1, values.shape[1]), np.nan), np.empty(len(values))
    for group in range(len(out)):
        for column in range(values.shape[1]):
            n = 0
            for row in range(offsets[group], offsets[group + 1]):
                known[n] = values[row, column]
                n += not np.isnan(known[n])
            if n:
                upper = lower = _select(known, n, n // 2)
                if n % 2 == 0:
                    lower = known[0]
                    for i in range(n // 2):
                        lower = max(lower, known[i])
                out[group, column] = 0.5 * (lower + upper)
    return out


@kernel
def _select(values: np.ndarray, n: int, k: int) -> float:
    """Hoare's selection: put the k-th smallest of the first `n` in its place, with no larger one before it."""
    low, high = 0, n - 1
    while low < high:
        pivot, i, j = values[k], low, high
        while i <= j:
            while values[i] < pivot:
                i += 1
            while values[j] > pivot:
                j -= 1
            if i <= j:
                values[i], values[j] = values[j], values[i]
                i, j = i + 1, j - 1
        low, high = i if j < k else low, j if k < i else high
    return values[k]
