"""The table of labelled stretches that the viewer keeps, and `biosqi fit` reads."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from biocore.errors import InputError
from biocore.intervals import intersect, subtract
from biocore.io.formats import local_path
from biocore.io.lists import read_list
from biocore.output.lock import locked
from biocore.output.tables import write_table
from biocore.viewer.sources import Source, version_of
from biosqi.learning.labels import read_labels

#: A row of the table: `COLUMNS`, with times in seconds, and any that the user has added.
type Row = dict[str, Any]

COLUMNS = ("file", "channel", "start", "stop", "label")
LABELS = ("unusable", "usable")


class LabelTable:
    """The labels at `path`. The file is the only copy, so several viewers may share it.

    >>> table = LabelTable(Path("labels.csv"))
    >>> night = Source("night.edf", Path("night.edf").absolute(), tuple)
    >>> row = {"channel": "II", "start": 5.0, "stop": 9.0, "label": "usable"}
    >>> table.replace([], [row | table.new_row(night)])
    >>> Path("labels.csv").read_text().split()
    ['file,channel,start,stop,label', 'night.edf,II,5.0,9.0,usable']
    """

    def __init__(self, path: Path) -> None:
        if path.suffix.lower() != ".csv":
            raise InputError(f"{path}: the table of labels must end in .csv")
        self.path = path.resolve()
        self._version: tuple[int, ...] | None = None
        self._by_file: dict[str, list[Row]] = {}
        self._refresh()

    def new_row(self, source: Source) -> Row:
        """Return the start of a row for `source`: its file and subject, as in any earlier row."""
        for row in self.rows_of(source):
            return {name: row[name] for name in ("file", "subject") if name in row}
        if source.path is None:
            return {"file": source.name}
        path = source.path.parent.resolve() / source.path.name
        if path.is_relative_to(self.path.parent):
            return {"file": path.relative_to(self.path.parent).as_posix()}
        return {"file": str(path)}

    def rows_of(self, source: Source) -> list[Row]:
        """Return the labelled rows of `source`."""
        self._refresh()
        keys = [source.name]
        if source.path:
            keys = [str(source.path.resolve()), source.path.name, source.path.stem]
        rows = []
        for key in keys:
            rows += self._by_file.get(key, [])
        return rows

    def replace(self, removed: Sequence[Row], added: Sequence[Row]) -> None:
        """Take rows out and put others in. The file changes whole or not at all."""
        with locked(self.path):
            gone = set(map(_key, removed))
            rows = [row for row in self._read() if _key(row) not in gone] + list(added)
            columns = dict.fromkeys(COLUMNS)
            for row in rows:
                columns |= dict.fromkeys(row)
            write_table(pd.DataFrame(rows, columns=list(columns)), self.path)

    def _refresh(self) -> None:
        version = version_of(self.path)
        if version == self._version:
            return
        by_file = defaultdict(list)
        for row in self._read():
            if row["label"]:
                by_file[self._identify(row["file"])].append(row)
        self._by_file = by_file
        self._version = version

    def _identify(self, name: str) -> str:
        try:
            return str(local_path(self.path.parent / name).resolve())
        except OSError:
            return name

    def _read(self) -> list[Row]:
        """Every row, so that those which have no label yet are written back too."""
        if not self.path.exists() or not self.path.stat().st_size:
            return []
        table = read_list(self.path, ["file", "start", "stop", "label"])
        if "start_seconds" in table:
            raise InputError(f"{self.path} is a list of segments; choose another name for labels")
        rows = {line: {"channel": ""} | row for line, row in table.to_dict("index").items()}
        for line, parsed in read_labels(self.path, allow_empty=True).to_dict("index").items():
            rows[line] |= {name: parsed[name] for name in COLUMNS if name in parsed}
            rows[line]["label"] = LABELS[parsed["label"]]
        return list(rows.values())


def _key(row: Row) -> tuple[Any, ...]:
    return tuple(row[name] for name in COLUMNS)


def applies_to(row: Row, channel: str) -> bool:
    """Return whether `row` labels the `channel`. One that names none labels them all.

    >>> applies_to({"channel": ""}, "II"), applies_to({"channel": "v1"}, "II")
    (True, False)
    """
    return row["channel"].casefold() in ("", channel.casefold())


def erase(
    rows: Sequence[Row], stretch: Sequence[float], channels: Sequence[str], others: Sequence[str]
) -> tuple[list[Row], list[Row]]:
    """Return which `rows` to remove so that a stretch is unlabelled, and what is left of them.

    Args:
        rows: Those of one file.
        stretch: Its start and stop, in seconds.
        channels: The channels to clear.
        others: The file's other channels, which keep what a row for all channels says.

    >>> _, left = erase([{"channel": "", "start": 0, "stop": 9}], (3, 9), ["I"], ["II"])
    >>> [tuple(row.values()) for row in left]
    [('', 0, 3), ('II', 3, 9)]
    """
    cleared = np.array([stretch])
    removed = []
    left = []
    for row in rows:
        span = np.array([[row["start"], row["stop"]]])
        inside = intersect(span, cleared).tolist()
        if not inside or not any(applies_to(row, channel) for channel in channels):
            continue
        removed.append(row)
        pieces = [(row["channel"], piece) for piece in subtract(span, cleared).tolist()]
        if not row["channel"]:
            pieces += [(channel, inside[0]) for channel in others]
        for channel, (start, stop) in pieces:
            left.append(row | {"channel": channel, "start": start, "stop": stop})
    return removed, left
