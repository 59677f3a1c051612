"""Indicators of the samples' size and distribution."""

import numpy as np

from biosqi.indicators.batch import WindowBatch
from biosqi.indicators.indicator import Columns, Indicator, ramp
from biosqi.indicators.texture import typical_rms


def _clipping_flatline(batch: WindowBatch) -> Columns:
    return {
        "value": batch.rms,
        "quality": ramp(batch.flat + batch.clipped, 0.3, 0.0),
        "clipping_fraction": batch.clipped,
        "flatline_fraction": batch.flat,
        "rms": batch.rms,
    }


def _distribution(batch: WindowBatch) -> Columns:
    n = max(batch.n_samples, 4)
    kurtosis = 3 + (n - 1) / ((n - 2) * (n - 3)) * ((n + 1) * (batch.kurtosis - 3) + 6)
    return {
        "value": kurtosis,
        # A sine has 1.5 and a slow clean ECG up to 60. Two rails have 1, and a lone spike hundreds.
        "quality": ramp(kurtosis, 1.0, 1.3) * ramp(kurtosis, 250.0, 70.0),
        "skewness": batch.skewness * np.sqrt(n * (n - 1)) / (n - 2),
        "pearson_kurtosis": kurtosis,
    }


def _plausibility(batch: WindowBatch) -> Columns | None:
    if (plausible := batch.profile.limits.amplitude_mv) is None:
        return None
    size = typical_rms(batch) * batch.rms * batch.millivolts
    return {
        "value": size,
        "quality": np.where(
            np.isnan(size), np.nan, (size >= plausible[0]) & (size <= plausible[1])
        ),
    }


CLIPPING_FLATLINE_RMS = Indicator(
    "clipping_flatline_rms", "amplitude_failure", _clipping_flatline, judges_constants=True
)
DISTRIBUTION_SHAPE = Indicator("distribution_shape", "morphology_outlier", _distribution)
AMPLITUDE_PLAUSIBILITY = Indicator(
    "amplitude_plausibility",
    "implausible_amplitude",
    _plausibility,
    "it needs an ECG or EEG with a unit of voltage",
)
