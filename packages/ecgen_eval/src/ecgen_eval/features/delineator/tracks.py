"""The network's probability tracks, and the waves that rise in them.

A batch's recordings lie one after another on one axis, so that one call serves them all. Positions
count its samples, at `TRACK_RATE`.
"""

from typing import NamedTuple

import numpy as np

from biocore.intervals import make_spans, runs, to_mask
from ecgen_eval.features.delineator.windows import Windows

TRACK_RATE = 250.0
# Fractions of a sample are rounded to this, so that they stay exact wherever on the axis a
# recording lies, and its result does not depend on its batch.
_RESOLUTION = 2.0**-16


class Tracks(NamedTuple):
    """The chance that each moment lies in a P wave, a QRS, a T wave, and readable signal.

    Attributes:
        spacing: From the start of one recording to the next.
        length: The samples that each recording fills; at least one after them is spare.
    """

    p: np.ndarray
    qrs: np.ndarray
    t: np.ndarray
    readable: np.ndarray
    spacing: int
    length: int

    @property
    def record_starts(self) -> np.ndarray:
        """Where each recording begins."""
        return np.arange(0, len(self.qrs), self.spacing)

    def start_of_record(self, positions: np.ndarray) -> np.ndarray:
        """Return where the recording that holds each position begins."""
        return positions.astype(np.int64) // self.spacing * self.spacing


class Rises(NamedTuple):
    """Waves in one track, in order of time.

    Attributes:
        onsets: Between samples.
        offsets: Likewise.
        areas: Under the track: samples at full probability.
        window: Which of the searched windows each lies in.
    """

    onsets: np.ndarray
    offsets: np.ndarray
    areas: np.ndarray
    window: np.ndarray

    @property
    def centres(self) -> np.ndarray:
        """Halfway between onset and offset."""
        return (self.onsets + self.offsets) / 2

    def select(self, rows: np.ndarray) -> Rises:
        """Return some of the waves."""
        return Rises(*(column[rows] for column in self))


def find_rises(track: np.ndarray, starts: np.ndarray, stops: np.ndarray, level: float) -> Rises:
    """Find where `track` rises above `level` in ordered windows that do not touch.

    A track is P(the wave exists) x P(this moment is inside it), so half of a rise's height marks
    the median boundary.
    """
    is_open = starts < stops
    is_searched = to_mask(make_spans(starts[is_open], stops[is_open]), 0, len(track))
    humps = Windows(*runs(is_searched & (track > level / 2)).T)
    values = track[humps.samples]
    heights = humps.max(values)
    half_heights = heights / 2
    is_high = values > humps.spread(half_heights)
    is_before_top = humps.steps < humps.spread(humps.argmax(values))
    first_high = humps.starts + humps.last_true(is_before_top & ~is_high) + 1
    last_high = humps.starts + humps.last_true(is_high)

    window = np.flatnonzero(is_open)[np.searchsorted(stops[is_open], humps.starts, side="right")]
    onsets = first_high - _until_half(track, first_high, -1, half_heights)
    offsets = last_high + _until_half(track, last_high, +1, half_heights)
    onsets = np.maximum(onsets, starts[window])
    offsets = np.minimum(offsets, stops[window] - 1)
    return Rises(onsets, offsets, humps.sum(values), window).select(heights > level)


def window_sums(track: np.ndarray, starts: np.ndarray, stops: np.ndarray) -> np.ndarray:
    """Return the sum of `track` from each start to its stop; the windows may overlap."""
    edges = make_spans(starts, stops).ravel()
    return np.add.reduceat(track, edges, dtype=np.float32)[::2] * (starts < stops)


def _until_half(
    track: np.ndarray, samples: np.ndarray, direction: int, half_heights: np.ndarray
) -> np.ndarray:
    """The fraction of a step from `samples` after which the track has fallen to half height."""
    above = track[samples] - half_heights
    fall = track[samples] - track.take(samples + direction, mode="clip")
    fractions = (above / np.maximum(fall, above)).astype(np.float64)
    return np.round(fractions / _RESOLUTION) * _RESOLUTION
