"""From recordings to their beat table and their summary table."""

from collections.abc import Iterator, Mapping, Sequence
from copy import copy
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from biocore import progress
from biocore.errors import InputError
from ecgen_eval.data.convert import ECGSource, as_dataset
from ecgen_eval.data.dataset import ECGDataset, lead_index, lead_key
from ecgen_eval.features.backends import DelineationBackend, get_backend
from ecgen_eval.features.engine.measurement import Measurement
from ecgen_eval.features.engine.pipeline import Pipeline
from ecgen_eval.features.engine.settings import Settings
from ecgen_eval.features.extractor.computing import Features, compute_features
from ecgen_eval.features.extractor.tables import CLASS_LETTERS, beat_columns, frame, summary_columns
from ecgen_eval.features.groups.base import RecordingContext
from ecgen_eval.features.groups.registry import resolve_features
from ecgen_eval.features.supplied.annotation_sources import annotation_source
from ecgen_eval.features.supplied.masks import mask_source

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
        boundaries: `median` puts a boundary where a typical lead has it. `global` takes the
            earliest onset and the latest offset over the leads, as machines and QTc limits assume.
        mask: What to leave out. Booleans with True for usable samples, as from biosqi's
            `sample_mask()`; its table of segments; a file of either; or a list with one for each
            recording.
        from_annotations: Your own beats, in place of the backend's. A WFDB annotator such as `atr`;
            an annotation file or `wfdb.Annotation`; the viewer's folder of corrections; samples;
            `(rpeaks, waves)`; a dict, table or file with `r_sample` and maybe `beat_class` and wave
            points; or a list with one for each recording. What is not given is found.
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
        boundaries: str = "median",
        mask: Any = None,
        from_annotations: Any = None,
        species: str = "human",
    ) -> None:
        methods = {"rpeak_method": rpeak_method, "method": delineation_method}
        options = {name: value for name, value in methods.items() if value is not None}
        self.backend = get_backend(backend, **(options | dict(backend_kwargs or {})))
        self.selection = resolve_features(features)
        self.lead_for_intervals = lead_for_intervals
        self.n_jobs = n_jobs
        self.settings = Settings(
            boundaries, species, mask_source(mask), annotation_source(from_annotations)
        )

    @property
    def columns(self) -> list[str]:
        """The selected summary columns, as far as the groups declare them."""
        return [name for group, columns in self.selection for name in columns or group.columns]

    def extract(
        self, dataset: ECGSource, *, points: bool = False, **loading: Any
    ) -> tuple[pd.DataFrame, pd.DataFrame]:
        """Return the beat table and the summary.

        The beat table has a row per `sample_idx`, `beat_idx` and `lead`, with that beat's own
        values.
        The summary has a row per recording:
        `sample_idx`, the features, `n_beats`, `n_usable_leads`, `analysed_seconds`,
        `prevailing_rhythm`, `electrode_swap`, and a `reason` that explains every missing feature.

        Args:
            dataset: An `ECGDataset`, or anything that `as_dataset` takes.
            points: Whether to add the waves' samples to the beat table.
            loading: `fs`, `lead_names` and `unit`, for a source that does not state them.
        """
        dataset = as_dataset(dataset, **loading)
        beats = []
        summary = []
        for records, batch, features in self.steps(dataset, with_beats=True):
            beats.append(beat_columns(batch, features, records, points))
            summary.append(summary_columns(batch, features, records))
        return frame(beats, dataset.lead_names), frame(summary)

    def summarise(self, dataset: ECGSource, **loading: Any) -> pd.DataFrame:
        """Return the summary alone, without ever holding all the beats. See `extract`."""
        steps = self.steps(as_dataset(dataset, **loading))
        return frame([summary_columns(batch, found, records) for records, batch, found in steps])

    def steps(
        self, dataset: ECGDataset, *, with_beats: bool = False
    ) -> Iterator[tuple[np.ndarray, Measurement, Features]]:
        """Yield the positions, measurement and features of a few recordings at a time."""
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

    def files_read(self, path: str | Path) -> list[Path]:
        """Return the masks and annotation files on which the result for one input file depends."""
        sources = self.settings.sources.values()
        return [file for source in sources for file in source.files_for(Path(path))]

    def without_supplied(self) -> FeatureExtractor:
        """Return a copy with no mask and no annotations, which therefore takes any recording."""
        plain = copy(self)
        plain.settings = replace(self.settings, mask=None, annotations=None)
        return plain

    def check_for_many_files(self) -> None:
        """Refuse a mask or annotations that could not tell the files of a folder job apart."""
        for option, source in self.settings.sources.items():
            if not source.knows_files:
                raise InputError(
                    f"{option} is for one file; for several it must be a table with a file column"
                    + (", an annotator or a folder" if option == "from_annotations" else "")
                )


def extract_features(
    dataset: ECGSource,
    lead_for_intervals: str = "II",
    features: Any = None,
    backend: str | DelineationBackend | None = None,
    *,
    fs: float | None = None,
    lead_names: Sequence[str] | None = None,
    unit: str | None = None,
    points: bool = False,
    **kwargs: Any,
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Return the beat table and the summary, as `FeatureExtractor.extract` describes them.

    Args:
        dataset: An `ECGDataset`, a path, an array or tensor, a DataFrame, a `Recording`, a
            `wfdb.Record` or an MNE `Raw`.
        lead_for_intervals: The primary lead.
        features: What `resolve_features` takes; by default every registered group.
        backend: A name or an instance; by default `native`.
        fs: The sample rate in Hz, where the source states none.
        lead_names: The leads in their stored order, in place of the source's own names.
        unit: `mV`, `uV` or `V`, where the source states none.
        points: Whether to add the waves' samples to the beat table.
        kwargs: Further options of `FeatureExtractor`, such as `boundaries`, `mask`,
            `from_annotations` and `species`.

    >>> from biocore.simulation import simulate_ecg
    >>> beats, summary = extract_features(simulate_ecg(heart_rate=60).recording)
    >>> round(summary.hr_bpm[0]), summary.prevailing_rhythm[0]
    (60, 'sinus')
    """
    extractor = FeatureExtractor(lead_for_intervals, features=features, backend=backend, **kwargs)
    return extractor.extract(dataset, points=points, fs=fs, lead_names=lead_names, unit=unit)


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
    rpeaks, waves = batch.beats.one(position)
    return RecordingContext(
        pipeline.recording(int(records[position])),
        dataset.lead_names,
        dataset.fs,
        pipeline.primary,
        rpeaks,
        waves,
        beat_classes=CLASS_LETTERS[batch.classes[batch.beats.rows(position)]],
        species=pipeline.settings.species,
    )
