"""Scoring a block of one type's channels. Whole recordings, files and streams all come here."""

import math
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from biocore import SignalType
from biocore.convert.sources import AnyRecording
from biocore.parallel import count_jobs, thread_map
from biosqi.analysis.settings import Options
from biosqi.analysis.verdict import Judge, Judgement
from biosqi.result.masks import NO_FAULTS, FrameTable
from biosqi.window_table import VERDICT_COLUMNS, WindowTable
from biosqi.windowing import Grid

_SAMPLES_PER_BATCH = 700_000  # makes Python's share small, and still fits the processor's cache
_LEAST_SAMPLES_PER_ROW = 1500  # the filtered copies of a slow signal are longer than the signal


class ScoredBlock(NamedTuple):
    """The verdicts on successive windows. Positions count from the recording's first sample.

    Attributes:
        frames: Each sample's frame in the window whose centre is nearest.
        tail: The last window's later frames, which count only if no window follows it.
        stretches: The (channel, start, stop, mark) of the faulty samples that each window saw.
    """

    windows: WindowTable
    frames: FrameTable
    tail: FrameTable
    stretches: np.ndarray


class TypeScorer:
    """Judges those `channels` of a recording, by position, that are of one signal type."""

    def __init__(
        self,
        recording: AnyRecording,
        channels: Sequence[int],
        signal_type: SignalType,
        options: Options,
    ) -> None:
        self.channels = tuple(channels)
        self.signal_type = signal_type
        self.options = options
        self.names = tuple(recording.channel_names[channel] for channel in channels)
        self.sample_rate = recording.sample_rate
        self.profile = options.profile_for(signal_type)
        self.window_seconds = options.window_seconds or self.profile.window_seconds
        usual_step = self.window_seconds * self.profile.step_seconds / self.profile.window_seconds
        self.step_seconds = options.step_seconds or usual_step
        self.grid = self._make_grid()
        self.judge = Judge(
            self.profile,
            self.sample_rate,
            self.names,
            [recording.units[channel] for channel in channels],
            options.model_for(signal_type),
            options.purpose,
        )

    def own_channels(self, data: np.ndarray) -> np.ndarray:
        """Return this type's rows of (channels, samples), copying only if there are others."""
        return data if len(data) == len(self.channels) else data[list(self.channels)]

    def score(self, data: np.ndarray, first_window: int) -> ScoredBlock:
        """Judge the whole windows in `data`, or else all of it as a partial window.

        Args:
            data: This type's (channels, samples), from the start of a window on.
            first_window: That window's index.
        """
        windows = cut_windows(data, self.grid)
        n_windows, n_channels, length = windows.shape
        index = np.arange(first_window, first_window + n_windows)
        starts = index * self.grid.step
        judgement = self._judge_rows(windows)
        values = np.array(list(judgement.columns.values()), np.float64)
        columns = dict(
            zip(judgement.columns, values.reshape(-1, n_windows, n_channels), strict=True)
        )
        table = self.table(np.array([index, starts, starts + length]).T, columns)
        frames, tail = self._nearest_frames(judgement, starts)
        return ScoredBlock(table, frames, tail, self._place_stretches(judgement.stretches, starts))

    def table(self, bounds: np.ndarray, columns: dict[str, np.ndarray]) -> WindowTable:
        """Return the table that holds these numbers; see `WindowTable`."""
        return WindowTable(
            bounds,
            columns,
            self.names,
            self.signal_type,
            self.sample_rate,
            self.judge.model,
            self.options.threshold,
            self.options.aggregate,
        )

    def empty_table(self) -> WindowTable:
        """Return a table of no windows."""
        columns = dict.fromkeys(VERDICT_COLUMNS, np.empty((0, len(self.channels))))
        return self.table(np.empty((0, 3), np.int64), columns)

    def _make_grid(self) -> Grid:
        """A default shorter than a sample, as for a reading a minute, becomes one sample."""
        one_sample = 1 / self.sample_rate
        return Grid.from_seconds(
            self.sample_rate,
            self.options.window_seconds or max(self.window_seconds, one_sample),
            self.options.step_seconds or max(self.step_seconds, one_sample),
        )

    def _judge_rows(self, windows: np.ndarray) -> Judgement:
        """Judge (windows, channels, samples) as rows, a batch at a time on each core."""
        n_windows, n_channels, length = windows.shape
        n_rows = n_windows * n_channels
        rows_per_batch = _SAMPLES_PER_BATCH / max(length, _LEAST_SAMPLES_PER_ROW)
        batches = equal_shares(n_rows, rows_per_batch, self.options.n_jobs)

        def judge(rows: range) -> Judgement:
            window, channel = np.divmod(np.arange(rows.start, rows.stop), n_channels)
            return self.judge(np.ascontiguousarray(windows[window, channel]), channel)

        if len(batches) == 1:
            return judge(batches[0])
        return _join_judgements(list(thread_map(judge, batches, self.options.n_jobs)), batches)

    def _nearest_frames(
        self, judgement: Judgement, starts: np.ndarray
    ) -> tuple[FrameTable, FrameTable]:
        """Return the `frames` and the `tail` of windows that begin at `starts`."""
        edges = judgement.frame_edges
        shape = (len(starts), len(self.channels), -1)
        scores = judgement.frame_scores.reshape(shape).swapaxes(0, 1)
        causes = judgement.frame_causes.reshape(shape).swapaxes(0, 1)

        margin = max(0, self.grid.length - self.grid.step) // 2
        middle_start = margin * (starts[:, None] > 0)  # the first window gives its beginning too
        middle_stop = min(margin + self.grid.step, edges[-1])
        is_kept = (edges[1:] > middle_start) & (edges[:-1] < middle_stop)
        frame_starts = starts[:, None] + np.maximum(edges[:-1], middle_start)
        frames = FrameTable(frame_starts[is_kept], scores[:, is_kept], causes[:, is_kept])

        is_later = edges[1:] > middle_stop
        later_starts = starts[-1] + np.maximum(edges[:-1][is_later], middle_stop)
        return frames, FrameTable(later_starts, scores[:, -1, is_later], causes[:, -1, is_later])

    def _place_stretches(self, stretches: np.ndarray, window_starts: np.ndarray) -> np.ndarray:
        """Turn positions in rows into positions in channels."""
        if not len(stretches):
            return NO_FAULTS
        rows, starts, stops, marks = stretches.T
        window, channel = np.divmod(rows, len(self.channels))
        offsets = window_starts[window]
        return np.array([channel, starts + offsets, stops + offsets, marks]).T


