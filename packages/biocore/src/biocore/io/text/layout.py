"""Where the table lies in a text file, and what the lines above it say."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from biocore.errors import InputError
from biocore.io.clock import seconds_per
from biocore.io.limits import MOST_CHANNELS
from biocore.io.table import Heading, split_unit
from biocore.io.text.devices import Convention
from biocore.io.text.dialect import MISSING, SPACES, Dialect, find_dialect, sample_rows
from biocore.units import millivolts_per

_STATED_RATE = re.compile(
    r"(?i)(?:^|[\s#%,;(\"])(?:sampl(?:e|ing)[ _-]?(?:rate|freq\w*)|fs|sfreq|srate|abtast\w+|messrate)"
    r"\W{0,3}(k?hz)?[^\w\n]{0,6}(\d+(?:[.,]\d+)?)\s*(k?hz)?"
)
_STATED_UNIT = re.compile(r"(?i)^\W{0,3}(?:units?|einheit)\W{1,4}(\w+)\W*$")
_OTHER_UNIT = re.compile(
    r"(?i)|-|%|a\.?u\.?|nu|mmhg|cmh2o|kpa|ohms?|[uµμ]s|bpm|g|hz|counts?|adc|adu|(deg|°) ?c|[hms:.]+|sample.*"
)
_NO_NUMBERS = "it holds no rows of plain numbers, written without thousands separators or units"
_ABOUT_THE_PATIENT = re.compile(
    r"(?i)\W*(name|patient|subject|participant|id\b|dob|date of birth|birth|mrn)"
)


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
    """Work out the layout from a file's first lines."""
    body = [""] * convention.skip + list(lines[convention.skip :])
    dialect = convention.dialect or find_dialect(body, decimal)
    numeric = _numeric_columns(dialect, body)
    first = next((i for i, line in enumerate(body) if _is_row(dialect, line, numeric)), None)
    if first is None:
        raise InputError(_NO_NUMBERS)
    if _is_default_header(dialect, body[first:]):
        first += 1
    above = [i for i in range(first) if dialect.split(body[i])]
    while above and _is_row_of_missing(dialect, body[above[-1]], numeric):
        first = above.pop()
    labels, units = (
        ([], []) if convention.names else _header(dialect, [(i, body[i]) for i in above], numeric)
    )
    # Rows of missing samples straight under the header count; empty lines there are only spacing.
    if not convention.skip and (labels or not above):
        first = next(
            i
            for i in range(above[-1] + 1 if above else 0, first + 1)
            if i == first or body[i].strip()
        )

    labels = list(convention.names or labels)
    width = max(len(numeric), len(labels))
    named = [split_unit(label) for label in labels] + [("", None)] * (width - len(labels))
    preamble = [lines[i] for i in range(first)]
    units = list(convention.units or units) + [None] * width
    stated_unit = convention.unit or next(
        (m[1] for line in preamble if (m := _STATED_UNIT.match(line))), None
    )
    heading = Heading(
        [name for name, _ in named],
        [unit or units[i] or stated_unit for i, (_, unit) in enumerate(named)],
        convention.rate or _stated_rate(preamble),
        re.compile(convention.signals) if convention.signals else None,
        convention.signal_type,
        {"start_time": convention.start_time} if convention.start_time else {},
    )
    rows = body[first:]
    double_spaced = len(rows) > 8 and not any(row.strip() for row in rows[1::2])
    comment = next((row[0] for row in rows if re.match(r"[#%](?!N/A)", row)), None)
    spare = max(0, *(len(re.split(dialect.pattern, row.strip(" "))) - width for row in rows[:50]))
    return Layout(
        dialect,
        first,
        numeric + [True] * (width - len(numeric)),
        heading,
        width == 1 and not double_spaced,
        comment,
        spare,
        min(max(len(cell) for row in rows[:20] for cell in ("", *dialect.split(row))), 64) + 16,
    )


def _numeric_columns(dialect: Dialect, lines: Sequence[str]) -> list[bool]:
    table = [dialect.split(row) for row in sample_rows(lines)]
    table = [cells for cells in table if any(map(dialect.is_number, cells))]
    if not table:
        raise InputError(_NO_NUMBERS)
    widths = Counter(map(len, table))
    width = max(
        width
        for width, count in widths.items()
        if 10 * count >= len(table) or count == max(widths.values())
    )
    if width > min(MOST_CHANNELS, max(300, 4 * len(lines))):
        raise InputError(
            f"its rows have {width} cells; a table needs a row per sample and a column per channel"
        )
    columns = [
        [cells[i] for cells in table if i < len(cells) and cells[i] not in MISSING]
        for i in range(width)
    ]
    # A column of numbers in another spelling must fail on its first cell, not be dropped as text.
    return [
        2
        * sum(
            dialect.is_number(c)
            or bool(
                re.fullmatch(r"[^\w:]*\d[^a-zA-Z:/]*\s?\w?V?", c)
                and c.count("-") < 2
                and c.count(".") < 2
            )
            for c in column
        )
        >= len(column)
        for column in columns
    ]


