"""Pairing labelled intervals with the windows and frames that lie in them."""

import warnings
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from itertools import batched
from typing import NamedTuple

import numpy as np
import pandas as pd

from biocore import RecordingWarning, SignalType, progress
from biocore.convert.sources import AnyRecording
from biocore.errors import InputError
from biocore.intervals import Spans, covered, lengths, make_spans, merge_spans, overlap
from biocore.parallel import thread_map
from biosqi.analysis.verdict import Judge
from biosqi.cohort import Settings, score_file
from biosqi.learning.labels import UNUSABLE, USABLE
from biosqi.profiles import get_profile
from biosqi.result import AnalysisResult
from biosqi.result.tables import window_frame

_UNLABELLED = -1
_LEAST_USABLE_COVER = 0.9
_UNUSABLE_WINDOW_COVER = 0.25
_UNUSABLE_FRAME_COVER = 0.5
_WINDOWS_PER_BATCH = 64


class LabelledChannel(NamedTuple):
    """A scored channel, by its position in a part of a file, and the intervals that label it."""

    recording: AnyRecording
    result: AnalysisResult
    channel: int
    intervals: pd.DataFrame


def gather[Examples](
    examples_of: Callable[[LabelledChannel], Examples],
    intervals: pd.DataFrame,
    files: Mapping[str, str],
    settings: Settings,
) -> list[Examples]:
    """Score each labelled file, and return `examples_of` each labelled channel.

    Args:
        examples_of: Keeps what is wanted of one channel.
        intervals: From `read_labels`.
        files: From `find_labelled_files`.
        settings: How to read and score them.
    """
    if len(set(files.values())) > 1:
        settings = settings.among_others()

    def examples_of_file(named: tuple[str, pd.DataFrame]) -> list[Examples]:
        name, own_intervals = named
        channels = _labelled_channels(files[name], name, own_intervals, settings)
        return [examples_of(channel) for channel in channels]

    by_file = list(intervals.groupby("file", sort=False))
    examples = []
    per_file = thread_map(examples_of_file, by_file, settings.scoring.get("n_jobs"))
    for n_done, own_examples in enumerate(per_file, 1):
        examples += own_examples
        progress.report("files", n_done, len(by_file))
    if not examples:
        raise InputError("the labels cover no channel that a model judges")
    return examples


def labelled_windows(labelled: LabelledChannel) -> pd.DataFrame:
    """Return a channel's rows of `to_frame(indicators=True)` with `label`, `subject`, `interval`.

    A window is unusable if unusable intervals cover a quarter of it, and usable if usable ones
    cover nine tenths and no unusable one touches it. Others are left out.
    """
    result = labelled.result
    windows = window_frame([result], indicators=True)
    windows = windows.iloc[labelled.channel :: len(result.channel_names)]
    spans = make_spans(windows.start_seconds, windows.stop_seconds)
    return _with_labels(windows, spans, labelled.intervals, _UNUSABLE_WINDOW_COVER)


def labelled_frames(labelled: LabelledChannel) -> pd.DataFrame:
    """Return a row per labelled frame of a channel, with the columns that judge it.

    A frame is unusable if unusable intervals cover half of it, and usable as a window is. It is
    `vetoed` if its middle lies in a fault, such as a flat line, that no model can pass.
    """
    result = labelled.result
    group, column = result.group_of(labelled.channel)
    starts = group.frames.starts
    spans = make_spans(starts, np.append(starts[1:], result.n_samples))
    middles = spans.mean(axis=1)
    channels, fault_starts, fault_stops, _ = group.faults.T
    faulty = merge_spans(make_spans(fault_starts, fault_stops)[channels == column])
    is_vetoed = covered(middles, faulty)
    frames = pd.DataFrame(
        {
            "file": result.source,
            "channel": result.channel_names[labelled.channel],
            "signal_type": group.windows.signal_type.value,
            "window": group.windows.nearest(middles),
            "middle": middles,
            "calibrated_score": np.where(is_vetoed, 0.0, group.frames.scores[column]),
            "vetoed": is_vetoed,
        }
    )
    seconds = spans / result.sample_rate
    return _with_labels(frames, seconds, labelled.intervals, _UNUSABLE_FRAME_COVER)


