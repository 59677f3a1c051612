"""Printing. Names from files pass through here, so control characters never reach the terminal."""

import sys
import time
import unicodedata
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

from biocore import progress

if TYPE_CHECKING:
    import pandas as pd

_BAR_AFTER_SECONDS = 0.5


def printable(text: object) -> str:
    """Return text with its control and direction characters spelt out."""
    return "".join(
        ascii(c)[1:-1] if unicodedata.category(c) in ("Cc", "Cf", "Cs") else c for c in str(text)
    )


def say(text: object = "") -> None:
    """Print a line of the result."""
    print(printable(text))


def tell(kind: str, text: object) -> None:
    """Print a `note`, `warning` or `error` on standard error."""
    print(f"{kind}: {printable(text)}", file=sys.stderr)


def show_table(table: pd.DataFrame, decimals: int = 1, most_rows: int = 60) -> None:
    """Print aligned columns: text to the left, numbers to the right, and a dash for NaN."""
    columns = []
    for name, column in table.head(most_rows).items():
        cells = [
            f"{value:.{decimals}f}" if isinstance(value, float) else printable(value)
            for value in column
        ]
        cells = [
            printable(name),
            *("-" if gone else cell for cell, gone in zip(cells, column.isna(), strict=True)),
        ]
        width = max(map(len, cells))
        columns.append(
            [
                cell.rjust(width) if column.dtype.kind in "fiu" else cell.ljust(width)
                for cell in cells
            ]
        )
    for row in zip(*columns, strict=True):
        print("  ".join(row).rstrip())
    if len(table) > most_rows:
        print(f"... and {len(table) - most_rows} more rows")


@contextmanager
def progress_bars() -> Iterator[None]:
    """Show what the library reports, once it has taken a while, if standard error is a terminal."""
    if not sys.stderr.isatty():
        yield
        return
    from rich.console import Console
    from rich.progress import Progress

    bars, began = (
        Progress(console=Console(stderr=True), transient=True, redirect_stdout=False),
        time.monotonic(),
    )
    tasks: dict[str, Any] = {}

    def show(label: str, done: float, total: float) -> None:
        if done >= total:
            if label in tasks:
                bars.remove_task(tasks.pop(label))
            if not tasks and bars.live.is_started:
                bars.stop()
        elif time.monotonic() - began > _BAR_AFTER_SECONDS:
            tasks[label] = tasks[label] if label in tasks else bars.add_task(label, total=total)
            bars.update(tasks[label], completed=done, total=total)
            bars.start()

    token = progress.listener.set(show)
    try:
        yield
    finally:
        progress.listener.reset(token)
        if bars.live.is_started:
            bars.stop()
