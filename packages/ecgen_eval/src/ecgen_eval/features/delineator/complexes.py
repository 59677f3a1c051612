"""Which rises of the QRS track are beats."""

import numpy as np

from ecgen_eval.features.delineator.tracks import TRACK_RATE, Rises, Tracks, find_rises, window_sums

LEAST_AREA = 0.02 * TRACK_RATE  # 20 ms at full probability
_SURE_LEVEL = 0.5
_DOUBTFUL_LEVEL = 0.15
_PLAINLY_READABLE = 0.96
_ANCHOR_REACH = 10 * TRACK_RATE
_REFRACTORY = 0.16 * TRACK_RATE  # under the 200 ms of 300 per minute
_LEAST_ROOM = 0.42  # around a doubtful beat, in usual intervals
_USUAL_REACH = 4  # intervals on each side that set the usual one
_LEAST_SURE_BEATS = 4  # to tell a rhythm
_LONGEST_GAP = 12 * TRACK_RATE
_HALF_SECOND = round(TRACK_RATE / 2)
_LONGEST_UNREADABLE = 0.1 * TRACK_RATE  # between two beats; a longer stretch could hide a third


def find_complexes(tracks: Tracks) -> Rises:
    """Return the sure complexes, and the doubtful ones that their rhythm has room for.

    Each one's `window` is its recording.
    """
    starts = tracks.record_starts
    sure = find_rises(tracks.qrs, starts, starts + tracks.length, _SURE_LEVEL)
    sure = sure.select((sure.areas >= LEAST_AREA) & (_readability(tracks, sure) > 0.5))
    sure = _largest_of_crowds(sure, np.full(len(starts), _REFRACTORY))
    sure = sure.select(_is_anchored(tracks, sure))
    doubtful = _find_doubtful(tracks, sure)
    if not len(doubtful.onsets):
        return sure
    together = Rises(*map(np.concatenate, zip(sure, doubtful, strict=True)))
    return together.select(np.argsort(together.onsets))


def find_unbroken(tracks: Tracks, complexes: Rises) -> np.ndarray:
    """Return whether the signal is readable from each complex to the next of its recording."""
    starts = complexes.offsets[:-1].astype(np.int64)
    stops = complexes.onsets[1:].astype(np.int64)
    unreadable = window_sums(tracks.readable < 0.5, starts, stops)
    unbroken = np.zeros(len(complexes.onsets), bool)
    unbroken[:-1] = (np.diff(complexes.window) == 0) & (unreadable <= _LONGEST_UNREADABLE)
    return unbroken


def _readability(tracks: Tracks, rises: Rises) -> np.ndarray:
    """Judged over a second: a wiggle of noise can look like a beat, but not like an ECG."""
    centres = rises.centres.astype(np.int64)
    record_starts = tracks.start_of_record(centres)
    starts = np.maximum(centres - _HALF_SECOND, record_starts)
    stops = np.minimum(centres + _HALF_SECOND, record_starts + tracks.length)
    around = window_sums(tracks.readable, starts, stops) / (stops - starts)
    return np.minimum(tracks.readable[centres], around)


def _largest_of_crowds(rises: Rises, room_by_window: np.ndarray) -> Rises:
    """Of two rises that are too close within a window, keep the larger."""
    while True:
        is_close = np.diff(rises.centres) < room_by_window[rises.window[1:]]
        crowded = np.flatnonzero(is_close & (np.diff(rises.window) == 0))
        if not len(crowded):
            return rises
        # One pair of each crowd at a time, so that a rise is only ever dropped for one that stays.
        crowded = crowded[np.diff(crowded, prepend=-2) > 1]
        smaller = crowded + (rises.areas[crowded + 1] <= rises.areas[crowded])
        rises = rises.select(np.delete(np.arange(len(rises.onsets)), smaller))


def _is_anchored(tracks: Tracks, rises: Rises) -> np.ndarray:
    """Whether a plainly readable complex is near: a few wiggles of noise can pass on their own."""
    anchors = rises.onsets[_readability(tracks, rises) > _PLAINLY_READABLE]
    record_starts = tracks.start_of_record(rises.onsets)
    earliest = np.maximum(rises.onsets - _ANCHOR_REACH, record_starts)
    latest = np.minimum(rises.onsets + _ANCHOR_REACH, record_starts + tracks.length)
    return np.searchsorted(anchors, latest, side="right") > np.searchsorted(anchors, earliest)


def _find_doubtful(tracks: Tracks, sure: Rises) -> Rises:
    """Search each gap between two sure complexes; gap `k` follows complex `k`."""
    record = sure.window
    intervals = np.where(np.diff(record) == 0, np.diff(sure.onsets), np.inf)
    room = np.maximum(_REFRACTORY, _LEAST_ROOM * _usual_intervals(intervals, record[:-1]))
    has_rhythm = np.bincount(record)[record[:-1]] >= _LEAST_SURE_BEATS
    is_searched = has_rhythm & (intervals < _LONGEST_GAP)
    starts = sure.offsets[:-1].astype(np.int64) + 1
    stops = np.where(is_searched, sure.onsets[1:].astype(np.int64), starts)

    found = find_rises(tracks.qrs, starts, stops, _DOUBTFUL_LEVEL)
    gap = found.window
    clearance = np.minimum(found.centres - sure.centres[gap], sure.centres[gap + 1] - found.centres)
    found = found.select((found.areas >= LEAST_AREA / 2) & (clearance >= room[gap]))
    if len(found.onsets):
        found = found.select(_readability(tracks, found) > _DOUBTFUL_LEVEL)
        found = _largest_of_crowds(found, room)
    return found._replace(window=record[found.window])


def _usual_intervals(intervals: np.ndarray, record: np.ndarray) -> np.ndarray:
    """The harmonic mean of the intervals around each, which the gaps themselves hardly move."""
    nearby = np.arange(len(intervals))[:, None] + np.arange(-_USUAL_REACH, _USUAL_REACH + 1)
    rates = 1 / intervals.take(nearby, mode="clip")
    is_counted = (nearby >= 0) & (nearby < len(intervals)) & (rates > 0)
    is_counted &= record.take(nearby, mode="clip") == record[:, None]
    total = (rates * is_counted).sum(axis=1)
    return is_counted.sum(axis=1) / np.where(total > 0, total, np.inf)
