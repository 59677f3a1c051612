"""From the network's probability tracks to ordered wave boundaries. Positions count track samples."""

import numpy as np

from biocore.compiled import kernel
from ecgen_eval.features.beats import P_OFF, P_ON, QRS_OFF, QRS_ON, T_OFF, T_ON

TRACK_RATE = 250.0
P, QRS, T, READABLE = range(4)

_BEAT_LEVEL = 0.5
_PLAINLY_READABLE = 0.96
_ANCHOR_REACH = 2500  # 10 s
_DOUBTFUL_LEVEL = 0.15
_LEAST_ROOM = 0.42  # around a doubtful beat, in usual intervals
_LONGEST_GAP = 3000  # 12 s
_T_LEVEL = 0.25  # a beat nearly always has a T wave
_P_LEVEL, _CLEAR_P_LEVEL = 0.5, 0.87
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
    sure = np.empty((2, most))
    for record in range(len(tracks)):
        first = offsets[record]
        n_sure = _drop_unanchored(
            tracks[record, READABLE], sure, _find_complexes(tracks[record], sure)
        )
        last = offsets[record + 1] = _fill_gaps(tracks[record], sure, n_sure, points, first)
        for beat in range(first, last):
            _find_p_and_t(tracks[record], points, beat, beat == first, beat == last - 1)
        _drop_stray_p(tracks[record, P], points, first, last)
        for beat in range(first, last - 1):
            unreadable = 0
            for i in range(int(points[QRS_OFF, beat]), int(points[QRS_ON, beat + 1])):
                unreadable += tracks[record, READABLE, i] < 0.5
            unbroken[beat] = unreadable <= _LONGEST_UNREADABLE
    return offsets, points, unbroken


@kernel
def _next_wave(
    track: np.ndarray, start: int, stop: int, level: float
) -> tuple[float, float, float, int]:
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
def _find_complexes(tracks: np.ndarray, sure: np.ndarray) -> int:
    """Fill `sure` with the onsets and offsets of the complexes that need no support, and return their number."""
    n, at, count, last_area = tracks.shape[1], np.int64(0), 0, 0.0
    while at < n:
        onset, offset, area, at = _next_wave(tracks[QRS], at, n, np.float64(_BEAT_LEVEL))
        if area < _LEAST_AREA or _readability(tracks[READABLE], onset, offset) <= 0.5:
            continue
        if count and onset + offset - sure[0, count - 1] - sure[1, count - 1] < 2 * _REFRACTORY:
            if area <= last_area:
                continue
            count -= 1
        sure[0, count], sure[1, count], last_area = onset, offset, area
        count += 1
    return count


@kernel
def _drop_unanchored(readable: np.ndarray, sure: np.ndarray, n: int) -> int:
    """Keep the complexes that have a plainly readable one nearby: a few wiggles of noise can pass on their own."""
    anchors, count = np.empty(n + 1), 0
    for k in range(n):
        anchors[count] = sure[0, k]
        count += _readability(readable, sure[0, k], sure[1, k]) > _PLAINLY_READABLE
    anchors[count], at, kept = np.inf, 0, 0
    for k in range(n):
        while anchors[at] < sure[0, k] - _ANCHOR_REACH:
            at += 1
        sure[0, kept], sure[1, kept] = sure[0, k], sure[1, k]
        kept += anchors[at] <= sure[0, k] + _ANCHOR_REACH
    return kept


@kernel
def _fill_gaps(
    tracks: np.ndarray, sure: np.ndarray, n_sure: int, points: np.ndarray, count: int
) -> int:
    """Append the sure complexes to `points` with, between them, the doubtful ones that the rhythm has room for."""
    for k in range(n_sure):
        if k and n_sure > 3 and sure[0, k] - sure[0, k - 1] < _LONGEST_GAP:
            room, last_area = (
                max(_REFRACTORY, _LEAST_ROOM * _usual_interval(sure[0], k, n_sure)),
                np.inf,
            )
            at, stop = int(sure[1, k - 1]) + 1, int(sure[0, k])
            while at < stop:
                onset, offset, area, at = _next_wave(
                    tracks[QRS], at, stop, np.float64(_DOUBTFUL_LEVEL)
                )
                if area < _LEAST_AREA / 2 or sure[0, k] + sure[1, k] - onset - offset < 2 * room:
                    continue
                crowded = (
                    onset + offset - points[QRS_ON, count - 1] - points[QRS_OFF, count - 1]
                    < 2 * room
                )
                if _readability(tracks[READABLE], onset, offset) > _DOUBTFUL_LEVEL and (
                    not crowded or area > last_area
                ):
                    count += not crowded
                    points[QRS_ON, count - 1], points[QRS_OFF, count - 1], last_area = (
                        onset,
                        offset,
                        area,
                    )
        points[QRS_ON, count], points[QRS_OFF, count] = sure[0, k], sure[1, k]
        count += 1
    return count


