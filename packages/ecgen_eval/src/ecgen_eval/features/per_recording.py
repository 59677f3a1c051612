"""Statistics of each recording's beats in a batch.

Recording `i` owns rows `offsets[i]` to `offsets[i + 1]`. NaN is left out, and gives NaN only where
nothing else is left.
"""

import numpy as np


def sums(values: np.ndarray, offsets: np.ndarray) -> np.ndarray:
    """Return each recording's sum of (rows, ...) with no NaN; for booleans, how many are True."""
    has_rows = offsets[1:] > offsets[:-1]
    dtype = np.float64 if values.dtype.kind == "f" else np.int64
    totals = np.zeros((len(has_rows), *values.shape[1:]), dtype)
    totals[has_rows] = np.add.reduceat(values, offsets[:-1][has_rows], dtype=dtype)
    return totals


def counts(values: np.ndarray, offsets: np.ndarray) -> np.ndarray:
    """Return how many values each recording has."""
    return sums(~np.isnan(values), offsets)


def means(values: np.ndarray, offsets: np.ndarray, ddof: int = 0) -> np.ndarray:
    """Return each recording's sum over its count less `ddof`."""
    count = counts(values, offsets)
    total = sums(np.where(np.isnan(values), 0, values), offsets)
    return total / np.where(count > ddof, count - ddof, np.nan)


def deviations(values: np.ndarray, offsets: np.ndarray, ddof: int) -> np.ndarray:
    """Return each recording's standard deviation."""
    centred = values - means(values, offsets).repeat(offsets[1:] - offsets[:-1], axis=0)
    return np.sqrt(means(centred**2, offsets, ddof))


def medians(values: np.ndarray, offsets: np.ndarray) -> np.ndarray:
    """Return each recording's median of float (rows, ...), as float64 (recordings, ...).

    Recordings of similar size are padded to one array and sorted together, because neither
    `np.nanmedian` nor pandas' `groupby` is quick on thousands of medians of a dozen values.
    """
    n_rows = offsets[1:] - offsets[:-1]
    result = np.full((len(n_rows), *values.shape[1:]), np.nan)
    size_classes = np.frexp(n_rows)[1]  # powers of two, so that padding at most doubles memory
    for size_class in set(size_classes.tolist()) - {0}:
        records = np.flatnonzero(size_classes == size_class)
        steps = np.arange(n_rows[records].max())
        padded = values.take(offsets[records, None] + steps, axis=0, mode="clip")
        padded[steps >= n_rows[records, None]] = np.nan
        result[records] = median_of_rows(np.moveaxis(padded, 1, -1))
    return result


def median_over_leads(values: np.ndarray) -> np.ndarray:
    """Return the median over the first axis."""
    return medians(values, np.array([0, len(values)]))[0]


def median_of_rows(padded: np.ndarray) -> np.ndarray:
    """Return the median along the last axis, which may be left sorted."""
    ranked = np.ascontiguousarray(padded).reshape(-1, padded.shape[-1])
    ranked.sort()  # NaN goes last
    n_known = ranked.shape[1] - np.isnan(ranked).sum(axis=1)
    each = np.arange(len(ranked))
    lower = ranked[each, (n_known - 1) // 2].astype(np.float64)
    upper = ranked[each, n_known // 2]
    return ((lower + upper) / 2).reshape(padded.shape[:-1])
