"""Small tables that people type or save from a spreadsheet, such as labels."""

import io
import re
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from biocore.errors import InputError
from biocore.io.contents import refusing

_MISSING = ("", "nan", "na", "n/a")


def read_list(path: Path, required: Sequence[str]) -> pd.DataFrame:
    """Read the table whose header has the `required` columns, in any case and under any title.

    Every cell is a stripped string, column names are in lower case, and the index is the line
    number.
    """
    with refusing(path):
        lines = _text(path).split("\n")
        header, separator = _find_header(lines, required)
        table = pd.read_csv(
            io.StringIO("\n".join(lines[header:])),
            sep=separator,
            dtype=str,
            keep_default_na=False,
            skip_blank_lines=False,
            skipinitialspace=True,
            usecols=lambda name: True,  # so that cells past the header's last are left out
            index_col=False,
        )
        table = table.rename(columns=_plain).fillna("").apply(lambda column: column.str.strip())
        repeated = table.columns[table.columns.duplicated()]
        if len(repeated):
            raise InputError(f"it has two columns named {repeated[0]!r}")
        table.index += header + 2
        return table[(table != "").any(axis=1)]


def numbers(table: pd.DataFrame, column: str, path: Path) -> np.ndarray:
    """Return a column of `read_list` as floats, with either decimal mark. An empty cell is NaN."""
    cells = table[column].str.replace(r"(?<=\d)[\s\xa0\u202f'\u2019](?=\d{3})", "", regex=True)
    # A cell with both marks shows which one groups thousands.
    if cells.str.contains(r"\d,\d{3}[.,]\d").any():
        cells = cells.str.replace(r",(?=\d{3}(?!\d))", "", regex=True)
    elif cells.str.contains(r"\d\.\d{3}[.,]\d").any():
        cells = cells.str.replace(r"\.(?=\d{3}(?!\d))", "", regex=True)
    with_comma = cells[cells.str.contains(",")]
    if len(with_comma) and with_comma.str.fullmatch(r"[1-9]\d{0,2},\d{3}").all():
        raise InputError(
            f"{path}: line {with_comma.index[0]}: {with_comma.iloc[0]!r} may be thousands or "
            "decimals; write it without a comma"
        )
    values = pd.to_numeric(cells.str.replace(",", "."), errors="coerce")
    bad = cells[values.isna() & ~cells.str.lower().isin(_MISSING)]
    if len(bad):
        raise InputError(f"{path}: line {bad.index[0]}: {column} {bad.iloc[0]!r} is not a number")
    return values.to_numpy(float)


def _text(path: Path) -> str:
    """Strictly decoded: with their odd letters replaced, Müller and Möller would be one person."""
    try:
        return path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise InputError(f"line {line} is not UTF-8 text; save the file as CSV UTF-8") from None


def _find_header(lines: Sequence[str], required: Sequence[str]) -> tuple[int, str]:
    """The index of the first line that names the `required` columns, and its separator."""
    wanted = set(map(_plain, required))
    for i, line in enumerate(lines):
        fitting = [mark for mark in ",;\t|" if wanted <= set(map(_plain, line.split(mark)))]
        if fitting:
            return i, max(fitting, key=line.count)
    raise InputError(
        f"it needs a header with the columns {', '.join(required)}, and to be UTF-8 text"
    )


def _plain(name: str) -> str:
    return re.sub(r"[\s-]+", "_", name.strip().strip('"').lower())
