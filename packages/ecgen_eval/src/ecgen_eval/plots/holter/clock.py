"""Times as the report prints them: by the clock where the file has a start, else as elapsed."""

import datetime
from dataclasses import dataclass

import numpy as np

_MINUTE = 60
_HOUR = 3600
_DAY = 86_400
_TICK_SECONDS = np.array(
    [1, 5, 10, 30, *(_MINUTE * n for n in (1, 5, 10, 30)), *(_HOUR * n for n in (1, 3, 6, 12))]
    + [_DAY * n for n in (1, 2, 7, 30)]
)
_MOST_TICKS = 10


@dataclass(frozen=True)
class Clock:
    """A recording's start, if known, and its duration in seconds."""

    start: datetime.datetime | datetime.time | None
    duration: float

    @property
    def name(self) -> str:
        """What its times are."""
        return "Elapsed time" if self.start is None else "Clock time"

    def start_text(self) -> str:
        """Return the start with its date, where the file has one."""
        if self.start is None:
            return "not stated, so times count from the first sample"
        return self.start.isoformat(timespec="seconds").replace("T", " ")

    def text(self, seconds: float, *, with_seconds: bool = True, separator: str = " ") -> str:
        """Return the time so many `seconds` in, with its day if the recording passes midnight."""
        day, of_day = divmod(int(self._start_of_day + seconds + 1e-6), _DAY)
        hours, of_hour = divmod(of_day, _HOUR)
        time = f"{hours:02}:{of_hour // _MINUTE:02}"
        if with_seconds:
            time += f":{of_hour % _MINUTE:02}"
        passes_midnight = self._start_of_day + self.duration > _DAY
        return f"{self._day_text(day)}{separator}{time}" if passes_midnight else time

    def ticks(self) -> tuple[np.ndarray, list[str]]:
        """Return round times within the recording, in seconds from its start, and their labels."""
        step = _TICK_SECONDS[np.argmax(self.duration <= _MOST_TICKS * _TICK_SECONDS)]
        seconds = np.arange(-self._start_of_day % step, self.duration + 1e-6, step)
        labels = [self.text(tick, with_seconds=step < _MINUTE, separator="\n") for tick in seconds]
        return seconds, labels

    @property
    def _start_of_day(self) -> float:
        if self.start is None:
            return 0.0
        seconds = self.start.second + self.start.microsecond / 1e6
        return _HOUR * self.start.hour + _MINUTE * self.start.minute + seconds

    def _day_text(self, day: int) -> str:
        if isinstance(self.start, datetime.datetime):
            return f"{self.start + datetime.timedelta(days=day):%d %b}"
        return f"day {day + 1}"


def duration_text(seconds: float) -> str:
    """Return a length of time in its two largest units.

    >>> [duration_text(seconds) for seconds in (2.44, 95, 86_400)]
    ['2.4 s', '1 min 35 s', '24 h 00 min']
    """
    if seconds < _MINUTE:
        return f"{seconds:.1f} s"
    if round(seconds) < _HOUR:
        minutes, rest = divmod(round(seconds), _MINUTE)
        return f"{minutes} min {rest:02} s"
    hours, minutes = divmod(round(seconds / _MINUTE), _MINUTE)
    return f"{hours} h {minutes:02} min"
