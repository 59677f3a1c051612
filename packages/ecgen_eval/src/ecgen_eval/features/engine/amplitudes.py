"""Each beat's amplitudes in each lead.

They are read from the unfiltered signal, since any high-pass moves the ST level. Wander is removed
by a straight line from one beat's PR baseline to the next, and the slow waves are averaged over
20 ms, which cancels noise and mains.
"""

import numpy as np

from biocore.compiled import kernel
from ecgen_eval.features.beats import P_OFF, P_ON, QRS_OFF, QRS_ON, T_OFF, Beats

N_MEASURES = 9
# The last axis of the amplitudes: mV, and mV x s for the areas.
P, Q, R, S, ST, T, P_AREA, QRS_AREA, T_AREA = range(N_MEASURES)
BASELINE_SECONDS = (-0.04, -0.01)  # from the QRS onset
_ST_SECONDS = 0.08  # after the QRS offset
_HALF_AVERAGE_SECONDS = 0.01
_LONGEST_LINE_SECONDS = 2.5
_LEAST_R_SHARE = 0.03  # of the QRS's height; less is noise on a QS complex


def measure_amplitudes(signal: np.ndarray, beats: Beats, fs: float) -> np.ndarray:
    """Measure the beats of (N, leads, samples) at `fs` Hz.

    Returns:
        float32 (beats, leads, `N_MEASURES`); NaN where a wave is unknown or the lead unusable.
    """
    amplitudes = np.full((len(beats.rpeaks), signal.shape[1], N_MEASURES), np.nan, np.float32)
    if np.isnan(beats.points[QRS_ON]).all():
        return amplitudes
    signal = np.require(signal, np.float64, ["C", "W"])
    points = beats.points
    marks = np.array(
        [
            points[P_ON],
            points[P_OFF],
            points[QRS_ON],
            points[QRS_OFF],
            points[QRS_OFF] + _ST_SECONDS * fs,
            _t_wave_ends(beats, fs),
        ]
    )
    is_inside = (marks >= 0) & (marks < signal.shape[2] - 0.5)
    marks = np.where(is_inside, np.rint(marks), -1).astype(np.int64)
    p_on, p_off, qrs_on, qrs_off, st, t_end = marks
    record = beats.record
    origins, levels = _baselines(signal, record, qrs_on, fs)
    levels[~beats.usable_leads] = np.nan
    slopes_before, slopes_after = _wander(beats, origins, levels, fs)

    def read(starts: np.ndarray, stops: np.ndarray, half: int, slopes: np.ndarray) -> np.ndarray:
        at_start = levels + slopes * (starts - origins)[:, None]
        waves = np.full((5, *levels.shape), np.nan)
        _read_waves(signal, record, starts, stops, half, at_start, slopes, waves)
        return waves

    half = max(1, round(_HALF_AVERAGE_SECONDS * fs))
    lowest, highest, total, _, _ = read(
        p_on, np.where(p_on < p_off, p_off, -1), half, slopes_before
    )
    amplitudes[:, :, P] = np.where(highest >= -lowest, highest, lowest)
    amplitudes[:, :, P_AREA] = total / fs
    qrs_off = np.where(qrs_on < qrs_off, qrs_off, -1)
    _, highest, total, q_depth, s_depth = read(qrs_on, qrs_off, 0, slopes_after)
    amplitudes[:, :, Q] = q_depth
    amplitudes[:, :, R] = np.maximum(highest, 0)
    amplitudes[:, :, S] = s_depth
    amplitudes[:, :, QRS_AREA] = total / fs
    amplitudes[:, :, ST] = read(st, st, half, slopes_after)[0]
    lowest, highest, total, _, _ = read(st, np.where(st < t_end, t_end, -1), half, slopes_after)
    amplitudes[:, :, T] = np.where(highest >= -lowest, highest, lowest)
    amplitudes[:, :, T_AREA] = total / fs
    return amplitudes


def clear_absent_waves(amplitudes: np.ndarray, beats: Beats) -> np.ndarray:
    """Blank, in place, the amplitudes of waves that the beats have lost since they were measured."""
    amplitudes[np.isnan(beats.points[QRS_ON])] = np.nan
    for measure in (P, P_AREA):
        amplitudes[np.isnan(beats.points[P_ON]), :, measure] = np.nan
    return amplitudes


