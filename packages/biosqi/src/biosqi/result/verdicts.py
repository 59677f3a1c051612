"""The numbers of a result, from which its masks and tables are made."""

import datetime
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from biocore import SignalType
from biosqi.result.masks import NO_FAULTS, ChannelMask, Faults, FrameTable, channel_masks
from biosqi.window_table import WindowResult, WindowTable, same_fields


@dataclass(frozen=True, eq=False)
class ChannelGroup:
    """The verdicts on a recording's channels of one type, just as they would be alone.

    Attributes:
        channels: Their positions in the recording. The other fields count within the group.
        outliers: The reason for each channel, by name, that is bad beside the group's others.
    """

    channels: tuple[int, ...]
    windows: WindowTable
    frames: FrameTable
    faults: Faults = field(default_factory=lambda: NO_FAULTS)
    outliers: Mapping[str, str] = field(default_factory=dict)

    __eq__ = same_fields


@dataclass(frozen=True, eq=False)
class Verdicts:
    """The verdicts on one recording.

    Attributes:
        signal_type: The channels' common type, or `GENERIC` for a mix; see `channel_types`.
        windows: Builds a `WindowResult` when indexed; the numbers stay in arrays.
        groups: The windows, frames and faults of each type's channels.
        start_time: The first sample's clock time, where the file has one.
        offset_seconds: How far into its file or `Raw` the first sample lies.
        channel_numbers: Each channel's position in its file.
    """

    source: str | None
    signal_type: SignalType
    sample_rate: float
    channel_names: Sequence[str]
    n_samples: int
    window_seconds: float
    step_seconds: float
    threshold: float
    windows: Sequence[WindowResult]
    model_name: str
    warnings: Sequence[str] = ()
    groups: Sequence[ChannelGroup] = field(default=(), repr=False)
    start_time: datetime.datetime | datetime.time | None = None
    channel_numbers: Sequence[int] = ()
    offset_seconds: float = 0.0
    purpose: str = "shape"
    species: str = "human"

    __eq__ = same_fields

    @property
    def table(self) -> WindowTable:
        """The arrays behind `windows`."""
        if not isinstance(self.windows, WindowTable):
            raise TypeError("this needs a result from analyze or load_results")
        return self.windows

    @property
    def scores(self) -> np.ndarray:
        """The calibrated score of each window."""
        if isinstance(self.windows, WindowTable):
            return self.windows.scores.copy()
        return np.array([window.calibrated_score for window in self.windows], dtype=np.float64)

    @property
    def mask(self) -> np.ndarray:
        """Whether each window is usable."""
        return self.scores >= self.threshold

    @property
    def channel_scores(self) -> np.ndarray:
        """The calibrated scores as (windows, channels)."""
        return self.table.columns["calibrated_score"].copy()

    @cached_property
    def channel_types(self) -> tuple[SignalType, ...]:
        """The type that each channel was judged as."""
        if not self.groups:
            return (self.signal_type,) * len(self.channel_names)
        return tuple(group.windows.signal_type for group, _ in self._places)

    @property
    def faults(self) -> Faults:
        """The (channel, start, stop, state) of each stretch that fails at any threshold."""
        renumbered = [NO_FAULTS]
        for group in self.groups:
            columns, *others = group.faults.T
            renumbered.append(np.column_stack([np.take(group.channels, columns), *others]))
        return np.concatenate(renumbered)

    def group_of(self, channel: int) -> tuple[ChannelGroup, int]:
        """Return the group of the channel at a position, and its column there."""
        return self._places[channel]

    def own_windows(self, channel: int) -> tuple[WindowTable, int]:
        """Return the windows that the channel at a position was judged on, and its column there."""
        group, column = self.group_of(channel)
        return group.windows, column

    def channel_mask(self, channel: int) -> ChannelMask:
        """Return the mask of the channel at a position, as runs of one state."""
        return self.channel_masks[channel]

    @cached_property
    def channel_masks(self) -> list[ChannelMask]:
        """Every channel's mask, as runs of one state."""
        by_channel: dict[int, ChannelMask] = {}
        for group in self._judged_groups():
            masks = channel_masks(group.frames, group.faults, self.n_samples, self.threshold)
            by_channel.update(zip(group.channels, masks, strict=True))
        return [by_channel[channel] for channel in sorted(by_channel)]

    @cached_property
    def _places(self) -> list[tuple[ChannelGroup, int]]:
        by_channel = {}
        for group in self._judged_groups():
            for column, channel in enumerate(group.channels):
                by_channel[channel] = (group, column)
        return [by_channel[channel] for channel in sorted(by_channel)]

    def _judged_groups(self) -> Sequence[ChannelGroup]:
        if not self.groups:
            raise TypeError("this needs a result from analyze or load_results")
        return self.groups


def hidden_channel_warnings(windows: WindowTable) -> list[str]:
    """Name each channel that is unusable in windows that pass overall."""
    fails = windows.columns["calibrated_score"] < windows.threshold
    if len(windows.channel_names) == 1 or not fails.any():
        return []
    counts = fails[windows.scores >= windows.threshold].sum(axis=0).tolist()
    return [
        f"channel {name} is unusable in {count} of the windows that pass overall"
        for name, count in zip(windows.channel_names, counts, strict=True)
        if count
    ]
