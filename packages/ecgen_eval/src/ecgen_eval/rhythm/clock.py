"""Clock times for the rows of recordings whose start is known."""

import datetime
from collections.abc import Sequence

import numpy as np
import pandas as pd

type Start = datetime.datetime | datetime.time | None

_CLOCK_COLUMNS = {"start_time": "start_s", "stop_time": "stop_s"}


def with_clock_times(table: pd.DataFrame, start_times: Sequence[Start]) -> pd.DataFrame:
    """Add `start_time` and `stop_time`, unless no recording has a start."""
    if all(start is None for start in start_times):
        return table
    starts = [start_times[record] for record in table.sample_idx]
    for column, seconds in _CLOCK_COLUMNS.items():
        times = map(_later, starts, np.round(table[seconds], 3))
        table[column] = pd.Series(list(times), index=table.index)
    return table


def _later(start: Start, seconds: float) -> Start:
    """A start with no date gives times of day."""
    if start is None:
        return None
    elapsed = datetime.timedelta(seconds=seconds)
    if isinstance(start, datetime.time):
        return (datetime.datetime.combine(datetime.date.min, start) + elapsed).timetz()
    return start + elapsed
