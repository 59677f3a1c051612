"""How a text table writes its cells."""

import csv
import re
from collections.abc import Sequence
from dataclasses import dataclass

from biocore.errors import InputError

MISSING = (
    *("", "-", "--", "?"),
    *("nan", "NaN", "NAN", "-nan"),
    *("NA", "na", "N/A", "n/a", "#N/A"),
    *("null", "NULL", "None"),
)
SPACES = r"\s+"
_SEPARATORS = ("\t", ";", "|", ",", SPACES)
_ONE_COLUMN = ";"  # any separator that does not occur would do
_ROWS_TO_SAMPLE = 40
_NUMBER = {
    mark: re.compile(rf"(?i)[+-]?((\d+[{mark}]?\d*|[{mark}]\d+)(e[+-]?\d+)?|inf(inity)?)", re.ASCII)
    for mark in ".,"
}
_TIME = re.compile(r"\[?([\w./ -]{6,20}[ T])?\d+:\d\d(:\d\d)?([.,]\d+)?[\w/ +:\]-]{0,12}")


@dataclass(frozen=True)
class Dialect:
    """A separator, a decimal mark and a quote."""

    separator: str
    decimal: str
    quote: str = '"'

    @property
    def pattern(self) -> str:
        """The separator as a regular expression."""
        return self.separator if self.separator == SPACES else re.escape(self.separator)

    def split(self, line: str) -> list[str]:
        """Return a line's cells, without the empty ones at its end."""
        delimiter = self.separator
        if delimiter == SPACES:
            line = " ".join(line.split())
            delimiter = " "
        reader = csv.reader(
            [line], delimiter=delimiter, quotechar=self.quote, skipinitialspace=True
        )
        cells = [cell.strip() for cell in next(reader, [])]
        while cells and not cells[-1]:
            cells.pop()
        return cells

    def is_number(self, cell: str) -> bool:
        """Return whether a cell is a number."""
        return len(cell) < 400 and bool(_NUMBER[self.decimal].fullmatch(cell))

    def is_value(self, cell: str) -> bool:
        """Return whether a cell is a number, a time or missing."""
        return self.is_number(cell) or cell in MISSING or bool(_TIME.fullmatch(cell))


def sample_rows(lines: Sequence[str]) -> list[str]:
    """Return lines that are likely to be rows of samples, from the later part of `lines`."""
    has_digit = re.compile(r"\d").search
    rows = [line for line in lines if has_digit(line) and line[0] not in "#%"]
    rows = rows[len(rows) // 3 :]
    return rows[:: 1 + len(rows) // _ROWS_TO_SAMPLE]


def find_dialect(lines: Sequence[str], decimal: str | None) -> Dialect:
    """Return the dialect under which most of the table in `lines` reads as values."""
    rows = sample_rows(lines)
    n_with_apostrophe = sum(line.lstrip().startswith("'") for line in lines)
    quote = "'" if n_with_apostrophe > sum('"' in line for line in lines) else '"'
    is_quoted = any(quote in row for row in rows)
    separators = [separator for separator in _SEPARATORS if _is_common(separator, rows)]
    candidates = [
        Dialect(separator, mark, quote)
        for separator in (*separators, _ONE_COLUMN)
        for mark in decimal or ".,"
        if separator != mark or is_quoted
    ]
    best = next((dialect for dialect in candidates if not _unread_digits(dialect, rows)), None)
    best = best or min(candidates, key=lambda dialect: _unread_digits(dialect, rows))
    may_be_decimal_commas = best.separator == "," and best.decimal == "." and not decimal
    return _two_columns_or_one(best, lines) if may_be_decimal_commas else best


def _is_common(separator: str, rows: Sequence[str]) -> bool:
    pattern = re.compile(Dialect(separator, ".").pattern)
    return 2 * sum(bool(pattern.search(row.strip(" "))) for row in rows) >= len(rows)


def _unread_digits(dialect: Dialect, rows: Sequence[str]) -> int:
    """The digits in cells that are no values."""
    unread = [cell for row in rows for cell in dialect.split(row) if not dialect.is_value(cell)]
    return sum(map(str.isdigit, "".join(unread)))


def _two_columns_or_one(two_columns: Dialect, lines: Sequence[str]) -> Dialect:
    """`-54,356` is either two whole numbers or one with a decimal comma."""
    is_row = re.compile(r"(?i)\s*[+-]?\d+(,\d+)?(e[+-]\d+)?\s*").fullmatch
    first = next((i for i, line in enumerate(lines) if is_row(line)), len(lines))
    rows = [line.strip() for line in lines[first:] if line.strip() not in (*MISSING, '""')]
    if not rows or not all(map(is_row, rows)):
        return two_columns
    one_column = Dialect(_ONE_COLUMN, ",", two_columns.quote)
    is_no_pair_of_whole_numbers = re.compile(r",0\d|^-0,|^[^,]*$").search
    if any(map(is_no_pair_of_whole_numbers, rows)):
        return one_column
    above = [line for line in lines[:first] if line.strip()]
    if above:
        return two_columns if re.search(r",\s*\S", above[-1]) else one_column
    if len(rows) >= 20 and all(row[-2] == "," for row in rows):
        raise InputError(
            f"line {first + 1}: {rows[0]!r} is either two columns or one number with a decimal "
            "comma; say which with decimal= (--decimal)"
        )
    return two_columns
