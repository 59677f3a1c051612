"""The registry of backends, and choosing among them."""

import inspect
from functools import partial
from typing import Any

from biocore.errors import InputError
from ecgen_eval.features.backends.base import DelineationBackend
from ecgen_eval.features.backends.classic import HybridBackend, NeuroKitBackend, ScipyBackend
from ecgen_eval.features.backends.native import NativeBackend

DEFAULT_BACKEND = "native"
AVAILABLE_BACKENDS: dict[str, type[DelineationBackend]] = {
    backend.name: backend
    for backend in (NativeBackend, HybridBackend, NeuroKitBackend, ScipyBackend)
}
_HYBRID_OPTIONS = {"rpeak_method", "method", "pt_waves"}


def register_backend(cls: Any = None, name: str | None = None, overwrite: bool = False) -> Any:
    """Add a backend class to the registry and return it. It also serves as a decorator.

    Args:
        cls: A subclass of `DelineationBackend`.
        name: What to call it; by default its `name`.
        overwrite: Whether it may replace a backend of that name.

    >>> register_backend(ScipyBackend, overwrite=True) is ScipyBackend
    True
    """
    if cls is None:
        return partial(register_backend, name=name, overwrite=overwrite)
    name = name or getattr(cls, "name", "")
    if not name:
        raise InputError("a backend needs a name")
    if name in AVAILABLE_BACKENDS and not overwrite:
        raise InputError(
            f"the backend {name!r} is already registered; pass overwrite=True to replace it"
        )
    AVAILABLE_BACKENDS[name] = cls
    return cls


def get_backend(
    backend: str | DelineationBackend | None = None, **kwargs: Any
) -> DelineationBackend:
    """Return a backend.

    Args:
        backend: A name, or an instance to return as it is. By default `native`, or `hybrid` if one
            of its options is given.
        kwargs: The backend's options.

    >>> get_backend().name, get_backend(rpeak_method="scipy").name
    ('native', 'hybrid')
    """
    if backend is not None and not isinstance(backend, str):
        if kwargs:
            options = ", ".join(kwargs)
            raise InputError(f"options ({options}) cannot be applied to a backend instance")
        return backend
    name = backend or ("hybrid" if _HYBRID_OPTIONS & set(kwargs) else DEFAULT_BACKEND)
    if name not in AVAILABLE_BACKENDS:
        raise InputError(f"backend must be one of {', '.join(AVAILABLE_BACKENDS)}; got {name!r}")
    if not kwargs:
        return AVAILABLE_BACKENDS[name]()
    try:
        inspect.signature(AVAILABLE_BACKENDS[name]).bind(**kwargs)
    except TypeError as error:
        raise InputError(f"the {name} backend: {error}") from error
    return AVAILABLE_BACKENDS[name](**kwargs)
