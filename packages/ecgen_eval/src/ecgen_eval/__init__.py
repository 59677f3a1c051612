"""ECG delineation, clinical features, and comparison of synthetic ECGs with real ones."""

from biocore.lazy import lazy_exports

__version__ = "1.1.0"
__getattr__, __all__ = lazy_exports(
    {
        "ecgen_eval.cohort": ["extract_files"],
        "ecgen_eval.comparison.compare": ["compare", "compare_many"],
        "ecgen_eval.comparison.result": ["save_comparisons"],
        "ecgen_eval.plots.report": ["save_figures", "write_report"],
        "ecgen_eval.data": ["ECGDataset", "load_ecg", "load_ecg_folder", "load_ecg_npy", "load_ecg_wfdb"],
        "ecgen_eval.features.extractor": ["FeatureExtractor", "extract_features"],
        "ecgen_eval.plots.record": ["plot_record"],
        "ecgen_eval.validation.folder": ["validate"],
    }
)
__all__.append("__version__")
