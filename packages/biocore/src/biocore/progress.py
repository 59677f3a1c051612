"""How far long work has come. The library reports; only a command line listens."""

from collections.abc import Callable
from contextvars import ContextVar

listener: ContextVar[Callable[[str, float, float], None] | None] = ContextVar(
    "progress_listener", default=None
)
on_first_compile: Callable[[], None] | None = None  # any thread may be the first to compile


def report(label: str, done: float, total: float) -> None:
    """Tell this thread's listener, if it has one."""
    if listen := listener.get():
        listen(label, done, total)
