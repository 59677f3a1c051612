"""The indicators for one channel's window: each is a batch of one.

`values` is 1-D, with NaN for a missing sample. An indicator that does not apply, or cannot be
computed, is returned with `valid=False` and a reason.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from biocore import SignalType
from biocore.errors import InputError
from biosqi.indicators import amplitude, beats, detectors, periodicity, spectral
from biosqi.indicators.batch import WindowBatch
from biosqi.indicators.copies import upright_copies
from biosqi.indicators.indicator import Indicator, IndicatorResult
from biosqi.indicators.registry import INDICATORS, indicator_columns, indicator_results
from biosqi.profiles import SignalProfile, get_profile
from biosqi.profiles.traits import Band

_USUAL_WINDOW_SECONDS = 10.0


def compute_indicators(
    values: ArrayLike, sample_rate: float, profile: SignalProfile, *, unit: str | None = None
) -> tuple[IndicatorResult, ...]:
    """Return every indicator, with the numbers that `analyze` gives.

    Args:
        values: One channel's window.
        sample_rate: Hz.
        profile: What the channel is.
        unit: That of `values`. It lets an impossible amplitude count.

    >>> noise = np.random.default_rng(0).normal(size=2500)
    >>> results = compute_indicators(noise, 250, get_profile("ecg"))
    >>> [result.quality < 0.5 for result in results if result.name == "waveform_trust"]
    [True]
    """
    return _results(INDICATORS, _batch(values, sample_rate, profile, unit))


def spectral_band_power_ratio(values: ArrayLike, sample_rate: float, band: Band) -> IndicatorResult:
    """The share of the power of `values` that lies in `band`; it and `sample_rate` are in Hz.

    >>> time = np.arange(2500) / 250
    >>> tones = 2 * np.sin(2 * np.pi * 10 * time) + np.sin(2 * np.pi * 80 * time)
    >>> round(spectral_band_power_ratio(tones, 250, (0.5, 40)).value, 1)
    0.8
    """
    return _one(spectral.SPECTRAL_POWER_RATIO, values, sample_rate, physiological_band=tuple(band))


def spectral_entropy(values: ArrayLike, sample_rate: float) -> IndicatorResult:
    """The entropy of the spectrum of `values` up to 40 Hz, from 0 to 1; `sample_rate` is in Hz.

    >>> noise = np.random.default_rng(0).normal(size=2500)
    >>> round(spectral_entropy(noise, 250).value, 1)
    1.0
    """
    return _one(spectral.SPECTRAL_ENTROPY, values, sample_rate)


def line_noise_ratio(values: ArrayLike, sample_rate: float) -> IndicatorResult:
    """The power density of `values` within 1 Hz of 50 or 60 Hz, over that within 5 Hz.

    It is about 1 without mains. `sample_rate` is in Hz.

    >>> hum = np.sin(2 * np.pi * 60 * np.arange(2500) / 250)
    >>> line_noise_ratio(hum, 250).evidence["dominant_mains_hz"]
    60.0
    """
    return _one(spectral.LINE_NOISE_RATIO, values, sample_rate)


def clipping_flatline_rms(
    values: ArrayLike, *, sample_rate: float | None = None
) -> IndicatorResult:
    """The RMS of `values` about their mean, with the shares of them that are clipped and flat.

    With no `sample_rate` (Hz), the window is taken to last 10 s.

    >>> noise = np.random.default_rng(0).normal(size=800)
    >>> clipping_flatline_rms(np.append(noise, np.zeros(200))).evidence["flatline_fraction"]
    0.2
    """
    rate = sample_rate or max(np.size(values), 1) / _USUAL_WINDOW_SECONDS
    return _one(amplitude.CLIPPING_FLATLINE_RMS, values, rate)


def baseline_wander_ratio(
    values: ArrayLike, sample_rate: float, baseline_band: Band, physiological_band: Band
) -> IndicatorResult:
    """The power of `values` in `baseline_band`, over that in it and in `physiological_band`.

    The bands and `sample_rate` are in Hz.

    >>> time = np.arange(2500) / 250
    >>> drifting = np.sin(2 * np.pi * 5 * time) + np.cos(2 * np.pi * 0.25 * time)
    >>> round(baseline_wander_ratio(drifting, 250, (0.05, 0.5), (0.5, 40)).value, 1)
    0.5
    """
    return _one(
        spectral.BASELINE_WANDER_RATIO,
        values,
        sample_rate,
        baseline_band=tuple(baseline_band),
        physiological_band=tuple(physiological_band),
    )


def distribution_shape(values: ArrayLike) -> IndicatorResult:
    """Pearson's kurtosis of `values`, corrected for bias; 3 for Gaussian noise.

    >>> round(distribution_shape(np.sin(np.arange(1000))).value, 1)
    1.5
    """
    return _one(amplitude.DISTRIBUTION_SHAPE, values, 100.0)  # the rate plays no part


def periodicity_autocorrelation(
    values: ArrayLike, sample_rate: float, rate_bpm: Band | None
) -> IndicatorResult:
    """The best peak of the normalised autocorrelation.

    Args:
        values: One channel's window.
        sample_rate: Hz.
        rate_bpm: The least and most cycles a minute; `None` tries lags of 0.25 to 2 s.

    >>> wave = np.sin(2 * np.pi * np.arange(1000) / 100)
    >>> round(periodicity_autocorrelation(wave, 100, None).evidence["rate_bpm"])
    60
    """
    indicator = periodicity.PERIODICITY_AUTOCORRELATION
    return _one(indicator, values, sample_rate, expected_rate_bpm=rate_bpm)


def beat_agreement_template(
    values: ArrayLike, sample_rate: float, signal_type: SignalType | str, rate_bpm: Band | None
) -> IndicatorResult:
    """The F1 score of the two beat detectors against each other, within 150 ms.

    Args:
        values: One channel's window.
        sample_rate: Hz.
        signal_type: ECG, PPG or ABP.
        rate_bpm: The least and most beats a minute; `None` takes the type's.

    >>> from biocore.simulation import simulate_ecg
    >>> (lead,) = simulate_ecg(10, 250, leads=["II"]).recording.data
    >>> beat_agreement_template(lead, 250, "ecg", None).value
    1.0
    """
    indicator = beats.BEAT_AGREEMENT_TEMPLATE
    return _one(indicator, values, sample_rate, signal_type, expected_rate_bpm=rate_bpm)


def detect_peaks_prominence(
    values: ArrayLike, sample_rate: float, signal_type: SignalType | str, rate_bpm: Band | None
) -> np.ndarray:
    """Return the sorted int64 samples where the band-passed signal peaks, in its stronger polarity.

    The arguments are those of `beat_agreement_template`.

    >>> spikes = np.arange(1000) % 250 == 100
    >>> detect_peaks_prominence(spikes, 250, "ecg", None).tolist()
    [100, 350, 600, 850]
    """
    return _peaks(detectors.prominence_peaks, values, sample_rate, signal_type, rate_bpm)


def detect_peaks_energy(
    values: ArrayLike, sample_rate: float, signal_type: SignalType | str, rate_bpm: Band | None
) -> np.ndarray:
    """Return the sorted int64 samples of the extrema nearest to the peaks of the squared slope.

    The arguments are those of `beat_agreement_template`.

    >>> spikes = np.arange(1000) % 250 == 100
    >>> detect_peaks_energy(spikes, 250, "ecg", None).tolist()
    [100, 350, 600, 850]
    """
    return _peaks(detectors.energy_peaks, values, sample_rate, signal_type, rate_bpm)


def _batch(
    values: ArrayLike, sample_rate: float, profile: SignalProfile, unit: str | None = None
) -> WindowBatch:
    row = np.array(values, dtype=np.float64, ndmin=1)
    if row.ndim > 1:
        raise InputError(f"values must be one channel's 1-D window; got shape {row.shape}")
    rows = row[None] if row.size else np.full((1, 1), np.nan)
    unit_sizes = np.array([profile.traits.unit_size(unit or "")], dtype=np.float64)
    return WindowBatch(rows, sample_rate, profile, unit_sizes)


def _results(indicators: Sequence[Indicator], batch: WindowBatch) -> tuple[IndicatorResult, ...]:
    columns = indicator_columns(batch, indicators)
    row = {key: float(column[0]) for key, column in columns.items()}
    return indicator_results(row, indicators)


def _one(
    indicator: Indicator,
    values: ArrayLike,
    sample_rate: float,
    signal_type: SignalType | str = "generic",
    **profile_changes: Any,
) -> IndicatorResult:
    profile = replace(get_profile(signal_type), **profile_changes)
    (result,) = _results([indicator], _batch(values, sample_rate, profile))
    return result


def _peaks(
    detect: Callable[[WindowBatch], np.ndarray],
    values: ArrayLike,
    sample_rate: float,
    signal_type: SignalType | str,
    rate_bpm: Band | None,
) -> np.ndarray:
    profile = replace(get_profile(signal_type), expected_rate_bpm=rate_bpm)
    if profile.beats is None:
        return np.empty(0, np.int64)
    batch = _batch(values, sample_rate, profile)
    (times,) = detectors.refine(detectors.detection_copy(batch), detect(batch))
    samples = np.rint(times[times >= 0] * sample_rate / upright_copies(batch).rate)
    return np.unique(np.minimum(samples, batch.n_samples - 1).astype(np.int64))
