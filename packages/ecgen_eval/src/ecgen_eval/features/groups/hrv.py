"""Heart rate variability in the time domain, over normal-to-normal intervals."""

import numpy as np

from ecgen_eval.features.engine.measurement import Measurement
from ecgen_eval.features.engine.reasons import Why
from ecgen_eval.features.groups.base import BatchGroup, Column, Summary
from ecgen_eval.features.per_recording import counts, deviations, means

_LARGE_CHANGE_MS = 50  # of pNN50
_ROUNDING_MS = 1e-9  # a change of exactly 50 ms must not count by the luck of a division


def successive_differences(nn_ms: np.ndarray, offsets: np.ndarray) -> np.ndarray:
    """Return each interval's change to the next; NaN across a removed one or a recording's end."""
    changes = np.diff(nn_ms, append=np.nan)
    changes[offsets[offsets > 0] - 1] = np.nan
    return changes


def variability(nn_ms: np.ndarray, offsets: np.ndarray, pace: float = 1.0) -> dict[str, np.ndarray]:
    """Return each recording's SDNN, RMSSD and pNN50, from intervals with NaN for removed ones."""
    changes = np.abs(successive_differences(nn_ms, offsets))
    is_large = changes > _LARGE_CHANGE_MS / pace + _ROUNDING_MS
    return {
        "hrv_sdnn_ms": deviations(nn_ms, offsets, ddof=1),
        "hrv_rmssd_ms": np.sqrt(means(changes**2, offsets)),
        "hrv_pnn50": 100 * means(np.where(np.isnan(changes), np.nan, is_large), offsets),
    }


def why_too_few(batch: Measurement, is_short: np.ndarray) -> np.ndarray:
    """Return per recording why a measure that needs many intervals may be missing."""
    otherwise = np.where(is_short, Why.TOO_SHORT, Why.TOO_BROKEN)
    return np.where(batch.why_no_hrv == Why.FEW_NORMAL, otherwise, batch.why_no_hrv)


class HeartRateVariability(BatchGroup):
    """Time-domain measures, with the number of intervals that they rest on."""

    name = "hrv"
    columns = ("hrv_sdnn_ms", "hrv_rmssd_ms", "hrv_pnn50", "hrv_n_intervals")
    description = "SDNN, RMSSD and pNN50 of the normal-to-normal intervals."

    def summarise(self, batch: Measurement) -> Summary:
        """See `BatchGroup.summarise`."""
        offsets = batch.beats.offsets
        measures = variability(batch.nn_ms, offsets, batch.pace)
        n_intervals = counts(batch.nn_ms, offsets)
        measures["hrv_n_intervals"] = np.where(batch.beats.counts > 0, n_intervals, np.nan)
        return {name: Column(values, batch.why_no_hrv) for name, values in measures.items()}
