"""Pairing people's labels with scored windows, to fit a model or to judge one."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from biocore import find_recordings, progress
from biocore.errors import InputError
from biocore.intervals import merge_spans
from biocore.io.formats import local_path
from biocore.io.lists import numbers, read_list
from biocore.parallel import thread_map
from biosqi.cohort import Settings, score_file
from biosqi.indicators.registry import INDICATOR_NAMES
from biosqi.result.tables import window_frame

_WORDS = {
    1: ("1", "1.0", "1,0", "true", "yes", "usable", "good", "clean"),
    0: ("0", "0.0", "0,0", "false", "no", "unusable", "bad", "noisy"),
}
_LABELS = {word: label for label, words in _WORDS.items() for word in words}
_LEAST_USABLE_COVER = 0.9
_LEAST_UNUSABLE_COVER = 0.25


def read_labels(path: Path) -> pd.DataFrame:
    """Read a table with a `label` column: either labelled intervals, or windows with their indicator qualities."""
    table = read_list(path, ["label"])
    table = table[table.label != ""]
    labels = table.label.str.lower().map(_LABELS)
    if labels.hasnans:
        line = labels.index[labels.isna()][0]
        raise InputError(
            f"{path}: line {line}: label must be 1 or usable, or 0 or unusable; got {table.label[line]!r}"
        )
    qualities = [name for name in INDICATOR_NAMES if name in table]
    if not qualities:
        # A table of segments has both; its start and stop count samples.
        table = table.assign(
            **{
                end: table[f"{end}_seconds"]
                for end in ("start", "stop")
                if f"{end}_seconds" in table
            }
        )
        if missing := [name for name in ("file", "start", "stop") if name not in table]:
            raise InputError(
                f"{path}: it needs indicator qualities, or file, start and stop; {missing[0]!r} is missing"
            )
    table = table.assign(
        label=labels.astype(int),
        **{name: numbers(table, name, path) for name in qualities or ("start", "stop")},
    )
    wrong = (
        (table[qualities].lt(0) | table[qualities].gt(1)).any(axis=1)
        if qualities
        else ~((table.start >= 0) & (table.stop > table.start))
    )
    if wrong.any():
        raise InputError(
            f"{path}: line {table.index[wrong][0]}: "
            + (
                "qualities must lie in [0, 1]"
                if qualities
                else "it needs 0 <= start < stop, in seconds"
            )
        )
    if table.empty:
        raise InputError(f"{path}: no row has a label")
    return table


def labelled_windows(path: Path, recordings: Sequence[str], settings: Settings) -> pd.DataFrame:
    """Return labelled windows with their indicator qualities, `vetoed`, `label` and, where known, `subject`.

    A window is unusable if unusable intervals cover a quarter of it, and usable if usable ones cover nine tenths and no
    unusable one touches it. Others are left out. Files are looked for among `recordings`, then beside the table.
    """
    table = read_labels(path)
    if "subject" not in table and "file" in table:
        table["subject"] = table.file
    elif "file" in table:
        table["subject"] = table.subject.where(table.subject != "", table.file)
    if any(name in table for name in INDICATOR_NAMES):
        return table.assign(
            vetoed=table.vetoed.str.lower().map(_LABELS) == 1 if "vetoed" in table else False
        )
    known: dict[str, list[str]] = {}
    for found in find_recordings(recordings):
        for key in {found, Path(found).name, Path(found).stem}:
            known.setdefault(key, []).append(found)

    def label_file(group: tuple[str, pd.DataFrame]) -> pd.DataFrame:
        name, rows = group
        if len(matches := known.get(name, [])) > 1:
            raise InputError(
                f"{path}: line {rows.index[0]}: {name!r} could be {matches[0]} or {matches[1]}"
            )
        file = matches[0] if matches else _beside(path, name)
        channels = rows.channel if "channel" in rows else pd.Series("", rows.index)
        reading = (
            {**settings.reading, "channels": list(dict.fromkeys(channels))}
            if all(channels)
            else settings.reading
        )
        windows = window_frame(
            score_file(file, name, replace(settings, reading=reading)).results, indicators=True
        )
        return pd.concat(
            [
                _label(own, rows[channels.str.casefold().isin(["", channel.casefold()])])
                for channel, own in windows.groupby("channel", sort=False)
            ]
        )

    groups, parts = list(table.groupby("file", sort=False)), []
    for part in thread_map(label_file, groups, settings.scoring.get("n_jobs")):
        parts.append(part)
        progress.report("files", len(parts), len(groups))
    if (windows := pd.concat(parts, ignore_index=True)).empty:
        raise InputError(
            f"{path}: no window lies within the labelled intervals; start and stop are in seconds"
        )
    return windows


def _beside(table: Path, name: str) -> str:
    try:
        return str(local_path(table.parent / name))
    except FileNotFoundError:
        return str(local_path(name))


def _label(windows: pd.DataFrame, intervals: pd.DataFrame) -> pd.DataFrame:
    if intervals.empty:
        return windows.iloc[:0].assign(label=0, subject="", interval=0)
    bounds = windows[["start_seconds", "stop_seconds"]].to_numpy()
    unusable, usable = (
        _cover(bounds, intervals.loc[intervals.label == label, ["start", "stop"]].to_numpy())
        for label in (0, 1)
    )
    label = np.where(
        unusable >= _LEAST_UNUSABLE_COVER,
        0,
        np.where((usable >= _LEAST_USABLE_COVER) & (unusable == 0), 1, -1),
    )
    interval = np.zeros(len(windows), np.int64)
    for value, own in intervals.sort_values("start").groupby("label"):
        latest = (
            np.searchsorted(
                own.start,
                bounds[:, 1] - _LEAST_UNUSABLE_COVER * np.diff(bounds)[:, 0],
                side="right",
            )
            - 1
        )
        interval[label == value] = own.index[latest.clip(0)][label == value]
    return windows.assign(label=label, subject=intervals.subject.iloc[0], interval=interval)[
        label >= 0
    ]


def _cover(windows: np.ndarray, spans: np.ndarray) -> np.ndarray:
    """The share of each window that lies in the spans."""
    if not len(spans):
        return np.zeros(len(windows))
    edges = merge_spans(spans).ravel()
    so_far = np.cumsum(np.diff(edges, prepend=edges[0]) * (np.arange(len(edges)) % 2))
    return np.diff(np.interp(windows, edges, so_far))[:, 0] / np.diff(windows)[:, 0]
