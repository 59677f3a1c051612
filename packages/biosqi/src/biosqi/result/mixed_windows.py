"""One run of windows for channels of several types, each of which has windows of its own."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from biocore import SignalType
from biosqi.causes import CAUSES
from biosqi.window_table import VERDICT_COLUMNS, ChannelResult, WindowTable

_NO_WINDOW = {"score": 0, "calibrated_score": 0, "vetoed": 1, "cause": CAUSES.index("too_short")}


@dataclass(frozen=True, eq=False, repr=False)
class MixedWindowTable(WindowTable):
    """The windows of one type, in each of which every channel reports its nearest own window.

    Attributes:
        sources: Each channel's own table, and its column there.
        own_window: The position in that table of the window reported, as (windows, channels).
    """

    sources: tuple[tuple[WindowTable, int], ...]
    own_window: np.ndarray

    def channel(self, window: int, channel: int) -> ChannelResult:
        """Build one channel's result in one window, both given by position."""
        table, column = self.sources[channel]
        if len(table):
            return table.channel(self.own_window[window, channel], column)
        return ChannelResult(self.channel_names[channel], 0.0, 0.0, (), {}, False, "too_short")

    def _over_channels(self, scores: np.ndarray) -> np.ndarray:
        counts = [table.signal_type is not SignalType.AUX for table, _ in self.sources]
        return super()._over_channels(scores[..., counts])


def mix_windows(
    leading: WindowTable, tables: Sequence[WindowTable], channels: Sequence[Sequence[int]]
) -> WindowTable:
    """Report every channel in the windows of `leading`.

    Args:
        leading: The windows to report.
        tables: Each type's own windows.
        channels: For each of `tables`, its channels' positions in the recording.
    """
    if len(tables) == 1:
        return leading
    shape = (len(leading), sum(map(len, channels)))
    columns = {key: np.full(shape, _NO_WINDOW[key], np.float64) for key in VERDICT_COLUMNS}
    own_window = np.zeros(shape, np.intp)
    source_of: dict[int, tuple[WindowTable, int]] = {}
    for table, positions in zip(tables, channels, strict=True):
        source_of |= {position: (table, column) for column, position in enumerate(positions)}
        if len(table):
            nearest = table.nearest(leading.centres)
            own_window[:, positions] = nearest[:, None]
            for key, column in columns.items():
                column[:, positions] = table.columns[key][nearest]
    sources = tuple(source_of[position] for position in sorted(source_of))
    return MixedWindowTable(
        bounds=leading.bounds,
        columns=columns,
        channel_names=tuple(table.channel_names[column] for table, column in sources),
        signal_type=leading.signal_type,
        sample_rate=leading.sample_rate,
        model=leading.model,
        threshold=leading.threshold,
        aggregate=leading.aggregate,
        sources=sources,
        own_window=own_window,
    )
