"""The summary that `biosqi score` prints, gathered while the job streams past."""

from collections.abc import Callable, Iterable, Iterator

import pandas as pd

from biocore.cli.terminal import say, show_table
from biocore.errors import InputError
from biocore.jobs.tasks import Outcome

_MOST_ROWS = 60


class RunningSummary:
    """Keeps the first rows and the totals, so that memory does not follow the number of files."""

    def __init__(self, min_usable: float | None = None) -> None:
        if min_usable is not None and not 0 <= min_usable <= 1:
            raise InputError(f"--min-usable is a share from 0 to 1; got {min_usable:g}")
        self.n_channels, self.n_below = 0, 0
        self._min_usable, self._seconds, self._usable_seconds, self._n_rows = (
            min_usable or 0.0,
            0.0,
            0.0,
            0,
        )
        self._first: list[pd.DataFrame] = []

    def take(
        self, outcomes: Iterable[Outcome], write: Callable[[pd.DataFrame], None] | None
    ) -> Iterator[pd.DataFrame]:
        """Count and `write` each outcome's summary, and pass on its other table."""
        for outcome in outcomes:
            self.add(outcome.tables["summary"])
            if write:
                write(outcome.tables["summary"])
            if "rows" in outcome.tables:
                yield outcome.tables["rows"]

    def add(self, summary: pd.DataFrame) -> None:
        """Count some rows."""
        self._first += [summary] * (self._n_rows < _MOST_ROWS)
        self._n_rows += len(summary)
        scored = summary[summary.usable_share.notna()]
        self.n_channels += len(scored)
        self.n_below += int((scored.usable_share < self._min_usable).sum())
        self._seconds += scored.duration_seconds.sum()
        self._usable_seconds += (scored.duration_seconds * scored.usable_share).sum()

    def show(self) -> None:
        """Print a row per channel, and the total."""
        rows = pd.concat(self._first).head(_MOST_ROWS)
        table = pd.DataFrame(
            {
                "file": rows.file,
                "channel": rows.channel,
                "type": rows.signal_type,
                "Hz": rows.sample_rate,
                "length s": rows.duration_seconds,
                "usable %": 100 * rows.usable_share,
                "longest run s": rows.longest_usable_seconds,
                "leading causes": rows.causes,
                "note": rows.note.fillna(""),
            }
        )
        if rows.file.nunique() == 1:
            say(table.pop("file").iloc[0])
        show_table(table if rows.note.notna().any() else table.drop(columns="note"))
        if self._n_rows > len(rows):
            say(f"... and {self._n_rows - len(rows)} more rows; --summary FILE writes them all")
        if self.n_channels > 1 and self._seconds:
            say(
                f"{self._usable_seconds / self._seconds:.1%} of the signal in {self.n_channels} channels is usable"
            )
