"""Where the table lies in a text file, and what its columns hold."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import zip_longest

from biocore.errors import InputError, NoWaveformError
from biocore.io.columns import names_waveform, refuse_list_of_records
from biocore.io.limits import MOST_CHANNELS
from biocore.io.table import Heading
from biocore.io.text.devices import Convention
from biocore.io.text.dialect import MISSING, SPACES, Dialect, find_dialect, sample_rows
from biocore.io.text.header import Header, Line, find_header, make_heading

_COMMENT = re.compile(r"[#%](?!N/A)")
_ODDLY_WRITTEN_NUMBER = re.compile(r"[^\w:]*\d[^a-zA-Z:/]*\s?\w?V?")  # 1'234.5 or 12 mV
_GROUPED_THOUSANDS = re.compile(r"-?[1-9]\d{0,2}[.,]\d{3}")
_TEXT_NAME = re.compile(r"(?i)(comment|note|remark|annotation|event|marker|label)s?")


@dataclass(frozen=True)
class Layout:
    """Everything needed to parse the rows."""

    dialect: Dialect
    first_line: int  # of the samples, from 0
    numeric: Sequence[bool]  # per column
    heading: Heading
    blank_is_missing: bool  # in one column, an empty line is a missing sample
    comment: str | None
    spare_columns: int  # empty ones, from separators at the ends of rows
    text_width: int  # bytes enough for any time stamp


def find_layout(lines: Sequence[str], convention: Convention, decimal: str | None) -> Layout:
    """Work out the layout from a file's first `lines`."""
    body = [""] * convention.skip + list(lines[convention.skip :])
    refuse_list_of_records(_first_cells(body))
    dialect = convention.dialect or find_dialect(body, decimal)
    numeric = _numeric_columns(dialect, body)
    first, above = _first_row(dialect, body, numeric)
    header = (
        Header(convention.names) if convention.names else find_header(dialect, above, len(numeric))
    )
    if not convention.skip and (header.labels or not above):
        # Rows of missing samples straight under the header count; empty lines are only spacing.
        below_header = above[-1].position + 1 if above else 0
        first = next(i for i in range(below_header, first + 1) if i == first or body[i].strip())

    rows = body[first:]
    if decimal is None:
        _refuse_grouped_thousands(dialect, rows)
    width = max(len(numeric), len(header.labels))
    heading = make_heading(header, convention, lines[:first], width)
    is_double_spaced = len(rows) > 8 and not any(row.strip() for row in rows[1::2])
    comment = convention.comment or next((row[0] for row in rows if _COMMENT.match(row)), None)
    most_cells = max(
        (len(re.split(dialect.pattern, row.strip(" "))) for row in rows[:50]), default=0
    )
    longest_row = max(map(len, rows), default=0)
    return Layout(
        dialect,
        first,
        _with_sparse_columns(numeric, heading.names, dialect, rows),
        heading,
        blank_is_missing=width == 1 and not is_double_spaced,
        comment=comment,
        spare_columns=max(most_cells - width, 1 if comment else 0),
        text_width=min(longest_row + 8, 64),
    )


def _first_cells(lines: Sequence[str]) -> list[str]:
    """The first line's cells, before the dialect is known."""
    return [cell.strip(' "') for cell in re.split(r"[,;\t]", lines[0])]


def _refuse_grouped_thousands(dialect: Dialect, rows: Sequence[str]) -> None:
    """Beside 950 and 987, a cell such as 1,020 or 1.020 is no decimal fraction."""
    for cells in zip_longest(*map(dialect.split, sample_rows(rows)), fillvalue=""):
        marked = [cell for cell in cells if dialect.decimal in cell]
        if not marked or not all(map(_GROUPED_THOUSANDS.fullmatch, marked)):
            continue
        largest = max(abs(int(cell.partition(dialect.decimal)[0])) for cell in marked)
        if any(re.fullmatch(r"-?\d{3}", cell) for cell in cells) and largest < 100:
            raise InputError(
                f"{marked[0]!r} seems to have a thousands separator; save the file without them, "
                "or confirm the decimal mark with decimal= (--decimal)"
            )


def _numeric_columns(dialect: Dialect, lines: Sequence[str]) -> list[bool | None]:
    """For each column, whether it holds numbers, or `None` if the sampled rows leave it empty."""
    table = [dialect.split(row) for row in sample_rows(lines)]
    table = [cells for cells in table if any(map(dialect.is_number, cells))]
    if not table:
        raise _no_numbers(lines)
    counts = Counter(map(len, table))
    least_count = min(len(table) / 10, max(counts.values()))
    width = max(width for width, count in counts.items() if count >= least_count)
    if width > MOST_CHANNELS:
        raise InputError(f"its {width} columns are past the limit of {MOST_CHANNELS} channels")
    return [_holds_numbers(dialect, table, column) for column in range(width)]


