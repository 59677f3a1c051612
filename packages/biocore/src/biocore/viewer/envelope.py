"""The lowest and highest sample in each pixel column, at any zoom, in bounded time and memory."""

import math
import time
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from biocore.viewer.display_filter import DisplayFilter
from biocore.viewer.sources import Part
from biocore.viewer.viewport import Viewport

_MOST_SAMPLES_PER_COLUMN = 5  # up to here, the samples themselves are drawn
_LEAST_BIN = 64  # samples
_MOST_BINS = 2_000_000  # over all channels: 32 MB
_VALUES_PER_BLOCK = 1 << 20


class Extremes(NamedTuple):
    """Columns of a part's signal.

    Attributes:
        times: Seconds at which each column starts.
        low: The lowest sample, as (channels, columns); NaN where there is none.
        high: The highest, or `None` if each column is one sample.
        is_complete: False if time ran out, so that asking again gives more.
    """

    times: np.ndarray
    low: np.ndarray
    high: np.ndarray | None
    is_complete: bool = True


class Envelope:
    """One part's signal as the page draws it.

    A close view is read from the file. A wide one comes from the extremes of fixed bins, which
    are worked out block by block, the first time that a view needs them.

    >>> from biocore import Recording
    >>> spike = Recording(np.eye(1, 100_000, 70_000), 100)
    >>> Envelope(spike, DisplayFilter()).extremes(Viewport(0, 1000, width=2)).high.tolist()
    [[0.0, 1.0]]
    """

    def __init__(self, part: Part, display_filter: DisplayFilter) -> None:
        self._part = part
        self._filter = display_filter
        self._bin = max(_LEAST_BIN, math.ceil(part.n_channels * part.n_samples / _MOST_BINS))
        n_bins = math.ceil(part.n_samples / self._bin)
        self._low = np.full((part.n_channels, n_bins), np.nan)
        self._high = self._low.copy()
        self._bins_per_block = max(1, _VALUES_PER_BLOCK // (part.n_channels * self._bin))
        self._is_block_known = np.zeros(math.ceil(n_bins / self._bins_per_block), bool)

    def extremes(self, viewport: Viewport, deadline: float = math.inf) -> Extremes:
        """Return the columns of `viewport`, or those known by `deadline` (`time.monotonic`)."""
        rate = self._part.sample_rate
        n_samples = self._part.n_samples
        # One sample beyond each edge lets the line run out of the picture.
        start = min(math.floor(viewport.start * rate), n_samples)
        stop = min(math.ceil(viewport.stop * rate) + 1, n_samples)
        step = (viewport.stop - viewport.start) * rate / viewport.width
        if step <= _MOST_SAMPLES_PER_COLUMN or start == stop:
            samples = self._filter.read(self._part, start, stop)
            return Extremes(np.arange(start, stop) / rate, samples, None)
        if step < self._bin:
            edges = _column_edges(start, stop, step, n_samples)
            return Extremes(edges[:-1] / rate, *self._read(edges))
        return self._from_bins(start / self._bin, stop / self._bin, step / self._bin, deadline)

    def _from_bins(self, start: float, stop: float, step: float, deadline: float) -> Extremes:
        edges = _column_edges(start, stop, step, self._low.shape[1])
        is_complete = self._fill(edges[0], edges[-1], deadline)
        shown = slice(edges[0], edges[-1])
        starts = edges[:-1] - edges[0]
        return Extremes(
            edges[:-1] * self._bin / self._part.sample_rate,
            np.fmin.reduceat(self._low[:, shown], starts, axis=1),
            np.fmax.reduceat(self._high[:, shown], starts, axis=1),
            is_complete,
        )

    def _fill(self, first_bin: int, last_bin: int, deadline: float) -> bool:
        """Work out at least one more block of these bins, and say whether all are now known."""
        size = self._bins_per_block
        blocks = np.arange(first_bin // size, math.ceil(last_bin / size))
        for block in blocks[~self._is_block_known[blocks]]:
            bins = slice(block * size, min((block + 1) * size, self._low.shape[1]))
            edges = np.arange(bins.start, bins.stop + 1) * self._bin
            self._low[:, bins], self._high[:, bins] = self._read(
                edges.clip(max=self._part.n_samples)
            )
            self._is_block_known[block] = True
            if time.monotonic() > deadline:
                break
        return bool(self._is_block_known[blocks].all())

    def _read(self, edges: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Read the extremes between neighbouring `edges`, holding one block at a time."""
        n_columns = len(edges) - 1
        n_values = (edges[-1] - edges[0]) * self._part.n_channels
        n_blocks = min(math.ceil(n_values / _VALUES_PER_BLOCK), n_columns)
        lows = []
        highs = []
        for first, last in pairwise(np.linspace(0, n_columns, n_blocks + 1, dtype=int)):
            samples = self._filter.read(self._part, int(edges[first]), int(edges[last]))
            starts = edges[first:last] - edges[first]
            lows.append(np.fmin.reduceat(samples, starts, axis=1))
            highs.append(np.fmax.reduceat(samples, starts, axis=1))
        return np.hstack(lows), np.hstack(highs)


def _column_edges(start: float, stop: float, step: float, end: int) -> np.ndarray:
    """Whole-number edges at multiples of `step`, so that the picture does not shimmer in a pan."""
    multiples = np.arange(math.floor(start / step), math.ceil(stop / step) + 1)
    edges = np.round(multiples * step).astype(np.int64)
    edges[0] = min(edges[0], math.floor(start))
    edges[-1] = max(edges[-1], math.ceil(stop))
    return np.unique(edges.clip(max=end))
