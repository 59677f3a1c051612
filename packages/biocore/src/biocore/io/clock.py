"""A table's time column: the rate, the gaps and the start that its stamps imply."""

import datetime
import re
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from biocore.io.contents import Contents
from biocore.io.limits import check_gaps
from biocore.io.timeline import Timeline

_UNITS = {
    "s|secs?|seconds?|sek(unden)?": 1.0,
    "ms|msecs?|milli(sec(ond)?)?s?": 1e-3,
    "[uµμ]s|usecs?|micro(sec(ond)?)?s?": 1e-6,
    "ns|nano(sec(ond)?)?s?": 1e-9,
    "mins?|minutes?": 60.0,
    "h|hrs|hours?": 3600.0,
}
_PLAUSIBLE_HZ = (1, 8000)
_EPOCH_SECONDS = (3e8, 4e9)  # the years 1979 to 2096
_DAY_NS = 86_400 * 10**9
_TIME_OF_DAY = re.compile(r"\[?(?:(\d+):)?(\d+):(\d+(?:[.,]\d+)?)\]?")


class BadRowError(ValueError):
    """A fault at a row of the table, counted from 0; a text reader knows which line that is."""

    def __init__(self, row: int, fault: str) -> None:
        super().__init__(f"row {row + 1}: {fault}")
        self.row, self.fault = row, fault


def seconds_per(unit: str | None) -> float | None:
    """Return the seconds in a unit of time, or `None` if it is not one."""
    return next((seconds for pattern, seconds in _UNITS.items() if re.fullmatch(pattern, (unit or "").lower())), None)


