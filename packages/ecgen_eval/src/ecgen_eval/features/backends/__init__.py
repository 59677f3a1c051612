"""Ways of finding beats and their waves, and the registry of them."""

from ecgen_eval.features.backends.base import DelineationBackend
from ecgen_eval.features.backends.classic import HybridBackend, NeuroKitBackend, ScipyBackend
from ecgen_eval.features.backends.native import NativeBackend
from ecgen_eval.features.backends.registry import (
    AVAILABLE_BACKENDS,
    DEFAULT_BACKEND,
    get_backend,
    register_backend,
)

__all__ = [
    "AVAILABLE_BACKENDS",
    "DEFAULT_BACKEND",
    "DelineationBackend",
    "HybridBackend",
    "NativeBackend",
    "NeuroKitBackend",
    "ScipyBackend",
    "get_backend",
    "register_backend",
]
