"""Each beat's P and T wave, and whether a P wave is really there."""

import numpy as np

from ecgen_eval.features.delineator.complexes import LEAST_AREA
from ecgen_eval.features.delineator.tracks import TRACK_RATE, Rises, Tracks, find_rises

_T_LEVEL = 0.25  # a beat nearly always has a T wave
_P_LEVEL = 0.5
_CLEAR_P_LEVEL = 0.87
_LONGEST_PR = 0.5 * TRACK_RATE
_LATEST_T_ONSET = 0.6 * TRACK_RATE  # after the QRS
_EDGE = 3  # samples; a wave this close to either end of the signal may go on beyond it
_NEIGHBOURS = 8  # beats on each side against which a P wave is judged
_STEADY_PR = 0.024 * TRACK_RATE
_LEAST_STEADY_P_SHARE = 0.3  # of the neighbouring beats
_ENOUGH_P_SHARE = 0.7  # however unsteady, as in Wenckebach block
_IRREGULAR_CHANGE = 0.08  # of an interval, from the one before
_IRREGULAR_SHARE = 0.3  # of the intervals
_LEAST_P_SIZE = 0.01  # in the network's units, in which a QRS is about 1.6 high
_LEAST_P_SIZE_SHARE = 0.25  # of the neighbours' P waves


def find_t_waves(tracks: Tracks, complexes: Rises) -> np.ndarray:
    """Return each beat's T onset and offset as (2, beats); NaN where there is none."""
    starts = complexes.offsets.astype(np.int64) + 1
    next_onsets = np.append(complexes.onsets[1:], np.inf)[: len(starts)]
    record_stops = tracks.start_of_record(complexes.onsets) + tracks.length
    stops = np.minimum(next_onsets + 1, record_stops).astype(np.int64)
    rises = find_rises(tracks.t, starts, stops, _T_LEVEL)
    is_in_time = rises.onsets < complexes.offsets[rises.window] + _LATEST_T_ONSET
    return _largest_of_each_beat(tracks, rises.select(is_in_time), len(starts))


def find_p_waves(tracks: Tracks, complexes: Rises, t_offsets: np.ndarray) -> np.ndarray:
    """Return each beat's P onset and offset as (2, beats); NaN where there is none."""
    earliest = np.maximum(complexes.onsets - _LONGEST_PR, tracks.start_of_record(complexes.onsets))
    previous_ends = np.fmax(complexes.offsets, t_offsets)[:-1]
    earliest[1:] = np.maximum(earliest[1:], previous_ends)
    starts = np.ceil(earliest).astype(np.int64)
    rises = find_rises(tracks.p, starts, complexes.onsets.astype(np.int64) + 1, _P_LEVEL)
    bounds = _largest_of_each_beat(tracks, rises, len(starts))
    bounds[:, _is_stray(tracks, complexes, bounds)] = np.nan
    return bounds


def is_imagined(p_sizes: np.ndarray, record: np.ndarray) -> np.ndarray:
    """Return which P waves are not in the signal: the network expects one where the others have it.

    Args:
        p_sizes: Per beat, how far the signal departs from a straight line; NaN with no P wave.
        record: Each beat's recording.
    """
    nearby, is_real = _neighbourhoods(record)
    sizes = np.sort(np.where(is_real, p_sizes[nearby], np.nan), axis=1)
    upper_median = sizes[np.arange(len(sizes)), np.isfinite(sizes).sum(axis=1) // 2]
    return p_sizes < np.fmax(_LEAST_P_SIZE, _LEAST_P_SIZE_SHARE * upper_median)


def _largest_of_each_beat(tracks: Tracks, rises: Rises, n_beats: int) -> np.ndarray:
    largest = np.full(n_beats, LEAST_AREA)
    np.maximum.at(largest, rises.window, rises.areas)
    record_starts = tracks.start_of_record(rises.onsets)
    is_whole = rises.onsets >= record_starts + _EDGE
    is_whole &= rises.offsets <= record_starts + tracks.length - 1 - _EDGE
    chosen = rises.select(is_whole & (rises.areas == largest[rises.window]))
    bounds = np.full((2, n_beats), np.nan)
    bounds[:, chosen.window] = chosen.onsets, chosen.offsets
    return bounds


def _neighbourhoods(record: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The beats around each, moved inwards at a recording's ends, and which of them exist."""
    size = 2 * _NEIGHBOURS + 1
    firsts = np.searchsorted(record, record)
    stops = np.searchsorted(record, record, side="right")
    starts = np.maximum(firsts, np.minimum(np.arange(len(record)) - _NEIGHBOURS, stops - size))
    nearby = starts[:, None] + np.arange(size)
    return np.minimum(nearby, stops[:, None] - 1), nearby < stops[:, None]


def _is_stray(tracks: Tracks, complexes: Rises, p_bounds: np.ndarray) -> np.ndarray:
    """Fibrillation waves sometimes look like P, but neither often nor at a steady distance.

    In an irregular rhythm only clear P waves count.
    """
    p_onsets, p_offsets = p_bounds
    has_p = np.isfinite(p_onsets)
    p_centres = np.where(has_p, (p_onsets + p_offsets) / 2, 0).astype(np.int64)
    chances = np.where(has_p, tracks.p[p_centres], 0)
    nearby, is_real = _neighbourhoods(complexes.window)
    n_beats = is_real.sum(axis=1)

    intervals = np.diff(complexes.onsets[nearby], axis=1)
    is_change = np.abs(np.diff(intervals, axis=1)) > _IRREGULAR_CHANGE * intervals[:, 1:]
    is_irregular = (is_change & is_real[:, 2:]).sum(axis=1) > _IRREGULAR_SHARE * (n_beats - 2)
    is_counted = is_real & (chances[nearby] > np.where(is_irregular, _CLEAR_P_LEVEL, 0)[:, None])

    # Each counted P wave's distance from its QRS, against that of the counted one before it.
    distances = complexes.onsets - p_offsets
    latest_counted = np.maximum.accumulate(np.where(is_counted, nearby, -1), axis=1)[:, :-1]
    is_jump = np.abs(distances[nearby[:, 1:]] - distances[latest_counted]) > _STEADY_PR
    n_counted = is_counted.sum(axis=1)
    n_steady = n_counted - (is_jump & is_counted[:, 1:] & (latest_counted >= 0)).sum(axis=1)
    return (n_steady < _LEAST_STEADY_P_SHARE * n_beats) & (n_counted < _ENOUGH_P_SHARE * n_beats)