@kernel
def _usual_interval(onsets: np.ndarray, k: int, n: int) -> float:
    """The harmonic mean of the intervals around beat `k`, which the gaps themselves hardly move."""
    first, last, total = max(1, k - 4), min(n, k + 5), 0.0
    for i in range(first, last):
        total += 1 / (onsets[i] - onsets[i - 1])
    return (last - first) / total


@kernel
def _largest_wave(
    track: np.ndarray, start: int, stop: int, latest_onset: float, level: float
) -> tuple[float, float]:
    best_onset, best_offset, best_area = np.nan, np.nan, _LEAST_AREA
    while start < stop:
        onset, offset, area, start = _next_wave(track, start, stop, level)
        if area > best_area and onset < latest_onset:
            best_onset, best_offset, best_area = onset, offset, area
    if best_onset < _EDGE or best_offset > len(track) - 1 - _EDGE:
        return np.nan, np.nan
    return best_onset, best_offset


@kernel
def _find_p_and_t(
    tracks: np.ndarray, points: np.ndarray, beat: int, is_first: bool, is_last: bool
) -> None:
    onset, offset = points[QRS_ON, beat], points[QRS_OFF, beat]
    earliest = max(0.0, onset - _LONGEST_PR)
    if not is_first:
        earliest = max(earliest, points[QRS_OFF, beat - 1])
        earliest = points[T_OFF, beat - 1] if points[T_OFF, beat - 1] > earliest else earliest
    p_wave = _largest_wave(
        tracks[P], int(np.ceil(earliest)), int(onset) + 1, onset, np.float64(_P_LEVEL)
    )
    points[P_ON, beat], points[P_OFF, beat] = p_wave
    stop = tracks.shape[1] if is_last else int(points[QRS_ON, beat + 1]) + 1
    t_wave = _largest_wave(
        tracks[T], int(offset) + 1, stop, offset + _LATEST_T, np.float64(_T_LEVEL)
    )
    points[T_ON, beat], points[T_OFF, beat] = t_wave


@kernel
def _drop_stray_p(track: np.ndarray, points: np.ndarray, first: int, last: int) -> None:
    """Fibrillation waves sometimes look like a P wave, but neither often nor at a steady distance from the QRS.

    In an irregular rhythm only clear P waves count.
    """
    stray = np.zeros(last - first, np.bool_)
    for beat in range(first, last):
        start = max(first, min(beat - _P_NEIGHBOURS, last - 2 * _P_NEIGHBOURS - 1))
        stop = min(last, start + 2 * _P_NEIGHBOURS + 1)
        least = _CLEAR_P_LEVEL if _is_irregular(points[QRS_ON, start:stop]) else 0.0
        found, steady, previous = 0, 0, np.nan
        for other in range(start, stop):
            distance = points[QRS_ON, other] - points[P_OFF, other]
            if (
                not np.isnan(distance)
                and track[int(points[P_ON, other] + points[P_OFF, other]) // 2] > least
            ):
                found, steady, previous = (
                    found + 1,
                    steady + (not abs(distance - previous) > _STEADY_PR),
                    distance,
                )
        stray[beat - first] = steady < _LEAST_STEADY_P_SHARE * (
            stop - start
        ) and found < _ENOUGH_P_SHARE * (stop - start)
    for beat in range(first, last):
        if stray[beat - first]:
            points[P_ON, beat] = points[P_OFF, beat] = np.nan


@kernel
def _is_irregular(onsets: np.ndarray) -> bool:
    changes = 0
    for k in range(2, len(onsets)):
        changes += abs(onsets[k] - 2 * onsets[k - 1] + onsets[k - 2]) > 0.08 * (
            onsets[k] - onsets[k - 1]
        )
    return changes > 0.3 * (len(onsets) - 2)


@kernel
def _readability(track: np.ndarray, onset: float, offset: float) -> float:
    """Judged over a second, because one wiggle of noise can look like a beat but not like a stretch of ECG."""
    centre = int(0.5 * (onset + offset))
    around, total = track[max(0, centre - _HALF_SECOND) : centre + _HALF_SECOND], 0.0
    for value in around:
        total += value
    return min(track[centre], total / len(around))
