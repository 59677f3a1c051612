"""A table's columns: which are signals, which is the clock, and which are neither."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum, auto
from functools import cached_property
from typing import Any

import numpy as np

from biocore.errors import NoWaveformError
from biocore.io.stamps import is_date
from biocore.io.text.dialect import MISSING
from biocore.types import SignalType, guess_type
from biocore.units import seconds_per

# Some rows of one column: a NumPy array of numbers or bytes, or a pandas array of times.
type Cells = Any

_ROWS_TO_JUDGE = 5000
_LEAST_ROWS_TO_JUDGE = 50  # a shorter ramp could be a signal
_ROWS_OF_A_STANDSTILL = 8  # coarse stamps repeat, but move on within so many rows
_MISSING_BYTES = np.array(MISSING, "S")
_TIME_NAME = re.compile(
    r"(?i)^t$|^t[_ ]\w+$|time|zeit|^temps|tiempo|^tempo$|^tijd|^date|^datum|elapsed|clock|^epoch$"
)
_COUNTER_NAME = re.compile(
    r"(?i)(sample|row|frame|packet)s?[ _]?(#|n[or]\.?|num(ber)?|index|id|count(er)?)?"
    r"|#|n?seq\w*|index|idx|counter|unnamed: ?0|n[or]\.?"
)
_NO_WAVEFORM_NAME = re.compile(
    r"(?i)(?<![a-z])(rri?|ibi|ppi|nn|intervals?|stages?|hypnogram)(?![a-z])"
)
_DESCRIPTIVE_NAME = re.compile(
    r"(?i)\w*[ _]id|id|age|sex|gender|diagnos\w*|rhythms?|description|labels?|class|split|fold"
    r"|file(_?name)?|path|record(ing)?(_?name)?|subject|patient|participant"
)


class _Role(Enum):
    SIGNAL = auto()
    TIME = auto()
    COUNTER = auto()
    DATE = auto()
    TEXT = auto()


@dataclass(frozen=True)
class Roles:
    """Columns by index. A `counter` shows the gaps where there is no `time`."""

    signals: list[int]
    time: int | None
    date: int | None  # if the time of day has a column of its own
    counter: int | None


@dataclass(frozen=True)
class _Column:
    name: str
    unit: str | None
    cells: Cells

    @property
    def is_numeric(self) -> bool:
        return self.cells.dtype.kind in "fiu"

    @cached_property
    def filled(self) -> Cells:
        return self.cells[~is_blank(self.cells)]

    @cached_property
    def steps(self) -> np.ndarray:
        with np.errstate(invalid="ignore"):  # infinite values are no steps of a clock
            return np.diff(self.filled.astype(float))

    @cached_property
    def ramp_step(self) -> float:
        """The usual step if it climbs as evenly as a clock, else 0."""
        if not (self.steps >= 0).all() or not np.isfinite(self.steps).all():
            return 0.0
        stride = 1 if self.steps.all() else _ROWS_OF_A_STANDSTILL
        steps = np.diff(self.filled[::stride].astype(float))
        if not len(steps) or not steps.all():
            return 0.0
        usual = float(np.median(steps))
        return usual / stride if np.mean(np.abs(steps - usual) <= 0.51 * usual) > 0.8 else 0.0

    @property
    def falls_often(self) -> bool:
        """Whether it goes up and down like a signal, whatever it is called."""
        return len(self.filled) >= _LEAST_ROWS_TO_JUDGE and bool(np.mean(self.steps < 0) > 0.15)


def split_unit(label: str) -> tuple[str, str | None]:
    """Split `EKG [mV]`, `time (s)` or `ecg_uV` into a name and a unit."""
    bracketed = re.fullmatch(r"(.*\S)\s*(?:\[([^\[\]]+)\]|\(([^()\s\d]{1,8})\))", label)
    if bracketed:
        return bracketed[1], bracketed[2] or bracketed[3]
    suffixed = re.fullmatch(r"(.+)_([muµμ]V)", label, re.IGNORECASE)
    return (suffixed[1], suffixed[2]) if suffixed else (label, None)


def is_blank(cells: Cells) -> np.ndarray:
    """Return which cells are empty or say that they are missing."""
    if cells.dtype.kind == "S":
        blank = np.strings.str_len(cells) <= _MISSING_BYTES.itemsize
        blank[blank] = np.isin(cells[blank], _MISSING_BYTES)
        return blank
    return np.isnan(cells) if isinstance(cells, np.ndarray) else cells.isna()


def names_waveform(name: str) -> bool:
    """Return whether a column's `name` is that of a physiological waveform."""
    is_typed = guess_type(name) not in (None, SignalType.GENERIC, SignalType.AUX)
    return is_typed and not _DESCRIPTIVE_NAME.fullmatch(name)


