"""Which parts of an ECG, PPG, EEG or respiration recording are usable, how sure that is, and why not."""

from biocore.lazy import lazy_exports

__version__ = "1.1.0"
__getattr__, __all__ = lazy_exports(
    {
        "biocore": ["Recording", "SignalType", "open_recordings", "read_recording", "read_recordings"],
        "biosqi.analysis": ["analyze"],
        "biosqi.cohort": ["score_files"],
        "biosqi.fusion": ["FusionModel", "fit_fusion_model", "load_default_model"],
        "biosqi.saving": ["load_results", "save_results"],
        "biosqi.result": ["AnalysisResult"],
        "biosqi.stream": ["QualityStream"],
    }
)
__all__.append("__version__")
