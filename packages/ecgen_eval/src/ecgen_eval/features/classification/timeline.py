"""A batch of recordings on one axis of samples, so that one call on spans serves them all."""

from dataclasses import dataclass

import numpy as np

from biocore.intervals import Spans, lengths, make_spans, merge_spans, row_runs
from ecgen_eval.features.beats import Beats
from ecgen_eval.features.classification.labels import FRAME_SECONDS

SPACING = 1 << 36  # samples from one recording's start to the next one's


def positions_of(beats: Beats) -> np.ndarray:
    """Return the beats' places on the common axis."""
    return beats.rpeaks + beats.record * SPACING


def union(*parts: Spans) -> Spans:
    """Return all that any of the sets of spans covers."""
    return merge_spans(np.concatenate(parts))


def lasting(spans: Spans, shortest: float, longest_lull: float = 0) -> Spans:
    """Join spans across short lulls, and return those that are then long enough."""
    joined = merge_spans(spans, longest_lull)
    return joined[lengths(joined) >= shortest]


def holds_any(spans: Spans, points: np.ndarray) -> np.ndarray:
    """Return which spans hold one of the sorted `points`."""
    return lengths(np.searchsorted(points, spans)) > 0


def moving_mean(values: np.ndarray, reach: int, offsets: np.ndarray) -> np.ndarray:
    """Return the mean of `values` within `reach` places, never across one of the `offsets`."""
    counts = np.diff(offsets)
    index = np.arange(len(values))
    start = np.maximum(index - reach, offsets[:-1].repeat(counts))
    stop = np.minimum(index + reach + 1, offsets[1:].repeat(counts))
    return span_means(values, make_spans(start, stop))


def span_means(values: np.ndarray, spans: Spans) -> np.ndarray:
    """Return the mean of `values` over each span of indices, or 0 for an empty one."""
    totals = np.zeros(len(values) + 1)
    totals[1:] = values
    totals.cumsum(out=totals)  # in place, since days hold millions of frames
    starts, stops = spans.T
    return (totals[stops] - totals[starts]) / np.maximum(stops - starts, 1)


@dataclass(frozen=True)
class Timeline:
    """`n_records` recordings of `n_samples` at `fs` Hz, `SPACING` apart."""

    n_records: int
    n_samples: int
    fs: float

    @property
    def extents(self) -> Spans:
        """The span of each recording."""
        starts = np.arange(self.n_records) * SPACING
        return make_spans(starts, starts + self.n_samples)

    def join(self, per_record: list[Spans]) -> Spans:
        """Put each recording's own spans on the common axis."""
        moved = [spans + k * SPACING for k, spans in enumerate(per_record) if len(spans)]
        return union(np.empty((0, 2), np.int64), *moved).astype(np.int64)

    def clip(self, spans: Spans) -> Spans:
        """Cut off what reaches a little beyond the recording that holds each span's middle."""
        starts = spans.sum(axis=1, keepdims=True) // 2 // SPACING * SPACING
        return spans.clip(starts, starts + self.n_samples)

    def spans_of(self, is_on: np.ndarray) -> Spans:
        """Return the runs of True in (N, frames)."""
        if not is_on.any():
            return np.empty((0, 2), np.int64)
        found = row_runs(is_on)
        frames = make_spans(found.start, found.stop)
        samples = np.rint(frames * FRAME_SECONDS * self.fs).astype(np.int64)
        spans = found.row[:, None] * SPACING + np.minimum(samples, self.n_samples)
        return spans[spans[:, 1] > spans[:, 0]]

    def mean_over(self, track: np.ndarray, spans: Spans) -> np.ndarray:
        """Return the mean of (N, frames) over the frames that each span touches."""
        if not len(spans):
            return np.empty(0)
        record, samples = np.divmod(spans, SPACING)
        starts, stops = samples.T / (FRAME_SECONDS * self.fs)
        frames = make_spans(np.floor(starts), np.ceil(stops)).astype(np.int64)
        return span_means(track.ravel(), record * track.shape[1] + frames.clip(0, track.shape[1]))
