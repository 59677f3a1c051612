"""How a text table writes its cells."""

import csv
import re
from collections.abc import Sequence
from dataclasses import dataclass

from biocore.errors import InputError

MISSING = (
    "",
    "nan",
    "NaN",
    "NAN",
    "-nan",
    "NA",
    "na",
    "N/A",
    "n/a",
    "#N/A",
    "null",
    "NULL",
    "None",
    "-",
    "--",
    "?",
)
SPACES = r"\s+"
_SEPARATORS = ("\t", ";", "|", ",", SPACES)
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
        spaced = self.separator == SPACES
        text, delimiter = (" ".join(line.split()), " ") if spaced else (line, self.separator)
        cells = [
            cell.strip()
            for cell in next(
                csv.reader(
                    [text], delimiter=delimiter, quotechar=self.quote, skipinitialspace=True
                ),
                [],
            )
        ]
        while cells and not cells[-1]:
            cells.pop()
        return cells

    def is_number(self, cell: str) -> bool:
        """Whether a cell is a number."""
        return len(cell) < 400 and bool(_NUMBER[self.decimal].fullmatch(cell))

    def is_value(self, cell: str) -> bool:
        """Whether a cell is a number, a time or missing."""
        return cell in MISSING or self.is_number(cell) or bool(_TIME.fullmatch(cell))


def sample_rows(lines: Sequence[str]) -> list[str]:
    """Lines that are likely to be rows of samples, from all over the later part of `lines`."""
    rows = [line for line in lines if re.search(r"\d", line) and line[0] not in "#%"]
    rows = rows[len(rows) // 3 :]
    return rows[:: 1 + len(rows) // 40]


def find_dialect(lines: Sequence[str], decimal: str | None) -> Dialect:
    """Return the dialect under which most of the table in `lines` reads as values."""
    rows = sample_rows(lines)
    quote = (
        "'"
        if sum(line.lstrip().startswith("'") for line in lines) > sum('"' in line for line in lines)
        else '"'
    )
    patterns = {sep: re.compile(Dialect(sep, ".").pattern) for sep in _SEPARATORS}
    used = [
        sep
        for sep in patterns
        if 2 * sum(bool(patterns[sep].search(row.strip(" "))) for row in rows) >= len(rows)
    ]
    # The last separator is for a table of one column.
    dialects = [Dialect(sep, mark, quote) for sep in (*used, ";") for mark in decimal or ".,"]
    dialects = [
        d for d in dialects if d.separator != d.decimal or any(quote in row for row in rows)
    ]
    best = min(dialects, key=lambda dialect: _unread_digits(dialect, rows))
    return (
        _two_columns_or_one(best, lines)
        if best.separator == "," and best.decimal == "." and not decimal
        else best
    )


def _unread_digits(dialect: Dialect, rows: Sequence[str]) -> int:
    """The digits in cells that are no values."""
    unread = [cell for row in rows for cell in dialect.split(row) if not dialect.is_value(cell)]
    return sum(map(str.isdigit, "".join(unread)))


def _two_columns_or_one(commas: Dialect, lines: Sequence[str]) -> Dialect:
    """`-54,356` is either two whole numbers or one with a decimal comma."""
    first = next(
        (i for i, line in enumerate(lines) if re.fullmatch(r"\s*[+-]?\d+(,\d+)?\s*", line)),
        len(lines),
    )
    rows = [line.strip() for line in lines[first:] if line.strip() not in (*MISSING, '""')]
    if not rows or not all(re.fullmatch(r"(?i)[+-]?\d+(,\d+)?(e[+-]\d+)?", row) for row in rows):
        return commas
    one_column = Dialect(";", ",", commas.quote)
    if any(
        re.search(r",0\d|^-0,", row) or "," not in row for row in rows
    ):  # no whole number is written like this
        return one_column
    if heading := [line for line in lines[:first] if line.strip()]:
        return commas if re.search(r",\s*\S", heading[-1]) else one_column
    if len(rows) >= 20 and all(row[-2] == "," for row in rows):
        raise InputError(
            f"line {first + 1}: {rows[0]!r} is either two columns or one number with a decimal comma; "
            "say which with decimal= (--decimal)"
        )
    return commas
