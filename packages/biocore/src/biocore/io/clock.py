"""A table's time column: the rate, the gaps and the start that its stamps imply."""

import datetime
import re
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from biocore.io.columns import Cells, is_blank
from biocore.io.contents import Contents
from biocore.io.limits import check_gaps
from biocore.io.stamps import NOT_A_TIME, TextStamps
from biocore.io.steps import BadRowError, Steps
from biocore.io.timeline import Timeline
from biocore.units import seconds_per

_USUAL_UNITS = (1, 1e-3, 1e-6, 1e-9)  # in seconds
_SLOWEST_PLAUSIBLE_HZ = 1
_FASTEST_PLAUSIBLE_HZ = 8000
_EARLIEST_UNIX_TIME = 3e8  # 1979
_LATEST_UNIX_TIME = 4e9  # 2096


class Clock:
    """Takes a time column chunk by chunk. One that `counts_samples` gives gaps but no rate."""

    def __init__(self, name: str, unit: str | None, *, counts_samples: bool = False) -> None:
        self._name = name
        self._counts_samples = counts_samples
        last_word = re.split(r"[\W_]|(?<=[a-z])(?=Ms$)", name)[-1]  # time_ms, timeMs
        self._seconds_per_unit = seconds_per(unit) or seconds_per(last_word)
        self._steps = Steps(name, counts_samples=counts_samples)
        self._text = TextStamps()
        self._origin: Any = None  # the first stamp, as a number
        self._first_date: datetime.datetime | None = None
        self._holds_numbers = True

    def add(self, stamps: Cells) -> None:
        """Take the next rows' stamps: numbers, text, dates or durations, some perhaps blank."""
        blank = is_blank(stamps)
        if not blank.any():
            self._steps.add(self._elapsed(stamps, blank))
            return
        times = np.full(len(stamps), np.nan)
        if not blank.all():
            times[~blank] = self._elapsed(stamps[~blank], blank)
        self._steps.add(times)

    def apply(self, contents: Contents) -> Contents:
        """Put the gaps into the channels, and give them this clock's rate if they have none."""
        n_channels = len(contents.channels)
        step = self._steps.step()
        missing = np.maximum(np.rint(np.divide(self._steps.gap_steps, step or np.inf)) - 1, 0)
        check_gaps(missing.sum() * n_channels, self._steps.n_rows * n_channels)
        timeline = Timeline.with_gaps(self._steps.n_rows, np.array(self._steps.gap_rows), missing)

        rate = contents.channels[0].rate
        if rate is None and step and not self._counts_samples:
            rate = self._rate(step)
            why_no_rate = (
                f"it states no sample rate: the time column {self._name!r} has no unit, "
                f"and its step of {step:g} does not settle one"
            )
            contents = replace(contents, why_no_rate=why_no_rate)
        start = self._start()
        metadata: dict[str, Any] = {} if start is None else {"start_time": start}
        return replace(
            contents,
            channels=[
                c._replace(rate=rate, n_samples=timeline.n_samples) for c in contents.channels
            ],
            read=partial(timeline.read, contents.read),
            metadata=metadata | {"warnings": self._text.notes} | contents.metadata,
        )

    def _elapsed(self, stamps: Cells, blank: np.ndarray) -> np.ndarray:
        """The time since the first stamp. Whole numbers stay so until then: ns overflow a float."""
        values = self._as_numbers(stamps)
        is_valid = np.isfinite(values) if values.dtype.kind == "f" else values != NOT_A_TIME
        if not is_valid.all():
            row = self._steps.n_rows + int(np.flatnonzero(~blank)[is_valid.argmin()])
            raise BadRowError(row, f"the time column {self._name!r} has no valid time")
        if self._origin is None:
            self._origin = values[0].item()
        return np.asarray(values - self._origin, float)

    def _as_numbers(self, stamps: Cells) -> np.ndarray:
        kind = stamps.dtype.kind
        if kind in "fiu":
            return np.asarray(stamps, float if kind == "f" else np.int64)
        self._holds_numbers = False
        self._seconds_per_unit = 1e-9
        if kind == "S":
            return self._from_text(stamps)
        import pandas as pd  # only here, so that an array of numbers does without it

        times = pd.Index(stamps).as_unit("ns")
        if kind == "M" and self._first_date is None:
            self._first_date = times[0].to_pydatetime(warn=False)
        return times.asi8

    def _from_text(self, stamps: np.ndarray) -> np.ndarray:
        import pandas as pd

        if self._origin is None:
            first = pd.to_datetime(stamps[0].decode().strip(), format="ISO8601", errors="coerce")
            self._first_date = None if pd.isna(first) else first.to_pydatetime(warn=False)
        if self._first_date is None:
            return self._text.read(stamps)
        texts = np.array([stamp.decode() for stamp in stamps.tolist()], object)
        dates = pd.to_datetime(texts, format="ISO8601", utc=True, errors="coerce", cache=False)
        return dates.as_unit("ns").asi8  # NaT is `NOT_A_TIME`

    def _rate(self, step: float) -> float | None:
        unit = self._seconds_per_unit or self._unix_time_unit() or _only_plausible_unit(step)
        if not unit:
            return None
        rate = 1 / (step * unit)
        # Rounded stamps cannot tell 360 from 359.97 Hz; the whole number is then the likelier.
        n_stretches = 1 + len(self._steps.gap_rows)
        doubt = self._steps.resolution * n_stretches / (step * self._steps.n_rows)
        is_whole = abs(rate - round(rate)) <= np.clip(doubt, 1e-7, 2e-3) * rate
        return float(round(rate) if is_whole else rate)

    def _unix_time_unit(self) -> float | None:
        """The unit in which the first stamp is a present-day Unix time, if there is one."""
        for unit in [self._seconds_per_unit] if self._seconds_per_unit else _USUAL_UNITS:
            if _EARLIEST_UNIX_TIME < (self._origin or 0) * unit < _LATEST_UNIX_TIME:
                return unit
        return None

    def _start(self) -> datetime.datetime | datetime.time | None:
        if not self._holds_numbers:
            return self._first_date or self._text.start
        unit = self._unix_time_unit()
        # A sensor's own clock, such as Polar's, counts from an epoch of its own.
        if not unit or "sensor" in self._name.lower() or self._origin * unit < 1e9:
            return None
        return datetime.datetime.fromtimestamp(self._origin * unit, datetime.UTC)


def _only_plausible_unit(step: float) -> float | None:
    units = [
        unit
        for unit in _USUAL_UNITS
        if _SLOWEST_PLAUSIBLE_HZ <= round(1 / (step * unit), 3) <= _FASTEST_PLAUSIBLE_HZ
    ]
    return units[0] if len(units) == 1 else None
