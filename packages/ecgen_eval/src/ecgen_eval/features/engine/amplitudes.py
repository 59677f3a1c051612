"""Each beat's amplitudes in each lead.

They are read from the unfiltered signal, since any high-pass moves the ST level. Wander is removed by a straight line
from one beat's PR baseline to the next, and the slow waves are averaged over 20 ms, which cancels noise and mains.
"""

import numpy as np

from biocore.compiled import kernel
from ecgen_eval.features.beats import P_OFF, P_ON, QRS_OFF, QRS_ON, T_OFF, Beats

P, Q, R, S, ST, T, P_AREA, QRS_AREA, T_AREA = range(9)  # mV, and mV x s
_LONGEST_LINE_SECONDS = 2.5
_LEAST_R_SHARE = 0.03  # of the QRS's height; less is noise on a QS complex


def measure_levels(recordings: np.ndarray, beats: Beats, fs: float) -> np.ndarray:
    """Return float32 (beats, leads, 9) in the order above; NaN where a wave is unknown or the lead unusable."""
    rr = np.where(beats.unbroken, np.diff(beats.rpeaks, append=0), np.nan)
    rr = np.where(np.isnan(rr), np.roll(rr, 1), rr)
    points = beats.points
    t_ends = np.where(
        np.isnan(points[T_OFF]), points[QRS_ON] + np.fmin(0.6 * rr, 0.55 * fs), points[T_OFF]
    )
    marks = np.array(
        [
            points[P_ON],
            points[P_OFF],
            points[QRS_ON],
            points[QRS_OFF],
            points[QRS_OFF] + 0.08 * fs,
            t_ends,
        ]
    )
    marks = np.where((marks >= 0) & (marks < recordings.shape[2] - 0.5), np.rint(marks), -1).astype(
        np.int64
    )
    return _levels(recordings, beats.offsets, marks, beats.usable_leads, beats.unbroken, float(fs))


@kernel
def _levels(
    recordings: np.ndarray,
    offsets: np.ndarray,
    marks: np.ndarray,
    usable: np.ndarray,
    unbroken: np.ndarray,
    fs: float,
) -> np.ndarray:
    out, baselines = (
        np.full((marks.shape[1], recordings.shape[1], 9), np.nan, np.float32),
        np.empty(marks.shape[1]),
    )
    early, late, half = round(0.04 * fs), round(0.01 * fs), max(1, round(0.01 * fs))
    scratch = np.empty(early + 1)
    for record in range(len(recordings)):
        first, last = offsets[record], offsets[record + 1]
        for lead in range(recordings.shape[1]):
            x = recordings[record, lead]
            for beat in range(first, last):
                onset = marks[2, beat]
                baselines[beat] = (
                    _median(x[onset - early : onset - late + 1], scratch)
                    if usable[beat, lead] and onset >= early
                    else np.nan
                )
            before = np.nan
            for beat in range(first, last):
                p_on, p_off, onset, offset, st, t_end = (
                    marks[0, beat],
                    marks[1, beat],
                    marks[2, beat],
                    marks[3, beat],
                    marks[4, beat],
                    marks[5, beat],
                )
                after = np.nan
                if (
                    beat + 1 < last
                    and unbroken[beat]
                    and 0 < marks[2, beat + 1] - onset < _LONGEST_LINE_SECONDS * fs
                ):
                    after = (baselines[beat + 1] - baselines[beat]) / (marks[2, beat + 1] - onset)
                slope = after if not np.isnan(after) else before if not np.isnan(before) else 0.0
                level, origin, own = baselines[beat], onset - 0.5 * (early + late), out[beat, lead]
                if not np.isnan(level):
                    if 0 <= p_on < p_off:
                        own[P], own[P_AREA] = _slow_wave(
                            x,
                            p_on,
                            p_off,
                            half,
                            level,
                            origin,
                            slope if np.isnan(before) else before,
                        )
                    if onset < offset:
                        _complex(x, onset, offset, level, origin, slope, own)
                    if st >= 0:
                        own[ST] = _slow_wave(x, st, st, half, level, origin, slope)[0]
                    if 0 <= st < t_end:
                        own[T], own[T_AREA] = _slow_wave(x, st, t_end, half, level, origin, slope)
                    for k in (P_AREA, QRS_AREA, T_AREA):
                        own[k] /= fs
                before = after
    return out


@kernel
def _median(values: np.ndarray, ranked: np.ndarray) -> float:
    n = len(values)
    for i in range(n):
        if not abs(values[i]) < np.inf:
            return np.nan
        rank = 0
        for j in range(n):  # counting has no branches to mispredict, which beats sorting so few
            rank += (values[j] < values[i]) | ((values[j] == values[i]) & (j < i))
        ranked[rank] = values[i]
    return 0.5 * (ranked[(n - 1) // 2] + ranked[n // 2])


@kernel
def _slow_wave(
    x: np.ndarray, start: int, stop: int, half: int, level: float, origin: float, slope: float
) -> tuple[float, float]:
    """The signed extreme of the moving average from `start` to `stop`, and its sum."""
    start, stop = max(start, half), min(stop, len(x) - 1 - half)
    if stop < start:
        return np.nan, np.nan
    window, total, lowest, highest = 0.5 * (x[start + half] - x[start - half]), 0.0, np.inf, -np.inf
    for i in range(start - half, start + half):
        window += x[i]
    entering, leaving, scale = x[start + half :], x[start - half :], 1 / (2 * half)
    for k in range(stop - start + 1):
        if k:
            window += 0.5 * (entering[k] + entering[k - 1] - leaving[k] - leaving[k - 1])
        value = window * scale - level - slope * (start + k - origin)
        total += value
        lowest, highest = value if value < lowest else lowest, value if value > highest else highest
    if not abs(total) < np.inf:
        return np.nan, np.nan
    return highest if highest >= -lowest else lowest, total


@kernel
def _complex(
    x: np.ndarray,
    onset: int,
    offset: int,
    level: float,
    origin: float,
    slope: float,
    out: np.ndarray,
) -> None:
    """R is the highest point. Q is the lowest before the first rise above the baseline, and S the lowest after it."""
    samples, level = x[onset : offset + 1], level + slope * (onset - origin)
    total, lowest, highest = 0.0, 0.0, 0.0
    for i in range(len(samples)):
        value = samples[i] - level - slope * i
        total += value
        lowest, highest = value if value < lowest else lowest, value if value > highest else highest
    if not abs(total) < np.inf:
        return
    q, s, risen = 0.0, 0.0, False
    for i in range(len(samples)):
        value = samples[i] - level - slope * i
        risen |= value > _LEAST_R_SHARE * (highest - lowest)
        q, s = value if not risen and value < q else q, value if risen and value < s else s
    out[Q], out[R], out[S], out[QRS_AREA] = q, highest, s, total
