"""Feature groups: the built-in ones, and the means to add your own."""

from ecgen_eval.features.groups.base import FeatureGroup, FunctionFeatureGroup, RecordingContext
from ecgen_eval.features.groups.registry import (
    AVAILABLE_FEATURE_GROUPS,
    available_features,
    feature_group,
    register_feature_group,
    resolve_features,
)
from ecgen_eval.features.groups.timing import INTERVAL_BOUNDS_MS

__all__ = [
    "AVAILABLE_FEATURE_GROUPS",
    "INTERVAL_BOUNDS_MS",
    "FeatureGroup",
    "FunctionFeatureGroup",
    "RecordingContext",
    "available_features",
    "feature_group",
    "register_feature_group",
    "resolve_features",
]
