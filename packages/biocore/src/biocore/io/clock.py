"""A table's time column: the rate, the gaps and the start that its stamps imply."""

import datetime
import re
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


class BadRowError(ValueError):
    """A fault at a row of the table, counted from 0; a text reader knows which line that is."""

    def __init__(self, row: int, fault: str) -> None:
        super().__init__(f"row {row + 1}: {fault}")
        self.row, self.fault = row, fault


def seconds_per(unit: str | None) -> float | None:
    """Return the seconds in a unit of time, or `None` if it is not one."""
    return next(
        (
            seconds
            for pattern, seconds in _UNITS.items()
            if re.fullmatch(pattern, (unit or "").lower())
        ),
        None,
    )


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
        self._ticks: list[
            tuple[int, float]
        ] = []  # the first and the latest row at which the stamp moved on
        self._gaps: list[np.ndarray] = []  # (row after the gap, step across it)
        self._wraps_daily = False

    def add(self, stamps: np.ndarray | pd.Series) -> None:
        """Take the next rows' stamps: numbers, clock times or dates."""
        times = self._elapsed(pd.Series(stamps, copy=False))
        steps = np.diff(times, prepend=self._last if self._n else times[0])
        if self._wraps_daily:
            steps[steps < -_DAY_NS / 2] += _DAY_NS
        if not self._n and len(steps) > 1:
            self._longest_step, self._resolution = (
                (1.5, 0.0) if self._counts_samples else _step_limits(steps[1:])
            )
        least, most = steps.min(), steps.max()
        if least < (back := -min(self._longest_step, max(most, -least)) / 2):
            raise BadRowError(
                self._n + int(np.argmax(steps < back)),
                f"the time column {self._name!r} runs backwards",
            )
        # One late stamp makes a long step and a short one; a gap leaves the time ahead for good.
        long = np.flatnonzero(steps > self._longest_step)
        neighbour = np.minimum(steps.take(long - 1, mode="clip"), steps.take(long + 1, mode="clip"))
        long = long[neighbour + steps[long] > 1.6 * self._longest_step]
        self._gaps.append(np.stack([self._n + long, steps[long]], axis=1))
        steps[long] = 0
        if (moved := steps > 0).any():
            before = self._ticks[-1][1] if self._ticks else 0
            ends = moved.argmax(), len(moved) - 1 - moved[::-1].argmax()
            first, latest = ((self._n + int(row), before + steps[: row + 1].sum()) for row in ends)
            self._ticks = [self._ticks[0] if self._ticks else first, latest]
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
            [
                channel._replace(rate=rate, n_samples=timeline.n_samples)
                for channel in contents.channels
            ],
            lambda indices, first, last: timeline.read(contents.read, list(indices), first, last),
            ({"start_time": start} if start else {}) | contents.metadata,
            has_header_rate=False,
            why_no_rate=f"it states no sample rate, and its column {self._name!r} has no unit that settles one",
        )

    def _step(self, gap_rows: np.ndarray) -> float:
        """The mean step outside the gaps, or 0 if the stamps never move."""
        if not self._ticks:
            return 0.0
        (first, begin), (last, end) = self._ticks
        if first == last:
            first, begin = 0, 0.0
        return (end - begin) / (
            last - first - np.count_nonzero((gap_rows > first) & (gap_rows <= last))
        )

    def _rate(self, step: float) -> float | None:
        units = [self._seconds or self._epoch_unit()]
        if not units[0]:
            units = [
                unit
                for unit in (1, 1e-3, 1e-6, 1e-9)
                if _PLAUSIBLE_HZ[0] <= round(1 / (step * unit), 3) <= _PLAUSIBLE_HZ[1]
            ]
        if len(units) != 1:
            return None
        rate = 1 / (step * units[0])
        # Rounded stamps cannot tell 360 from 359.97 Hz; the whole number is then the likelier.
        doubt = min(
            max(self._resolution * (1 + sum(map(len, self._gaps))) / (step * self._n), 1e-7), 2e-3
        )
        return float(round(rate)) if abs(rate - round(rate)) <= doubt * rate else rate

    def _epoch_unit(self) -> float:
        """The unit in which the first stamp is a present-day Unix time, or 0."""
        units = [self._seconds] if self._seconds else [1, 1e-3, 1e-6, 1e-9]
        return next(
            (unit for unit in units if _EPOCH_SECONDS[0] < self._origin * unit < _EPOCH_SECONDS[1]),
            0,
        )

    def _epoch_start(self) -> datetime.datetime | None:
        # A sensor's own clock, such as Polar's, counts from an epoch of its own.
        seconds = self._origin * self._epoch_unit() if "sensor" not in self._name.lower() else 0
        return datetime.datetime.fromtimestamp(seconds, datetime.UTC) if seconds > 1e9 else None

    def _elapsed(self, stamps: pd.Series) -> np.ndarray:
        is_number = stamps.dtype.kind in "fiu"
        values = _as_numbers(stamps) if is_number else _as_times(stamps)
        if not (valid := np.isfinite(values)).all():
            raise BadRowError(
                self._n + int(valid.argmin()), f"the time column {self._name!r} has no valid time"
            )
        if not is_number:
            if not self._n:
                self._seconds, self._start = 1e-9, _start(stamps)
                self._wraps_daily = (
                    values.dtype.kind == "m" and stamps.dtype.kind != "m"
                )  # times of day, not durations
            values = values.view(np.int64)
        self._origin = values[0].item() if self._origin is None else self._origin
        return np.subtract(values, self._origin, out=np.empty(len(values)))


def _as_times(stamps: pd.Series) -> np.ndarray:
    from biocore.io.stamps import in_nanoseconds, to_times  # it needs numba, which numbers do not

    if stamps.dtype.kind == "M":
        return in_nanoseconds(stamps.to_numpy(f"M8[{stamps.dt.unit}]"))
    return stamps.to_numpy("m8[ns]") if stamps.dtype.kind == "m" else to_times(_as_bytes(stamps))


def _as_numbers(stamps: pd.Series) -> np.ndarray:
    is_whole = (
        stamps.dtype.kind in "iu" and not stamps.hasnans
    )  # ns stamps overflow a float's digits
    return stamps.to_numpy(np.int64 if is_whole else float)


def _as_bytes(stamps: pd.Series) -> np.ndarray:
    return np.asarray(stamps.to_numpy(), "S")


def _start(stamps: pd.Series) -> datetime.datetime | datetime.time | None:
    from biocore.io.stamps import start_of

    return (
        None if stamps.dtype.kind == "m" else start_of(_as_bytes(stamps.iloc[:1].astype(object))[0])
    )


def _step_limits(steps: np.ndarray) -> tuple[float, float]:
    """The longest step that is no gap, and how coarse the stamps are."""
    steps = steps[:65_536]
    if not (steps > 0).any():
        return np.inf, 0.0
    usual = np.quantile(steps, 0.5, method="lower")
    if (
        usual <= 0 or np.mean(steps < 0.6 * usual) > 0.005
    ):  # a computer's clock, which stamps in bursts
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
