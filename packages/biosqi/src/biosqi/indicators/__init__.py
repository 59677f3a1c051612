"""Named measures of one channel's window, each with a quality from 0 (bad) to 1."""

from biocore.lazy import lazy_exports

__getattr__, __all__ = lazy_exports(
    {
        "biosqi.indicators.registry": ["INDICATOR_NAMES"],
        "biosqi.indicators.single": [
            "baseline_wander_ratio",
            "beat_agreement_template",
            "clipping_flatline_rms",
            "compute_indicators",
            "detect_peaks_energy",
            "detect_peaks_prominence",
            "distribution_shape",
            "line_noise_ratio",
            "periodicity_autocorrelation",
            "spectral_band_power_ratio",
            "spectral_entropy",
        ],
    }
)