def _t_wave_ends(beats: Beats, fs: float) -> np.ndarray:
    """Each T offset or, where that is unknown, the latest that one could be."""
    rr = np.where(beats.unbroken, np.diff(beats.rpeaks, append=0), np.nan)
    rr = np.where(np.isnan(rr), np.roll(rr, 1), rr)
    latest = beats.points[QRS_ON] + np.fmin(0.6 * rr, 0.55 * fs)
    return np.where(np.isnan(beats.points[T_OFF]), latest, beats.points[T_OFF])


def _baselines(
    signal: np.ndarray, record: np.ndarray, qrs_onsets: np.ndarray, fs: float
) -> tuple[np.ndarray, np.ndarray]:
    """The middle of each beat's PR segment in samples, and its level in each lead."""
    first, last = (round(seconds * fs) for seconds in BASELINE_SECONDS)
    starts = qrs_onsets + first
    width = min(last - first + 1, signal.shape[2])
    windows = np.lib.stride_tricks.sliding_window_view(signal, width, axis=2)
    segments = windows[record, :, starts.clip(0, windows.shape[2] - 1)]
    levels = np.median(segments, axis=2, overwrite_input=True)
    levels[starts < 0] = np.nan
    return qrs_onsets + (first + last) / 2, levels


def _wander(
    beats: Beats, origins: np.ndarray, levels: np.ndarray, fs: float
) -> tuple[np.ndarray, np.ndarray]:
    """The baseline's slope per sample before and after each beat; each stands in for the other."""
    runs = np.diff(origins)
    is_joined = beats.unbroken[:-1] & (runs > 0) & (runs < _LONGEST_LINE_SECONDS * fs)
    slopes = np.full((len(levels) + 1, levels.shape[1]), np.nan)
    slopes[1:-1] = np.diff(levels, axis=0) / np.where(is_joined, runs, np.nan)[:, None]
    before = slopes[:-1]
    after = np.where(np.isnan(slopes[1:]), before, slopes[1:])
    after[np.isnan(after)] = 0
    return np.where(np.isnan(before), after, before), after


@kernel
def _read_waves(
    signal: np.ndarray,
    record: np.ndarray,
    starts: np.ndarray,
    stops: np.ndarray,
    half: int,
    levels: np.ndarray,
    slopes: np.ndarray,
    out: np.ndarray,
) -> None:
    """Fill (5, beats, leads) with each wave's lowest and highest value, its sum, and its Q and S.

    Values are taken above the baseline, averaged over `half` samples on each side. Q is the lowest
    before the first rise above the baseline, and S the lowest after it.
    """
    for beat in range(len(starts)):
        start = starts[beat] if starts[beat] > half else half
        room = signal.shape[2] - 1 - half
        stop = stops[beat] if stops[beat] < room else room
        if starts[beat] < 0 or stop < start:
            continue
        for lead in range(signal.shape[1]):
            x = signal[record[beat], lead]
            slope = slopes[beat, lead]
            baseline = levels[beat, lead] + slope * (start - starts[beat])
            window = 0.5 * (x[start + half] - x[start - half])  # the two ends count half
            for i in range(start - half, start + half):
                window += x[i]
            lowest = np.inf
            highest = -np.inf
            total = 0.0
            for i in range(start, stop + 1):
                if half and i > start:
                    window += 0.5 * (x[i + half] + x[i + half - 1] - x[i - half] - x[i - half - 1])
                value = (window * (0.5 / half) if half else x[i]) - baseline - slope * (i - start)
                total += value
                lowest = value if value < lowest else lowest
                highest = value if value > highest else highest
            if not abs(total) < np.inf:
                continue
            out[0, beat, lead] = lowest
            out[1, beat, lead] = highest
            out[2, beat, lead] = total
            if half:
                continue
            height = (highest if highest > 0 else 0.0) - (lowest if lowest < 0 else 0.0)
            q_depth = 0.0
            s_depth = 0.0
            has_risen = False
            for i in range(start, stop + 1):
                value = x[i] - baseline - slope * (i - start)
                has_risen |= value > _LEAST_R_SHARE * height
                q_depth = value if not has_risen and value < q_depth else q_depth
                s_depth = value if has_risen and value < s_depth else s_depth
            out[3, beat, lead] = q_depth
            out[4, beat, lead] = s_depth
