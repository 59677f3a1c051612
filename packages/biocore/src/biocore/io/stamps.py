"""Times in text that are not ISO 8601: `13:05:59.25`, `[5:59,250]` or `1/3/24 1:05:59 PM`.

`pd.to_datetime` needs one format for a whole column, which a fraction that comes and goes, or hours
that appear, break. From row to row only the seconds change, so the rest is parsed once a minute.
"""

import datetime
import re
from contextlib import suppress

import numpy as np

NOT_A_TIME = np.iinfo(np.int64).min
_SECOND = 10**9  # ns
_DAY = 86_400 * _SECOND
_STAMP = re.compile(
    r"""(?P<before>.*?) T? (?<!\d) (?:(?P<hours>\d{1,5}):)? (?P<minutes>\d{1,6}) :
    \s* (?P<half>[ap]m)? \s* (?:UTC|GMT|Z)? (?:[+-]\d\d:?\d\d)? (?P<after>[^:]*)""",
    re.VERBOSE | re.IGNORECASE,
)
# Each spelling of a date, with its separators made spaces.
_YEAR_FIRST = ("%Y %m %d", "%Y%m%d", "%Y %b %d")
_DAY_FIRST = ("%d %m %Y", "%d %m %y")
_MONTH_FIRST = ("%m %d %Y", "%m %d %y")
_MONTH_NAMED = ("%d %b %Y", "%d %b %y", "%d %B %Y", "%b %d %Y", "%B %d %Y", "%a %b %d %Y")


class TextStamps:
    """Reads one column's stamps, chunk after chunk.

    A date such as 01/02/2024 has two readings. Later dates settle which holds: one is no date, or
    makes time jump by a month where the other makes it go on by a day.
    """

    def __init__(self) -> None:
        self.notes: list[str] = []
        self._first_dates: dict[str, datetime.date] = {}  # by each spelling that is still possible
        self._date_text: str | None = None
        self._days = 0  # since the first stamp
        self._last_minute = 0  # ns since the first stamp's midnight
        self._first_clock: int | None = None  # ns since midnight
        self._has_hours = False

    def read(self, stamps: np.ndarray) -> np.ndarray:
        """Turn bytes into ns since the first stamp's midnight, with `NOT_A_TIME` where invalid."""
        rest, last_fields = _split_off_last_field(stamps)
        changes = np.flatnonzero(np.r_[True, rest[1:] != rest[:-1]])
        counts = np.diff(changes, append=len(stamps))
        parsed = [self._parse(text.decode(errors="replace")) for text in rest[changes]]
        minutes, units = (np.repeat(column, counts) for column in zip(*parsed, strict=True))
        is_valid = (minutes != NOT_A_TIME) & ~np.isnan(last_fields)
        times = minutes + np.rint(np.where(is_valid, last_fields, 0) * units).astype(np.int64)
        if self._first_clock is None:
            self._first_clock = int(times[0])
        return np.where(is_valid, times, NOT_A_TIME)

    @property
    def start(self) -> datetime.datetime | datetime.time | None:
        """The first stamp: a time of day if its date is unknown, `None` if it counts from zero."""
        since_midnight = datetime.timedelta(microseconds=(self._first_clock or 0) // 1000)
        dates = set(self._first_dates.values())
        if len(dates) == 1:
            midnight = datetime.datetime.combine(dates.pop(), datetime.time())
            return midnight + since_midnight
        is_time_of_day = dates or (self._has_hours and since_midnight and not since_midnight.days)
        return (datetime.datetime.min + since_midnight).time() if is_time_of_day else None

    def _parse(self, text: str) -> tuple[int, int]:
        """The time of a stamp without its last field, and that field's unit, both in ns."""
        fields = _STAMP.fullmatch(text.strip(" '\"[]"))
        if not fields:
            return NOT_A_TIME, _SECOND
        date_text = f"{fields['before']} {fields['after']}".strip(" ,")
        has_date = any(map(str.isdigit, date_text))
        lacks_seconds = fields["hours"] is None and bool(has_date or fields["half"])
        hours = int(fields["minutes"] if lacks_seconds else fields["hours"] or 0)
        minutes = 0 if lacks_seconds else int(fields["minutes"])
        if fields["half"]:
            hours = hours % 12 + (12 if fields["half"].lower() == "pm" else 0)
        if self._date_text is None:
            self._has_hours = fields["hours"] is not None or lacks_seconds
            self._first_dates = _readings(date_text)
            self._date_text = date_text

        clock = (60 * hours + minutes) * 60 * _SECOND
        if self._first_dates and date_text != self._date_text:
            if not self._move_to_date(date_text, clock):
                return NOT_A_TIME, _SECOND
        elif not self._first_dates and self._days * _DAY + clock < self._last_minute - _DAY // 2:
            self._days += 1  # a time of day has passed midnight
        self._last_minute = self._days * _DAY + clock
        return self._last_minute, 60 * _SECOND if lacks_seconds else _SECOND

    def _move_to_date(self, text: str, clock: int) -> bool:
        """Take the reading under which time goes on least; return whether there is one."""
        days = {
            spelling: (date - self._first_dates[spelling]).days
            for spelling, date in _readings(text).items()
            if spelling in self._first_dates
        }
        if not days:
            return False
        onward = {count for count in days.values() if count >= self._days}
        self._days = min(onward or days.values())
        if len(onward) > 1 and self._days * _DAY + clock - self._last_minute > _DAY // 24:
            self.notes.append(
                f"its dates, such as {text}, could have the day or the month first; "
                "took the reading with the shorter gap"
            )
        self._first_dates = {s: self._first_dates[s] for s in days if days[s] == self._days}
        self._date_text = text
        return abs(self._days) < 100_000  # more would overflow


def is_date(text: str) -> bool:
    """Return whether `text` is a date with no time."""
    return bool(_readings(text))


def _readings(text: str) -> dict[str, datetime.date]:
    """The date that each fitting spelling gives. With points, the day always comes first."""
    month_first = () if re.match(r"\d+\.\d", text) else _MONTH_FIRST
    spaced = " ".join(re.split(r"[\W_]+", text)).strip()
    readings = {}
    for spelling in _YEAR_FIRST + _DAY_FIRST + month_first + _MONTH_NAMED if spaced else ():
        with suppress(ValueError):
            readings[spelling] = datetime.date.strptime(spaced, spelling)
    return readings


def _split_off_last_field(stamps: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each stamp without its clock's last field, and that field as a number or NaN."""
    first_colon = np.strings.find(stamps, b":")
    second_colon = np.strings.find(stamps, b":", first_colon + 1, first_colon + 4)
    field_start = np.maximum(first_colon, second_colon) + 1
    head = np.strings.slice(stamps, 0, field_start)
    tail = np.strings.slice(stamps, field_start, None)
    suffix = np.strings.lstrip(tail, b"0123456789.,:")
    field_length = np.strings.str_len(tail) - np.strings.str_len(suffix)
    field: np.ndarray = np.strings.slice(tail, 0, field_length)

    characters = field.view(np.uint8)
    characters[(characters == ord(",")) | (characters == ord(":"))] = ord(".")  # decimal marks
    is_number = (np.strings.count(field, b".") <= 1) & np.strings.isdigit(field.astype("S1"))
    is_number &= np.strings.find(np.strings.add(field, b"."), b".") <= 2
    return np.strings.add(head, suffix), np.where(is_number, field, b"nan").astype(float)
