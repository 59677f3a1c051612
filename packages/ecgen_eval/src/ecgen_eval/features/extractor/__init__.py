"""From recordings to their beat table and their summary table."""

from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from biocore import progress
from biocore.errors import InputError
from ecgen_eval.data.dataset import ECGDataset, lead_index, lead_key
from ecgen_eval.features.backends import DelineationBackend, get_backend
from ecgen_eval.features.engine.measurement import Measurement
from ecgen_eval.features.engine.pipeline import Pipeline
from ecgen_eval.features.engine.settings import Settings
from ecgen_eval.features.extractor.computing import Features, compute_features
from ecgen_eval.features.extractor.tables import CLASS_LETTERS, beat_columns, frame, summary_columns
from ecgen_eval.features.groups.base import RecordingContext
from ecgen_eval.features.groups.registry import resolve_features

_LEAD_SECONDS_PER_STEP = 120_000  # a thousand ten-second, twelve-lead recordings
_LEAST_LEAD_SECONDS = 40  # what even the smallest recording counts for


class FeatureExtractor:
    """Delineates recordings and computes their features.

    Args:
        lead_for_intervals: The primary lead, in any spelling. Without a lead II the default takes
            the first.
        rpeak_method: The backend's `rpeak_method`; with no backend named, it selects hybrid.
        delineation_method: The backend's `method`; likewise.
        features: What `resolve_features` takes; by default every registered group.
        backend: A name or an instance; by default `native`.
        backend_kwargs: Further options of the backend.
        n_jobs: Cores to use; all by default. The result does not depend on it.
        species: `human`, `dog`, `rabbit`, `rat` or `mouse`. Every time limit scales with it.

    >>> FeatureExtractor(features=["rhythm", "qt_interval_ms"]).columns
    ['rr_mean_ms', 'rr_std_ms', 'hr_bpm', 'qt_interval_ms']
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
        *,
        species: str = "human",
    ) -> None:
        methods = {"rpeak_method": rpeak_method, "method": delineation_method}
        options = {name: value for name, value in methods.items() if value is not None}
        self.backend = get_backend(backend, **(options | dict(backend_kwargs or {})))
        self.selection = resolve_features(features)
        self.lead_for_intervals = lead_for_intervals
        self.n_jobs = n_jobs
        self.settings = Settings(species)

    @property
    def columns(self) -> list[str]:
        """The selected summary columns, as far as the groups declare them."""
        return [name for group, columns in self.selection for name in columns or group.columns]

    def extract(
        self, dataset: ECGDataset, *, points: bool = False
    ) -> tuple[pd.DataFrame, pd.DataFrame]:
        """Return the beat table and the summary.

        The beat table has a row per `sample_idx`, `beat_idx` and `lead`, with that beat's own
        values; with `points`, also the waves' samples. The summary has a row per recording:
        `sample_idx`, the features, `n_beats`, `n_usable_leads`, `analysed_seconds`,
        `prevailing_rhythm`, `electrode_swap`, and a `reason` that explains every missing feature.
        """
        beats = []
        summary = []
        for records, batch, features in self.steps(dataset, with_beats=True):
            beats.append(beat_columns(batch, features, records, points))
            summary.append(summary_columns(batch, features, records))
        return frame(beats, dataset.lead_names), frame(summary)

    def summarise(self, dataset: ECGDataset) -> pd.DataFrame:
        """Return the summary alone, in memory that does not follow the number of recordings' beats."""
        steps = self.steps(dataset)
        return frame([summary_columns(batch, found, records) for records, batch, found in steps])

    def steps(
        self, dataset: ECGDataset, *, with_beats: bool = False
    ) -> Iterator[tuple[np.ndarray, Measurement, Features]]:
        """Yield the positions, measurement and features of a bounded number of recordings at a time."""
        if not dataset.n_samples:
            raise InputError("the dataset has no recordings")
        primary = self.primary_lead(dataset.lead_names)
        pipeline = Pipeline(dataset, self.backend, primary, self.settings, self.n_jobs)
        for records in _bounded_steps(dataset):
            batch = pipeline.measure(records)
            context_of = partial(_context, pipeline, records, batch)
            yield records, batch, compute_features(batch, self.selection, context_of, with_beats)
            progress.report("recordings", records[-1] + 1, dataset.n_samples)

    def primary_lead(self, lead_names: Sequence[str]) -> int:
        """Return the position of the lead for intervals."""
        is_default = lead_key(self.lead_for_intervals) == "II"
        if is_default and "II" not in map(lead_key, lead_names):
            return 0
        return lead_index(lead_names, self.lead_for_intervals)


def extract_features(
    dataset: ECGDataset,
    lead_for_intervals: str = "II",
    features: Any = None,
    backend: str | DelineationBackend | None = None,
    **kwargs: Any,
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Build a `FeatureExtractor` with these options, and return its beat table and summary."""
    extractor = FeatureExtractor(lead_for_intervals, features=features, backend=backend, **kwargs)
    return extractor.extract(dataset)


def _bounded_steps(dataset: ECGDataset) -> list[np.ndarray]:
    """The recordings' positions, in runs of about `_LEAD_SECONDS_PER_STEP`."""
    lead_seconds = np.maximum(dataset.lengths / dataset.fs * dataset.n_leads, _LEAST_LEAD_SECONDS)
    step_of_record = lead_seconds.cumsum() // _LEAD_SECONDS_PER_STEP
    first_records = np.flatnonzero(np.diff(step_of_record)) + 1
    return np.split(np.arange(dataset.n_samples), first_records)


def _context(
    pipeline: Pipeline, records: np.ndarray, batch: Measurement, position: int
) -> RecordingContext:
    """The recording at one position of a batch, for users' groups."""
    dataset = pipeline.dataset
    record = records[position : position + 1]
    recording = pipeline.read(record, 0, int(dataset.lengths[record[0]]))[0]
    rpeaks, waves = batch.beats.one(position)
    return RecordingContext(
        recording,
        dataset.lead_names,
        dataset.fs,
        pipeline.primary,
        rpeaks,
        waves,
        beat_classes=CLASS_LETTERS[batch.classes[batch.beats.rows(position)]],
        species=pipeline.settings.species,
    )
