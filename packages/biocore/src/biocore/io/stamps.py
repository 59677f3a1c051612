"""Times written as text, such as `13:05:59.25`, `[5:59,250]`, `2024-03-01T13:05:59+01:00` or `3/1/24 1:05:59 PM`.

From row to row only the seconds change. A kernel reads those, so that few stamps need to be parsed in full.
"""

import datetime
import re

import numpy as np
import pandas as pd

from biocore.compiled import kernel

_ISO_DATE = re.compile(r"\d{4}-\d\d-\d\d")
_ELAPSED = re.compile(r"\[?(?:(\d{1,5}):)?(\d{1,6}):(\d\d?(?:[.,]\d+)?)()\]?")
_TIME_OF_DAY = re.compile(r"(?i)(\d?\d):(\d\d):(\d\d(?:[.,]\d+)?)\s*([ap]m)?")
_NOT_A_TIME = np.iinfo(np.int64).min
_ZERO, _NINE, _COLON, _POINT, _COMMA = b"09:.,"


def to_times(stamps: np.ndarray) -> np.ndarray:
    """Turn bytes into `datetime64[ns]` in UTC, or `timedelta64[ns]` since midnight; NaT where they are invalid.

    Only ISO dates count: 01/02/2024 is one of two, so there only the time of day is taken.
    """
    seconds, changed = _read_seconds(
        np.require(stamps, requirements=["C", "W"]).view(np.uint8).reshape(len(stamps), -1)
    )
    seconds, rows = seconds.view("m8[ns]"), np.flatnonzero(changed)
    texts = [_text(stamp) for stamp in stamps[rows]]
    if _ISO_DATE.match(texts[0]):
        dates = pd.to_datetime(texts, format="ISO8601", utc=True, errors="coerce")
        whole = in_nanoseconds(dates.tz_localize(None).to_numpy())
    else:
        whole = np.array([_since_midnight(text) for text in texts]).view("m8[ns]")
    return np.repeat(whole - seconds[rows], np.diff(rows, append=len(stamps))) + seconds


def in_nanoseconds(dates: np.ndarray) -> np.ndarray:
    """Return `datetime64[ns]`, with NaT for the years that it cannot hold."""
    fits = np.abs(dates.astype("M8[Y]").view(np.int64) + 0.5) < 290
    return np.where(fits, dates, np.datetime64("NaT", "s")).astype("M8[ns]")


def start_of(stamp: bytes) -> datetime.datetime | datetime.time | None:
    """Return the moment that a valid first stamp names, or `None` if the stamps count from the start."""
    if _ISO_DATE.match(text := _text(stamp)):
        return pd.Timestamp(text).floor("us").to_pydatetime()
    since = datetime.timedelta(microseconds=_since_midnight(text) // 1000)
    return (
        (datetime.datetime.min + since).time()
        if text.count(":") > 1 and since and not since.days
        else None
    )


def _text(stamp: bytes) -> str:
    return stamp.decode(errors="replace").strip(" '\"").replace(",", ".")


def _since_midnight(text: str) -> int:
    if not (clock := _ELAPSED.fullmatch(text) or _TIME_OF_DAY.search(text)):
        return _NOT_A_TIME
    hours, half = int(clock[1] or 0), (clock[4] or "").lower()
    hours = hours % 12 + 12 * (half == "pm") if half else hours
    return 60 * 10**9 * (60 * hours + int(clock[2])) + round(float(clock[3]) * 1e9)


@kernel
def _read_seconds(rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each row's seconds in ns, and whether anything else in it differs from the row before."""
    seconds, changed, width = (
        np.zeros(len(rows), np.int64),
        np.zeros(len(rows), np.bool_),
        rows.shape[1],
    )
    start = last_stop = width
    for k in range(len(rows)):
        row, last, differs = rows[k], rows[max(k - 1, 0)], k == 0
        for i in range(start):
            differs |= row[i] != last[i]
        start = _find_seconds(row) if differs else start
        stop, value, unit = start, 0, 1_000_000_000
        while stop < min(width, start + 2) and _ZERO <= row[stop] <= _NINE:
            value, stop = 10 * value + (row[stop] - _ZERO) * unit, stop + 1
        differs |= stop == start < width
        if (
            stop + 1 < width
            and (row[stop] == _POINT or row[stop] == _COMMA)
            and _ZERO <= row[stop + 1] <= _NINE
        ):
            stop += 1
            while stop < width and _ZERO <= row[stop] <= _NINE:
                unit //= 10
                value, stop = value + (row[stop] - _ZERO) * unit, stop + 1
        for i in range(width - max(stop, last_stop)):
            differs |= row[stop + i] != last[last_stop + i]
            if not row[stop + i]:
                break
        seconds[k], changed[k], last_stop = value, differs, stop
    return seconds, changed


@kernel
def _find_seconds(row: np.ndarray) -> int:
    """Where the seconds start, or the row's length. After a date, two fields are hours and minutes."""
    i, numbers = 0, 0
    while i < len(row) and row[i] != _COLON:
        numbers += _ZERO <= row[i] <= _NINE and not (i and _ZERO <= row[i - 1] <= _NINE)
        i += 1
    second = i + 1
    while second < len(row) and _ZERO <= row[second] <= _NINE:
        second += 1
    if second < len(row) and row[second] == _COLON:
        return second + 1
    return min(i + 1, len(row)) if numbers == 1 else len(row)
