"""Whether the beats are found alike by two detectors, and look like one another."""

import numpy as np

from biocore import SignalType
from biocore.compiled import kernel
from biosqi.indicators.batch import WindowBatch, shared
from biosqi.indicators.beat_shapes import likeness, spacing
from biosqi.indicators.detectors import energy_peaks, prominence_peaks, slope_peaks, upright
from biosqi.indicators.indicator import Columns, Indicator, ramp
from biosqi.indicators.texture import COPIES

_TOLERANCE_SECONDS = 0.15
_TEMPLATE = 0  # the column of `likeness` that holds the mean correlation with the template
LOG_INTERVAL = 20  # the column of `beat_descriptors` that holds the median interval
# The core and the whole of a beat, before and after its peak, in usual intervals; and the longest interval to scale by.
_SPANS = {
    SignalType.ECG: (((0.2, 0.2), (0.35, 0.65)), 0.7),
    SignalType.PPG: (((0.25, 0.4), (0.4, 0.9)), 1.2),
    SignalType.RESP: (((0.25, 0.35), (0.5, 0.8)), 8.0),
}


@shared
def agreement(batch: WindowBatch) -> np.ndarray:
    """Return (rows, 3): each detector's count of peaks, and the F1 score of one against the other."""
    return _agreement(
        prominence_peaks(batch), energy_peaks(batch), _TOLERANCE_SECONDS * upright(batch)[1]
    )


@shared
def beat_descriptors(batch: WindowBatch) -> np.ndarray:
    """Return (rows, 26): `likeness` for the core and the whole of the beats, then `spacing`."""
    kind = batch.kind
    waveform, rate = batch.filtered(*COPIES[kind].bands[0], COPIES[kind].rate)
    guide, peaks = (
        (upright(batch)[0], energy_peaks(batch)) if kind is SignalType.ECG else slope_peaks(batch)
    )
    times, intervals = refine(guide, peaks), spacing(peaks, waveform.shape[1], rate)
    spans, longest = _SPANS[kind]
    usual = np.minimum(np.exp(intervals[:, 0]), longest) * rate
    return np.hstack(
        [
            *(likeness(waveform, times, usual * before, usual * after) for before, after in spans),
            intervals,
        ]
    )


def _beat_agreement(batch: WindowBatch) -> Columns | None:
    if batch.kind not in (SignalType.ECG, SignalType.PPG):
        return None
    by_prominence, by_energy, f1 = agreement(batch).T
    template = beat_descriptors(batch)[:, _TEMPLATE]
    return {
        "value": f1,
        "quality": ramp(f1, 0.4, 1.0) * ramp(template, 0.6, 0.92),
        "prominence_peak_count": by_prominence,
        "energy_peak_count": by_energy,
        "agreement_f1": f1,
        "template_correlation": template,
    }


@kernel
def refine(rows: np.ndarray, peaks: np.ndarray) -> np.ndarray:
    """Return the top of the parabola through each peak and its neighbours; padding stays negative."""
    times = np.full(peaks.shape, -1.0)
    for row in range(len(rows)):
        for k in range(peaks.shape[1]):
            i = peaks[row, k]
            if i < 0:
                break
            times[row, k] = i
            if 0 < i < rows.shape[1] - 1:
                before, here, after = rows[row, i - 1], rows[row, i], rows[row, i + 1]
                if before < here >= after:
                    times[row, k] += 0.5 * (before - after) / (before - 2 * here + after)
    return times


@kernel
def _agreement(first: np.ndarray, second: np.ndarray, tolerance: float) -> np.ndarray:
    out = np.zeros((len(first), 3))
    for row in range(len(first)):
        a, b, i, j, hits = first[row], second[row], 0, 0, 0
        for k in range(len(a)):
            out[row, 0] += a[k] >= 0
            out[row, 1] += b[k] >= 0
        while i < out[row, 0] and j < out[row, 1]:
            paired = abs(a[i] - b[j]) <= tolerance
            hits, i, j = hits + paired, i + (paired or a[i] < b[j]), j + (paired or a[i] > b[j])
        out[row, 2] = 2 * hits / max(out[row, 0] + out[row, 1], 1.0)
    return out


BEAT_AGREEMENT_TEMPLATE = Indicator(
    "beat_agreement_template",
    "beat_inconsistency",
    _beat_agreement,
    "it applies to ECG and PPG only",
    lambda numbers: numbers | {"tolerance_ms": 1000 * _TOLERANCE_SECONDS},
)
