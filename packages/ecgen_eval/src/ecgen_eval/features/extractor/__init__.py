"""From a dataset to its beat table and its summary table."""

from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from typing import Any

import numpy as np
import pandas as pd

from biocore import progress
from biocore.errors import InputError
from ecgen_eval.data.dataset import ECGDataset, lead_index, lead_key
from ecgen_eval.features.backends import DelineationBackend, get_backend
from ecgen_eval.features.engine.measurement import Measurement
from ecgen_eval.features.engine.pipeline import Measurer
from ecgen_eval.features.extractor.tables import (
    Columns,
    Features,
    beat_columns,
    compute_features,
    summary_columns,
)
from ecgen_eval.features.groups.base import RecordingContext
from ecgen_eval.features.groups.registry import resolve_features

_COLUMNS_WORTH_A_BLOCK = (
    40  # pandas is slow over a hundred separate columns, and warns users who add to them
)
_LEAD_SECONDS_PER_STEP = 120_000  # a thousand ten-second, twelve-lead recordings


class FeatureExtractor:
    """Delineates recordings and computes their features.

    Args:
        lead_for_intervals: The primary lead, in any spelling. Without a lead II the default takes the first.
        rpeak_method: The backend's `rpeak_method`; with no backend named, it selects hybrid.
        delineation_method: The backend's `method`; likewise.
        features: What `resolve_features` takes; by default every registered group.
        backend: A name or an instance; by default `native`.
        backend_kwargs: Further options of the backend.
        n_jobs: Cores to use; all by default. The result does not depend on it.
    """

    def __init__(
        self,
        lead_for_intervals: str = "II",
        rpeak_method: str | None = None,
        delineation_method: str | None = None,
        features: Any = None,
        backend: str | DelineationBackend | None = None,
        backend_kwargs: Mapping[str, Any] | None = None,
        n_jobs: int | None = None,
    ) -> None:
        methods = {
            key: value
            for key, value in (("rpeak_method", rpeak_method), ("method", delineation_method))
            if value is not None
        }
        self.lead_for_intervals, self.n_jobs = lead_for_intervals, n_jobs
        self.backend = get_backend(backend, **{**methods, **(backend_kwargs or {})})
        self.selection = resolve_features(features)

    @property
    def columns(self) -> list[str]:
        """The selected summary columns, as far as the groups declare them."""
        return [column for group, columns in self.selection for column in columns or group.columns]

    def extract(
        self, dataset: ECGDataset, *, points: bool = False
    ) -> tuple[pd.DataFrame, pd.DataFrame]:
        """Return the beat table and the summary.

        The beat table has a row per `sample_idx`, `beat_idx` and `lead`; with `points`, also the waves' samples. The
        summary has a row per recording: `sample_idx`, the features, `n_beats`, `n_usable_leads`, and a `reason` that
        explains every NaN.
        """
        beats, summary = [], []
        for records, batch, features in self.steps(dataset, with_beats=True):
            beats.append(beat_columns(batch, features, records, points))
            summary.append(summary_columns(batch, features, records))
        return frame(beats, dataset.lead_names), frame(summary)

    def summarise(self, dataset: ECGDataset) -> pd.DataFrame:
        """Return the summary alone, in memory that does not follow the number of beats."""
        return frame(
            [
                summary_columns(batch, features, records)
                for records, batch, features in self.steps(dataset)
            ]
        )

    def steps(
        self, dataset: ECGDataset, *, with_beats: bool = False
    ) -> Iterator[tuple[np.ndarray, Measurement, Features]]:
        """Yield the positions, beats and features of a bounded number of recordings at a time."""
        if not dataset.n_samples:
            raise InputError("the dataset has no recordings")
        primary = self.primary_lead(dataset.lead_names)
        with_levels = any(getattr(group, "needs_levels", False) for group, _ in self.selection)
        measure = Measurer(dataset, self.backend, primary, with_levels, self.n_jobs)
        seconds = np.maximum(dataset.lengths / dataset.fs, 10) * max(dataset.n_leads, 4)
        for records in np.split(
            np.arange(dataset.n_samples),
            np.flatnonzero(np.diff(np.cumsum(seconds) // _LEAD_SECONDS_PER_STEP)) + 1,
        ):
            batch = measure(records)

            def context(
                k: int, records: np.ndarray = records, batch: Measurement = batch
            ) -> RecordingContext:
                recording = dataset.read(records[k : k + 1], 0, dataset.lengths[records[k]])[0]
                return RecordingContext(
                    recording, dataset.lead_names, dataset.fs, primary, *batch.beats.one(k)
                )

            yield records, batch, compute_features(batch, self.selection, context, with_beats)
            progress.report("recordings", records[-1] + 1, dataset.n_samples)

    def primary_lead(self, lead_names: Sequence[str]) -> int:
        """Return the position of the lead for intervals."""
        falls_back = lead_key(self.lead_for_intervals) == "II" and "II" not in map(
            lead_key, lead_names
        )
        return 0 if falls_back else lead_index(lead_names, self.lead_for_intervals)


def extract_features(
    dataset: ECGDataset,
    lead_for_intervals: str = "II",
    features: Any = None,
    backend: str | DelineationBackend | None = None,
    **kwargs: Any,
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Build a `FeatureExtractor` with these options and return its beat table and summary."""
    return FeatureExtractor(
        lead_for_intervals, features=features, backend=backend, **kwargs
    ).extract(dataset)


def frame(parts: Sequence[Columns], lead_names: Sequence[str] = ()) -> pd.DataFrame:
    """Join batches of columns, naming the positions in `lead`. A column that only some have is NaN in the others."""
    named: dict[str, Any] = dict(parts[0]) if len(parts) == 1 else _joined(parts)
    if lead_names:
        named["lead"] = _labels(tuple(lead_names)).array.take(named["lead"])
    columns = dict(
        enumerate(named.values())
    )  # pandas handles numbers as labels several times sooner than text
    if len(columns) < _COLUMNS_WORTH_A_BLOCK:
        table = pd.DataFrame(columns, copy=False)
    else:
        floats = {k: values for k, values in columns.items() if values.dtype == np.float64}
        labels = pd.RangeIndex(
            1, len(floats) + 1
        )  # after `sample_idx`; a range is quick to extend at its ends
        table = pd.DataFrame(np.array(list(floats.values())).T, columns=labels, copy=False)
        for k in sorted(columns.keys() - floats.keys()):
            table.insert(k, k, columns[k], allow_duplicates=True)
    table.columns = _labels(tuple(named)).view()
    return table


@lru_cache(maxsize=64)
def _labels(names: tuple[str, ...]) -> pd.Index:
    return pd.Index(names)


def _joined(parts: Sequence[Columns]) -> Columns:
    def column(part: Columns, name: str) -> np.ndarray:
        return part[name] if name in part else np.full(len(part["sample_idx"]), np.nan)

    names = dict.fromkeys(name for part in parts for name in part)
    return {name: np.concatenate([column(part, name) for part in parts]) for name in names}
