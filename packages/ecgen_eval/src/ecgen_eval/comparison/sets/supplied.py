"""The caller's labels and embeddings, checked against the recordings that they describe."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from biocore.errors import InputError
from biocore.types.recording import as_samples
from ecgen_eval.data.dataset import ECGDataset


def class_tables(labels: Sequence[Any] | None, sets: Sequence[ECGDataset]) -> list[Any]:
    """Return each set's labels as a column per class, or `None` for each if there are none."""
    if labels is None or not len(labels):
        return [None] * len(sets)
    tables = [_class_table(one) for one in labels]
    _check_counts("labels", tables, sets)
    for table in tables[1:]:
        if tables[0].columns.intersection(table.columns).empty:
            real, synthetic = (", ".join(one.columns[:5]) for one in (tables[0], table))
            raise InputError(f"the labels share no class; real: {real}; synthetic: {synthetic}")
    return tables


def embedding_arrays(embeddings: Sequence[Any] | None, sets: Sequence[ECGDataset]) -> list[Any]:
    """Return each set's embeddings as (N, dimensions), or `None` for each if there are none."""
    if embeddings is None or not len(embeddings):
        return [None] * len(sets)
    arrays = [np.atleast_1d(as_samples(one)) for one in embeddings]
    _check_counts("embeddings", arrays, sets)
    arrays = [array.reshape(len(array), -1) for array in arrays]
    if not all(np.isfinite(array).all() for array in arrays):
        raise InputError("embeddings must be finite")
    widths = [array.shape[1] for array in arrays]
    if len(set(widths)) > 1:
        raise InputError(f"embeddings must have the same dimensions in every set; got {widths}")
    return arrays


def _check_counts(name: str, per_set: Sequence[Any], sets: Sequence[ECGDataset]) -> None:
    wanted = [dataset.n_samples for dataset in sets]
    given = [len(entries) for entries in per_set]
    if given != wanted:
        raise InputError(f"{name} must have one entry per recording, {wanted}; got {given}")


def _class_table(labels: Any) -> pd.DataFrame:
    if isinstance(labels, pd.DataFrame):
        return _from_columns(labels)
    entries = labels.tolist() if hasattr(labels, "tolist") else labels
    if not isinstance(entries, list | tuple):
        raise InputError(f"labels must be a sequence for each set; got {labels!r}")
    if entries and all(map(_is_row_of_numbers, entries)):
        return _from_columns(pd.DataFrame(map(list, entries)))
    return _from_names([entry if _is_collection(entry) else [entry] for entry in entries])


def _is_collection(entry: Any) -> bool:
    return isinstance(entry, list | tuple | set | frozenset | np.ndarray)


def _is_row_of_numbers(entry: Any) -> bool:
    return _is_collection(entry) and len(entry) > 0 and np.array(entry).dtype.kind in "biuf"


def _from_columns(table: pd.DataFrame) -> pd.DataFrame:
    """Multi-hot labels, or one column of classes."""
    if table.isin([0, 1]).all(axis=None):
        return table.astype(float).rename(columns=str).reset_index(drop=True)
    if len(table.columns) == 1:
        return _from_names(table.to_numpy().tolist())
    raise InputError("labels of shape (N, classes) must all be 0 or 1")


def _from_names(per_recording: Sequence[Any]) -> pd.DataFrame:
    rows = [
        {_class_name(label): 1.0 for label in labels if not pd.isna(label) and label != ""}
        for labels in per_recording
    ]
    table = pd.DataFrame(rows).sort_index(axis=1)
    is_labelled = table.notna().any(axis=1)
    return table.fillna(0.0).where(is_labelled, axis=0)


def _class_name(label: Any) -> str:
    """A class that is 1 in one set and 1.0 in the other is the same class."""
    is_whole = isinstance(label, float | np.floating) and float(label).is_integer()
    return str(int(label) if is_whole else label)
