"""Small tables that people type or save from a spreadsheet, such as labels."""

import re
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from biocore.errors import InputError
from biocore.io.contents import refusing


def read_list(path: Path, required: Sequence[str]) -> pd.DataFrame:
    """Read the table whose header has the `required` columns, in any letter case and under any title.

    Every cell is a stripped string, column names are in lower case, and the index is the line number.
    """
    with refusing(path):
        with path.open(encoding="utf-8-sig", errors="replace") as file:
            header = next(
                ((i, sep) for i, line in enumerate(file) if (sep := _separator(line, required))),
                None,
            )
            if header is None:
                raise InputError(
                    f"it needs a header with the columns {', '.join(required)}, and to be UTF-8 text"
                )
            file.seek(0)
            for _ in range(header[0]):
                file.readline()
            table = pd.read_csv(
                file,
                sep=header[1],
                dtype=str,
                keep_default_na=False,
                skip_blank_lines=False,
                skipinitialspace=True,
                usecols=lambda name: True,
                index_col=False,
            )
        table = table.rename(columns=_plain).fillna("").apply(lambda column: column.str.strip())
        if table.columns.has_duplicates:
            raise InputError(
                f"it has two columns named {table.columns[table.columns.duplicated()][0]!r}"
            )
        table.index += header[0] + 2
        return table[(table != "").any(axis=1)]


def numbers(table: pd.DataFrame, column: str, path: Path) -> np.ndarray:
    """Return a column of `read_list` as floats, with either decimal mark. An empty cell is NaN."""
    cells = table[column]
    commas = cells[cells.str.contains(",")]
    if len(commas) and commas.str.fullmatch(r"[1-9]\d{0,2},\d{3}").all():
        raise InputError(
            f"{path}: line {commas.index[0]}: {commas.iloc[0]!r} may be thousands or decimals; write it without a comma"
        )
    values = pd.to_numeric(cells.str.replace(",", "."), errors="coerce")
    if (bad := cells[values.isna() & ~cells.str.lower().isin(["", "nan", "na", "n/a"])]).size:
        raise InputError(f"{path}: line {bad.index[0]}: {column} {bad.iloc[0]!r} is not a number")
    return values.to_numpy(float)


def _plain(name: str) -> str:
    return re.sub(r"[\s-]+", "_", name.strip().strip('"').lower())


def _separator(line: str, required: Sequence[str]) -> str | None:
    wanted = set(map(_plain, required))
    fitting = [sep for sep in ",;\t|" if wanted <= set(map(_plain, line.split(sep)))]
    return max(fitting, key=line.count, default=None)
