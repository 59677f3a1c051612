"""Boundaries as ECG machines give them: the earliest onset and the latest offset over the leads.

A single beat is too noisy to show the faint first and last movement of a wave. So that is found in
the median beat of all leads together, and every beat's boundary moves out by as much.
"""

import json
from dataclasses import dataclass, replace
from functools import cache, cached_property
from importlib.resources import files

import numpy as np
from numpy.typing import ArrayLike

from ecgen_eval.features.beats import (
    P_OFF,
    P_ON,
    QRS_COMPLEX,
    QRS_OFF,
    QRS_ON,
    T_OFF,
    T_ON,
    T_PEAK,
    Beats,
)
from ecgen_eval.features.blocks import RATE, Block
from ecgen_eval.features.engine.amplitudes import PLAUSIBLE_QRS_MV
from ecgen_eval.features.engine.median_beat import median_beats
from ecgen_eval.features.per_recording import medians, sums

_STEP_MS = 4.0
_TIMES_MS = np.arange(-420, 760, _STEP_MS)  # from the QRS onset
_SAME_WIDTH_MS = 20  # beats further than this from the usual QRS width are of another kind
_P_SPEED_SHARE = 0.3  # of the P wave's top speed
_T_LEVEL_SHARE = 0.2  # of the T wave's height
_AFTER_T_MS = 20  # where the signal has come to rest
_INSIDE_MS = 12
_MOST_WIDENING_MS = 24
_MOST_T_WIDENING_MS = 60
_QUIETEST_MV = 0.003


@dataclass(frozen=True)
class MedianBeats:
    """Each recording's median beat and its typical points.

    Attributes:
        traces: (N, leads, `_TIMES_MS`), mV; zero in unusable leads.
        n_leads: How many are usable, (N,).
        points_ms: (8, N), from the QRS onset.
    """

    traces: np.ndarray
    n_leads: np.ndarray
    points_ms: np.ndarray

    @classmethod
    def of(cls, block: Block, beats: Beats) -> MedianBeats:
        """Take them from the beats of the usual width."""
        points_ms = (beats.points - beats.points[QRS_ON]) * 1000 / block.fs
        widths = points_ms[QRS_OFF]
        is_usual = np.abs(widths - _narrower_median(widths, beats)) < _SAME_WIDTH_MS
        usual = beats.select(is_usual)
        at_rate = replace(usual, points=usual.points * RATE / block.fs)
        traces = median_beats(block.leads, at_rate, RATE, 1000 / _STEP_MS, _TIMES_MS / 1000)
        is_usable = 2 * sums(usual.usable_leads, usual.offsets) > usual.counts[:, None]
        is_usable &= np.isfinite(traces).all(axis=2)
        traces = np.where(is_usable[:, :, None], traces, 0)
        # The thresholds are in mV. A recording in another unit is given a usual size.
        heights = np.ptp(traces, axis=2).max(axis=1)
        least, most = PLAUSIBLE_QRS_MV
        is_in_other_unit = (heights > most) | ((heights < least) & (heights > 0))
        traces[is_in_other_unit] *= 2 / heights[is_in_other_unit, None, None]
        return cls(traces, is_usable.sum(axis=1), medians(points_ms.T[is_usual], usual.offsets).T)

    def size(self, traces: np.ndarray) -> np.ndarray:
        """Return the RMS over the usable leads of (N, leads, time)."""
        return np.sqrt(np.square(traces).sum(axis=1) / np.maximum(self.n_leads, 1)[:, None])

    @cached_property
    def speed(self) -> np.ndarray:
        """How fast the leads together move, (N, time), in mV per ms."""
        return self.size(np.gradient(self.traces, _STEP_MS, axis=2))

    def overshoot(self, point: int, direction: int, least_speed: np.ndarray | float) -> np.ndarray:
        """Return for how many ms beyond a boundary the leads still move faster than this.

        It is negative if they come to rest just before it.
        """
        times = direction * _TIMES_MS[::direction]
        boundaries = direction * self.points_ms[point]
        starts = boundaries - _INSIDE_MS
        ends = _falls_below(self.speed[:, ::direction], least_speed, times, starts)
        return (ends - boundaries).clip(-_INSIDE_MS, _MOST_WIDENING_MS)

    def qrs_features(self, least_speed: float) -> np.ndarray:
        """Return (N, 3), on which a machine's QRS depends: a constant, and both overshoots."""
        before = self.overshoot(QRS_ON, -1, least_speed)
        after = self.overshoot(QRS_OFF, +1, least_speed)
        return np.column_stack([np.ones(len(before)), before, after])

    def t_wave_features(self) -> np.ndarray:
        """Return (N, 4), on which a machine's T offset depends.

        They are a constant; the ms from our offset to where the wave is down to a fifth of its
        height; and the logarithms of its height and of its steepest fall.
        """
        peaks = self.points_ms[T_PEAK]
        offsets = self.points_ms[T_OFF]
        each = np.arange(len(peaks))
        at_rest = self.traces[each, :, _index_of(offsets + _AFTER_T_MS)]
        distances = self.size(self.traces - at_rest[:, :, None])
        least = _T_LEVEL_SHARE * distances[each, _index_of(peaks)]
        nearly_down = _falls_below(distances, least, _TIMES_MS, peaks) - offsets
        heights = self.size(self.traces)[each, _index_of(peaks)] + _QUIETEST_MV
        steepest = self.top_speed(T_PEAK, T_OFF) + _QUIETEST_MV / 100
        nearly_down = nearly_down.clip(-40, _AFTER_T_MS)
        return np.column_stack([np.ones(len(each)), nearly_down, np.log(heights), np.log(steepest)])

    def top_speed(self, first_point: int, last_point: int) -> np.ndarray:
        """Return the highest speed between two of the typical points."""
        first, last = self.points_ms[[first_point, last_point], :, None]
        return (self.speed * ((first <= _TIMES_MS) & (last >= _TIMES_MS))).max(axis=1)


