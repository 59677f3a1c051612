"""The forms that `mask=` takes. Each gives, per lead, the spans of samples to leave out."""

import os
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from biocore.errors import InputError
from biocore.intervals import Spans, complement, make_spans, merge_spans, runs
from biocore.io.contents import refusing
from ecgen_eval.data.dataset import ECGDataset, lead_key
from ecgen_eval.features.supplied.source import (
    TABLE_SUFFIXES,
    OnePerRecording,
    RowsOfTable,
    Source,
    read_table,
)

type MaskSource = Source[list[Spans]]

_TIMES = ("start_seconds", "stop_seconds")
_FLAGS = {"true": True, "1": True, "1.0": True, "false": False, "0": False, "0.0": False}
_SAMPLES_PER_STEP = 1 << 22


def mask_source(given: Any) -> MaskSource | None:
    """Interpret `mask=`; see `FeatureExtractor`."""
    if given is None:
        return None
    if isinstance(given, str | os.PathLike):
        return _from_file(Path(given))
    if isinstance(given, pd.DataFrame):
        return _from_table(given)
    if isinstance(given, list | tuple) and any(np.ndim(item) == 2 for item in given[:1]):
        return OnePerRecording("mask", given, _from_item)
    return _Booleans(_as_booleans(given))


def _from_file(path: Path) -> MaskSource:
    if path.suffix.lower() in TABLE_SUFFIXES:
        return _from_table(read_table(path, _TIMES, _TIMES.__contains__), path)
    if path.suffix.lower() != ".npy":
        suffixes = ", ".join(TABLE_SUFFIXES)
        raise InputError(f"{path}: a mask must be a table of segments ({suffixes}) or a .npy array")
    with refusing(path):
        return _Booleans(_as_booleans(np.load(path, mmap_mode="r")), path)


def _from_item(item: Any, dataset: ECGDataset, record: int) -> list[Spans]:
    if isinstance(item, pd.DataFrame):
        return _from_table(item.drop(columns="sample_idx", errors="ignore")).of(dataset, record)
    return _left_out(_as_booleans(item), dataset, record)


@dataclass
class _Booleans(Source[list[Spans]]):
    """True is usable: (T,) or (L, T) for every recording, or (N, T) or (N, L, T) for each."""

    usable: np.ndarray
    path: Path | None = None

    def check(self, dataset: ECGDataset) -> None:
        n_recordings, n_leads, _ = dataset.data.shape
        shapes = [(), (1,), (n_leads,), (n_recordings,), (n_recordings, 1), (n_recordings, n_leads)]
        if self.usable.shape[:-1] not in shapes or self.usable.shape[-1] != dataset.n_timepoints:
            raise InputError(
                f"a mask of shape {self.usable.shape} does not fit ECGs of shape "
                f"{dataset.data.shape}; a table of segments is matched by channel name"
            )
        if self.usable.shape[:-1] == (n_leads,) == (n_recordings,) != (1,):
            raise InputError("the mask's rows could be recordings or leads; give it as (N, L, T)")

    def of(self, dataset: ECGDataset, record: int) -> list[Spans]:
        is_per_recording = self.usable.ndim > 1 and len(self.usable) == dataset.n_samples
        return _left_out(self.usable[record] if is_per_recording else self.usable, dataset, record)

    def files_for(self, recording: Path) -> list[Path]:
        return [self.path] if self.path else []


def _as_booleans(given: Any) -> np.ndarray:
    flags = np.asarray(given)
    is_zeros_and_ones = flags.dtype.kind in "iuf" and np.isin(flags, (0, 1)).all()
    if not flags.ndim or not (flags.dtype == bool or is_zeros_and_ones):
        raise InputError(
            "mask must be booleans with True for usable samples, or a table or file of segments; "
            f"got {type(given).__name__} of {flags.dtype}"
        )
    return flags.astype(bool, copy=False)


