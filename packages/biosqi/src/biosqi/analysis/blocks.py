"""Taking recordings through a scorer: a long one block by block, and short ones side by side."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from biocore import Recording, progress
from biocore.convert.sources import AnyRecording
from biocore.parallel import thread_map
from biosqi.analysis.faults import join_stretches, unassessed_faults
from biosqi.analysis.scorer import ScoredBlock, TypeScorer, equal_shares
from biosqi.result.masks import NO_FAULTS, FrameTable
from biosqi.result.verdicts import ChannelGroup
from biosqi.window_table import WindowTable

VALUES_PER_BLOCK = 1 << 20
_LEAST_WINDOWS_PER_BLOCK = 4  # each block reads its first window's overlap again


def score_group(recording: AnyRecording, scorer: TypeScorer) -> ChannelGroup:
    """Judge one type's channels from end to end, holding only a few blocks of samples at a time."""
    n_samples = recording.n_samples
    n_windows = scorer.grid.count(n_samples, scorer.options.include_partial)
    n_channels = len(scorer.channels)
    if not n_windows:
        windows = scorer.empty_table()
        faults = unassessed_faults(windows.spans, n_channels, 0, n_samples)
        return ChannelGroup(scorer.channels, windows, FrameTable.unjudged(n_channels), faults)

    frames: list[FrameTable] = []
    stretches = []
    for block in _scored_blocks(recording, scorer):
        if not frames:
            windows = _table_with_room(block.windows, n_windows)
        if windows is not block.windows:
            _copy_into(windows, block.windows)
        frames.append(block.frames)
        stretches.append(block.stretches)
    faults = join_stretches(np.concatenate(stretches), scorer.grid)
    if scorer.grid.step > scorer.grid.length or not scorer.options.include_partial:
        faults = np.vstack([faults, unassessed_faults(windows.spans, n_channels, 0, n_samples)])
    return ChannelGroup(scorer.channels, windows, FrameTable.join([*frames, block.tail]), faults)


def stack(recordings: Sequence[AnyRecording]) -> Recording:
    """Return short recordings of one rate, length and type as the channels of one."""
    first = recordings[0]
    return Recording(
        np.concatenate([recording.read(0, first.n_samples) for recording in recordings]),
        first.sample_rate,
        [name for recording in recordings for name in recording.channel_names],
        first.signal_type,
        units=[unit for recording in recordings for unit in recording.units],
    )


def unstack(group: ChannelGroup, first: int, count: int) -> ChannelGroup:
    """Return the verdicts on `count` channels of a stack, from position `first` on."""
    own = slice(first, first + count)
    windows = replace(
        group.windows,
        columns={key: column[:, own] for key, column in group.windows.columns.items()},
        channel_names=group.windows.channel_names[own],
    )
    frames = FrameTable(group.frames.starts, group.frames.scores[own], group.frames.causes[own])
    faults = NO_FAULTS
    if len(group.faults):
        channels, *_ = group.faults.T
        is_own = (channels >= own.start) & (channels < own.stop)
        faults = group.faults[is_own] - np.array([first, 0, 0, 0])
    return ChannelGroup(tuple(range(count)), windows, frames, faults)


def _scored_blocks(recording: AnyRecording, scorer: TypeScorer) -> Iterator[ScoredBlock]:
    grid = scorer.grid
    n_samples = recording.n_samples
    n_full = grid.n_full(n_samples)

    def score(windows: range) -> ScoredBlock:
        stop = min(windows[-1] * grid.step + grid.length, n_samples)
        data = recording.read(windows.start * grid.step, stop)
        return scorer.score(scorer.own_channels(data), windows.start)

    values_per_window = grid.step * recording.n_channels
    windows_per_block = max(VALUES_PER_BLOCK / values_per_window, _LEAST_WINDOWS_PER_BLOCK)
    shares = equal_shares(n_full, windows_per_block, scorer.options.n_jobs)
    for windows, block in zip(
        shares, thread_map(score, shares, scorer.options.n_jobs), strict=True
    ):
        yield block
        progress.report("scoring", windows.stop, n_full)
    if scorer.options.include_partial and grid.has_partial(n_samples):
        yield score(range(n_full, n_full + 1))


def _table_with_room(first: WindowTable, n_windows: int) -> WindowTable:
    """Return a table to fill in. Joining the blocks at the end would hold every number twice."""
    if len(first) == n_windows:
        return first
    shape = (n_windows, len(first.channel_names))
    columns = {key: np.full(shape, np.nan) for key in first.columns}
    return replace(first, bounds=np.empty((n_windows, 3), np.int64), columns=columns)


def _copy_into(table: WindowTable, block: WindowTable) -> None:
    index, *_ = block.bounds.T
    rows = slice(index[0], index[-1] + 1)
    table.bounds[rows] = block.bounds
    for key, column in block.columns.items():
        table.columns[key][rows] = column
