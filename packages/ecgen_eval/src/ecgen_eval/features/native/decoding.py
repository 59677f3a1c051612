"""From the network's probability tracks to ordered wave boundaries. Positions count track samples."""

import numpy as np

from biocore.compiled import kernel
from ecgen_eval.features.beats import P_OFF, P_ON, QRS_OFF, QRS_ON, T_OFF, T_ON

TRACK_RATE = 250.0
P, QRS, T, READABLE = range(4)

_BEAT_LEVEL = 0.5
_T_LEVEL = 0.25  # a beat nearly always has a T wave
_P_LEVEL = 0.5
_LEAST_AREA = 5.0  # 20 ms at full probability
_REFRACTORY = 40  # 160 ms, under the 200 ms of 300 per minute
_LONGEST_PR = 125
_LATEST_T = 150
_EDGE = 3  # a wave this close to either end of the signal may go on beyond it
_P_NEIGHBOURS = 8
_STEADY_PR = 6
_LEAST_STEADY_P_SHARE = 0.3  # of the neighbouring beats
_ENOUGH_P_SHARE = 0.7  # however unsteady, as in Wenckebach block
_HALF_SECOND = 125
_LONGEST_UNREADABLE = 25  # between two beats; a longer stretch could hide a third


@kernel
def decode(tracks: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return the offsets, points (with no peaks yet) and unbroken flags of `Beats` from (N, 4, time) probabilities."""
    most = len(tracks) * (tracks.shape[2] // _REFRACTORY + 2)
    offsets, points, unbroken = (
        np.zeros(len(tracks) + 1, np.int64),
        np.full((8, most), np.nan),
        np.zeros(most, np.bool_),
    )
    for record in range(len(tracks)):
        first = offsets[record]
        last = offsets[record + 1] = _find_complexes(tracks[record], points, first)
        for beat in range(first, last):
            _find_p_and_t(tracks[record], points, beat, beat == first, beat == last - 1)
        _drop_stray_p(points, first, last)
        for beat in range(first, last - 1):
            unreadable = 0
            for i in range(int(points[QRS_OFF, beat]), int(points[QRS_ON, beat + 1])):
                unreadable += tracks[record, READABLE, i] < 0.5
            unbroken[beat] = unreadable <= _LONGEST_UNREADABLE
    return offsets, points, unbroken


@kernel
def _next_wave(track: np.ndarray, start: int, stop: int, level: float) -> tuple[float, float, float, int]:
    """The onset, offset and area of the first rise above `level` from `start`, and where to search next."""
    i = start
    while i < stop and track[i] <= level:
        i += 1
    top, area = i, 0.0
    while i < stop and track[i] > 0.5 * level:
        area += track[i]
        top = i if track[i] > track[top] else top
        i += 1
    if area == 0:
        return np.nan, np.nan, 0.0, stop
    # A track is P(the wave exists) x P(this moment is inside it), so half its height marks the median boundary.
    half, left, right = 0.5 * track[top], top, i - 1
    while left > start and track[left - 1] > half:
        left -= 1
    while track[right] <= half:
        right -= 1
    onset, offset = float(left), float(right)
    if left > start:
        onset -= (track[left] - half) / (track[left] - track[left - 1])
    if right + 1 < stop:
        offset += (track[right] - half) / (track[right] - track[right + 1])
    return onset, offset, area, i


@kernel
def _find_complexes(tracks: np.ndarray, points: np.ndarray, first: int) -> int:
    n, at, count, last_area = tracks.shape[1], np.int64(0), first, 0.0
    while at < n:
        onset, offset, area, at = _next_wave(tracks[QRS], at, n, np.float64(_BEAT_LEVEL))
        if area < _LEAST_AREA or not _is_readable(tracks[READABLE], int(0.5 * (onset + offset))):
            continue
        if count > first and onset + offset - points[QRS_ON, count - 1] - points[QRS_OFF, count - 1] < 2 * _REFRACTORY:
            if area <= last_area:
                continue
            count -= 1
        points[QRS_ON, count], points[QRS_OFF, count], last_area = onset, offset, area
        count += 1
    return count


@kernel
def _largest_wave(track: np.ndarray, start: int, stop: int, latest_onset: float, level: float) -> tuple[float, float]:
    best_onset, best_offset, best_area = np.nan, np.nan, _LEAST_AREA
    while start < stop:
        onset, offset, area, start = _next_wave(track, start, stop, level)
        if area > best_area and onset < latest_onset:
            best_onset, best_offset, best_area = onset, offset, area
    if best_onset < _EDGE or best_offset > len(track) - 1 - _EDGE:
        return np.nan, np.nan
    return best_onset, best_offset


@kernel
def _find_p_and_t(tracks: np.ndarray, points: np.ndarray, beat: int, is_first: bool, is_last: bool) -> None:
    onset, offset = points[QRS_ON, beat], points[QRS_OFF, beat]
    earliest = max(0.0, onset - _LONGEST_PR)
    if not is_first:
        earliest = max(earliest, points[QRS_OFF, beat - 1])
        earliest = points[T_OFF, beat - 1] if points[T_OFF, beat - 1] > earliest else earliest
    p_wave = _largest_wave(tracks[P], int(np.ceil(earliest)), int(onset) + 1, onset, np.float64(_P_LEVEL))
    points[P_ON, beat], points[P_OFF, beat] = p_wave
    stop = tracks.shape[1] if is_last else int(points[QRS_ON, beat + 1]) + 1
    t_wave = _largest_wave(tracks[T], int(offset) + 1, stop, offset + _LATEST_T, np.float64(_T_LEVEL))
    points[T_ON, beat], points[T_OFF, beat] = t_wave


@kernel
def _drop_stray_p(points: np.ndarray, first: int, last: int) -> None:
    """Fibrillation waves sometimes look like a P wave, but neither often nor at a steady distance from the QRS."""
    for beat in range(first, last):
        start, stop = max(first, beat - _P_NEIGHBOURS), min(last, beat + _P_NEIGHBOURS + 1)
        found, steady, previous = 0, 0, np.nan
        for other in range(start, stop):
            distance = points[QRS_ON, other] - points[P_OFF, other]
            if not np.isnan(distance):
                found, steady, previous = found + 1, steady + (not abs(distance - previous) > _STEADY_PR), distance
        if steady < _LEAST_STEADY_P_SHARE * (stop - start) and found < _ENOUGH_P_SHARE * (stop - start):
            points[P_ON, beat] = np.nan
    for beat in range(first, last):
        if np.isnan(points[P_ON, beat]):
            points[P_OFF, beat] = np.nan


@kernel
def _is_readable(track: np.ndarray, centre: int) -> bool:
    """Judged over a second, because one wiggle of noise can look like a beat but not like a stretch of ECG."""
    around, total = track[max(0, centre - _HALF_SECOND) : centre + _HALF_SECOND], 0.0
    for value in around:
        total += value
    return track[centre] > 0.5 and total > 0.5 * len(around)
