"""The summary that `biosqi score` prints, gathered while the job streams past."""

from collections.abc import Iterable, Iterator

import pandas as pd

from biocore import SignalType
from biocore.cli.terminal import say, show_table
from biocore.errors import InputError
from biocore.jobs.tasks import Outcome
from biocore.output.tables import AppendRows

_MOST_ROWS = 60


class RunningSummary:
    """Keeps the first rows and the totals, so that memory does not follow the number of files.

    `aux` channels are listed, but count in no total.

    Attributes:
        n_channels: How many channels were counted.
        n_below: How many of those have a usable share under `min_usable`.
    """

    def __init__(self, min_usable: float | None = None) -> None:
        if min_usable is not None and not 0 <= min_usable <= 1:
            raise InputError(f"--min-usable is a share from 0 to 1; got {min_usable:g}")
        self.n_channels = 0
        self.n_below = 0
        self._min_usable = min_usable or 0.0
        self._seconds = 0.0
        self._usable_seconds = 0.0
        self._n_rows = 0
        self._first_rows: list[pd.DataFrame] = []

    def take(self, outcomes: Iterable[Outcome], write: AppendRows | None) -> Iterator[pd.DataFrame]:
        """Count and `write` each outcome's summary, and pass on its other table."""
        for outcome in outcomes:
            self.add(outcome.tables["summary"])
            if write:
                write(outcome.tables["summary"])
            if "rows" in outcome.tables:
                yield outcome.tables["rows"]

    def add(self, summary: pd.DataFrame) -> None:
        """Count some rows."""
        if self._n_rows < _MOST_ROWS:
            self._first_rows.append(summary)
        self._n_rows += len(summary)
        counts = summary.usable_share.notna() & (summary.signal_type != SignalType.AUX.value)
        shares = summary.usable_share[counts]
        seconds = summary.duration_seconds[counts]
        self.n_channels += len(shares)
        self.n_below += int((shares < self._min_usable).sum())
        self._seconds += seconds.sum()
        self._usable_seconds += (seconds * shares).sum()

    def show(self) -> None:
        """Print a row per channel, and the total."""
        rows = pd.concat(self._first_rows, ignore_index=True).head(_MOST_ROWS)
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
            }
        )
        for title, column in (("bad channel", "bad_channel"), ("note", "note")):
            if column in rows and rows[column].notna().any():
                table[title] = rows[column].fillna("")
        if rows.file.nunique() == 1:
            say(table.pop("file").iloc[0])
        show_table(table)
        if self._n_rows > len(rows):
            say(f"... and {self._n_rows - len(rows)} more rows; --summary FILE writes them all")
        if self.n_channels > 1 and self._seconds:
            share = self._usable_seconds / self._seconds
            say(f"{share:.1%} of the signal in {self.n_channels} channels is usable")
