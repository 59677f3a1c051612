"""The forms that `from_annotations=` takes."""

import os
import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from biocore.errors import InputError
from ecgen_eval.data.beat_files import beats_path
from ecgen_eval.data.dataset import ECGDataset
from ecgen_eval.features.supplied.annotation import Annotation
from ecgen_eval.features.supplied.marks import parse_marks, read_marks
from ecgen_eval.features.supplied.source import (
    TABLE_SUFFIXES,
    OnePerRecording,
    RowsOfTable,
    Source,
    read_table,
)

type AnnotationSource = Source[Annotation | None]

_OPTION = "from_annotations"
_SHORTEST_RR_SECONDS = 0.04  # half of a mouse's
_OVERHANG_SECONDS = 1.0  # published annotations sometimes run a little past the signal


def annotation_source(given: Any) -> AnnotationSource | None:
    """Interpret `from_annotations=`; see `FeatureExtractor`."""
    if given is None:
        return None
    if isinstance(given, str | os.PathLike):
        return _from_name(os.fspath(given))
    if isinstance(given, pd.DataFrame):
        return RowsOfTable(_OPTION, given, _from_rows)
    return OnePerRecording(_OPTION, given if _is_several(given) else [given], _from_item)


def _from_name(name: str) -> AnnotationSource:
    path = Path(name)
    if path.is_dir():
        if not any(path.rglob("*.beats")):
            raise InputError(f"{path} holds no .beats files, as `ecgen-eval view` saves them")
        return _CorrectedBeats(path)
    if path.is_file() and path.suffix.lower() in TABLE_SUFFIXES:
        table = read_table(path, ["r_sample"], lambda column: column.endswith("_sample"))
        return RowsOfTable(_OPTION, table, _from_rows, path)
    if path.is_file():
        return OnePerRecording(_OPTION, [path], _from_item, path)
    if re.fullmatch(r"\.?\w+", name):
        return _Annotator(name.removeprefix("."))
    raise InputError(f"{_OPTION} must be a WFDB annotator such as atr, or exist; got {name!r}")


@dataclass
class _Annotator(Source[Annotation | None]):
    """The file with this suffix beside each recording."""

    suffix: str
    knows_files = True

    def check(self, dataset: ECGDataset) -> None:
        if dataset.record_path(0) is None:
            raise InputError(
                f"{_OPTION}={self.suffix!r} is no file, and recordings in memory have no annotator"
            )

    def of(self, dataset: ECGDataset, record: int) -> Annotation | None:
        beside = dataset.record_path(record) or Path()
        path = beside.parent / f"{dataset.record_name(record)}.{self.suffix}"
        if not path.is_file():
            raise InputError(f"there is no annotation file {path.name}")
        return _from_item(path, dataset, record)

    def files_for(self, recording: Path) -> list[Path]:
        path = recording.with_suffix(f".{self.suffix}")
        return [path] if path.is_file() else []


@dataclass
class _CorrectedBeats(Source[Annotation | None]):
    """The viewer's folder. A recording that was never corrected is measured as usual."""

    folder: Path
    knows_files = True

    def of(self, dataset: ECGDataset, record: int) -> Annotation | None:
        path = beats_path(self.folder, dataset.record_path(record), dataset.record_name(record))
        return _from_item(path, dataset, record) if path.is_file() else None

    def files_for(self, recording: Path) -> list[Path]:
        path = beats_path(self.folder, recording, recording.stem)
        return [path] if path.is_file() else []


def _is_several(given: Any) -> bool:
    """Whether this is a list with an item per recording, and not one recording's beats."""
    if isinstance(given, np.ndarray):
        return given.ndim == 2
    if not isinstance(given, list | tuple) or _is_peaks_and_waves(given):
        return False
    return not all(isinstance(item, int | float | np.number) for item in given)


def _is_peaks_and_waves(given: Any) -> bool:
    """Whether this is a pair as a backend's `delineate` returns it."""
    if not isinstance(given, tuple) or len(given) != 2:
        return False
    rpeaks, waves = given
    return np.ndim(rpeaks) == 1 and (waves is None or isinstance(waves, Mapping))


def _from_rows(rows: pd.DataFrame, dataset: ECGDataset, record: int) -> Annotation | None:
    if rows.empty:
        raise InputError(f"{_OPTION} has no beats of the recording {dataset.record_name(record)}")
    return _from_item(rows, dataset, record)


def _from_item(item: Any, dataset: ECGDataset, record: int) -> Annotation | None:
    if item is None:
        return None
    if isinstance(item, str | os.PathLike):
        annotation = Annotation.of_marks(read_marks(Path(item)), dataset.fs)
    elif hasattr(item, "sample") and hasattr(item, "aux_note"):  # a wfdb.Annotation
        annotation = Annotation.of_marks(parse_marks(item), dataset.fs)
    elif _is_peaks_and_waves(item):
        rpeaks, waves = item
        annotation = Annotation.of_columns({**(waves or {}), "r_sample": rpeaks})
    elif isinstance(item, Mapping | pd.DataFrame):
        annotation = Annotation.of_columns(dict(item))
    else:
        annotation = Annotation.of_columns({"r_sample": item})
    _check_fits(annotation.beats.rpeaks, int(dataset.lengths[record]), dataset.fs)
    return annotation


def _check_fits(rpeaks: np.ndarray, n_samples: int, fs: float) -> None:
    if len(rpeaks) and (rpeaks[0] < 0 or rpeaks[-1] > n_samples + _OVERHANG_SECONDS * fs):
        raise InputError(
            f"the annotated beats run from sample {rpeaks[0]} to {rpeaks[-1]}, "
            f"but the recording has {n_samples} samples"
        )
    if len(rpeaks) > 1 and np.median(np.diff(rpeaks)) < _SHORTEST_RR_SECONDS * fs:
        raise InputError("the annotated beats are too close together; give samples, not seconds")
