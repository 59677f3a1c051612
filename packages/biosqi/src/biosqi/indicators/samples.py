"""What needs the original samples: missing, flat and clipped stretches, and the moments."""

import numpy as np

from biocore.compiled import kernel

# Marks per sample. A short constant run at a window's edge is flat only if the next window finds that it goes on.
GOOD, MISSING, FLAT, CLIPPED, CONSTANT_AT_EDGE = range(5)
_LARGEST = 1e150  # beyond this a sample counts as infinite: its square would overflow
_CONTEXT = 12  # samples on each side of a constant run that tell a dropout from a quiet signal


@kernel
def mark_faults(
    rows: np.ndarray, hold: int, flat: int, both_rails: bool
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return a mark per sample, the count of each mark per row, and each row's lowest and highest value.

    Missing samples become NaN in place. `hold` and `flat` are `Limits.hold_seconds` and `flat_seconds` in samples.
    With `both_rails`, resting on one extreme is normal, as on a capnogram's baseline.
    """
    marks, counts, extremes = (
        np.zeros(rows.shape, np.uint8),
        np.zeros((len(rows), 5), np.int64),
        np.empty((len(rows), 2)),
    )
    for row in range(len(rows)):
        x, low, high, n_missing = rows[row], np.inf, -np.inf, 0
        for i in range(len(x)):
            n_missing += not abs(x[i]) < _LARGEST
        if n_missing:
            for i in range(len(x)):
                if not abs(x[i]) < _LARGEST:
                    x[i], marks[row, i] = np.nan, MISSING
        for i in range(len(x)):
            low = x[i] if x[i] < low else low
            high = x[i] if x[i] > high else high
        extremes[row, 0], extremes[row, 1], counts[row, MISSING] = low, high, n_missing
        if low < high:
            at_low, at_high = _count_at_rail(x, low, 1.0), _count_at_rail(x, high, -1.0)
            if both_rails and min(at_low, at_high) < 0.1 * len(x):
                at_low = at_high = 0
            if at_low + at_high:
                for i in range(len(x)):
                    if (at_low and x[i] == low) or (at_high and x[i] == high):
                        marks[row, i] = CLIPPED
                counts[row, CLIPPED] = at_low + at_high
        _mark_constant_runs(x, marks[row], counts[row], hold, flat if low < high else 1, low, high)
    return marks, counts, extremes


@kernel
def _count_at_rail(x: np.ndarray, rail: float, inwards: float) -> int:
    """Samples on an extreme value, if they pile up there far more than on a rounded peak's next ADC step."""
    count = 0
    for i in range(len(x)):
        count += x[i] == rail
    if count < 4:
        return 0
    step, in_runs, on_next = np.inf, 0, 0
    for i in range(len(x)):
        depth = (x[i] - rail) * inwards
        step = depth if 0 < depth < step else step
        in_runs += i > 0 and x[i] == rail and x[i - 1] == rail
    two_levels = True
    for i in range(len(x)):
        depth = (x[i] - rail) * inwards
        on_next += 0 < depth <= 1.5 * step
        two_levels &= not depth > step
    return count if in_runs >= 2 and (two_levels or count > 4 * on_next + 3) else 0


@kernel
def _mark_constant_runs(
    x: np.ndarray,
    marks: np.ndarray,
    counts: np.ndarray,
    hold: int,
    flat: int,
    low: float,
    high: float,
) -> None:
    n, stride, i = len(x), max(1, min(hold, flat) // 2), 0
    while i < n:
        # A long run covers two probes, so most samples are never looked at.
        if x[i] == x[min(i + stride, n - 1)] or i == 0:
            start, stop = i, i + 1
            while start > 0 and x[start - 1] == x[i]:
                start -= 1
            while stop < n and x[stop] == x[i]:
                stop += 1
            length, on_rail = stop - start, x[i] == low or x[i] == high
            if marks[i] != MISSING and (
                length >= flat or (length >= hold and not on_rail and _is_dropout(x, start, stop))
            ):
                counts[CLIPPED] -= length * (marks[i] == CLIPPED)
                counts[FLAT] += length
                for k in range(start, stop):
                    marks[k] = FLAT
            elif length > 1 and (start == 0 or stop == n) and marks[i] == GOOD:
                counts[CONSTANT_AT_EDGE] += length
                for k in range(start, stop):
                    marks[k] = CONSTANT_AT_EDGE
            i = max(i, stop - stride)
        i = i + stride if i == n - 1 else min(i + stride, n - 1)


@kernel
def _is_dropout(x: np.ndarray, start: int, stop: int) -> bool:
    """A quiet signal on coarse ADC steps repeats values all around, and a noiseless one eases in and out."""
    repeats, turns, seen, jumps = 0, 0, 0, False
    for side in range(2):
        edge, direction = (stop - 1, 1) if side else (start, -1)
        if 0 <= edge + direction * (_CONTEXT + 1) < len(x):
            first = previous = x[edge + direction] - x[edge]
            largest = 0.0
            for k in range(1, _CONTEXT + 1):
                step = x[edge + direction * (k + 1)] - x[edge + direction * k]
                repeats, turns, seen = (
                    repeats + (step == 0),
                    turns + (step * previous < 0),
                    seen + 1,
                )
                largest = max(largest, abs(step)) if k <= 3 else largest
                previous = step
            jumps |= abs(first) > 3 * largest > 0
    return jumps or (turns >= 0.2 * seen > 0 and repeats <= 0.25 * seen)


@kernel
def marked_stretches(marks: np.ndarray) -> np.ndarray:
    """Return the (row, start, stop, mark) of every stretch of samples that `mark_faults` marked."""
    n, per_row = marks.shape[1], np.empty(len(marks), np.int64)
    for row in range(len(marks)):
        per_row[row] = _count_stretches(marks[row])
    found, count = np.empty((per_row.sum(), 4), np.int64), 0
    for row in range(len(marks)):
        stop = 0
        for _ in range(per_row[row]):
            start = stop
            while marks[row, start] == GOOD:
                start += 1
            stop = start + 1
            while stop < n and marks[row, stop] == marks[row, start]:
                stop += 1
            found[count, 0], found[count, 1], found[count, 2], found[count, 3] = (
                row,
                start,
                stop,
                marks[row, start],
            )
            count += 1
    return found


@kernel
def _count_stretches(marks: np.ndarray) -> int:
    count, later = np.int64(marks[0] != GOOD), marks[1:]
    for i in range(len(later)):
        count += (later[i] != marks[i]) & (later[i] != GOOD)
    return int(count)


@kernel
def standardise(rows: np.ndarray, extremes: np.ndarray, out: np.ndarray) -> np.ndarray:
    """Write gapless rows at zero mean and unit RMS into the longer float32 `out`; return their RMS, skewness, kurtosis.

    The rest of `out` fades from a mirror image of the end to one of the start, so that an FFT sees no step.
    """
    n, extra = rows.shape[1], out.shape[1] - rows.shape[1]
    moments, fade = np.zeros((len(rows), 3)), np.empty(extra, np.float32)
    for k in range(extra):
        share = (k + 1) / (extra + 1)
        fade[k] = share * share * (3 - 2 * share)
    for row in range(len(rows)):
        x, y, span = rows[row], out[row], extremes[row, 1] - extremes[row, 0]
        if not span > 1e-300:
            y[:] = 0
            continue
        mean, m2, m3, m4 = 0.0, 0.0, 0.0, 0.0
        for i in range(n):
            mean += x[i]
        mean, scale = mean / n, 1 / span
        for i in range(n):
            d = (x[i] - mean) * scale
            m2, m3, m4 = m2 + d * d, m3 + d * d * d, m4 + d * d * d * d
        rms = np.sqrt(m2 / n)
        moments[row, 0], moments[row, 1], moments[row, 2] = (
            rms * span,
            m3 / n / rms**3,
            m4 / n / rms**4,
        )
        scale /= rms
        for i in range(n):
            y[i] = (x[i] - mean) * scale
        for k in range(extra):
            y[n + k] = (1 - fade[k]) * y[max(n - 2 - k, 0)] + fade[k] * y[min(extra - k, n - 1)]
    return moments