def widen(block: Block, beats: Beats) -> Beats:
    """Return the beats with global boundaries. With one usable lead, they already are."""
    typical = MedianBeats.of(block, beats)
    fitted = _fitted()
    p_speed = _P_SPEED_SHARE * typical.top_speed(P_ON, P_OFF)
    shifts_ms = np.zeros_like(typical.points_ms)
    shifts_ms[P_ON] = -typical.overshoot(P_ON, -1, p_speed).clip(0)
    shifts_ms[P_OFF] = typical.overshoot(P_OFF, +1, p_speed).clip(0)
    qrs_features = typical.qrs_features(fitted["qrs_speed_mv_per_ms"])
    shifts_ms[QRS_COMPLEX] = qrs_shifts(qrs_features, fitted["qrs_weights"])
    t_shifts = (typical.t_wave_features() * fitted["t_weights"]).sum(axis=1)
    shifts_ms[T_OFF] = t_shifts.clip(0, _MOST_T_WIDENING_MS)
    shifts_ms[np.isnan(shifts_ms) | (typical.n_leads < 2)] = 0
    points = beats.points + shifts_ms[:, beats.record] * block.fs / 1000
    # Waves that touch still do not overlap.
    points[P_OFF] = np.where(points[P_OFF] > points[QRS_ON], points[QRS_ON], points[P_OFF])
    points[T_ON] = np.where(points[T_ON] < points[QRS_OFF], points[QRS_OFF], points[T_ON])
    return replace(beats, points=points.clip(0, block.signal.shape[2] - 1))


def qrs_shifts(features: np.ndarray, weights: ArrayLike) -> np.ndarray:
    """Return the ms by which the onset and the offset move. The end that overshoots moves most."""
    widening = (features * weights).sum(axis=1).clip(0)
    _, before, after = features.T.clip(1)
    return np.array([-before, after]) * widening / (before + after)


@cache
def _fitted() -> dict:
    return json.loads((files("ecgen_eval") / "models" / "global_bounds.json").read_bytes())


def _narrower_median(widths: np.ndarray, beats: Beats) -> np.ndarray:
    """For each beat, its recording's usual width: in bigeminy, that of the narrow beats."""
    middle = medians(widths, beats.offsets)[beats.record]
    return medians(np.where(widths <= middle, widths, np.nan), beats.offsets)[beats.record]


def _index_of(times_ms: np.ndarray) -> np.ndarray:
    return np.searchsorted(_TIMES_MS[:-1] + _STEP_MS / 2, times_ms)


def _falls_below(
    curves: np.ndarray, levels: np.ndarray | float, times: np.ndarray, starts: np.ndarray
) -> np.ndarray:
    """When each of (N, time) is first under its level, from its start on; between samples."""
    excess = curves - np.reshape(levels, (-1, 1))
    is_under = (excess < 0) & (times >= starts[:, None])
    first = np.where(is_under.any(axis=1), is_under.argmax(axis=1), len(times) - 1)
    each = np.arange(len(curves))
    under = np.abs(excess[each, first])
    over = excess[each, first - 1]
    fractions = np.where(over > 0, under / np.where(over > 0, under + over, 1), 1)
    return np.where(np.isnan(starts), np.nan, times[first] - _STEP_MS * fractions)