def _is_row(dialect: Dialect, line: str, numeric: Sequence[bool]) -> bool:
    cells = dialect.split(line)
    wanted = [cell for cell, is_numeric in zip(cells, numeric, strict=False) if is_numeric]
    if line.startswith(("#", "%")) and not line.startswith("#N/A"):
        return False
    if any(
        cell not in MISSING and not dialect.is_number(cell) and re.search(r"[^\W\d]", cell)
        for cell in wanted
    ):
        return False
    separators = (
        len(line.split()) - 1 if dialect.separator == SPACES else line.count(dialect.separator)
    )
    return separators >= len(numeric) - 1 - numeric[::-1].index(True) and any(
        cell not in MISSING for cell in wanted
    )


def _is_row_of_missing(dialect: Dialect, line: str, numeric: Sequence[bool]) -> bool:
    """Whether a line holds nothing but missing samples and their time. Dashes alone are a rule or stand for units."""
    cells = dialect.split(line)
    fitting = (
        cell in MISSING or (not is_numeric and dialect.is_value(cell))
        for cell, is_numeric in zip(cells, numeric, strict=False)
    )
    return len(cells) <= len(numeric) and all(fitting) and bool("".join(cells).strip("-"))


def _is_default_header(dialect: Dialect, lines: Sequence[str]) -> bool:
    """Whether the first row is the `0,1,2` that pandas writes over unnamed columns."""
    cells, below = dialect.split(lines[0]), [dialect.split(line) for line in lines[1:40]]
    indexed = cells[0] == ""
    if cells[indexed:] != [str(i) for i in range(len(cells) - indexed)] or not below:
        return False
    whole = [cell for row in below for cell in row[indexed:] if cell.lstrip("-").isdigit()]
    return indexed or not whole or (len(cells) > 2 and len(below) > 20)


def _header(
    dialect: Dialect, above: Sequence[tuple[int, str]], numeric: Sequence[bool]
) -> tuple[list[str], list[str | None]]:
    """The labels and units in the last lines above the samples, if those are a header and not a title."""
    width = len(numeric)
    rows = [(i, cells) for i, line in above[-8:] if (cells := _labels(dialect, line, width))]
    while len(rows) > 1 and all(cell in MISSING or set(cell) <= set("-=") for cell in rows[-1][1]):
        rows.pop()
    if not rows:
        return [], []
    (line, last), before = rows[-1], rows[-2][1] if len(rows) > 1 else []
    units = [cell.strip("[]()") for cell in last]
    if len(before) >= width and all(
        millivolts_per(u) or seconds_per(u) or _OTHER_UNIT.fullmatch(u) for u in units
    ):
        return before, [unit if unit not in MISSING else None for unit in units]
    is_data = any(dialect.is_value(cell) and cell not in MISSING for cell in last)
    if len(before) == width > 1 and is_data and not any(map(dialect.is_number, before)):
        bad = next((cell for cell in last if not dialect.is_value(cell)), last[-1])
        raise InputError(f"line {line + 1}: {bad!r} is not a number")
    if len(last) == width - 1 > 1 or (len(last) == width - 1 and dialect.quote in above[-1][1]):
        return ["", *last], []  # R gives its column of row names no label
    return (last, []) if len(last) >= width else ([], [])


def _labels(dialect: Dialect, line: str, width: int) -> list[str]:
    """A line's cells, or none if it is a comment or states a key and a value."""
    text = line.lstrip("#% ")
    cells = dialect.split(text)
    if dialect.separator == SPACES and len(cells) != width:
        wide = re.split(r"\s{2,}|\t", text.strip())
        cells = wide if len(wide) == width else re.split(r"\s+(?![\[(\s])", text.strip())
    is_statement = len(cells) <= 2 and (
        re.search(r"[:=](\s|$)|=|^\w+:\w+$", text) or _ABOUT_THE_PATIENT.match(text)
    )
    is_comment = text != line.lstrip() and len(cells) != width
    return [] if is_statement or is_comment or _STATED_RATE.search(text) else cells


def _stated_rate(preamble: Sequence[str]) -> float | None:
    for line in preamble:
        if match := _STATED_RATE.search(line[:500]):
            if re.fullmatch(r"\d,000", match[2]):
                return float(match[2].replace(",", ""))
            return float(match[2].replace(",", ".")) * (
                1000 if (match[1] or match[3] or "").lower() == "khz" else 1
            )
    return None
