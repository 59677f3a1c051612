"""Which samples are usable. Everything works on spans, so that the cost follows the windows and not the samples."""

from dataclasses import astuple, dataclass
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from biocore.errors import InputError
from biocore.intervals import covered, merge_spans
from biosqi.causes import CAUSES

if TYPE_CHECKING:
    from numpy.typing import ArrayLike

    from biosqi.result.verdicts import Verdicts

STATES = (*CAUSES, "not_assessed")
NOT_ASSESSED = len(CAUSES)


@dataclass(frozen=True)
class Tidying:
    """The options of `AnalysisResult.segments`, in seconds."""

    min_seconds: float = 0.0
    pad_seconds: float = 0.0
    bridge_seconds: float = 0.0

    def __post_init__(self) -> None:
        if not all(0 <= seconds < 1e12 for seconds in astuple(self)):
            raise InputError(
                f"the minimum length, padding and bridging must be 0 or more seconds; got {astuple(self)}"
            )


class Pieces(NamedTuple):
    """A channel cut wherever a window or a fault begins or ends; piece k runs from `edges[k]` to `edges[k + 1]`."""

    edges: np.ndarray
    state: np.ndarray  # index into STATES; 0 is usable
    score: np.ndarray  # mean of the windows that decide the state; NaN where none does
    is_fault: np.ndarray

    def usable_spans(self) -> np.ndarray:
        """Return the usable (start, stop) samples."""
        return merge_spans(np.stack([self.edges[:-1], self.edges[1:]], axis=1)[self.state == 0])


def pieces(result: Verdicts, channel: int, extra_edges: ArrayLike = ()) -> Pieces:
    """Cut one channel into pieces, also at `extra_edges`."""
    table, faults = result.table, result.faults[result.faults[:, 0] == channel]
    starts, stops = table.bounds[:, 1], table.bounds[:, 2]
    cuts = [
        np.array([0, result.n_samples]),
        starts,
        stops,
        faults[:, 1],
        faults[:, 2],
        np.asarray(extra_edges),
    ]
    edges = np.sort(np.concatenate(cuts).astype(np.int64))
    edges = edges[np.diff(edges, prepend=-1) > 0]
    first, last = (
        np.searchsorted(stops, edges[:-1], side="right"),
        np.searchsorted(starts, edges[:-1], side="right"),
    )

    def over_windows(values: np.ndarray) -> np.ndarray:
        total = np.concatenate([[0], np.cumsum(values)])
        return total[last] - total[first]

    cause, scores = (
        table.columns["cause"][:, channel].astype(np.int64),
        table.columns["calibrated_score"][:, channel],
    )
    passing, covering = over_windows(cause == 0), last - first
    state = np.where(
        passing > 0, 0, np.append(cause, NOT_ASSESSED)[np.where(covering > 0, last - 1, -1)]
    )
    is_fault = np.zeros(len(state), bool)
    for mark in (3, 2, 1):  # where they overlap, missing outranks flat and flat outranks clipped
        inside = covered(edges[:-1], faults[faults[:, 3] == mark, 1:3])
        state[inside], is_fault[inside] = mark, True
    score = np.where(
        passing > 0,
        over_windows(scores * (cause == 0)) / np.maximum(passing, 1),
        over_windows(scores) / np.maximum(covering, 1),
    )
    return Pieces(
        edges,
        state,
        np.where(is_fault, 0.0, np.where(covering > 0, score.clip(0, 1), np.nan)),
        is_fault,
    )


def tidy_spans(cut: Pieces, tidying: Tidying, sample_rate: float) -> np.ndarray:
    """Return the usable spans after bridging, padding and dropping the short ones."""
    spans, end = cut.usable_spans(), cut.edges[-1]
    gaps = np.stack([spans[:-1, 1], spans[1:, 0]], axis=1)
    barred = cut.edges[:-1][cut.is_fault | (cut.state == NOT_ASSESSED)]
    bridged = (np.diff(gaps)[:, 0] <= tidying.bridge_seconds * sample_rate) & (
        np.diff(np.searchsorted(barred, gaps))[:, 0] == 0
    )
    spans = merge_spans(np.concatenate([spans, gaps[bridged]]))
    spans = spans + round(tidying.pad_seconds * sample_rate) * np.array([1, -1]) * (
        spans != [0, end]
    )
    return spans[np.diff(spans)[:, 0] >= max(1, tidying.min_seconds * sample_rate)]


def expand(cut: Pieces, start: int, stop: int) -> np.ndarray:
    """Return which of a channel's samples from `start` to `stop` are usable."""
    first, last = (
        np.searchsorted(cut.edges, start, side="right") - 1,
        np.searchsorted(cut.edges, stop),
    )
    return np.repeat(
        cut.state[first:last] == 0, np.diff(cut.edges[first : last + 1].clip(start, stop))
    )
