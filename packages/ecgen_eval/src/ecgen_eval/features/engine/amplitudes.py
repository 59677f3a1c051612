"""Each beat's amplitudes in each lead.

They are read from the unfiltered signal, since any high-pass moves the ST level. Wander is removed
by a straight line from one beat's PR baseline to the next, and the slow waves are averaged over
20 ms, which cancels noise and mains.
"""

from typing import NamedTuple

import numpy as np

from biocore.compiled import kernel
from ecgen_eval.features.beats import P_OFF, P_ON, QRS_OFF, QRS_ON, T_OFF, Beats
from ecgen_eval.features.per_recording import median_of_rows

N_MEASURES = 8
# The last axis of the amplitudes: mV, and mV x s for the areas.
P, Q, R, S, ST, T, P_AREA, T_AREA = range(N_MEASURES)
BASELINE_SECONDS = (-0.04, -0.01)  # from the QRS onset
PLAUSIBLE_QRS_MV = (0.03, 15.0)  # the height in the lead where it is largest
_ST_SECONDS = 0.08  # after the QRS offset
_HALF_AVERAGE_SECONDS = 0.01
_LONGEST_LINE_SECONDS = 2.5
_LEAST_R_SHARE = 0.03  # of the QRS's height; less is noise on a QS complex


class _Baseline(NamedTuple):
    """A straight line per beat and lead, through the middle of the beat's PR segment."""

    origins: np.ndarray  # (beats,), samples
    levels: np.ndarray  # (beats, leads)
    slopes: np.ndarray  # (beats, leads), per sample

    def at(self, samples: np.ndarray) -> np.ndarray:
        """Return the level at one sample of each beat."""
        return self.levels + self.slopes * (samples - self.origins)[:, None]


def measure_amplitudes(signal: np.ndarray, beats: Beats, fs: float) -> np.ndarray:
    """Measure the beats of (N, leads, samples) at `fs` Hz.

    Returns:
        float32 (beats, leads, `N_MEASURES`); NaN where a wave is unknown or the lead unusable.
    """
    amplitudes = np.full((len(beats.rpeaks), signal.shape[1], N_MEASURES), np.nan, np.float32)
    if np.isnan(beats.points[QRS_ON]).all():
        return amplitudes
    signal = np.require(signal, np.float64, ["C", "W"])
    record = beats.record
    half = max(1, round(_HALF_AVERAGE_SECONDS * fs))

    def samples(positions: np.ndarray) -> np.ndarray:
        """Whole samples; -1 for what is unknown or outside the signal."""
        is_inside = (positions >= 0) & (positions < signal.shape[2] - 0.5)
        return np.where(is_inside, np.rint(positions), -1).astype(np.int64)

    def slow_wave(starts: np.ndarray, stops: np.ndarray, line: _Baseline) -> np.ndarray:
        """The signed extreme and the area, as (2, beats, leads)."""
        firsts = np.maximum(starts, half)
        lasts = np.where(starts >= 0, np.minimum(stops, signal.shape[2] - 1 - half), -1)
        extremes, totals = np.full((2, *line.levels.shape), np.nan)
        _read_slow_waves(
            signal, record, firsts, lasts, half, line.at(firsts), line.slopes, extremes, totals
        )
        return np.array([extremes, totals / fs])

    points = beats.points
    qrs_onsets = samples(points[QRS_ON])
    st_points = samples(points[QRS_OFF] + _ST_SECONDS * fs)
    before, after = _baselines(signal, beats, qrs_onsets, fs)
    p_wave = slow_wave(samples(points[P_ON]), samples(points[P_OFF]), before)
    amplitudes[:, :, P], amplitudes[:, :, P_AREA] = p_wave
    amplitudes[:, :, ST], _ = slow_wave(st_points, st_points, after)
    t_wave = slow_wave(st_points, samples(_t_wave_ends(beats, fs)), after)
    amplitudes[:, :, T], amplitudes[:, :, T_AREA] = t_wave
    qrs_offsets = samples(points[QRS_OFF])
    levels = after.at(qrs_onsets)
    _read_complexes(signal, record, qrs_onsets, qrs_offsets, levels, after.slopes, amplitudes)
    return amplitudes


