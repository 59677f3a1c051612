"""The rhythm, interval and QTc groups."""

import numpy as np

from ecgen_eval.features.beats import P_OFF, P_ON, QRS_OFF, QRS_ON, T_OFF
from ecgen_eval.features.engine.measurement import Measurement, Why
from ecgen_eval.features.groups.base import BatchGroup, Summary
from ecgen_eval.features.per_recording import deviations, means, medians, sums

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


def interval_ms(column: str, start: np.ndarray, stop: np.ndarray, fs: float) -> np.ndarray:
    """Return an interval per beat from its two points in samples; NaN outside `INTERVAL_BOUNDS_MS`."""
    length, (low, high) = (stop - start) * 1000.0 / fs, INTERVAL_BOUNDS_MS[column]
    return np.where((length >= low) & (length <= high), length, np.nan)


def beat_interval(batch: Measurement, column: str) -> np.ndarray:
    """Return one interval for every beat of a batch."""
    start, stop = INTERVAL_POINTS[column]
    return interval_ms(column, batch.beats.points[start], batch.beats.points[stop], batch.fs)


def _median_interval(batch: Measurement, column: str) -> tuple[np.ndarray, np.ndarray]:
    (start, stop), offsets = INTERVAL_POINTS[column], batch.beats.offsets
    found = sums(batch.beats.points[stop] - batch.beats.points[start], offsets)[1] > 0
    values, why = (
        medians(beat_interval(batch, column), offsets),
        np.where(found, Why.IMPLAUSIBLE, Why.NO_BOUNDS),
    )
    if start != P_ON:
        return values, why
    return np.where(batch.why_no_p, np.nan, values), np.where(batch.why_no_p, batch.why_no_p, why)


def _qt_and_rr(batch: Measurement) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The median QT in ms, the mean RR in s, and why a QTc would be NaN."""
    qt, why = _median_interval(batch, "qt_interval_ms")
    return (
        qt,
        means(batch.rr_ms, batch.beats.offsets) / 1000,
        np.where(np.isnan(qt), why, Why.FEW_BEATS),
    )


class Rhythm(BatchGroup):
    """The mean and population SD of all RR intervals, and the rate from that mean."""

    name = "rhythm"
    columns = ("rr_mean_ms", "rr_std_ms", "hr_bpm")
    description = "RR mean and SD, and heart rate."

    def summarise(self, batch: Measurement) -> Summary:
        """See `BatchGroup.summarise`."""
        rr, offsets = batch.rr_ms, batch.beats.offsets
        mean = means(rr, offsets)
        values = mean, deviations(rr, offsets, 0), 60_000 / mean
        return {
            column: (value, Why.FEW_BEATS)
            for column, value in zip(self.columns, values, strict=True)
        }


class Intervals(BatchGroup):
    """Medians over the beats at which an interval is plausible."""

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
        qt, rr, why = _qt_and_rr(batch)
        return {
            column: _median_interval(batch, column)
            if column in INTERVAL_POINTS
            else (qt / np.sqrt(rr), why)
            for column in self.columns
        }

    def beat_columns(self, batch: Measurement) -> dict[str, np.ndarray]:
        """See `BatchGroup.beat_columns`."""
        return {column: beat_interval(batch, column) for column in INTERVAL_POINTS}


class CorrectedQT(BatchGroup):
    """The median QT corrected for the mean RR."""

    name = "qtc"
    columns = ("qtc_fridericia_ms", "qtc_framingham_ms", "qtc_hodges_ms")
    description = "QTc by Fridericia, Framingham and Hodges."

    def summarise(self, batch: Measurement) -> Summary:
        """See `BatchGroup.summarise`."""
        qt, rr, why = _qt_and_rr(batch)
        values = qt / np.cbrt(rr), qt + 154 * (1 - rr), qt + 1.75 * (60 / rr - 60)
        return {column: (value, why) for column, value in zip(self.columns, values, strict=True)}
