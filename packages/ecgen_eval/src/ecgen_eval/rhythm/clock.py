"""Clock times for the rows of recordings whose start is known."""

from collections.abc import Sequence

import pandas as pd

from biocore.io.assembly import Moment, later

_CLOCK_COLUMNS = {"start_time": "start_s", "stop_time": "stop_s"}


def with_clock_times(table: pd.DataFrame, start_times: Sequence[Moment | None]) -> pd.DataFrame:
    """Add `start_time` and `stop_time`, unless no recording has a start."""
    if all(start is None for start in start_times):
        return table
    starts = [start_times[record] for record in table.sample_idx]
    for column, seconds in _CLOCK_COLUMNS.items():
        times = [
            None if start is None else later(start, elapsed)
            for start, elapsed in zip(starts, table[seconds].round(3), strict=True)
        ]
        table[column] = pd.Series(times, index=table.index)
    return table
