"""Features for files, each measured at its own rate and length, for one file or a million."""

import os
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from biocore import find_recordings
from biocore.jobs.runner import run_job
from biocore.jobs.tasks import File, Outcome
from ecgen_eval.data.dataset import ECGDataset
from ecgen_eval.data.files import LoadOptions, open_ecg_file
from ecgen_eval.features.extractor import FeatureExtractor, frame
from ecgen_eval.features.extractor.tables import Columns, beat_columns, summary_columns
from ecgen_eval.validation.marks import write_marks

_MOST_VALUES_TO_STACK = 1 << 20  # smaller files are read at once and measured together


@dataclass(frozen=True)
class Job:
    """What to do with each file."""

    extractor: FeatureExtractor
    options: LoadOptions
    alone: bool = False  # see `open_ecg_file`
    max_samples: int | None = None
    with_beats: bool = False
    annotations: tuple[Path, Path] | None = (
        None  # the folder that holds the inputs, and its mirror for the fiducials
    )


def extract_files(
    paths: Iterable[str | os.PathLike[str]],
    extractor: FeatureExtractor | None = None,
    *,
    executor: Executor | None = None,
    **options: Any,
) -> pd.DataFrame:
    """Return the summary of files, folders and glob patterns, without loading them all or bringing them to one rate.

    Args:
        paths: Where the recordings are.
        extractor: By default the native backend with every group, on all cores.
        executor: Runs the job instead, such as Dask's `client.get_executor()`.
        options: Those of `LoadOptions`.

    Returns:
        A row per recording with its `file` and `record`. A file that cannot be read has one row, with the reason.
    """
    given, extractor = (
        [paths] if isinstance(paths, str | os.PathLike) else list(paths),
        extractor or FeatureExtractor(),
    )
    found = find_recordings(given)
    job = Job(extractor, LoadOptions(**options), is_alone(given, found))
    n_jobs = extractor.n_jobs if extractor.backend.works_in_blocks else 1
    outcomes = run_job(partial(extract_task, job), found, n_jobs=n_jobs, executor=executor)
    return pd.concat([tables["summary"] for tables in numbered(outcomes)], ignore_index=True)


def is_alone(given: Sequence[str | os.PathLike[str]], found: Sequence[str]) -> bool:
    """Return whether the user named a single file."""
    return len(found) == 1 and not Path(given[0]).is_dir()


def numbered(
    outcomes: Iterable[Outcome], most: int | None = None
) -> Iterator[dict[str, pd.DataFrame]]:
    """Yield each task's tables with `sample_idx` counted through the whole job, up to `most` recordings."""
    before = 0
    for outcome in outcomes:
        tables = {
            name: table.assign(sample_idx=table.sample_idx + before)
            for name, table in outcome.tables.items()
        }
        before += len(tables["summary"])
        yield (
            tables
            if most is None
            else {name: table[table.sample_idx < most] for name, table in tables.items()}
        )


def extract_task(job: Job, files: Sequence[File]) -> Outcome:
    """Measure a few files into the tables `summary` and, if asked, `beats`, in the order of the files."""
    outcome, parts = Outcome(), defaultdict[str, list[Columns]](list)
    alike: dict[Any, list[tuple[int, ECGDataset]]] = defaultdict(list)
    for position, file in enumerate(files):
        with outcome.attempt(file):
            dataset, notes = open_ecg_file(file.path, job.options, alone=job.alone)
            outcome.notes += [f"{file.name}: {note}" for note in notes]
            job.extractor.primary_lead(dataset.lead_names)
            if job.max_samples and job.max_samples < dataset.n_samples:
                dataset = dataset.take(np.arange(job.max_samples))
            if (
                dataset.n_samples == 1
                and dataset.n_leads * dataset.n_timepoints <= _MOST_VALUES_TO_STACK
            ):
                dataset.data = dataset.read(np.zeros(1, int), 0, dataset.n_timepoints)
                alike[dataset.fs, dataset.n_timepoints, *dataset.lead_names].append(
                    (position, dataset)
                )
            else:
                _measure(job, files, np.full(dataset.n_samples, position), dataset, parts)
    for members in alike.values():
        positions, datasets = zip(*members, strict=True)
        data, in_mv = (
            np.concatenate([d.data for d in datasets]),
            np.concatenate([d.in_mv for d in datasets]),
        )
        stacked = replace(
            datasets[0],
            data=data,
            file_names=[d.file_names[0] for d in datasets],
            lengths=None,
            in_mv=in_mv,
        )
        _measure(job, files, np.array(positions), stacked, parts)
    for position, file in enumerate(files):
        if file.name in outcome.failures:
            parts["summary"].append(
                _failure_row(job, position, file.name, outcome.failures[file.name])
            )
    outcome.tables = _in_order(parts)
    return outcome


def _measure(
    job: Job,
    files: Sequence[File],
    positions: np.ndarray,
    dataset: ECGDataset,
    parts: dict[str, list[Columns]],
) -> None:
    """Add a dataset's rows, all or none. For now `sample_idx` is a key that sorts by file and then by record."""
    keys, own = (positions << 32) + np.arange(len(positions)), defaultdict(list)
    names = {
        "file": np.array([file.name for file in files], object)[positions],
        "record": np.array(dataset.file_names, object),
    }
    for records, batch, features in job.extractor.steps(dataset, with_beats=job.with_beats):
        own["summary"].append(
            {key: values[records] for key, values in names.items()}
            | summary_columns(batch, features, keys[records])
        )
        if job.with_beats:
            beats = beat_columns(batch, features, records, with_points=True)
            renamed = {
                "sample_idx": keys[beats["sample_idx"]],
                "lead": np.array(dataset.lead_names, object)[beats["lead"]],
            }
            own["beats"].append(
                {key: values[beats["sample_idx"]] for key, values in names.items()}
                | beats
                | renamed
            )
        if job.annotations:
            inputs, mirror = job.annotations
            for k, record in enumerate(records):
                folder = mirror / Path(files[positions[record]].path).parent.resolve().relative_to(
                    inputs
                )
                write_marks(
                    folder / f"{dataset.file_names[record]}.wave", batch.beats, k, dataset.fs
                )
    for name, columns in own.items():
        parts[name] += columns


def _failure_row(job: Job, position: int, name: str, message: str) -> Columns:
    return {
        "file": np.array([name], object),
        "record": np.array([Path(name).stem], object),
        "sample_idx": np.array([position << 32]),
        **{column: np.array([np.nan]) for column in job.extractor.columns},
        "n_beats": np.array([0]),
        "n_usable_leads": np.array([0]),
        "reason": np.array(["not read: " + message.removeprefix(f"{name}: ")], object),
    }


def _in_order(parts: dict[str, list[Columns]]) -> dict[str, pd.DataFrame]:
    keys, tables = np.sort(np.concatenate([part["sample_idx"] for part in parts["summary"]])), {}
    for name, columns in parts.items():
        table = frame(
            [part | {"sample_idx": np.searchsorted(keys, part["sample_idx"])} for part in columns]
        )
        tables[name] = (
            table
            if len(columns) == 1
            else table.sort_values("sample_idx", kind="stable", ignore_index=True)
        )
    return tables
