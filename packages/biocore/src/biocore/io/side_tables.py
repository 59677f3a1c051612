"""Telling a table about a data set (patients, labels, events) from a table of samples.

In doubt a table is a recording: reading it then gives a row or a reason.
"""

import csv
import re
from pathlib import Path

from biocore.types import SignalType, guess_type

_BYTES_READ = 1 << 14
_LONGEST_CHANNEL_NAME = 24
_DESCRIBING_NAME = re.compile(
    r"(patient|subject|participant|record|recording|file)([ _]?(id|name))?|(ecg|exam|study)[ _]?id"
    r"|age|sex|gender|diagnosis|description|onset|units"
)
_CLOCK_NAME = re.compile(r"\W*(elapsed )?time(stamp)?\b.*")
_NUMBER = re.compile(r"\s*[+-]?[\d.,]+(e[+-]?\d+)?\s*")


class TableStart:
    """The first rows of the text table at `path`, in lower case.

    >>> _ = Path("people.csv").write_text("id,age,sex\\n1,51,F\\n2,64,M")
    >>> TableStart(Path("people.csv")).lists_subjects()
    True
    """

    def __init__(self, path: Path) -> None:
        try:
            with path.open(encoding="utf-8-sig", errors="replace") as file:
                text = file.read(_BYTES_READ).lower()
            separator = max(",;\t", key=text.partition("\n")[0].count)
            rows = csv.reader(text.splitlines(), delimiter=separator)
            self.rows = [row for row in rows if any(row)][:40]
        except OSError, csv.Error:
            self.rows = [["0"]]  # as if samples, so that reading it reports the fault

    def names_a_signal(self) -> bool:
        """Return whether a heading names a waveform or its clock."""
        headings = [row for row in self.rows if not any(map(_NUMBER.fullmatch, row))]
        return any(_is_signal_name(cell.strip()) for row in headings for cell in row)

    def holds_numbers(self) -> bool:
        """Return whether the last row is numbers alone, as one of samples is."""
        cells = self.rows[-1] if self.rows else []
        return bool(cells) and all(map(_NUMBER.fullmatch, " ".join(cells).split()))

    def lists_subjects(self) -> bool:
        """Return whether the rows are different patients, files or events."""
        table = [row for row in self.rows if len(list(filter(None, row))) > 1]  # without any title
        if len(table) < 2:
            return False
        header, *body = table
        for column, name in enumerate(header):
            if _DESCRIBING_NAME.fullmatch(name.strip()):
                values = {row[column] for row in body if column < len(row)}
                if len(values) > 1 or len(body) < 10:
                    return True
        return False


def _is_signal_name(name: str) -> bool:
    if len(name) > _LONGEST_CHANNEL_NAME or _DESCRIBING_NAME.fullmatch(name):
        return False
    is_waveform = guess_type(name) not in (None, SignalType.AUX, SignalType.GENERIC)
    return is_waveform or bool(_CLOCK_NAME.fullmatch(name))