def clear_absent_waves(amplitudes: np.ndarray, beats: Beats) -> np.ndarray:
    """Blank, in place, the amplitudes of waves that the beats have since lost."""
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
    signal: np.ndarray, beats: Beats, qrs_onsets: np.ndarray, fs: float
) -> tuple[_Baseline, _Baseline]:
    """The baseline before and after each QRS. Where one has no slope, the other's stands in."""
    first, last = (round(seconds * fs) for seconds in BASELINE_SECONDS)
    starts = qrs_onsets + first
    windows = np.lib.stride_tricks.sliding_window_view(signal, last - first + 1, axis=2)
    levels = median_of_rows(windows[beats.record, :, starts.clip(0, windows.shape[2] - 1)])
    levels[(starts < 0)[:, None] | ~beats.usable_leads] = np.nan
    origins = qrs_onsets + (first + last) / 2

    runs = np.diff(origins)
    is_joined = beats.unbroken[:-1] & (runs > 0) & (runs < _LONGEST_LINE_SECONDS * fs)
    slopes = np.full((len(levels) + 1, levels.shape[1]), np.nan)
    slopes[1:-1] = np.diff(levels, axis=0) / np.where(is_joined, runs, np.nan)[:, None]
    after = np.where(np.isnan(slopes[1:]), slopes[:-1], slopes[1:])
    after[np.isnan(after)] = 0
    before = np.where(np.isnan(slopes[:-1]), after, slopes[:-1])
    return _Baseline(origins, levels, before), _Baseline(origins, levels, after)


@kernel
def _read_slow_waves(
    signal: np.ndarray,
    record: np.ndarray,
    firsts: np.ndarray,
    lasts: np.ndarray,
    half: int,
    levels: np.ndarray,
    slopes: np.ndarray,
    extremes: np.ndarray,
    totals: np.ndarray,
) -> None:
    """Fill in the extreme and the sum of the moving average over `half` samples on each side."""
    scale = 0.5 / half
    for beat in range(len(firsts)):
        for lead in range(signal.shape[1] if firsts[beat] <= lasts[beat] else 0):
            leaving = signal[record[beat], lead, firsts[beat] - half :]
            entering = leaving[2 * half :]
            inner = 0.0  # the window's sum without its newest sample
            for i in range(2 * half):
                inner += leaving[i]
            lowest = np.inf
            highest = -np.inf
            total = 0.0
            for i in range(lasts[beat] - firsts[beat] + 1):
                change = entering[i] - leaving[i]
                average = (inner + change / 2) * scale  # the window's two ends count half
                inner += change
                value = average - levels[beat, lead] - slopes[beat, lead] * i
                total += value
                lowest = value if value < lowest else lowest
                highest = value if value > highest else highest
            if abs(total) < np.inf:
                extremes[beat, lead] = highest if highest >= -lowest else lowest
                totals[beat, lead] = total


@kernel
def _read_complexes(
    signal: np.ndarray,
    record: np.ndarray,
    onsets: np.ndarray,
    offsets: np.ndarray,
    levels: np.ndarray,
    slopes: np.ndarray,
    amplitudes: np.ndarray,
) -> None:
    """R is the highest point. Q is the lowest before the first rise, and S the lowest after it."""
    for beat in range(len(onsets)):
        for lead in range(signal.shape[1] if 0 <= onsets[beat] < offsets[beat] else 0):
            qrs = signal[record[beat], lead, onsets[beat] : offsets[beat] + 1]
            lowest = 0.0
            highest = 0.0
            total = 0.0
            for i in range(len(qrs)):
                value = qrs[i] - levels[beat, lead] - slopes[beat, lead] * i
                total += value
                lowest = value if value < lowest else lowest
                highest = value if value > highest else highest
            q_depth = 0.0
            s_depth = 0.0
            has_risen = False
            for i in range(len(qrs)):
                value = qrs[i] - levels[beat, lead] - slopes[beat, lead] * i
                has_risen |= value > _LEAST_R_SHARE * (highest - lowest)
                q_depth = value if not has_risen and value < q_depth else q_depth
                s_depth = value if has_risen and value < s_depth else s_depth
            if abs(total) < np.inf:
                amplitudes[beat, lead, Q] = q_depth
                amplitudes[beat, lead, R] = highest
                amplitudes[beat, lead, S] = s_depth
