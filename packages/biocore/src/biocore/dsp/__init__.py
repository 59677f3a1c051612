"""Signal code that both tools use. Time is the last axis."""

from biocore.lazy import lazy_exports

__getattr__, __all__ = lazy_exports(
    {
        "biocore.dsp.filters": ["bandpass", "highpass"],
        "biocore.dsp.gaps": ["bridge_gaps"],
        "biocore.dsp.peaks": ["find_peaks", "snap_to_maximum"],
        "biocore.dsp.resampling": ["resample"],
        "biocore.dsp.spans": ["covered", "merge_spans", "runs"],
    }
)
