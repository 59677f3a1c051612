"""Spans of time and their arithmetic: masks, segments, episodes, labels and gaps are all spans.

A span is a half-open (start, stop), in samples or in seconds. Several make an array of shape
(spans, 2). They are *merged* when they are sorted and neither overlap nor touch.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

type Spans = np.ndarray


def make_spans(starts: ArrayLike, stops: ArrayLike) -> Spans:
    """Pair each of `starts` with the one of `stops` at the same position.

    >>> make_spans([0, 5], [2, 9]).tolist()
    [[0, 2], [5, 9]]
    """
    return np.array([starts, stops]).T.copy()


def lengths(spans: Spans) -> np.ndarray:
    """Return how long each of `spans` is, in their own unit.

    >>> lengths(np.array([[0, 2], [5, 9]])).tolist()
    [2, 4]
    """
    starts, stops = spans.T
    return stops - starts


def runs(mask: np.ndarray) -> Spans:
    """Return the runs of True in a 1-D boolean `mask`, as merged spans of its indices.

    >>> runs(np.array([True, True, False, True])).tolist()
    [[0, 2], [3, 4]]
    """
    padded = np.zeros(len(mask) + 2, bool)
    padded[1:-1] = mask
    (changes,) = (padded[1:] != padded[:-1]).nonzero()
    return changes.reshape(-1, 2)


class Runs(NamedTuple):
    """Stretches of samples, each within one row."""

    row: np.ndarray
    start: np.ndarray
    stop: np.ndarray

    def select(self, chosen: np.ndarray) -> Runs:
        """Return the runs for which `chosen` is true."""
        return Runs(self.row[chosen], self.start[chosen], self.stop[chosen])


def row_runs(mask: np.ndarray) -> Runs:
    """Return the runs of True in each row of `mask`."""
    n_rows, n_samples = mask.shape
    separated = np.zeros((n_rows, n_samples + 1), bool)
    separated[:, :-1] = mask
    first, last = runs(separated.ravel()).T
    row, start = np.divmod(first, n_samples + 1)
    return Runs(row, start, start + last - first)


def to_mask(spans: Spans, start: int, stop: int) -> np.ndarray:
    """Return which samples from `start` to `stop` lie inside merged `spans`; undoes `runs`.

    >>> to_mask(np.array([[0, 2], [3, 4]]), 1, 5).tolist()
    [True, False, True, False]
    """
    edges = np.concatenate([[start], spans.ravel().clip(start, stop), [stop]])
    is_inside = np.arange(len(edges) - 1) % 2 == 1
    return np.repeat(is_inside, np.diff(edges).astype(np.int64))


def merge_spans(spans: Spans, max_gap: float = 0) -> Spans:
    """Return the union of any `spans`, also joining those that are at most `max_gap` apart.

    >>> merge_spans(np.array([[5, 9], [0, 2], [1, 4]])).tolist()
    [[0, 4], [5, 9]]
    >>> merge_spans(np.array([[0, 4], [5, 9]]), max_gap=1).tolist()
    [[0, 9]]
    """
    if not len(spans):
        return spans
    starts, stops = spans.T
    order = np.argsort(starts, kind="stable")
    starts = starts[order]
    reach = np.maximum.accumulate(stops[order])
    is_break = starts[1:] > reach[:-1] + max_gap
    is_first = np.concatenate([[True], is_break])
    is_last = np.concatenate([is_break, [True]])
    return make_spans(starts[is_first], reach[is_last])


def complement(spans: Spans, start: float, stop: float) -> Spans:
    """Return what merged `spans` leave uncovered between `start` and `stop`.

    >>> complement(np.array([[0, 2], [5, 9]]), 0, 10).tolist()
    [[2, 5], [9, 10]]
    """
    edges = np.concatenate([[start], spans.ravel().clip(start, stop), [stop]])
    gaps = edges.reshape(-1, 2)
    return gaps[lengths(gaps) > 0]


def intersect(first: Spans, second: Spans) -> Spans:
    """Return what two sets of merged spans have in common.

    >>> intersect(np.array([[0, 4], [5, 9]]), np.array([[3, 6]])).tolist()
    [[3, 4], [5, 6]]
    """
    return _select(first, second, inside_second=True)


def subtract(first: Spans, second: Spans) -> Spans:
    """Return the parts of the merged spans `first` that lie outside the merged spans `second`.

    >>> subtract(np.array([[0, 9]]), np.array([[3, 6]])).tolist()
    [[0, 3], [6, 9]]
    """
    return _select(first, second, inside_second=False)


def covered(points: np.ndarray, spans: Spans) -> np.ndarray:
    """Return which `points` lie inside merged `spans`.

    >>> covered(np.array([0, 2, 6]), np.array([[0, 2], [5, 9]])).tolist()
    [True, False, True]
    """
    edges_passed = np.searchsorted(spans.ravel(), points, side="right")
    return edges_passed % 2 == 1


def overlap(windows: Spans, spans: Spans) -> np.ndarray:
    """Return how much of each of any `windows` lies inside merged `spans`, in their own unit.

    >>> overlap(np.array([[0, 6], [2, 5]]), np.array([[0, 2], [5, 9]])).tolist()
    [3.0, 0.0]
    """
    if not len(spans):
        return np.zeros(len(windows))
    total_at_stops = np.cumsum(lengths(spans))
    total_at_edges = make_spans(total_at_stops - lengths(spans), total_at_stops)
    return lengths(np.interp(windows, spans.ravel(), total_at_edges.ravel()))


def _select(first: Spans, second: Spans, inside_second: bool) -> Spans:
    edges = np.union1d(first, second)
    starts = edges[:-1]
    pieces = make_spans(starts, edges[1:])
    is_kept = covered(starts, first) & (covered(starts, second) == inside_second)
    return merge_spans(pieces[is_kept])
