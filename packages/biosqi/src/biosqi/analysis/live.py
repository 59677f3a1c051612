"""One type's channels in a stream: the samples that wait for a window, and the mask so far."""

from dataclasses import replace

import numpy as np

from biocore.intervals import Spans, to_mask
from biosqi.analysis.faults import join_stretches, unassessed_faults
from biosqi.analysis.scorer import ScoredBlock, TypeScorer
from biosqi.result.masks import NO_FAULTS, FrameTable, channel_masks
from biosqi.window_table import WindowTable


class LiveGroup:
    """Scores each window of one type's channels as soon as it is whole.

    Attributes:
        windows: The windows scored and not yet forgotten.
        delay: How many samples the final mask may lag behind the input.
    """

    def __init__(self, scorer: TypeScorer) -> None:
        self.scorer = scorer
        self.windows = scorer.empty_table()
        self.delay = scorer.grid.length + scorer.grid.step
        self._n_samples = 0
        self._next_window = 0
        self._waiting: list[np.ndarray] = []  # the samples from the next window's start on

        # The mask is final before `_settled`. What follows rests on these, and on later windows.
        self._settled = 0
        self._frames: list[FrameTable] = []
        self._tail = FrameTable.unjudged(len(scorer.channels))
        self._stretches = NO_FAULTS
        self._window_spans: Spans = self.windows.spans
        # Per channel, the starts and stops of the usable spans that are final and not yet taken.
        self._usable_edges: list[list[int]] = [[] for _ in scorer.channels]

    def push(self, data: np.ndarray) -> None:
        """Add this type's (channels, samples)."""
        grid = self.scorer.grid
        between_windows = max(0, self._next_window * grid.step - self._n_samples)
        self._n_samples += data.shape[1]
        if data.shape[1] > between_windows:
            self._waiting.append(data[:, between_windows:].copy())
        n_whole = grid.n_full(self._n_samples) - self._next_window
        if n_whole:
            samples = np.concatenate(self._waiting, axis=1)
            self._waiting = [samples[:, n_whole * grid.step :].copy()]
            self._add(self.scorer.score(samples, self._next_window))
            self._settle((self._next_window - 1) * grid.step)

    def finish(self) -> None:
        """Score the partial window if there is one, and settle the mask to the end."""
        if self.scorer.options.include_partial and self.scorer.grid.has_partial(self._n_samples):
            self._add(self.scorer.score(np.concatenate(self._waiting, axis=1), self._next_window))
        self._frames.append(self._tail)
        self._settle(self._n_samples)

    def forget_windows(self, count: int) -> None:
        """Drop the oldest `count` of `windows`."""
        if count:
            self.windows = self.windows.select(slice(count, None))

    def take_mask(self, start: int, stop: int) -> np.ndarray:
        """Return which samples from `start` to `stop` are usable, and forget those before."""
        usable = np.empty((len(self._usable_edges), stop - start), bool)
        for channel, edges in enumerate(self._usable_edges):
            spans = np.array(edges, np.int64).reshape(-1, 2)
            usable[channel] = to_mask(spans, start, stop)
            _, stops = spans.T
            edges[:] = spans[stops > stop].ravel().tolist()
        return usable

    def _add(self, block: ScoredBlock) -> None:
        self._next_window += len(block.windows)
        self.windows = _joined(self.windows, block.windows)
        self._frames.append(block.frames)
        self._tail = block.tail
        self._stretches = np.concatenate([self._stretches, block.stretches])
        self._window_spans = np.concatenate([self._window_spans, block.windows.spans])

    def _settle(self, stop: int) -> None:
        """Make the mask final up to the sample `stop`, just as `analyze` makes it."""
        start = self._settled
        if stop <= start:
            return
        frames = FrameTable.join(self._frames)
        n_channels = len(self.scorer.channels)
        unassessed = unassessed_faults(self._window_spans, n_channels, start, stop)
        faults = np.concatenate([join_stretches(self._stretches, self.scorer.grid), unassessed])
        threshold = self.scorer.options.threshold
        masks = channel_masks(frames.between(start, stop), faults, stop, threshold)
        for edges, mask in zip(self._usable_edges, masks, strict=True):
            _extend(edges, mask.usable_spans().ravel().tolist())

        self._settled = stop
        self._frames = [frames.between(stop, self._n_samples)]
        _, _, stretch_stops, _ = self._stretches.T
        self._stretches = self._stretches[stretch_stops >= stop - self.scorer.grid.step]
        _, window_stops = self._window_spans.T
        self._window_spans = self._window_spans[window_stops > stop]


def _extend(edges: list[int], later: list[int]) -> None:
    """Add the edges of later spans, joining a span that goes on."""
    if edges and later and edges[-1] == later[0]:
        edges[-1:] = later[1:]
    else:
        edges += later


def _joined(earlier: WindowTable, later: WindowTable) -> WindowTable:
    if not len(earlier):
        return later
    absent = np.full((len(later), len(later.channel_names)), np.nan)
    columns = {
        key: np.concatenate([column, later.columns.get(key, absent)])
        for key, column in earlier.columns.items()
    }
    return replace(later, bounds=np.concatenate([earlier.bounds, later.bounds]), columns=columns)
