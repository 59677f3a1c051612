"""Whether the beats are found alike by two detectors, and look like one another."""

from typing import Any

import numpy as np

from biosqi.indicators.batch import WindowBatch
from biosqi.indicators.copies import upright_copies
from biosqi.indicators.detectors import energy_peaks, prominence_peaks
from biosqi.indicators.indicator import Columns, Indicator, ramp
from biosqi.indicators.likeness import beat_counts, likeness

_TOLERANCE_SECONDS = 0.15


def _beat_agreement(batch: WindowBatch) -> Columns | None:
    if batch.profile.beats is None or not batch.profile.beats.are_heartbeats:
        return None
    by_prominence = prominence_peaks(batch)
    n_by_prominence = (by_prominence >= 0).sum(axis=1)
    n_by_energy = beat_counts(batch)
    tolerance = _TOLERANCE_SECONDS / batch.profile.pace * upright_copies(batch).rate
    n_paired = np.minimum(_count_near(by_prominence, energy_peaks(batch), tolerance), n_by_energy)
    f1 = 2 * n_paired / np.maximum(n_by_prominence + n_by_energy, 1)
    template = likeness(batch).mean
    return {
        "value": f1,
        "quality": ramp(f1, 0.2, 1.0) * ramp(template, 0.3, 0.98),
        "prominence_peak_count": n_by_prominence,
        "energy_peak_count": n_by_energy,
        "agreement_f1": f1,
        "template_correlation": template,
    }


def _count_near(peaks: np.ndarray, others: np.ndarray, tolerance: float) -> np.ndarray:
    """How many of each row's `peaks` have one of its `others` within `tolerance` samples."""
    row_starts = np.arange(len(peaks))[:, None] << 32  # lays the rows end to end, far apart
    sought = peaks + row_starts
    present = np.sort((others + row_starts)[others >= 0])
    first = present.searchsorted(sought - int(tolerance))
    stop = present.searchsorted(sought + int(tolerance), side="right")
    return ((stop > first) & (peaks >= 0)).sum(axis=1)


def _explain(numbers: dict[str, Any]) -> dict[str, Any]:
    return numbers | {"tolerance_ms": 1000 * _TOLERANCE_SECONDS}


BEAT_AGREEMENT_TEMPLATE = Indicator(
    "beat_agreement_template",
    "beat_inconsistency",
    _beat_agreement,
    needs="it applies to ECG, PPG and arterial pressure only",
    explain=_explain,
)
