"""The summary and beat tables of a measured batch."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any

import numpy as np
import pandas as pd
from pandas.api.internals import create_dataframe_from_blocks

from ecgen_eval.features.beats import POINT_COLUMNS
from ecgen_eval.features.classification.labels import BeatClass
from ecgen_eval.features.engine.electrode_swap import find_swaps
from ecgen_eval.features.engine.measurement import Measurement
from ecgen_eval.features.extractor.computing import Columns, Features

CLASS_LETTERS = np.array([beat_class.name for beat_class in BeatClass], object)
_TEXT = pd.StringDtype(na_value=np.nan)
_MOST_SEPARATE_COLUMNS = 40  # a beat table has fewer, and is too large to copy into one block


def summary_columns(batch: Measurement, features: Features, records: np.ndarray) -> Columns:
    """Return a row per recording; `records` become `sample_idx`."""
    reasons = np.full(len(records), "", object)
    for record, causes in features.reasons.items():
        reasons[record] = "; ".join(causes)
    return {
        "sample_idx": records,
        **features.summary,
        "n_beats": batch.beats.counts,
        "n_usable_leads": batch.usable_leads.sum(axis=1),
        "analysed_seconds": batch.analysed_seconds,
        "prevailing_rhythm": batch.prevailing_rhythm,
        "electrode_swap": find_swaps(batch),
        "reason": reasons,
    }


def beat_columns(
    batch: Measurement, features: Features, records: np.ndarray, with_points: bool
) -> Columns:
    """Return a row per beat and lead; `lead` holds positions."""
    beats = batch.beats
    record = beats.record
    n_leads = len(batch.lead_names)
    columns = {
        "sample_idx": records[record],
        "beat_idx": np.arange(len(record)) - beats.offsets[record],
        "lead": np.tile(np.arange(n_leads), (len(record), 1)),
        "r_sample": beats.rpeaks,
        "rr_ms": batch.rr_ms,
        "beat_class": CLASS_LETTERS[batch.classes],
    }
    if with_points:
        columns |= zip(POINT_COLUMNS, beats.points, strict=True)
    columns |= features.per_beat
    columns |= {name: values[record] for name, values in features.per_lead.items()}
    return {
        name: values.repeat(n_leads) if values.ndim == 1 else values.ravel()
        for name, values in columns.items()
    }


def frame(parts: Sequence[Columns], lead_names: Sequence[str] = ()) -> pd.DataFrame:
    """Join batches of columns, naming the positions in `lead` if `lead_names` are given.

    A column that only some batches have is NaN in the others.
    """
    columns: dict[str, Any] = dict(parts[0]) if len(parts) == 1 else _joined(parts)
    if lead_names:
        columns["lead"] = _labels(tuple(lead_names)).array.take(columns["lead"])
    # `pd.DataFrame` checks a summary's columns for longer than it takes to measure a strip (4 ms).
    blocks = []
    floats = {}
    for position, values in enumerate(columns.values()):
        if values.dtype == np.float64 and len(columns) > _MOST_SEPARATE_COLUMNS:
            floats[position] = values
        elif values.dtype.kind in "OU":
            blocks.append((pd.array(values, _TEXT, copy=False), np.array([position])))
        else:
            blocks.append((values[None], np.array([position])))
    if floats:
        blocks.append((np.array(list(floats.values())), np.array(list(floats))))
    rows = pd.RangeIndex(len(columns["sample_idx"]))
    return create_dataframe_from_blocks(blocks, rows, _labels(tuple(columns)).copy())


@lru_cache(maxsize=32)
def _labels(names: tuple[str, ...]) -> pd.Index:
    return pd.Index(names, _TEXT)


def _joined(parts: Sequence[Columns]) -> Columns:
    def column(part: Columns, name: str) -> np.ndarray:
        return part[name] if name in part else np.full(len(part["sample_idx"]), np.nan)

    names = dict.fromkeys(name for part in parts for name in part)
    return {name: np.concatenate([column(part, name) for part in parts]) for name in names}
