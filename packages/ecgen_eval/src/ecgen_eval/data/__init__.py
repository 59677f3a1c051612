"""Sets of ECGs in mV, and the loaders that build them."""

from biocore.lazy import lazy_exports

__getattr__, __all__ = lazy_exports(
    {
        "ecgen_eval.data.dataset": ["ECGDataset"],
        "ecgen_eval.data.labels": ["load_labels"],
        "ecgen_eval.data.loaders": ["load_ecg", "load_ecg_folder", "load_ecg_npy", "load_ecg_wfdb"],
    }
)
