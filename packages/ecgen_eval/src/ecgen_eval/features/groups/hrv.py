"""Heart rate variability over normal-to-normal intervals."""

from collections.abc import Callable

import numpy as np

from ecgen_eval.features.engine.measurement import Measurement, Why
from ecgen_eval.features.groups.base import BatchGroup, Summary
from ecgen_eval.features.groups.timing import beat_interval
from ecgen_eval.features.per_recording import deviations, means, medians, sums

RR_BOUNDS_MS = (300, 2000)
_BEATS_PER_STRETCH = 24  # each is judged against its own usual interval
_WIDER_QRS_MS = 35
_IRREGULAR_CHANGE = 0.085  # of the usual interval, at every lag
_STEADY_PR_MS = 12
_LEAST_BEATS_TO_TELL = 8  # with fewer, one ectopic beat makes most intervals irregular


def variability(rr_ms: np.ndarray, offsets: np.ndarray) -> dict[str, np.ndarray]:
    """Return the measures, and the number of intervals, from those in range. No difference spans a NaN interval."""
    nn = np.where((rr_ms >= RR_BOUNDS_MS[0]) & (rr_ms <= RR_BOUNDS_MS[1]), rr_ms, np.nan)
    change = np.abs(
        np.diff(nn, append=np.nan)
    )  # a recording's last beat has no interval, so none spans two of them
    return {
        "hrv_sdnn_ms": deviations(nn, offsets, 1),
        "hrv_rmssd_ms": np.sqrt(means(change**2, offsets)),
        "hrv_pnn50": 100 * means(np.where(np.isnan(change), np.nan, change > 50 + 1e-9), offsets),
        "hrv_n_intervals": sums(nn, offsets)[1].astype(np.float64),
    }


def abnormal_intervals(batch: Measurement) -> np.ndarray:
    """Return which intervals begin or end at an ectopic beat, or span a missed one.

    In fibrillation there is no normal interval to compare with, and removing outliers would make it look regular.
    """
    rr, offsets = batch.rr_ms, _stretches(batch.beats.offsets)

    def usual(values: np.ndarray) -> np.ndarray:
        return np.repeat(medians(values, offsets), np.diff(offsets))

    before, after, typical = np.roll(rr, 1), np.roll(rr, -1), usual(rr)
    deviation = np.abs(rr / typical - 1)
    outlier = deviation > np.clip(4 * usual(deviation), 0.2, 0.45) + 1e-9
    sudden = (rr < 0.8 * before) & (rr < 0.9 * after)
    made_up_for = (rr < 0.88 * before) & (after > 1.25 * rr) & (after > 1.08 * before)
    width = beat_interval(batch, "qrs_duration_ms")
    ectopic = np.roll(sudden | made_up_for | (outlier & (rr < typical)), 1) | (
        width > usual(width) + _WIDER_QRS_MS
    )
    return (outlier | ectopic | np.roll(ectopic, -1)) & ~_fibrillating(batch, typical, usual)


def _fibrillating(
    batch: Measurement, typical: np.ndarray, usual: Callable[[np.ndarray], np.ndarray]
) -> np.ndarray:
    """Irregular with no repeating pattern such as bigeminy, and with no P wave at a steady distance."""
    rr, record, pr = batch.rr_ms, batch.beats.record, beat_interval(batch, "pr_interval_ms")
    changes = [
        usual(np.where(record == np.roll(record, lag), np.abs(rr - np.roll(rr, lag)), np.nan))
        for lag in (1, 2, 3)
    ]
    has_sinus_p = usual((np.abs(pr - usual(pr)) <= _STEADY_PR_MS).astype(np.float64)) > 0
    enough = batch.beats.counts[record] >= _LEAST_BEATS_TO_TELL
    return (np.fmin.reduce(changes) > _IRREGULAR_CHANGE * typical) & ~has_sinus_p & enough


def _stretches(offsets: np.ndarray) -> np.ndarray:
    """Offsets that also cut each recording into equal stretches."""
    counts = np.diff(offsets)
    parts = np.maximum(1, counts // _BEATS_PER_STRETCH)
    record = np.repeat(np.arange(len(counts)), parts)
    part = np.arange(len(record)) - (np.cumsum(parts) - parts)[record]
    return np.append(offsets[record] + part * counts[record] // parts[record], offsets[-1])


class HeartRateVariability(BatchGroup):
    """Time-domain measures, with the number of intervals that they rest on."""

    name = "hrv"
    columns = ("hrv_sdnn_ms", "hrv_rmssd_ms", "hrv_pnn50", "hrv_n_intervals")
    description = "SDNN, RMSSD and pNN50 of the normal-to-normal intervals."

    def summarise(self, batch: Measurement) -> Summary:
        """See `BatchGroup.summarise`."""
        measures = variability(
            np.where(abnormal_intervals(batch), np.nan, batch.rr_ms), batch.beats.offsets
        )
        measures["hrv_n_intervals"][batch.beats.counts == 0] = np.nan
        return {column: (values, Why.FEW_NORMAL) for column, values in measures.items()}
