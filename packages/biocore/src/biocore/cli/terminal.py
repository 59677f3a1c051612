"""Printing. Names from files pass through here, so no control character reaches the terminal."""

import sys
import time
import unicodedata
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from biocore import progress

if TYPE_CHECKING:
    import pandas as pd

_BAR_AFTER_SECONDS = 0.5

# Notes that wait for the next line printed, so that a command that is refused prints only why.
held_notes: list[str] = []


def printable(text: object) -> str:
    r"""Return text with its control and direction characters spelt out.

    >>> print(printable("a\x1b[2J"))
    a\x1b[2J
    """
    return "".join(map(_spelt_out, str(text)))


def say(text: object = "") -> None:
    """Print a line of the result."""
    release_notes()
    print(printable(text))


def tell(kind: str, text: object) -> None:
    """Print a `note`, `warning` or `error` on standard error."""
    release_notes()
    print(f"{kind}: {printable(text)}", file=sys.stderr)


def release_notes() -> None:
    """Print the `held_notes`."""
    while held_notes:
        print(f"note: {printable(held_notes.pop(0))}", file=sys.stderr)


def show_table(table: pd.DataFrame, decimals: int = 1, most_rows: int = 60) -> None:
    """Print aligned columns: text to the left, numbers to the right, and a dash for NaN.

    >>> import pandas as pd
    >>> show_table(pd.DataFrame({"lead": ["I", "II"], "qt": [401.26, None]}))
    lead     qt
    I     401.3
    II        -
    """
    columns = [_aligned(column, decimals) for _, column in table.head(most_rows).items()]
    for row in zip(*columns, strict=True):
        say("  ".join(row).rstrip())
    if len(table) > most_rows:
        print(f"... and {len(table) - most_rows} more rows")


@contextmanager
def progress_bars() -> Iterator[None]:
    """Show what the library reports, once it has taken a while, if standard error is a terminal."""
    if not sys.stderr.isatty():
        yield
        return
    from rich.console import Console
    from rich.progress import Progress, TaskID

    bars = Progress(console=Console(stderr=True), transient=True, redirect_stdout=False)
    began = time.monotonic()
    tasks: dict[str, TaskID] = {}

    def show(label: str, done: float, total: float) -> None:
        if done >= total:
            if label in tasks:
                bars.remove_task(tasks.pop(label))
            if not tasks and bars.live.is_started:
                bars.stop()
        elif time.monotonic() - began > _BAR_AFTER_SECONDS:
            if label not in tasks:
                tasks[label] = bars.add_task(label)
            bars.update(tasks[label], completed=done, total=total)
            bars.start()

    try:
        with progress.listener.set(show):
            yield
    finally:
        if bars.live.is_started:
            bars.stop()


def _spelt_out(character: str) -> str:
    is_invisible = unicodedata.category(character) in ("Cc", "Cf", "Cs")
    return ascii(character).strip("'") if is_invisible else character


def _aligned(column: pd.Series, decimals: int) -> list[str]:
    """Return a column's title and cells, all of one width."""
    cells = [printable(column.name)]
    for value, is_missing in zip(column, column.isna(), strict=True):
        if is_missing:
            cells.append("-")
        else:
            cells.append(f"{value:.{decimals}f}" if isinstance(value, float) else printable(value))
    width = max(map(len, cells))
    align = str.rjust if column.dtype.kind in "fiu" else str.ljust
    return [align(cell, width) for cell in cells]
