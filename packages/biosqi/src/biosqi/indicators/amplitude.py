"""Indicators of the samples' size and distribution."""

import numpy as np

from biosqi.indicators.batch import WindowBatch
from biosqi.indicators.copies import local_power, typical_power
from biosqi.indicators.indicator import Columns, Indicator, follow, ramp


def _clipping_flatline(batch: WindowBatch) -> Columns:
    return {
        "value": batch.samples.rms,
        "quality": ramp(batch.flat + batch.clipped, 0.5, 0.0),
        "clipping_fraction": batch.clipped,
        "flatline_fraction": batch.flat,
        "rms": batch.samples.rms,
    }


def _distribution(batch: WindowBatch) -> Columns:
    n = max(batch.n_samples, 4)
    # The corrections for bias of Joanes and Gill (1998).
    excess = ((n + 1) * (batch.samples.kurtosis - 3) + 6) * ((n - 1) / ((n - 2) * (n - 3)))
    skewness = batch.samples.skewness * ((n * (n - 1)) ** 0.5 / (n - 2))
    kurtosis = excess + 3
    return {
        "value": kurtosis,
        "quality": follow(kurtosis, batch.profile.traits.kurtosis_quality),
        "skewness": skewness,
        "pearson_kurtosis": kurtosis,
    }


def _plausibility(batch: WindowBatch) -> Columns | None:
    if batch.profile.limits.amplitude_mv is None:
        return None
    least, most = batch.profile.limits.amplitude_mv
    millivolts = batch.samples.rms * batch.unit_sizes
    typical = millivolts * np.sqrt(typical_power(batch))
    largest = millivolts * np.sqrt(local_power(batch).max(axis=1))  # most of a pause is tiny too
    is_plausible = (least <= largest) & (typical <= most)
    return {"value": typical, "quality": np.where(np.isnan(typical), np.nan, is_plausible)}


CLIPPING_FLATLINE_RMS = Indicator(
    "clipping_flatline_rms", "amplitude_failure", _clipping_flatline, judges_constants=True
)
DISTRIBUTION_SHAPE = Indicator("distribution_shape", "morphology_outlier", _distribution)
AMPLITUDE_PLAUSIBILITY = Indicator(
    "amplitude_plausibility",
    "implausible_amplitude",
    _plausibility,
    needs="it needs an ECG, EEG or EOG with a unit of voltage",
)