def _holds_numbers(dialect: Dialect, table: Sequence[list[str]], column: int) -> bool | None:
    """A column of numbers in another spelling must fail on its first cell, not pass for text."""
    cells = [row[column] for row in table if column < len(row) and row[column] not in MISSING]
    numbers = [cell for cell in cells if dialect.is_number(cell) or _is_odd_number(cell)]
    return 2 * len(numbers) >= len(cells) if cells else None


def _is_odd_number(cell: str) -> bool:
    is_date = cell.count("-") > 1 or cell.count(".") > 1
    return not is_date and bool(_ODDLY_WRITTEN_NUMBER.fullmatch(cell))


def _with_sparse_columns(
    numeric: Sequence[bool | None], names: Sequence[str], dialect: Dialect, rows: Sequence[str]
) -> list[bool]:
    """Judge the columns that the sampled rows left empty by all rows, or else by their names."""
    judged = [*numeric, *[None] * (len(names) - len(numeric))]
    table = list(map(dialect.split, rows)) if None in judged else []
    for column, name in enumerate(names):
        if judged[column] is None:
            judged[column] = _holds_numbers(dialect, table, column)
        if judged[column] is None:
            judged[column] = not _TEXT_NAME.fullmatch(name)
    return list(map(bool, judged))


def _no_numbers(lines: Sequence[str]) -> InputError:
    text = "".join(lines)
    if any(map(names_waveform, _first_cells(lines))) and not any(map(str.strip, lines[1:])):
        return InputError("it holds no samples under its header")
    if sum(map(str.isalpha, text)) > sum(map(str.isdigit, text)):
        return NoWaveformError("it holds no waveform, only text")
    return InputError(
        "it holds no rows of plain numbers, written without thousands separators or units"
    )


def _first_row(
    dialect: Dialect, lines: Sequence[str], numeric: Sequence[bool | None]
) -> tuple[int, list[Line]]:
    """The index of the first row of samples, and the lines above it that are not empty."""
    first = next((i for i, line in enumerate(lines) if _is_row(dialect, line, numeric)), None)
    if first is None:
        raise _no_numbers(lines)
    if _is_default_header(dialect, lines[first:]):
        first += 1
    above = [Line(i, lines[i]) for i in range(first) if dialect.split(lines[i])]
    while above and _is_row_of_missing(dialect, above[-1].text, numeric):
        first = above.pop().position
    return first, above


def _is_row(dialect: Dialect, line: str, numeric: Sequence[bool | None]) -> bool:
    if _COMMENT.match(line):
        return False
    numeric_columns = [i for i, is_numeric in enumerate(numeric) if is_numeric]
    cells = dialect.split(line)
    filled = [cells[i] for i in numeric_columns if i < len(cells) and cells[i] not in MISSING]
    has_words = any(not dialect.is_number(cell) and re.search(r"[^\W\d]", cell) for cell in filled)
    is_spaced = dialect.separator == SPACES
    n_separators = len(line.split()) - 1 if is_spaced else line.count(dialect.separator)
    return bool(filled) and not has_words and n_separators >= numeric_columns[-1]


def _is_row_of_missing(dialect: Dialect, line: str, numeric: Sequence[bool | None]) -> bool:
    """Whether a line holds only missing samples and their time. Dashes alone are a rule."""
    cells = dialect.split(line)
    has_time = any(":" in cell and dialect.is_value(cell) for cell in cells)
    fitting = (
        cell in MISSING or (has_time and not is_numeric)
        for cell, is_numeric in zip(cells, numeric, strict=False)
    )
    return len(cells) <= len(numeric) and all(fitting) and bool("".join(cells).strip("-"))


def _is_default_header(dialect: Dialect, lines: Sequence[str]) -> bool:
    """Whether the first row is the `0,1,2` that pandas writes over unnamed columns."""
    cells = dialect.split(lines[0])
    has_index = cells[0] == ""
    first = 1 if has_index else 0
    if cells[first:] != [str(i) for i in range(len(cells) - first)] or len(lines) < 2:
        return False
    below = [dialect.split(line)[first:] for line in lines[1:40]]
    has_whole_numbers = any(cell.lstrip("-").isdigit() for row in below for cell in row)
    return has_index or not has_whole_numbers or (len(cells) > 2 and len(below) > 20)
