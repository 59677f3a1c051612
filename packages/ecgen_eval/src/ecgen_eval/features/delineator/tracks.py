"""The network's probability tracks, and the waves that rise in them.

A batch's recordings lie one after another on one axis, so that one call serves them all. Positions
count its samples, at `TRACK_RATE`.
"""

from typing import NamedTuple

import numpy as np

from biocore.compiled import kernel
from biocore.intervals import make_spans

TRACK_RATE = 250.0
# Fractions of a sample are rounded to this, so that they stay exact wherever on the axis a
# recording lies, and its result does not depend on its batch.
_RESOLUTION = 2.0**-16
_NEGLIGIBLE_AREA = 2.0  # samples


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
        areas: Under the track from where it passes the level, in samples at full probability.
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
    """Find where `track` rises above `level` in each window.

    A track is P(the wave exists) x P(this moment is inside it), so half of a rise's height marks
    the median boundary.
    """
    # There is room for far more rises than a real track has: one per tenth of a second.
    room = len(starts) + len(track) // 25
    found = Rises(np.empty(room), np.empty(room), np.empty(room), np.empty(room, np.int64))
    n_found = _scan(track, starts, stops, level, *found)
    onsets, offsets, areas, window = (column[:n_found] for column in found)
    return Rises(onsets, offsets, areas, window)


@kernel
def _scan(
    track: np.ndarray,
    starts: np.ndarray,
    stops: np.ndarray,
    level: float,
    onsets: np.ndarray,
    offsets: np.ndarray,
    areas: np.ndarray,
    windows: np.ndarray,
) -> int:
    """Fill in the rises and return their number. Each lasts down to half the level."""
    n_found = 0
    for window in range(len(starts)):
        i = starts[window]
        while i < stops[window] and n_found < len(areas):
            if not track[i] > level:
                i += 1
                continue
            top = i
            area = 0.0
            while i < stops[window] and track[i] > level / 2:
                area += track[i]
                top = i if track[i] > track[top] else top
                i += 1
            half = track[top] / 2
            first = top
            while first > starts[window] and track[first - 1] > half:
                first -= 1
            last = i - 1
            while track[last] <= half:
                last -= 1
            before = after = 0.0  # the fractions of a sample until the track is at half height
            if first > starts[window]:
                before = (track[first] - half) / (track[first] - track[first - 1])
            if last + 1 < stops[window]:
                after = (track[last] - half) / (track[last] - track[last + 1])
            onsets[n_found] = first - np.rint(before / _RESOLUTION) * _RESOLUTION
            offsets[n_found] = last + np.rint(after / _RESOLUTION) * _RESOLUTION
            areas[n_found] = area
            windows[n_found] = window
            n_found += area >= _NEGLIGIBLE_AREA
    return n_found


def window_sums(track: np.ndarray, starts: np.ndarray, stops: np.ndarray) -> np.ndarray:
    """Return the sum of `track` from each start to its stop; the windows may overlap."""
    edges = make_spans(starts, stops).ravel()
    return np.add.reduceat(track, edges, dtype=np.float32)[::2] * (starts < stops)
