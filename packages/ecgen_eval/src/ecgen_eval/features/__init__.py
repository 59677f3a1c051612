"""From ECGs to beats (`backends`), from beats to features (`groups`), and both at once (`extractor`)."""

from biocore.lazy import lazy_exports

__getattr__, __all__ = lazy_exports(
    {
        "ecgen_eval.features.backends": [
            "AVAILABLE_BACKENDS",
            "DEFAULT_BACKEND",
            "DelineationBackend",
            "HybridBackend",
            "NativeBackend",
            "NeuroKitBackend",
            "ScipyBackend",
            "get_backend",
            "register_backend",
        ],
        "ecgen_eval.features.extractor": ["FeatureExtractor", "extract_features"],
        "ecgen_eval.features.groups": [
            "AVAILABLE_FEATURE_GROUPS",
            "INTERVAL_BOUNDS_MS",
            "FeatureGroup",
            "FunctionFeatureGroup",
            "RecordingContext",
            "available_features",
            "feature_group",
            "register_feature_group",
            "resolve_features",
        ],
    }
)
