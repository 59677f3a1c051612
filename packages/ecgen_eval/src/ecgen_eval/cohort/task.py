"""Measuring a few files at once: the unit of every job of ecgen-eval."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from biocore.jobs.tasks import File, Outcome, readable
from ecgen_eval.cohort.annotation_files import AnnotationPlaces
from ecgen_eval.cohort.tables import Tabulator
from ecgen_eval.data.dataset import ECGDataset
from ecgen_eval.data.files import LoadOptions, open_ecg_file
from ecgen_eval.features.extractor import frame
from ecgen_eval.features.extractor.tables import Columns

_MOST_VALUES_TO_STACK = 1 << 19  # smaller files are read at once and measured together
_RECORDS_PER_FILE = 1 << 32  # more than any file holds, so that one number sorts by both


@dataclass(frozen=True)
class Job:
    """What to do with each file.

    Attributes:
        tabulator: What to measure.
        options: How to read.
        alone: The user named this one file; see `open_ecg_file`.
        max_samples: Measure only so many of a file's recordings.
        annotations: Where to write each recording's annotations, if anywhere.
    """

    tabulator: Tabulator
    options: LoadOptions
    alone: bool = False
    max_samples: int | None = None
    annotations: AnnotationPlaces | None = None


class _Opened(NamedTuple):
    """A file, its position in the task, and its recordings."""

    file: File
    position: int
    dataset: ECGDataset


def extract_task(job: Job, files: Sequence[File]) -> Outcome:
    """Measure a few files into the job's tables, in the order of the files."""
    task = _Task(job)
    stacks = defaultdict(list)
    for position, file in enumerate(files):
        with task.outcome.attempt(file):
            opened = task.open(file, position)
            dataset = opened.dataset
            if _is_short(dataset):
                dataset.data = dataset.read(np.zeros(1, int), 0, dataset.n_timepoints)
                stacks[dataset.fs, dataset.n_timepoints, *dataset.lead_names].append(opened)
            else:
                task.measure([opened])
    for stack in stacks.values():
        task.outcome.attempt_together(task.measure, {opened.file: opened for opened in stack})
    if task.outcome.failures:
        task.add_failures(files)
    return task.finish()


def numbered(
    outcomes: Iterable[Outcome], most: int | None = None
) -> Iterator[dict[str, pd.DataFrame]]:
    """Yield each task's tables with `sample_idx` counted through the job, up to `most`."""
    n_before = 0
    for outcome in outcomes:
        if not outcome.tables:
            continue
        tables = {}
        for name, table in outcome.tables.items():
            table["sample_idx"] += n_before
            tables[name] = table if most is None else table[table.sample_idx < most]
        n_before += len(outcome.tables["summary"])
        yield tables


class _Task:
    """Gathers rows in any order. Until `finish`, `sample_idx` is a key that sorts them."""

    def __init__(self, job: Job) -> None:
        self.job = job
        self.outcome = Outcome()
        self._rows: dict[str, list[Columns]] = defaultdict(list)

    def open(self, file: File, position: int) -> _Opened:
        dataset, warnings = open_ecg_file(file.path, self.job.options, alone=self.job.alone)
        self.outcome.warn(file, warnings)
        self.job.tabulator.extractor.primary_lead(dataset.lead_names)  # refuses a missing lead
        if self.job.max_samples and self.job.max_samples < dataset.n_samples:
            dataset = dataset.take(np.arange(self.job.max_samples))
        return _Opened(file, position, dataset)

    def measure(self, group: Sequence[_Opened]) -> None:
        """Add the rows of one file, or of several of the same shape: all of them, or none."""
        dataset = _stacked([opened.dataset for opened in group])
        owners = [opened for opened in group for _ in range(opened.dataset.n_samples)]
        first_keys = np.array([opened.position for opened in owners]) * _RECORDS_PER_FILE
        keys = first_keys + np.arange(dataset.n_samples)
        names = {
            "file": np.array([opened.file.name for opened in owners], object),
            "record": np.array([readable(name) for name in dataset.file_names], object),
        }
        paths = []
        if self.job.annotations:
            for opened in group:
                paths += self.job.annotations.paths(opened.file, opened.dataset)
        for tables in list(self.job.tabulator.tabulate(dataset, paths)):
            for name, rows in tables.items():
                self._rows[name].append(_named(rows, names, keys))
        self.outcome.written += map(str, paths)

    def add_failures(self, files: Sequence[File]) -> None:
        """Add a row for each of the task's files that could not be read."""
        blank = _emptied(self.job.tabulator.blank_summary())
        for position, file in enumerate(files):
            if file.name in self.outcome.failures:
                reason = np.array([f"not read: {self.outcome.reason(file)}"], object)
                names = {
                    "file": np.array([file.name], object),
                    "record": np.array([Path(file.name).stem], object),
                }
                keys = np.array([position * _RECORDS_PER_FILE])
                self._rows["summary"].append(_named(blank | {"reason": reason}, names, keys))

    def finish(self) -> Outcome:
        """Return the outcome, with the rows in order and `sample_idx` counting from 0."""
        if not self._rows:
            return self.outcome
        keys = np.sort(np.concatenate([part["sample_idx"] for part in self._rows["summary"]]))
        for name, parts in self._rows.items():
            for part in parts:
                part["sample_idx"] = np.searchsorted(keys, part["sample_idx"])
            table = frame(parts)
            if len(parts) > 1:
                table = table.sort_values("sample_idx", kind="stable", ignore_index=True)
            self.outcome.tables[name] = table
        return self.outcome


def _emptied(row: Columns) -> Columns:
    """Keep a row's columns and their types, but none of its values."""
    nothing = {"f": np.nan, "i": 0}
    return {name: np.array([nothing.get(values.dtype.kind)]) for name, values in row.items()}


def _is_short(dataset: ECGDataset) -> bool:
    n_values = dataset.n_leads * dataset.n_timepoints
    return dataset.n_samples == 1 and n_values <= _MOST_VALUES_TO_STACK


def _stacked(datasets: Sequence[ECGDataset]) -> ECGDataset:
    if len(datasets) == 1:
        return datasets[0]
    return replace(
        datasets[0],
        data=np.concatenate([dataset.data for dataset in datasets]),
        file_names=[dataset.file_names[0] for dataset in datasets],
        lengths=np.concatenate([dataset.lengths for dataset in datasets]),
        in_mv=np.concatenate([dataset.in_mv for dataset in datasets]),
        paths=[dataset.paths[0] for dataset in datasets],
        start_times=[dataset.start_times[0] for dataset in datasets],
    )


def _named(rows: Columns, names: Columns, keys: np.ndarray) -> Columns:
    """Put each row's file and record first, and its key in place of its position in the dataset."""
    records = rows["sample_idx"]
    own_names = {column: values[records] for column, values in names.items()}
    return own_names | rows | {"sample_idx": keys[records]}
