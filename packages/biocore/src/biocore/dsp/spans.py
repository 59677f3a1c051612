"""Stretches of a boolean signal."""

import numpy as np


def runs(mask: np.ndarray) -> np.ndarray:
    """Return the half-open (start, stop) of each run of True in a 1-D mask, as an int64 (runs, 2) array."""
    return np.flatnonzero(np.diff(mask, prepend=False, append=False)).reshape(-1, 2)


def merge_spans(spans: np.ndarray) -> np.ndarray:
    """Return the union of half-open (start, stop) rows, as sorted spans that neither overlap nor touch."""
    if not len(spans):
        return spans
    spans = spans[np.argsort(spans[:, 0], kind="stable")]
    reach = np.maximum.accumulate(spans[:, 1])
    first = np.flatnonzero(np.concatenate([[True], spans[1:, 0] > reach[:-1]]))
    return np.stack([spans[first, 0], reach[np.append(first[1:] - 1, -1)]], axis=1)


def covered(points: np.ndarray, spans: np.ndarray) -> np.ndarray:
    """Return which `points` lie inside sorted, disjoint, half-open `spans`."""
    return np.searchsorted(spans.ravel(), points, side="right") % 2 == 1
