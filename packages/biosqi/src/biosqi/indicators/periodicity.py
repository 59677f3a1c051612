"""How well the window repeats itself."""

import numpy as np

from biocore.compiled import kernel
from biosqi.indicators.batch import WindowBatch, shared
from biosqi.indicators.indicator import Columns, Indicator, ramp

_ANY_RATE_BPM = (30.0, 240.0)
_SAMPLES_PER_FASTEST_CYCLE = 13.6
_NEARLY_AS_HIGH = 0.1  # a multiple of the period must beat it by this much


@shared
def best_repeat(batch: WindowBatch) -> tuple[np.ndarray, np.ndarray]:
    """Return the height of the best autocorrelation peak at the expected rates, and its lag in seconds (0 for none)."""
    slowest, fastest = (bpm / 60 for bpm in batch.profile.expected_rate_bpm or _ANY_RATE_BPM)
    copy, rate = batch.filtered(0.8 * slowest, 3 * fastest, _SAMPLES_PER_FASTEST_CYCLE * fastest)
    height, lag = _best_peaks(
        copy, max(2, int(rate / fastest)), min(round(rate / slowest), int(0.7 * copy.shape[1]))
    )
    return height, lag / rate


def _periodicity(batch: WindowBatch) -> Columns:
    height, lag = best_repeat(batch)
    return {
        "value": height,
        "quality": ramp(height, 0.1, 0.7),
        "lag_samples": np.rint(lag * batch.sample_rate),
        "rate_bpm": np.where(lag > 0, 60 / np.maximum(lag, 1e-9), 0.0),
    }


@kernel
def _best_peaks(rows: np.ndarray, shortest: int, longest: int) -> tuple[np.ndarray, np.ndarray]:
    """Only a peak counts, and only by as much as it rises from before it: a drift correlates well at every lag."""
    heights, lags, n = np.zeros(len(rows)), np.zeros(len(rows)), rows.shape[1]
    correlation, energy = np.zeros(longest + 3), np.zeros(n + 1)
    for row in range(len(rows)):
        x = rows[row]
        for i in range(n):
            energy[i + 1] = energy[i] + x[i] * x[i]
        for lag in range(1, min(longest + 2, n)):
            later, product = x[lag:], np.float32(0.0)
            for i in range(len(later)):
                product += x[i] * later[i]
            correlation[lag] = product / (
                np.sqrt(energy[n - lag] * (energy[n] - energy[lag])) + 1e-20
            )
        trough = 1.0
        for lag in range(2, longest + 1):
            before, here, after = correlation[lag - 1], correlation[lag], correlation[lag + 1]
            trough = min(trough, before)
            if lag >= shortest and before < here >= after:
                shift = 0.5 * (before - after) / (before - 2 * here + after)
                height = min(here - 0.25 * (before - after) * shift - max(trough, 0.0), 1.0)
                if height > heights[row] * (1 + _NEARLY_AS_HIGH):
                    heights[row], lags[row] = height, lag + shift
    return heights, lags


PERIODICITY_AUTOCORRELATION = Indicator("periodicity_autocorrelation", "aperiodicity", _periodicity)