def frames_to_learn_from(labelled: LabelledChannel, most_windows: int) -> pd.DataFrame:
    """Return `labelled_frames` with their qualities, from up to `most_windows` for each label."""
    frames = labelled_frames(labelled)
    frames = frames[~frames.vetoed]
    chosen: set[int] = set()
    for _, own in frames.groupby("label"):
        windows = own.window.unique()
        chosen.update(windows[:: -(-len(windows) // most_windows)].tolist())
    frames = frames[frames.window.isin(chosen)]
    return pd.concat([frames.iloc[:0], *_with_qualities(frames, labelled)])


def _with_qualities(frames: pd.DataFrame, labelled: LabelledChannel) -> Iterator[pd.DataFrame]:
    """Measure the frames' windows again: a result keeps the frames' scores, not their qualities."""
    recording, result, channel, _ = labelled
    table, _ = result.own_windows(channel)
    profile = get_profile(table.signal_type, result.species)
    judge = Judge(profile, recording.sample_rate, recording.channel_names, recording.units)
    window_starts, _ = table.spans.T
    by_length = frames.groupby(lengths(table.spans)[frames.window])  # a partial window is shorter
    for length, own in by_length:
        for windows in batched(own.window.unique(), _WINDOWS_PER_BATCH, strict=False):
            starts = window_starts[list(windows)].tolist()
            rows = np.array([recording.read(start, start + length)[channel] for start in starts])
            qualities = judge.frame_qualities(rows, np.full(len(rows), channel))

            batch = own[own.window.isin(windows)]
            row = np.searchsorted(windows, batch.window)
            share_of_window = (batch.middle.to_numpy() - window_starts[batch.window]) / length
            columns = {}
            for name, quality in qualities.items():
                columns[name] = quality[row, (share_of_window * quality.shape[1]).astype(int)]
            yield batch.assign(**columns)


def _labelled_channels(
    path: str, name: str, intervals: pd.DataFrame, settings: Settings
) -> Iterator[LabelledChannel]:
    if all(intervals.channel):
        reading = {**settings.reading, "channels": list(intervals.channel.unique())}
        settings = replace(settings, reading=reading)
    scored = score_file(path, name, settings)
    for warning in scored.parts[0].warnings:
        warnings.warn(f"{name}: {warning}", RecordingWarning, stacklevel=2)
    _check_intervals(intervals, name, scored.summary)
    for recording, result in zip(scored.parts, scored.results, strict=True):
        for channel, channel_name in enumerate(result.channel_names):
            is_own = intervals.channel.str.casefold().isin(["", channel_name.casefold()])
            is_judged = len(result.windows) and result.signal_type is not SignalType.AUX
            if is_own.any() and is_judged:
                yield LabelledChannel(recording, result, channel, intervals[is_own])


def _check_intervals(intervals: pd.DataFrame, name: str, summary: list[dict]) -> None:
    """A misspelt channel, or times given in samples, would otherwise be ignored in silence."""
    names = [row["channel"] for row in summary]
    is_known = intervals.channel.str.casefold().isin(["", *map(str.casefold, names)])
    if not is_known.all():
        line = is_known.idxmin()
        raise InputError(
            f"line {line} of the labels: {name} has no channel {intervals.channel[line]!r}; "
            f"it has {', '.join(names)}"
        )
    duration = max(row["duration_seconds"] for row in summary)
    is_late = intervals.start >= duration
    if is_late.any():
        message = (
            f"line {is_late.idxmax()} of the labels starts after the end of {name}, "
            f"at {duration:g} s; start and stop are in seconds"
        )
        warnings.warn(message, RecordingWarning, stacklevel=2)


def _with_labels(
    rows: pd.DataFrame, spans: Spans, intervals: pd.DataFrame, unusable_cover: float
) -> pd.DataFrame:
    """Return those `rows`, whose `spans` are in seconds, that the intervals label."""
    interval_spans = make_spans(intervals.start, intervals.stop)
    labels = intervals.label.to_numpy()
    usable = overlap(spans, merge_spans(interval_spans[labels == USABLE])) / lengths(spans)
    unusable = overlap(spans, merge_spans(interval_spans[labels == UNUSABLE])) / lengths(spans)
    label = np.full(len(rows), _UNLABELLED)
    label[(usable >= _LEAST_USABLE_COVER) & (unusable == 0)] = USABLE
    label[unusable >= unusable_cover] = UNUSABLE

    # A row belongs to the last interval of its label that starts early enough to matter.
    _, stops = spans.T
    deadlines = stops - unusable_cover * lengths(spans)
    line = np.zeros(len(rows), np.int64)
    for value, own in intervals.sort_values("start").groupby("label"):
        latest = np.searchsorted(own.start, deadlines[label == value], side="right") - 1
        line[label == value] = own.index[latest.clip(0)]
    rows = rows.assign(label=label, subject=intervals.subject.iloc[0], interval=line)
    return rows[label != _UNLABELLED]
