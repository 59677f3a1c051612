"""Public names that are imported on first use, which keeps `--help` and bare imports quick."""

import importlib
from collections.abc import Callable, Mapping, Sequence
from typing import Any


def lazy_exports(modules: Mapping[str, Sequence[str]]) -> tuple[Callable[[str], Any], list[str]]:
    """Return a package's `__getattr__` and `__all__`, given the names that each module supplies."""
    homes = {name: module for module, names in modules.items() for name in names}

    def get(name: str) -> Any:
        if name not in homes:
            raise AttributeError(f"no public name {name!r}")
        return getattr(importlib.import_module(homes[name]), name)

    return get, sorted(homes)