def names_time(name: str) -> bool:
    """Return whether a column's `name` is that of a clock."""
    return bool(_TIME_NAME.search(name) or seconds_per(name))


def refuse_list_of_records(names: Sequence[str]) -> None:
    """Refuse a table whose header shows that it describes recordings or people."""
    descriptive = [name for name in names if _DESCRIPTIVE_NAME.fullmatch(name)]
    is_demographic = any(name.lower() in ("age", "sex", "gender") for name in descriptive)
    has_clock = any(map(names_time, names))
    if len(descriptive) < 2 or any(map(names_waveform, names)):
        return
    if is_demographic or (not has_clock and len(descriptive) > 2):
        raise NoWaveformError(f"it holds no waveform: it lists {', '.join(descriptive[:3])}")


def find_roles(
    names: Sequence[str], units: Sequence[str | None], first_chunk: Sequence[Cells]
) -> Roles:
    """Tell the columns apart by their names and their first rows."""
    columns = [
        _Column(name, unit, cells[:_ROWS_TO_JUDGE])
        for name, unit, cells in zip(names, units, first_chunk, strict=False)
    ]
    roles = list(map(_role_by_name, columns))
    named_times = [i for i, role in enumerate(roles) if role is _Role.TIME]
    for i in _unnamed_clocks(columns, roles):
        roles[i] = _Role.COUNTER if columns[i].ramp_step in (0, 1) else _Role.TIME

    def having(role: _Role) -> list[int]:
        return [i for i in range(len(columns)) if roles[i] is role]

    signals = [i for i in having(_Role.SIGNAL) if names[i] or len(columns[i].filled)]
    _refuse_lists_of_events(names, signals, having(_Role.TIME))
    times = [i for i in having(_Role.TIME) if not columns[i].is_numeric or columns[i].steps.any()]
    times.sort(key=lambda i: (not columns[i].is_numeric, i not in named_times))
    # One that stays under 256 may be about to wrap around.
    counters = [
        i
        for i in having(_Role.COUNTER)
        if columns[i].ramp_step == 1 and columns[i].filled[-1] > 256
    ]
    time = next(iter(times), None)
    needs_date = time is not None and _holds_time_of_day(columns[time])
    date = next(iter(having(_Role.DATE)), None) if needs_date else None
    return Roles(signals, time, date, next(iter(counters), None))


def _role_by_name(column: _Column) -> _Role:
    if not column.is_numeric:
        return _role_of_text(column)
    is_untyped = guess_type(column.name) is None
    if names_time(column.name) and not column.falls_often and (is_untyped or column.ramp_step):
        return _Role.TIME
    if is_untyped and seconds_per(column.unit) and column.ramp_step:
        return _Role.TIME
    is_counter = _COUNTER_NAME.fullmatch(column.name) and not column.falls_often
    return _Role.COUNTER if is_counter else _Role.SIGNAL


def _role_of_text(column: _Column) -> _Role:
    if column.cells.dtype.kind in "Mm":
        return _Role.TIME
    cells = [cell.decode(errors="replace") for cell in column.filled[:20]]
    if cells and all(re.search(r"\d:\d\d", cell) for cell in cells):
        return _Role.TIME
    return _Role.DATE if cells and is_date(cells[0]) else _Role.TEXT


def _holds_time_of_day(column: _Column) -> bool:
    return column.cells.dtype.kind == "S" and not re.search(rb"\d[-/.]\w+[-/.]\d", column.filled[0])


def _unnamed_clocks(columns: Sequence[_Column], roles: Sequence[_Role]) -> list[int]:
    """The columns that are clocks or counters although their names do not say so."""
    candidates = [i for i, role in enumerate(roles) if role is _Role.SIGNAL]
    ramps = [i for i in candidates if guess_type(columns[i].name) is None and columns[i].ramp_step]
    can_judge = len(ramps) < len(candidates) and len(columns[0].cells) >= _LEAST_ROWS_TO_JUDGE
    clocks = ramps if can_judge else []
    is_index = not columns[0].name and any(column.name for column in columns)  # pandas' and R's
    return [0, *clocks] if is_index and 0 in candidates else clocks


def _refuse_lists_of_events(names: Sequence[str], signals: list[int], times: list[int]) -> None:
    if not any(names_waveform(names[i]) for i in signals):
        for i, name in enumerate(names):
            if i not in times and _NO_WAVEFORM_NAME.search(name):
                raise NoWaveformError(
                    f"it holds no waveform: {name!r} lists beat intervals or sleep stages"
                )
    if not signals:
        raise NoWaveformError("it holds no waveform: every column is text, a clock or a counter")
