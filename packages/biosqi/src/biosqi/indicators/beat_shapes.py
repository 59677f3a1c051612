"""Loops that describe the spacing and the shapes of detected beats."""

import numpy as np

from biocore.compiled import kernel

_POINTS = 48  # per beat
_NEIGHBOURS = 8  # beats on each side among which to look for a twin


@kernel
def _median(values: np.ndarray, n: int) -> float:
    """Sort the first `n` values in place and return their median."""
    for i in range(1, n):
        value, at = values[i], i
        while at > 0 and values[at - 1] > value:
            values[at] = values[at - 1]
            at -= 1
        values[at] = value
    return 0.5 * (values[(n - 1) // 2] + values[n // 2])


@kernel
def spacing(peaks: np.ndarray, n: int, rate: float) -> np.ndarray:
    """Describe the intervals between each row's peaks, as (rows, 6).

    Logs of the median in seconds and, against it, of the shortest, the longest and the longest silence; then roots of
    the mean and the median relative change from one to the next.
    """
    out, intervals, changes = (
        np.zeros((len(peaks), 6)),
        np.empty(peaks.shape[1]),
        np.empty(peaks.shape[1]),
    )
    for row in range(len(peaks)):
        count, change = 0, 0.0
        while count + 1 < peaks.shape[1] and peaks[row, count + 1] >= 0:
            intervals[count] = peaks[row, count + 1] - peaks[row, count]
            changes[count] = abs(intervals[count] - intervals[max(count - 1, 0)])
            change += changes[count]
            count += 1
        if count == 0:
            out[row, 0] = np.log(n / rate)
            continue
        usual = _median(intervals, count)
        silence = max(intervals[count - 1], peaks[row, 0], n - peaks[row, count])
        out[row, 0], out[row, 1] = np.log(usual / rate), np.log(intervals[0] / usual)
        out[row, 2], out[row, 3] = np.log(intervals[count - 1] / usual), np.log(silence / usual)
        out[row, 4], out[row, 5] = (
            np.sqrt(change / count / usual),
            np.sqrt(_median(changes, count) / usual),
        )
    return out


@kernel
def _cut_beats(
    x: np.ndarray,
    times: np.ndarray,
    before: float,
    after: float,
    beats: np.ndarray,
    sizes: np.ndarray,
) -> int:
    """Fill `beats` with each whole beat at zero mean and unit length, and `sizes` with their log sizes."""
    count, step = 0, (before + after) / (_POINTS - 1)
    for time in times:
        if before <= time < len(x) - 1.001 - after:
            beat, mean, square = beats[count], np.float32(0.0), np.float32(1e-30)
            for k in range(_POINTS):
                position = time - before + k * step
                i = np.uint64(position)
                beat[k] = x[i] + (position - i) * (x[i + np.uint64(1)] - x[i])
            for k in range(_POINTS):
                mean += beat[k] / np.float32(_POINTS)
            for k in range(_POINTS):
                beat[k] -= mean
                square += beat[k] * beat[k]
            for k in range(_POINTS):
                beat[k] /= np.sqrt(square)
            sizes[count] = 0.5 * np.log(square)
            count += 1
    return count


@kernel
def _dot(beats: np.ndarray, a: int, b: int) -> np.floating:
    total = np.float32(0.0)
    for k in range(_POINTS):
        total += beats[a, k] * beats[b, k]
    return total


@kernel
def likeness(
    rows: np.ndarray, times: np.ndarray, before: np.ndarray, after: np.ndarray
) -> np.ndarray:
    """Describe how alike each row's beats are, from `before` to `after` samples around their `times`, as (rows, 10).

    The mean correlation with the template. Log distances from the template (median, largest) and from each beat's most
    similar neighbour, which forgives ectopic beats (median, mean, second largest, largest). How far the largest and
    the smallest beat are from the median size, and the mean difference in size between such twins.
    """
    most = times.shape[1]
    out, beats = np.zeros((len(rows), 10)), np.empty((most + 1, _POINTS), np.float32)
    sizes, apart, twin, size_gap = np.empty(most), np.empty(most), np.empty(most), np.empty(most)
    for row in range(len(rows)):
        n = _cut_beats(rows[row], times[row], before[row], after[row], beats, sizes)
        if n < 2:
            continue
        for k in range(_POINTS):
            beats[most, k] = 0
        for a in range(n):
            twin[a], size_gap[a] = 2.0, 0.0
            for k in range(_POINTS):
                beats[most, k] += beats[a, k]
        length = np.sqrt(_dot(beats, most, most)) + 1e-20
        for a in range(n):
            apart[a] = 1 - _dot(beats, a, most) / length
            for b in range(a + 1, min(n, a + 1 + _NEIGHBOURS)):
                distance = 1 - _dot(beats, a, b)
                for one in (a, b):
                    if distance < twin[one]:
                        twin[one], size_gap[one] = distance, abs(sizes[a] - sizes[b])
        mean_twin = 0.0
        for a in range(n):
            mean_twin, out[row, 9] = mean_twin + twin[a] / n, out[row, 9] + size_gap[a] / n
        usual_apart, usual_twin, usual_size = _median(apart, n), _median(twin, n), _median(sizes, n)
        for k, distance in enumerate(
            (usual_apart, apart[n - 1], usual_twin, mean_twin, twin[n - 2], twin[n - 1])
        ):
            out[row, 1 + k] = np.log(max(distance, 0.0) + 0.003)
        out[row, 0], out[row, 7], out[row, 8] = (
            length / n,
            sizes[n - 1] - usual_size,
            usual_size - sizes[0],
        )
    return out
