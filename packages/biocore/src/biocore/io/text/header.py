"""What the lines above a text table say: the columns' names and units, and the rate."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from biocore.errors import InputError
from biocore.io.columns import names_time, names_waveform, split_unit
from biocore.io.table import Heading
from biocore.io.text.devices import Convention
from biocore.io.text.dialect import MISSING, SPACES, Dialect
from biocore.units import millivolts_per, seconds_per, with_micro_sign

_LINES_TO_SEARCH = 8
_STATED_RATE = re.compile(
    r"(?i)(?:^|[\s#%,;(\"])"
    r"(?:sampl(?:e|ing)[ _-]?(?:rate|freq\w*)|fs|sfreq|srate|abtast\w+|messrate)"
    r"\W{0,3}(?P<unit_before>k?hz)?[^\w\n]{0,6}(?P<value>\d+(?:[.,]\d+)?)\s*(?P<unit_after>k?hz)?"
)
_STATED_UNIT = re.compile(r"(?i)^\W{0,3}(?:units?|einheit)[^\w\ufffd]{1,4}([\w\ufffd]+)\W*$")
_OTHER_UNIT = re.compile(
    r"(?i)|-|%|a\.?u\.?|nu|mmhg|cmh2o|kpa|ohms?|[uµμ]s|bpm|g|hz|counts?|adc|adu|(deg|°) ?c"
    r"|[hms:.]+|sample.*"
)
_KEY_AND_VALUE = re.compile(r"[:=](\s|$)|=|^\w+:\w+$")
_ABOUT_THE_PATIENT = re.compile(
    r"(?i)\W*(name|patient|subject|participant|id\b|dob|date of birth|birth|mrn)"
)


class Line(NamedTuple):
    """A line of the file, with its index from 0."""

    position: int
    text: str


class Header(NamedTuple):
    """The columns' labels, and their units if those have a row of their own."""

    labels: Sequence[str] = ()
    units: Sequence[str | None] = ()


def find_header(dialect: Dialect, above: Sequence[Line], width: int) -> Header:
    """Read the last lines `above` the samples, if they are a header and not a title."""
    rows = {line: _labels(dialect, line.text, width) for line in above[-_LINES_TO_SEARCH:]}
    lines = [line for line, cells in rows.items() if cells]
    while len(lines) > 1 and _is_rule(rows[lines[-1]]):
        lines.pop()
    if not lines:
        return Header()
    last = rows[lines[-1]]
    before = rows[lines[-2]] if len(lines) > 1 else []

    units = [with_micro_sign(cell.strip("[]()")) for cell in last]
    if len(before) >= width and _are_units(units, before):
        return Header(before, [None if unit in MISSING else unit for unit in units])
    is_data = any(dialect.is_value(cell) and cell not in MISSING for cell in last)
    if len(before) == width > 1 and is_data and not any(map(dialect.is_number, before)):
        bad = next((cell for cell in last if not dialect.is_value(cell)), last[-1])
        raise InputError(f"line {lines[-1].position + 1}: {bad!r} is not a number")
    if len(last) == width - 1 and (len(last) > 1 or dialect.quote in above[-1].text):
        return Header(["", *last])  # R gives its column of row names no label
    return Header(last) if len(last) >= width else Header()


def make_heading(
    header: Header, convention: Convention, preamble: Sequence[str], width: int
) -> Heading:
    """Combine the `header` with a device's `convention` and what the `preamble` states."""
    labels = [*header.labels, *[""] * width][:width]
    row_units = [*(convention.units or header.units), *[None] * width][:width]
    common_unit = convention.unit or _stated_unit(preamble)
    names = []
    units = []
    for label, row_unit in zip(labels, row_units, strict=True):
        name, own_unit = split_unit(label)
        names.append(name)
        units.append(with_micro_sign(own_unit or row_unit or common_unit or "") or None)
    rate = convention.rate or _stated_rate(preamble)
    metadata = {"start_time": convention.start_time} if convention.start_time else {}
    return Heading(names, units, rate, convention.waveforms, convention.signal_type, metadata)


def _labels(dialect: Dialect, line: str, width: int) -> list[str]:
    """A line's cells, or none if it is a comment or states a key and a value."""
    text = line.lstrip("#% ")
    cells = dialect.split(text)
    if dialect.separator == SPACES and len(cells) != width:
        widely_spaced = re.split(r"\s{2,}|\t", text.strip())
        with_bracketed_units = re.split(r"\s+(?![\[(\s])", text.strip())
        cells = widely_spaced if len(widely_spaced) == width else with_bracketed_units
    is_statement = _KEY_AND_VALUE.search(text) or _ABOUT_THE_PATIENT.match(text)
    is_comment = text != line.lstrip() and len(cells) != width
    if (is_statement and len(cells) <= 2) or is_comment or _STATED_RATE.search(text):
        return []
    return cells


def _is_rule(cells: Sequence[str]) -> bool:
    return all(cell in MISSING or set(cell) <= set("-=") for cell in cells)


def _are_units(cells: Sequence[str], labels: Sequence[str]) -> bool:
    """Whether all are known units, or some are, under labels that name a signal or a clock."""
    is_measure = [bool(millivolts_per(cell) or seconds_per(cell)) for cell in cells]
    others = [cell for cell, known in zip(cells, is_measure, strict=True) if not known]
    if all(map(_OTHER_UNIT.fullmatch, others)):
        return True
    names_columns = any(names_waveform(label) or names_time(label) for label in labels)
    is_header_itself = any(names_waveform(cell) or names_time(cell) for cell in others)
    return any(is_measure) and names_columns and not is_header_itself


def _stated_unit(preamble: Sequence[str]) -> str | None:
    matches = filter(None, map(_STATED_UNIT.match, preamble))
    return next((match[1] for match in matches), None)


def _stated_rate(preamble: Sequence[str]) -> float | None:
    for line in preamble:
        match = _STATED_RATE.search(line[:500])
        if not match:
            continue
        if re.fullmatch(r"\d,000", match["value"]):
            return float(match["value"].replace(",", ""))
        unit = match["unit_before"] or match["unit_after"] or "Hz"
        return float(match["value"].replace(",", ".")) * (1000 if unit.lower() == "khz" else 1)
    return None