def make_scorers(recording: AnyRecording, options: Options) -> list[TypeScorer]:
    """Return a scorer for each type of channel, first the one whose windows a result reports."""
    channels_of: dict[SignalType, list[int]] = {}
    for channel, signal_type in enumerate(options.judged_types(recording.channel_types)):
        channels_of.setdefault(signal_type, []).append(channel)
    scorers = [
        TypeScorer(recording, channels, signal_type, options)
        for signal_type, channels in channels_of.items()
    ]
    return sorted(scorers, key=lambda s: (s.signal_type is SignalType.AUX, s.grid.length))


def cut_windows(data: np.ndarray, grid: Grid) -> np.ndarray:
    """Return a (windows, channels, samples) view of the whole windows, or else of a partial one."""
    if grid.n_full(data.shape[1]) <= 1:
        return data[None, :, : grid.length]
    return sliding_window_view(data, grid.length, axis=1)[:, :: grid.step].swapaxes(0, 1)


def equal_shares(count: int, most_per_share: float, n_jobs: int | None) -> list[range]:
    """Split `range(count)` evenly: into one share if it fits, and else as many for each core."""
    n_shares = math.ceil(count / most_per_share)
    if n_shares > 1:
        jobs = count_jobs(n_jobs)
        n_shares = min(math.ceil(n_shares / jobs) * jobs, count)
    edges = [share * count // n_shares for share in range(n_shares)]
    return [range(start, stop) for start, stop in pairwise([*edges, count])]


def _join_judgements(parts: Sequence[Judgement], batches: Sequence[range]) -> Judgement:
    stretches = [
        part.stretches + np.array([rows.start, 0, 0, 0])
        for part, rows in zip(parts, batches, strict=True)
    ]
    columns = {}
    for key in parts[0].columns:
        columns[key] = np.concatenate([part.columns[key] for part in parts])
    return Judgement(
        columns,
        parts[0].frame_edges,
        np.concatenate([part.frame_scores for part in parts]),
        np.concatenate([part.frame_causes for part in parts]),
        np.concatenate(stretches),
    )
