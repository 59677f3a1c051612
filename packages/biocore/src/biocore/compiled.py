"""The one way in which loops are compiled."""

from collections.abc import Callable
from typing import Any

import numba
from numba.core import event

from biocore import progress

# Reordering lets sums vectorise. It folds `isfinite` to True, so kernels write `abs(x) < np.inf`.
# The full fastmath set would also make `isnan` miss NaN.
_OPTIONS: dict[str, Any] = {
    "nogil": True,
    "fastmath": {"reassoc", "contract", "nsz"},
    "error_model": "numpy",
}


def kernel(function: Callable[..., Any], **other_options: Any) -> Any:
    """Compile on first call, releasing the GIL and keeping the machine code on disk.

    A kernel may call kernels of its own file only: the cache notices no change to another.
    """
    options = _OPTIONS | other_options
    try:
        return numba.njit(cache=True, **options)(function)
    except RuntimeError:  # neither the install nor the home folder is writable
        return numba.njit(**options)(function)


def recursion(function: Callable[..., Any]) -> Any:
    """Like `kernel`, with sums in their written order: reordering halves a filter's speed."""
    return kernel(function, fastmath={"contract"})


class _FirstCompile(event.Listener):
    """Lets a command explain the wait. Loading from the cache is no compile event."""

    def on_start(self, _: event.Event) -> None:
        announce = progress.on_first_compile
        progress.on_first_compile = None
        if announce:
            announce()

    def on_end(self, _: event.Event) -> None:
        pass


event.register("numba:compile", _FirstCompile())
