"""The stretch that the page is drawing, and spans reduced to its pixel columns."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

import numpy as np

from biocore.errors import InputError
from biocore.intervals import Spans, make_spans, merge_spans, overlap

_MOST_COLUMNS = 16_384


@dataclass(frozen=True)
class Viewport:
    """What the page is drawing.

    Attributes:
        start: Seconds from the first sample at the left edge.
        stop: Seconds at the right edge.
        width: The number of pixel columns.
        channels: The channels on screen, by their position among all the file's channels.

    >>> Viewport(0, 10, width=4).edges().tolist()
    [0.0, 2.5, 5.0, 7.5, 10.0]
    """

    start: float
    stop: float
    width: int
    channels: tuple[int, ...] = ()

    def __post_init__(self) -> None:
        if not 0 <= self.start < self.stop < math.inf:
            raise InputError(f"a view needs 0 <= start < stop; got {self.start} to {self.stop} s")
        if not 1 <= self.width <= _MOST_COLUMNS:
            raise InputError(f"a view is 1 to {_MOST_COLUMNS} columns wide; got {self.width}")

    def edges(self) -> np.ndarray:
        """Return the seconds at which the columns meet, with both ends."""
        return np.linspace(self.start, self.stop, self.width + 1)


def column_shares[Name](spans: Mapping[Name, Spans], edges: np.ndarray) -> dict[Name, np.ndarray]:
    """Return the share of each column that each kind of span covers, leaving out absent kinds.

    Stacked in their columns, the shares give a picture whose areas equal the totals at any width.

    Args:
        spans: Merged spans, by the name of their kind.
        edges: Where the columns meet, in the spans' unit.

    >>> column_shares({"noise": np.array([[0, 5]])}, np.array([0, 4, 8]))["noise"].tolist()
    [1.0, 0.25]
    """
    columns = make_spans(edges[:-1], edges[1:])
    shares = {}
    for name, own in spans.items():
        covered = overlap(columns, within(own, edges[0], edges[-1]))
        if covered.any():
            shares[name] = covered / np.diff(edges)
    return shares


def within(spans: Spans, start: float, stop: float) -> Spans:
    """Return those of the merged `spans` that reach into the stretch from `start` to `stop`.

    >>> within(np.array([[0, 2], [5, 9], [11, 12]]), 3, 6).tolist()
    [[5, 9]]
    """
    starts, stops = spans.T
    return spans[(stops > start) & (starts < stop)]


def neighbour(findings: Iterable[Spans], time: float, forward: bool) -> list[float] | None:
    """Return the first span that starts after `time`, or the last before it, if there is one.

    Args:
        findings: Sets of spans in seconds. Those that overlap count as one.
        time: Seconds.
        forward: Whether to look after `time`.

    >>> neighbour([np.array([[0, 2], [5, 7]]), np.array([[6, 9]])], 0, forward=True)
    [5.0, 9.0]
    """
    spans = merge_spans(np.concatenate([np.empty((0, 2)), *findings]))
    starts, _ = spans.T
    beyond = spans[starts > time] if forward else spans[starts < time][::-1]
    return beyond[0].tolist() if len(beyond) else None


def column_means(times: np.ndarray, values: np.ndarray, edges: np.ndarray) -> np.ndarray:
    """Return the mean of the `values` in each column, by their sorted `times`, or NaN for none.

    >>> column_means(np.array([0, 1, 5]), np.array([2.0, 4, 9]), np.array([0, 2, 4, 6])).tolist()
    [3.0, nan, 9.0]
    """
    positions = np.searchsorted(times, edges)
    counts = np.diff(positions)
    means = np.full(len(counts), np.nan)
    is_filled = counts > 0
    sums = np.add.reduceat(values[: positions[-1]], positions[:-1][is_filled], dtype=np.float64)
    means[is_filled] = sums / counts[is_filled]
    return means
