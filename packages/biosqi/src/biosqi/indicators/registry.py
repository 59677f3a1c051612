"""Every indicator, in the order in which results list them."""

from collections.abc import Mapping, Sequence

from biosqi.indicators import amplitude, beats, learned, periodicity, spectral
from biosqi.indicators.batch import WindowBatch
from biosqi.indicators.indicator import Columns, Indicator, IndicatorResult, reason_codes

INDICATORS = (
    spectral.SPECTRAL_POWER_RATIO,
    spectral.SPECTRAL_ENTROPY,
    spectral.LINE_NOISE_RATIO,
    amplitude.CLIPPING_FLATLINE_RMS,
    spectral.BASELINE_WANDER_RATIO,
    amplitude.DISTRIBUTION_SHAPE,
    periodicity.PERIODICITY_AUTOCORRELATION,
    beats.BEAT_AGREEMENT_TEMPLATE,
    amplitude.AMPLITUDE_PLAUSIBILITY,
    learned.WAVEFORM_TRUST,
)
INDICATOR_NAMES = tuple(indicator.name for indicator in INDICATORS)


def indicator_columns(batch: WindowBatch, indicators: Sequence[Indicator] = INDICATORS) -> Columns:
    """Return the indicators' numbers for every row."""
    columns = {"reason": reason_codes(batch)}
    for indicator in indicators:
        columns |= indicator.columns(batch)
    return columns


def indicator_results(
    row: Mapping[str, float], indicators: Sequence[Indicator] = INDICATORS
) -> tuple[IndicatorResult, ...]:
    """Build the objects from one row of `indicator_columns`."""
    return tuple(indicator.result(row) for indicator in indicators)
