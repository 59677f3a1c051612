"""Which samples are usable: the frames' scores against a threshold, under the exact faults.

A mask is kept as runs of one state, so that its cost does not follow the number of samples.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from biocore.intervals import Spans, covered, make_spans, merge_spans
from biosqi.causes import CAUSES
from biosqi.window_table import same_fields

#: What a sample can be: usable (`None`), or unusable for a cause.
STATES = (*CAUSES, "not_assessed", "bridged", "uncorrelated")
USABLE = STATES.index(None)
NOT_ASSESSED = STATES.index("not_assessed")
_ENDED = len(STATES)

#: Stretches that are unusable at any threshold: int64 rows of (channel, start, stop, state).
type Faults = np.ndarray

NO_FAULTS: Faults = np.empty((0, 4), np.int64)


def make_faults(channel: int, spans: Spans, state: int) -> Faults:
    """Return the faults that give one channel's `spans` of samples one state."""
    count = len(spans)
    return np.column_stack([np.full(count, channel), spans, np.full(count, state)])


@dataclass(frozen=True, eq=False)
class FrameTable:
    """The verdicts on frames, which last about a quarter of a second.

    Attributes:
        starts: Each frame's first sample. A frame lasts until the next begins.
        scores: Calibrated scores, as (channels, frames).
        causes: The likeliest index into `CAUSES` should the frame fail, as (channels, frames).
    """

    starts: np.ndarray
    scores: np.ndarray
    causes: np.ndarray

    __eq__ = same_fields

    @classmethod
    def join(cls, parts: Sequence[FrameTable]) -> FrameTable:
        """Put tables that follow each other end to end."""
        return cls(
            np.concatenate([part.starts for part in parts]),
            np.concatenate([part.scores for part in parts], axis=1),
            np.concatenate([part.causes for part in parts], axis=1),
        )

    @classmethod
    def unjudged(cls, n_channels: int) -> FrameTable:
        """Return the table of a recording that has no window: one frame, which fails."""
        shape = (n_channels, 1)
        causes = np.full(shape, CAUSES.index("too_short"), np.uint8)
        return cls(np.zeros(1, np.int64), np.zeros(shape, np.float32), causes)

    def at(self, samples: np.ndarray | int) -> np.ndarray:
        """Return the position of the frame that holds each of `samples`."""
        return np.searchsorted(self.starts, samples, side="right") - 1

    def mean_scores(self, channel: int, edges: np.ndarray) -> np.ndarray:
        """Return a channel's mean score between successive `edges`, which count samples."""
        scores = self.scores[channel].astype(np.float64)
        before_frame = np.cumulative_sum(scores[:-1] * np.diff(self.starts), include_initial=True)
        frame = self.at(edges)
        before_edge = before_frame[frame] + scores[frame] * (edges - self.starts[frame])
        return (np.diff(before_edge) / np.diff(edges)).clip(0, 1)

    def between(self, start: int, stop: int) -> FrameTable:
        """Return the frames that hold the samples from `start` to `stop`, the first cut to fit."""
        kept = slice(self.at(start), np.searchsorted(self.starts, stop))
        starts = np.maximum(self.starts[kept], start)
        return FrameTable(starts, self.scores[:, kept], self.causes[:, kept])


class ChannelMask(NamedTuple):
    """One channel's mask. Run k lasts from sample `edges[k]` to `edges[k + 1]`.

    Its `state[k]` is an index into `STATES`, and differs from its neighbours'.
    """

    edges: np.ndarray
    state: np.ndarray

    def usable_spans(self) -> Spans:
        """Return the usable (start, stop) samples."""
        return make_spans(self.edges[:-1], self.edges[1:])[self.state == USABLE]

    def totals(self) -> np.ndarray:
        """Return the number of samples in each of `STATES`."""
        return np.bincount(self.state, np.diff(self.edges), len(STATES))

    def state_at(self, samples: np.ndarray) -> np.ndarray:
        """Return the state of each of `samples`."""
        return self.state[np.searchsorted(self.edges, samples, side="right") - 1]

    def to_samples(self, start: int, stop: int) -> np.ndarray:
        """Return which samples from `start` to `stop` are usable."""
        first = self.edges.searchsorted(start, side="right") - 1
        last = self.edges.searchsorted(stop)
        edges = np.minimum(np.maximum(self.edges[first : last + 1], start), stop)
        return np.repeat(self.state[first:last] == USABLE, edges[1:] - edges[:-1])


def channel_masks(
    frames: FrameTable, faults: Faults, stop: int, threshold: float
) -> list[ChannelMask]:
    """Return each channel's mask, from the first frame's start up to the sample `stop`."""
    n_channels = len(frames.scores)
    if not stop:
        return [ChannelMask(np.zeros(1, np.int64), np.zeros(0, np.uint8))] * n_channels
    # One more column stands for `stop`, so that each channel's edges are a slice of one array.
    states = np.full((n_channels, len(frames.starts) + 1), _ENDED, np.uint8)
    states[:, :-1] = frames.causes * (frames.scores < threshold)
    is_edge = np.ones(states.shape, bool)
    is_edge[:, 1:] = states[:, 1:] != states[:, :-1]
    channels, positions = is_edge.nonzero()
    edges = np.concatenate([frames.starts, [stop]])[positions]
    run_states = states[is_edge]
    firsts = channels.searchsorted(np.arange(n_channels + 1)).tolist()
    masks = [
        ChannelMask(edges[first:last], run_states[first : last - 1])
        for first, last in pairwise(firsts)
    ]
    for channel, own_faults in faults_by_channel(faults).items():
        masks[channel] = _under_faults(masks[channel], own_faults)
    return masks


def faults_by_channel(faults: Faults) -> dict[int, Faults]:
    """Return the faults of each channel that has any."""
    if not len(faults):
        return {}
    channels, *_ = faults.T
    order = np.argsort(channels, kind="stable")
    present, firsts = np.unique(channels[order], return_index=True)
    return dict(zip(present.tolist(), np.split(faults[order], firsts[1:]), strict=True))


def _under_faults(mask: ChannelMask, faults: Faults) -> ChannelMask:
    """Where faults overlap, the earlier of `STATES` wins: missing, then flat, then clipped."""
    _, starts, stops, fault_states = faults.T
    spans = make_spans(starts, stops).clip(mask.edges[0], mask.edges[-1])
    edges = np.union1d(mask.edges, spans)
    state = mask.state_at(edges[:-1])
    for fault_state in sorted(set(fault_states.tolist()), reverse=True):
        state[covered(edges[:-1], merge_spans(spans[fault_states == fault_state]))] = fault_state
    is_edge = np.ones(len(edges), bool)
    is_edge[1:-1] = state[1:] != state[:-1]
    return ChannelMask(edges[is_edge], state[is_edge[:-1]])