class Clock:
    """Takes a time column chunk by chunk and keeps only its ends and gaps.

    The median step is wrong when stamps are rounded or repeated, and the whole span when samples were dropped. So the
    gaps are found first, and the rate comes from the spans between them.
    """

    def __init__(self, name: str, unit: str | None, *, counts_samples: bool = False) -> None:
        self._name, self._counts_samples = name, counts_samples
        self._seconds = (
            seconds_per(unit)
            or seconds_per(re.split(r"[\W_]", name)[-1])
            or seconds_per(name[-2:] if name[-2:] == "Ms" else "")
        )
        self._origin: Any = None
        self._start: datetime.datetime | datetime.time | None = None
        self._n, self._last, self._longest_step, self._resolution = 0, 0.0, np.inf, 0.0
        self._ticks: list[tuple[int, float]] = []  # the first and the latest row at which the stamp moved on
        self._gaps: list[np.ndarray] = []  # (row after the gap, step across it)
        self._wraps_daily = False

    def add(self, stamps: np.ndarray | pd.Series) -> None:
        """Take the next rows' stamps: numbers, clock times or dates."""
        times = self._elapsed(pd.Series(stamps))
        steps = np.diff(times, prepend=self._last if self._n else times[0])
        if self._wraps_daily:
            steps[steps < -_DAY_NS / 2] += _DAY_NS
        if not self._n and len(steps) > 1:
            self._longest_step, self._resolution = (1.5, 0.0) if self._counts_samples else _step_limits(steps[1:])
        if (back := np.flatnonzero(steps < -min(self._longest_step, np.abs(steps).max()) / 2)).size:
            raise BadRowError(self._n + back[0], f"the time column {self._name!r} runs backwards")
        # One late stamp makes a long step and a short one; a gap leaves the time ahead for good.
        long = np.flatnonzero(steps > self._longest_step)
        around = np.pad(steps, 1, mode="edge")
        long = long[np.minimum(around[long], around[long + 2]) + steps[long] > 1.6 * self._longest_step]
        self._gaps.append(np.stack([self._n + long, steps[long]], axis=1))
        steps[long] = 0
        moved, elapsed = np.flatnonzero(steps > 0), np.cumsum(steps) + (self._ticks[-1][1] if self._ticks else 0)
        if moved.size:
            self._ticks = [
                *(self._ticks[:1] or [(self._n + moved[0], elapsed[moved[0]])]),
                (self._n + moved[-1], elapsed[moved[-1]]),
            ]
        self._n, self._last = self._n + len(times), times[-1]

    def apply(self, contents: Contents) -> Contents:
        """Put the gaps into stored channels, and give them this clock's rate unless they have one."""
        rows, lengths = np.concatenate(self._gaps).T
        step, rate = self._step(rows), contents.channels[0].rate
        lengths = np.maximum(np.rint(lengths / step) - 1, 0) if step else 0 * lengths
        check_gaps(lengths.sum() * len(contents.channels), self._n * len(contents.channels))
        timeline = Timeline.with_gaps(self._n, rows, lengths)
        if rate is None and step and not self._counts_samples:
            rate = self._rate(step)
        start = self._start or self._epoch_start()
        return Contents(
            [replace(channel, rate=rate, n_samples=timeline.n_samples) for channel in contents.channels],
            lambda indices, first, last: timeline.read(contents.read, list(indices), first, last),
            ({"start_time": start} if start else {}) | contents.metadata,
        )

    def _step(self, gap_rows: np.ndarray) -> float:
        """The mean step outside the gaps, or 0 if the stamps never move."""
        if not self._ticks:
            return 0.0
        (first, begin), (last, end) = self._ticks
        if first == last:
            first, begin = 0, 0.0
        return (end - begin) / (last - first - np.count_nonzero((gap_rows > first) & (gap_rows <= last)))

    def _rate(self, step: float) -> float:
        units = [self._seconds or self._epoch_unit()]
        if not units[0]:
            units = [
                unit
                for unit in (1, 1e-3, 1e-6, 1e-9)
                if _PLAUSIBLE_HZ[0] <= round(1 / (step * unit), 3) <= _PLAUSIBLE_HZ[1]
            ]
        if len(units) != 1:
            raise ValueError(
                f"the time column {self._name!r} has no unit, and its step of {step:g} does not settle one; "
                "give the rate with sample_rate= (--sample-rate)"
            )
        rate = 1 / (step * units[0])
        # Rounded stamps cannot tell 360 from 359.97 Hz; the whole number is then the likelier.
        doubt = min(max(self._resolution * (1 + sum(map(len, self._gaps))) / (step * self._n), 1e-7), 2e-3)
        return float(round(rate)) if abs(rate - round(rate)) <= doubt * rate else rate

    def _epoch_unit(self) -> float:
        """The unit in which the first stamp is a present-day Unix time, or 0."""
        units = [self._seconds] if self._seconds else [1, 1e-3, 1e-6, 1e-9]
        return next((unit for unit in units if _EPOCH_SECONDS[0] < self._origin * unit < _EPOCH_SECONDS[1]), 0)

    def _epoch_start(self) -> datetime.datetime | None:
        # A sensor's own clock, such as Polar's, counts from an epoch of its own.
        seconds = self._origin * self._epoch_unit() if "sensor" not in self._name.lower() else 0
        return datetime.datetime.fromtimestamp(seconds, datetime.UTC) if seconds > 1e9 else None

    def _elapsed(self, stamps: pd.Series) -> np.ndarray:
        if stamps.dtype.kind not in "fiu":
            self._seconds, stamps = 1e-9, self._nanoseconds(stamps)
        if (bad := np.flatnonzero(~np.isfinite(stamps.to_numpy(float)))).size:
            raise BadRowError(self._n + bad[0], f"the time column {self._name!r} has no valid time")
        values = stamps.to_numpy(
            np.int64 if stamps.dtype.kind in "iu" else float
        )  # ns stamps overflow a float's digits
        self._origin = values[0].item() if self._origin is None else self._origin
        return (values - self._origin).astype(float)

    def _nanoseconds(self, stamps: pd.Series) -> pd.Series:
        if stamps.dtype.kind == "m":
            return stamps.dt.total_seconds() * 1e9
        first = str(stamps.iloc[0]).strip(" '\"")
        if clock := _TIME_OF_DAY.fullmatch(first):
            from biocore.io.time_of_day import to_seconds  # it needs numba, which other clocks do not

            seconds = pd.Series(to_seconds(stamps))
            self._wraps_daily = True
            if not self._n and clock[1] and 0 < seconds.iloc[0] < 86_400:
                self._start = (datetime.datetime.min + datetime.timedelta(seconds=seconds.iloc[0])).time()
            return seconds * 1e9
        if stamps.dtype.kind != "M" and not re.match(r"\d{4}-\d\d-\d\d", first):
            # 01/02/2024 is one of two dates, so only the time of day is taken.
            return self._nanoseconds(_time_of_day(stamps))
        dates = (
            stamps if stamps.dtype.kind == "M" else pd.to_datetime(stamps, format="ISO8601", utc=True, errors="coerce")
        )
        dates = dates.where(dates.dt.year.between(pd.Timestamp.min.year + 1, pd.Timestamp.max.year - 1))
        if not self._n and pd.notna(dates.iloc[0]):
            self._start = pd.Timestamp(first).floor("us").to_pydatetime()
        nanoseconds = dates.dt.as_unit("ns").astype("int64")
        return nanoseconds.where(dates.notna()) if dates.hasnans else nanoseconds


def _time_of_day(stamps: pd.Series) -> pd.Series:
    parts = stamps.astype(str).str.extract(r"(?i)(\d?\d)(:\d\d:\d\d(?:[.,]\d+)?)\s*([ap]m)?")
    if parts[0].hasnans:
        raise ValueError(f"the time {stamps[parts[0].isna()].iloc[0]!r} is not understood")
    hours, half = parts[0].astype(int), parts[2].fillna("").str.lower()
    return hours.where(half == "", hours % 12 + 12 * (half == "pm")).astype(str) + parts[1]


def _step_limits(steps: np.ndarray) -> tuple[float, float]:
    """The longest step that is no gap, and how coarse the stamps are."""
    steps = steps[:65_536]
    if not (steps > 0).any():
        return np.inf, 0.0
    usual = np.quantile(steps, 0.5, method="lower")
    if usual <= 0 or np.mean(steps < 0.6 * usual) > 0.005:  # a computer's clock, which stamps in bursts
        burst = np.quantile(steps[steps > 0], 0.98, method="lower")
        return 3.5 * burst, burst
    spans = np.convolve(steps, np.ones(min(32, len(steps))), "valid")
    is_rounding = (
        np.mean(steps > 1.4 * usual) > 0.02
        and len(steps) > 64
        and np.ptp(np.quantile(spans, [0.1, 0.9])) <= 1.01 * usual
    )
    longest = (2.5 if is_rounding else 1.55) * usual
    return longest, np.ptp(steps[steps <= longest])
