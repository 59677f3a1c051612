"""Reading a table of labels, and finding the recordings that it names."""

from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from biocore import find_recordings
from biocore.errors import InputError
from biocore.io.formats import local_path
from biocore.io.lists import numbers, read_list
from biosqi.indicators.registry import INDICATOR_NAMES

USABLE = 1
UNUSABLE = 0
_YES = ("1", "1.0", "1,0", "true", "yes", "usable", "good", "clean")
_NO = ("0", "0.0", "0,0", "false", "no", "unusable", "bad", "noisy")
_FORMULA_GUARD = r"^'(?=[=+\-@])"  # our tables put it before what a spreadsheet would run
_LABELS = dict.fromkeys(_YES, USABLE) | dict.fromkeys(_NO, UNUSABLE)


def read_labels(path: Path, *, allow_empty: bool = False) -> pd.DataFrame:
    """Read labelled intervals, or labelled windows with their indicators' qualities.

    Args:
        path: The table.
        allow_empty: Whether it may have a header and no labelled row.

    Returns:
        The table's rows that have a `label`, now 1 or 0, indexed by line number. Intervals have
        `file`, `channel` (empty for all), `start` and `stop` in seconds, and `subject`.

    >>> _ = Path("labels.csv").write_text("file,start,stop,label\\na.edf,2,3.25,bad")
    >>> read_labels(Path("labels.csv"))[["start", "stop", "label", "subject"]]
       start  stop  label subject
    2    2.0  3.25      0   a.edf
    """
    table = read_list(path, ["label"])
    table = table[table.label != ""]
    labels = table.label.str.lower().map(_LABELS)
    if labels.hasnans:
        line = labels.index[labels.isna()][0]
        raise InputError(
            f"{path}: line {line}: label must be 1 or usable, or 0 or unusable; "
            f"got {table.label[line]!r}"
        )
    table = table.assign(label=labels.astype(int))
    table = _as_windows(table, path) if has_qualities(table) else _as_intervals(table, path)
    if table.empty and not allow_empty:
        raise InputError(f"{path}: no row has a label")
    subjects = table.get("subject", pd.Series("", table.index))
    return table.assign(subject=subjects.where(subjects != "", table.get("file", "")))


def has_qualities(labels: pd.DataFrame) -> bool:
    """Return whether a table labels scored windows, as opposed to intervals of recordings."""
    return any(name in labels for name in INDICATOR_NAMES)


def find_labelled_files(
    labels: pd.DataFrame, path: Path, folders: Sequence[str] = ()
) -> dict[str, str]:
    """Return the path of each recording that the intervals from the table at `path` name.

    It is looked for among `folders`, then beside the table, then in the working directory.
    """
    if has_qualities(labels):
        return {}
    known: dict[str, list[str]] = {}
    for found in find_recordings(folders) if folders else ():
        for name in {found, Path(found).name, Path(found).stem}:
            known.setdefault(name, []).append(found)
    files = {}
    for line, name in labels.file.drop_duplicates().items():
        matches = known.get(name) or [_beside(path, name)]
        if len(matches) > 1:
            raise InputError(f"{path}: line {line}: {name!r} could be {matches[0]} or {matches[1]}")
        files[name] = matches[0]
    return files


def _beside(table: Path, name: str) -> str:
    try:
        return str(local_path(table.parent / name))
    except FileNotFoundError:
        return str(local_path(name))


def _as_windows(table: pd.DataFrame, path: Path) -> pd.DataFrame:
    names = [name for name in INDICATOR_NAMES if name in table]
    table = table.assign(**{name: numbers(table, name, path) for name in names})
    is_out_of_range = ((table[names] < 0) | (table[names] > 1)).any(axis=1)
    _refuse_first(is_out_of_range, path, "qualities must lie in [0, 1]")
    is_vetoed = table.vetoed.str.lower().isin(_YES) if "vetoed" in table else False
    return table.assign(vetoed=is_vetoed)


def _as_intervals(table: pd.DataFrame, path: Path) -> pd.DataFrame:
    for end in ("start", "stop"):
        # In a table of segments, which has both columns, `start` and `stop` count samples.
        if f"{end}_seconds" in table:
            table = table.assign(**{end: table[f"{end}_seconds"]})
    for name in ("file", "start", "stop"):
        if name not in table:
            raise InputError(
                f"{path}: it needs indicator qualities, or file, start and stop; "
                f"{name!r} is missing"
            )
    table = table.assign(
        start=numbers(table, "start", path),
        stop=numbers(table, "stop", path),
        channel=table.get("channel", ""),
    )
    for name in ("file", "channel"):
        table[name] = table[name].str.replace(_FORMULA_GUARD, "", regex=True)
    _refuse_first(table.file == "", path, "it needs a file")
    is_in_order = (table.start >= 0) & (table.stop > table.start)
    _refuse_first(~is_in_order, path, "it needs 0 <= start < stop, in seconds")
    return table


def _refuse_first(is_wrong: pd.Series, path: Path, why: str) -> None:
    if is_wrong.any():
        raise InputError(f"{path}: line {is_wrong.idxmax()}: {why}")