def _left_out(usable: np.ndarray, dataset: ECGDataset, record: int) -> list[Spans]:
    rows = np.atleast_2d(usable)
    lengths = (dataset.n_timepoints, dataset.lengths[record])
    if rows.ndim > 2 or len(rows) not in (1, dataset.n_leads) or rows.shape[1] not in lengths:
        shape = (dataset.n_leads, int(dataset.lengths[record]))
        raise InputError(f"a mask of shape {usable.shape} does not fit an ECG of shape {shape}")
    spans = [_runs_of_false(row) for row in rows]
    return spans if len(spans) == dataset.n_leads else spans * dataset.n_leads


def _runs_of_false(row: np.ndarray) -> Spans:
    """In steps, so that days of mask are never copied whole."""
    starts = range(0, max(len(row), 1), _SAMPLES_PER_STEP)
    found = [runs(~row[start : start + _SAMPLES_PER_STEP]) + start for start in starts]
    return merge_spans(np.concatenate(found))


def _from_table(table: pd.DataFrame, path: Path | None = None) -> MaskSource:
    """biosqi's segments, or without `usable` just the stretches to leave out."""
    if not set(_TIMES) <= set(table):
        raise InputError("a table of segments needs the columns start_seconds and stop_seconds")
    if "usable" not in table and "mean_score" in table:
        raise InputError("the mask lists the best channel over time; give each channel's segments")
    starts, stops = table[list(_TIMES)].apply(pd.to_numeric, errors="coerce").to_numpy(float).T
    if not (starts <= stops).all():
        raise InputError(
            "each of the mask's segments needs a start, and a stop that is not earlier"
        )
    usable = pd.Series(False, table.index)
    if "usable" in table:
        usable = table["usable"].astype(str).str.lower().map(_FLAGS)
        if usable.isna().any():
            cell = table["usable"][usable.isna()].iloc[0]
            raise InputError(f"the mask's usable column must be True or False; got {cell!r}")
    segments = table.assign(start_seconds=starts, stop_seconds=stops, usable=usable.astype(bool))
    # A table that has been filtered down to its usable rows means that all else is not.
    lists_usable = bool(len(usable) and usable.all())
    lists_every_file = bool(usable.any())
    convert = partial(_from_rows, lists_usable=lists_usable, lists_every_file=lists_every_file)
    return RowsOfTable("mask", segments, convert, path)


def _from_rows(
    rows: pd.DataFrame,
    dataset: ECGDataset,
    record: int,
    *,
    lists_usable: bool,
    lists_every_file: bool,
) -> list[Spans]:
    if rows.empty and lists_every_file:
        raise InputError(f"the mask has no segments of the recording {dataset.record_name(record)}")
    n_samples = int(dataset.lengths[record])
    starts, stops = np.rint(rows[list(_TIMES)].to_numpy(float).T * dataset.fs).clip(0, n_samples)
    spans = make_spans(starts, stops).astype(np.int64)
    is_listed = rows["usable"].to_numpy() == lists_usable
    left_out = []
    for is_of_lead in _rows_by_lead(rows, dataset, lists_every_file):
        listed = merge_spans(spans[is_listed & is_of_lead])
        left_out.append(complement(listed, 0, n_samples) if lists_usable else listed)
    return left_out


def _rows_by_lead(rows: pd.DataFrame, dataset: ECGDataset, is_complete: bool) -> list[np.ndarray]:
    """Which rows hold for each lead. One with no channel holds for all."""
    channels = rows["channel"].fillna("") if "channel" in rows else pd.Series("", rows.index)
    keys = channels.astype(str).str.removeprefix("'").map(lead_key).to_numpy(object)
    named = [key for key in dict.fromkeys(keys) if key]
    wanted = [lead_key(name) for name in dataset.lead_names]
    if named and not set(named) & set(wanted):
        if not is_complete or len(named) != len(wanted):
            raise InputError(
                f"the mask's channels ({', '.join(named)}) are none of the leads "
                f"({', '.join(dataset.lead_names)})"
            )
        wanted = named  # an array's channels are numbered differently by each tool
    return [(keys == key) | (keys == "") for key in wanted]
