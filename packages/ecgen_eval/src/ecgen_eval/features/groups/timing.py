"""The rhythm, interval and QTc groups."""

from collections.abc import Sequence

import numpy as np

from ecgen_eval.features.beats import P_OFF, P_ON, QRS_OFF, QRS_ON, T_OFF
from ecgen_eval.features.engine.measurement import Measurement
from ecgen_eval.features.engine.reasons import Why
from ecgen_eval.features.groups.base import BatchGroup, Column, Summary
from ecgen_eval.features.per_recording import deviations, means

INTERVAL_BOUNDS_MS = {
    "pr_interval_ms": (60, 400),
    "qrs_duration_ms": (40, 250),
    "qt_interval_ms": (200, 700),
    "p_wave_duration_ms": (30, 200),
}
INTERVAL_POINTS = {
    "pr_interval_ms": (P_ON, QRS_ON),
    "qrs_duration_ms": (QRS_ON, QRS_OFF),
    "qt_interval_ms": (QRS_ON, T_OFF),
    "p_wave_duration_ms": (P_ON, P_OFF),
}


def rate_measures(rr_ms: np.ndarray, offsets: np.ndarray) -> dict[str, np.ndarray]:
    """Return each recording's mean and population SD of RR, and the rate from that mean."""
    mean = means(rr_ms, offsets)
    return {
        "rr_mean_ms": mean,
        "rr_std_ms": deviations(rr_ms, offsets, ddof=0),
        "hr_bpm": 60_000 / mean,
    }


def interval_ms(
    column: str, start: np.ndarray, stop: np.ndarray, fs: float, pace: float = 1.0
) -> np.ndarray:
    """Return an interval per beat from its two points in samples; NaN where it is implausible."""
    length = (stop - start) * 1000.0 / fs
    shortest, longest = INTERVAL_BOUNDS_MS[column]
    return np.where((length >= shortest / pace) & (length <= longest / pace), length, np.nan)


def beat_interval(batch: Measurement, column: str) -> np.ndarray:
    """Return one interval for every beat of a batch."""
    start, stop = INTERVAL_POINTS[column]
    points = batch.beats.points
    return interval_ms(column, points[start], points[stop], batch.fs, batch.pace)


def _typical_intervals(batch: Measurement, names: Sequence[str]) -> Summary:
    """Each interval's median over the dominant beats."""
    points = batch.beats.points
    starts, stops = np.transpose([INTERVAL_POINTS[name] for name in names])
    n_bounded = batch.count_dominant(np.isfinite(points[stops] - points[starts]).T)
    whys = np.where(n_bounded > 0, Why.IMPLAUSIBLE, batch.why_no_bounds)
    typical = batch.typical(np.transpose([beat_interval(batch, name) for name in names]))
    lacks_p = (batch.why_no_p != Why.MEASURED)[:, None] & (starts == P_ON)
    typical[lacks_p] = np.nan
    whys = np.where(lacks_p, batch.why_no_p[:, None], whys)
    return {name: Column(typical[:, k], whys[:, k]) for k, name in enumerate(names)}


def _why_no_qtc(qt: Column) -> np.ndarray:
    return np.where(np.isnan(qt.values), qt.why, Why.FEW_BEATS)


class Rhythm(BatchGroup):
    """The mean and population SD of all RR intervals, pauses included, and the rate."""

    name = "rhythm"
    columns = ("rr_mean_ms", "rr_std_ms", "hr_bpm")
    description = "RR mean and SD, and heart rate."

    def summarise(self, batch: Measurement) -> Summary:
        """See `BatchGroup.summarise`."""
        measures = rate_measures(batch.rr_ms, batch.beats.offsets)
        return {name: Column(values, Why.FEW_BEATS) for name, values in measures.items()}


class Intervals(BatchGroup):
    """Medians over the dominant beats at which an interval is plausible."""

    name = "intervals"
    columns = (
        "pr_interval_ms",
        "qrs_duration_ms",
        "qt_interval_ms",
        "qtc_bazett_ms",
        "p_wave_duration_ms",
    )
    description = "PR, QRS, QT, Bazett's QTc and P duration."

    def summarise(self, batch: Measurement) -> Summary:
        """See `BatchGroup.summarise`."""
        summary = _typical_intervals(batch, list(INTERVAL_POINTS))
        qt = summary["qt_interval_ms"]
        bazett = qt.values / np.sqrt(batch.mean_rr_ms / 1000)
        summary["qtc_bazett_ms"] = Column(bazett, _why_no_qtc(qt))
        return {name: summary[name] for name in Intervals.columns}

    def beat_columns(self, batch: Measurement) -> dict[str, np.ndarray]:
        """See `BatchGroup.beat_columns`."""
        return {name: beat_interval(batch, name) for name in INTERVAL_POINTS}


class CorrectedQT(BatchGroup):
    """The median QT corrected for the mean RR."""

    name = "qtc"
    columns = ("qtc_fridericia_ms", "qtc_framingham_ms", "qtc_hodges_ms")
    description = "QTc by Fridericia, Framingham and Hodges."

    def summarise(self, batch: Measurement) -> Summary:
        """See `BatchGroup.summarise`."""
        (qt,) = _typical_intervals(batch, ["qt_interval_ms"]).values()
        rr = batch.mean_rr_ms / 1000
        why = _why_no_qtc(qt)
        return {
            "qtc_fridericia_ms": Column(qt.values / np.cbrt(rr), why),
            "qtc_framingham_ms": Column(qt.values + 154 * (1 - rr), why),
            "qtc_hodges_ms": Column(qt.values + 1.75 * (60 / rr - 60), why),
        }
