"""The indicators for one channel's window: each is a batch of one.

`values` is 1-D, with NaN for a missing sample; rates and bands are in Hz. An indicator that does not apply or cannot be
computed is returned with `valid=False` and a reason.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from biocore import SignalType
from biocore.errors import InputError
from biocore.units import millivolts_per
from biosqi.indicators import amplitude, beats, detectors, periodicity, spectral
from biosqi.indicators.batch import WindowBatch
from biosqi.indicators.indicator import Indicator, IndicatorResult
from biosqi.indicators.registry import INDICATORS, indicator_columns, indicator_results
from biosqi.profiles import Band, SignalProfile, get_profile

_USUAL_WINDOW_SECONDS = 10.0


def compute_indicators(
    values: ArrayLike, sample_rate: float, profile: SignalProfile, *, unit: str | None = None
) -> tuple[IndicatorResult, ...]:
    """Return every indicator, with the numbers that `analyze` gives. `unit` lets an impossible amplitude count."""
    return _results(INDICATORS, _batch(values, sample_rate, profile, unit))


def spectral_band_power_ratio(values: ArrayLike, sample_rate: float, band: Band) -> IndicatorResult:
    """The share of the power that lies in `band`."""
    return _one(spectral.SPECTRAL_POWER_RATIO, values, sample_rate, physiological_band=tuple(band))


def spectral_entropy(values: ArrayLike, sample_rate: float) -> IndicatorResult:
    """The entropy of the spectrum in 0.5 Hz bands up to 40 Hz, from 0 to 1."""
    return _one(spectral.SPECTRAL_ENTROPY, values, sample_rate)


def line_noise_ratio(values: ArrayLike, sample_rate: float) -> IndicatorResult:
    """The power density within 1 Hz of 50 or 60 Hz over that within 5 Hz; about 1 without mains."""
    return _one(spectral.LINE_NOISE_RATIO, values, sample_rate)


def clipping_flatline_rms(
    values: ArrayLike, *, sample_rate: float | None = None
) -> IndicatorResult:
    """The RMS about the mean, with the clipped and flat shares. With no rate the window is taken to last 10 s."""
    rate = sample_rate or max(np.size(values), 1) / _USUAL_WINDOW_SECONDS
    return _one(amplitude.CLIPPING_FLATLINE_RMS, values, rate)


def baseline_wander_ratio(
    values: ArrayLike, sample_rate: float, baseline_band: Band, physiological_band: Band
) -> IndicatorResult:
    """The baseline's power over that of the baseline and the signal together."""
    bands = {"baseline_band": tuple(baseline_band), "physiological_band": tuple(physiological_band)}
    return _one(spectral.BASELINE_WANDER_RATIO, values, sample_rate, **bands)


def distribution_shape(values: ArrayLike) -> IndicatorResult:
    """Pearson's kurtosis, corrected for bias; 3 for Gaussian noise."""
    return _one(amplitude.DISTRIBUTION_SHAPE, values, 1.0)


def periodicity_autocorrelation(
    values: ArrayLike, sample_rate: float, rate_bpm: Band | None
) -> IndicatorResult:
    """The best peak of the normalised autocorrelation at the lags of `rate_bpm`, or 0.25 to 2 s for `None`."""
    return _one(
        periodicity.PERIODICITY_AUTOCORRELATION, values, sample_rate, expected_rate_bpm=rate_bpm
    )


def beat_agreement_template(
    values: ArrayLike, sample_rate: float, signal_type: SignalType | str, rate_bpm: Band | None
) -> IndicatorResult:
    """The F1 score of the two beat detectors against each other, within 150 ms. For ECG and PPG."""
    return _one(
        beats.BEAT_AGREEMENT_TEMPLATE, values, sample_rate, signal_type, expected_rate_bpm=rate_bpm
    )


def detect_peaks_prominence(
    values: ArrayLike, sample_rate: float, signal_type: SignalType | str, rate_bpm: Band | None
) -> np.ndarray:
    """Return the sorted int64 samples at which the band-passed signal peaks, in its stronger polarity."""
    return _peaks(detectors.prominence_peaks, values, sample_rate, signal_type, rate_bpm)


def detect_peaks_energy(
    values: ArrayLike, sample_rate: float, signal_type: SignalType | str, rate_bpm: Band | None
) -> np.ndarray:
    """Return the sorted int64 samples of the extrema nearest to the peaks of the integrated squared slope."""
    return _peaks(detectors.energy_peaks, values, sample_rate, signal_type, rate_bpm)


def _batch(
    values: ArrayLike, sample_rate: float, profile: SignalProfile, unit: str | None = None
) -> WindowBatch:
    row = np.array(values, dtype=np.float64, ndmin=1)
    if row.ndim > 1:
        raise InputError(f"values must be one channel's 1-D window; got shape {row.shape}")
    rows = row[None] if row.size else np.full((1, 1), np.nan)
    return WindowBatch(
        rows, sample_rate, profile, np.array([millivolts_per(unit)], dtype=np.float64)
    )


def _results(indicators: Sequence[Indicator], batch: WindowBatch) -> tuple[IndicatorResult, ...]:
    return indicator_results(
        {key: float(column[0]) for key, column in indicator_columns(batch, indicators).items()},
        indicators,
    )


def _one(
    indicator: Indicator,
    values: ArrayLike,
    sample_rate: float,
    signal_type: SignalType | str = "generic",
    **profile: Any,
) -> IndicatorResult:
    return _results(
        [indicator], _batch(values, sample_rate, replace(get_profile(signal_type), **profile))
    )[0]


def _peaks(
    detect: Callable[[WindowBatch], np.ndarray],
    values: ArrayLike,
    sample_rate: float,
    signal_type: SignalType | str,
    rate_bpm: Band | None,
) -> np.ndarray:
    if SignalType(signal_type) in (SignalType.EEG, SignalType.GENERIC):
        return np.empty(0, np.int64)
    batch = _batch(
        values, sample_rate, replace(get_profile(signal_type), expected_rate_bpm=rate_bpm)
    )
    copy, rate = detectors.upright(batch)
    times = beats.refine(copy, detect(batch))[0]
    return np.unique(
        np.minimum(np.rint(times[times >= 0] * sample_rate / rate), batch.n_samples - 1).astype(
            np.int64
        )
    )
