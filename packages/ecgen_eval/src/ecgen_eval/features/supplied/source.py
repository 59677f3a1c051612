"""Finding, in what a user supplied, the part that belongs to one recording."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import Any

import numpy as np
import pandas as pd

from biocore.errors import InputError
from biocore.io.contents import refusing
from biocore.io.lists import numbers, read_list
from ecgen_eval.data.dataset import ECGDataset

TEXT_TABLE_SUFFIXES = (".csv", ".tsv")
TABLE_SUFFIXES = (*TEXT_TABLE_SUFFIXES, ".parquet", ".json")


class Source[T]:
    """Gives each recording of a dataset its mask or its annotation.

    Attributes:
        knows_files: Whether it tells recordings apart by their files, as a folder job needs.
    """

    knows_files = False

    def check(self, dataset: ECGDataset) -> None:
        """Refuse a dataset that it cannot have been meant for."""

    def of(self, dataset: ECGDataset, record: int) -> T:
        """Return the part for the recording at one position."""
        raise NotImplementedError

    def files_for(self, recording: Path) -> list[Path]:
        """Return the files that it reads for the recordings of one file."""
        return []


@dataclass
class OnePerRecording[T](Source[T]):
    """A list with an item for each recording, in order.

    Attributes:
        option: The option's name, for messages.
        items: As the user gave them.
        convert: Makes the part from an item, the dataset and the position.
        path: The file that they came from, if any.
    """

    option: str
    items: Sequence[Any]
    convert: Callable[[Any, ECGDataset, int], T]
    path: Path | None = None

    def check(self, dataset: ECGDataset) -> None:
        """See `Source.check`."""
        if len(self.items) != dataset.n_samples:
            raise InputError(
                f"{self.option} is for {len(self.items)} recording(s), but there are "
                f"{dataset.n_samples}; give a list with one for each, or a table with sample_idx"
            )

    def of(self, dataset: ECGDataset, record: int) -> T:
        """See `Source.of`."""
        return self.convert(self.items[record], dataset, record)

    def files_for(self, recording: Path) -> list[Path]:
        """See `Source.files_for`."""
        return [self.path] if self.path else []


class RowsOfTable[T](Source[T]):
    """A table whose rows belong to recordings by `file` and `record`, or else by `sample_idx`.

    Args:
        option: The option's name, for messages.
        table: With neither column, it is for a single recording.
        convert: Makes the part from a recording's rows (maybe none), the dataset and the position.
        path: The file that it came from, if any.
    """

    def __init__(
        self,
        option: str,
        table: pd.DataFrame,
        convert: Callable[[pd.DataFrame, ECGDataset, int], T],
        path: Path | None = None,
    ) -> None:
        self.option = option
        self.table = table
        self.convert = convert
        self.path = path
        self.knows_files = "file" in table
        self.rows_by_key: dict[Any, np.ndarray] = {}
        if self.knows_files:
            self.rows_by_key = table.groupby(table["file"].map(_as_file_name)).indices
        elif "sample_idx" in table:
            self.rows_by_key = table.groupby("sample_idx").indices

    def check(self, dataset: ECGDataset) -> None:
        """See `Source.check`."""
        if dataset.n_samples > 1 and not {"file", "sample_idx"} & set(self.table):
            raise InputError(
                f"{self.option} needs a file or sample_idx column to tell the recordings apart"
            )

    def of(self, dataset: ECGDataset, record: int) -> T:
        """See `Source.of`."""
        rows = self.table
        if self.knows_files:
            rows = self._rows_of_file(dataset, record)
        elif "sample_idx" in rows:
            rows = rows.iloc[self.rows_by_key.get(record, [])]
        return self.convert(rows, dataset, record)

    def files_for(self, recording: Path) -> list[Path]:
        """See `Source.files_for`."""
        return [self.path] if self.path else []

    def _rows_of_file(self, dataset: ECGDataset, record: int) -> pd.DataFrame:
        path = dataset.record_path(record)
        name = dataset.record_name(record)
        if path:
            keys = [key for key in _names_of(path) if key in self.rows_by_key][:1]
        elif dataset.n_samples == len(self.rows_by_key) == 1:
            keys = list(self.rows_by_key)
        else:
            keys = [key for key in self.rows_by_key if PurePosixPath(key).stem == name]
        rows = self.table.iloc[self.rows_by_key[keys[0]] if len(keys) == 1 else []]
        if "record" in rows and rows["record"].nunique() > 1:
            return rows[rows["record"].map(_as_file_name) == name]
        return rows


def read_table(
    path: Path, required: Sequence[str], is_number: Callable[[str], bool]
) -> pd.DataFrame:
    """Read a table with the `required` columns, in any of the forms that the commands write."""
    suffix = path.suffix.lower()
    if suffix in TEXT_TABLE_SUFFIXES:
        table = read_list(path, required)
        numeric = [name for name in table if name == "sample_idx" or is_number(name)]
        parsed = table.assign(**{name: numbers(table, name, path) for name in numeric})
        if "r_sample" in numeric and (parsed.r_sample % 1 > 0).any():
            line = (parsed.r_sample % 1 > 0).idxmax()
            raise InputError(
                f"{path}: line {line}: r_sample {table.r_sample[line]!r} is no whole sample; "
                "write it without thousands separators, and not in seconds"
            )
        return parsed
    with refusing(path):
        if suffix == ".parquet":
            return pd.read_parquet(path)
        return pd.read_json(path, dtype=False)


def _as_file_name(cell: Any) -> str:
    """Without `./`, `../` or the apostrophe that keeps a spreadsheet from running it."""
    parts = PurePosixPath(str(cell).removeprefix("'").replace("\\", "/")).parts
    return "/".join(part for part in parts if part not in ("/", ".."))


def _names_of(path: Path) -> list[str]:
    """How a table may name a file, the most telling first: `a/b/c.hea`, `a/b/c`, `b/c.hea`, ..."""
    folders = path.absolute().parts[1:-1]
    return [
        "/".join([*folders[first:], name])
        for first in range(len(folders) + 1)
        for name in (path.name, path.stem)
    ]
