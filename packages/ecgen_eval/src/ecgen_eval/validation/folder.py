"""A backend against the WFDB annotations of a folder."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import pandas as pd

from biocore import progress
from biocore.errors import InputError
from biocore.intervals import Spans
from biocore.io.discovery import Paths, survey
from biocore.jobs.runner import with_warnings
from biocore.jobs.tasks import File, Outcome, files_of
from biocore.parallel import thread_map
from ecgen_eval.data.dataset import ECGDataset
from ecgen_eval.data.files import LoadOptions, open_ecg_file
from ecgen_eval.features.backends import DelineationBackend
from ecgen_eval.features.engine.measurement import Measurement
from ecgen_eval.features.extractor import FeatureExtractor
from ecgen_eval.validation.counts import as_table
from ecgen_eval.validation.ec57 import RhythmTally
from ecgen_eval.validation.reference import (
    NO_SPANS,
    USUAL_ANNOTATORS,
    Reference,
    agree,
    annotation_file,
    files_per_lead,
    read_reference,
)
from ecgen_eval.validation.scoring import Tally


def validate(
    paths: Paths,
    *,
    backend: str | DelineationBackend | None = None,
    annotator: str | None = None,
    each_lead: bool = False,
    channels: Sequence[str] | None = None,
    species: str = "human",
    n_jobs: int | None = None,
) -> pd.DataFrame:
    """Score a backend against WFDB annotations, with a tolerance of 150 ms.

    A file of waves scores the boundaries and intervals. A file of beats and rhythms scores the
    classes and episodes, by ANSI/AAMI EC57.

    Args:
        paths: Records or folders of them. Records with no annotation file are passed over.
        backend: A name or an instance; by default `native`.
        annotator: The annotation files' suffix. By default one file per lead, as in LUDB, whose
            median is the truth; else `q1c`; else `atr`.
        each_lead: Give the backend one lead at a time.
        channels: Give it only these leads.
        species: As in `FeatureExtractor`.
        n_jobs: Cores to use; all by default.

    Returns:
        A row for the beats, each boundary, each interval's median per record, each class, and each
        kind of episode by number and by seconds: how many were marked, missed and false; F1,
        sensitivity and precision in percent; and the error's mean, SD and mean absolute value in
        ms. In `attrs`, `n_records` counts the records, and `skipped` and `failures` give the
        reason for each file that has no annotation or could not be read.

    Examples:
        >>> import numpy as np, wfdb
        >>> from biocore.simulation import simulate_ecg
        >>> ecg = simulate_ecg(leads=["II"])
        >>> np.savez("a.npz", data=ecg.recording.data, fs=500)
        >>> symbols = ["N"] * len(ecg.rpeaks)
        >>> _ = wfdb.write_annotations("a.atr", wfdb.Annotation("a", "atr", ecg.rpeaks, symbols))
        >>> validate("a.npz")[["point", "missed", "false"]]
             point  missed  false
        0    Beats       0      0
        1  N beats       0      0
    """
    extractor = FeatureExtractor(features=[], backend=backend, n_jobs=n_jobs, species=species)
    examiner = _Examiner(extractor, LoadOptions(channels=channels), annotator, each_lead)
    found = survey(paths)
    files = files_of(found)
    waves = Tally()
    rhythms = RhythmTally()
    outcomes = []
    n_threads = n_jobs if extractor.backend.works_in_blocks else 1
    for cases, outcome in thread_map(examiner.attempt, files, n_threads):
        for case in cases:
            fs = case.found.fs
            waves.add(case.found.beats, case.reference.marks, fs, unmarked=case.unmarked)
            rhythms.add(case.found, case.reference)
        outcomes.append(outcome)
        progress.report("records", len(outcomes), len(files))

    failures: dict[str, str] = {}
    n_records = 0
    for outcome in with_warnings(outcomes, found.skipped):
        failures |= outcome.failures
        n_records += not (outcome.failures or outcome.skipped)
    if not n_records:
        advice = f"no record has a {examiner.suffixes} file; name the suffix with annotator="
        raise InputError(next(iter(failures.values()), f"{advice} (--annotator)"))
    table = as_table(waves.rows() | rhythms.rows())
    table.attrs = {"n_records": n_records, "skipped": found.skipped, "failures": failures}
    return table


class _Case(NamedTuple):
    """What was found in some leads of a record, beside the truth."""

    found: Measurement
    reference: Reference
    unmarked: Spans


@dataclass(frozen=True)
class _Examiner:
    """Measures records and reads their references."""

    extractor: FeatureExtractor
    options: LoadOptions
    annotator: str | None
    each_lead: bool

    @property
    def suffixes(self) -> str:
        annotators = [self.annotator.lstrip(".")] if self.annotator else USUAL_ANNOTATORS
        return " or ".join(f".{annotator}" for annotator in annotators)

    def attempt(self, file: File) -> tuple[list[_Case], Outcome]:
        """Return a file's cases. One that has none is either skipped or failed in the outcome."""
        outcome = Outcome()
        try:
            return list(self._cases(file, outcome)), outcome
        except (InputError, OSError) as error:
            if annotation_file(Path(file.path), self.annotator):
                outcome.record(file, error)
            else:
                outcome.skipped[file.name] = f"no {self.suffixes} file"
        return [], outcome

    def _cases(self, file: File, outcome: Outcome) -> Iterator[_Case]:
        path = Path(file.path)
        dataset, warnings = open_ecg_file(path, self.options)
        if dataset.n_samples > 1:
            raise InputError("it holds several recordings, and an annotation describes one")
        per_lead = [] if self.annotator else files_per_lead(path, dataset.lead_names)
        whole = annotation_file(path, self.annotator)
        annotations = per_lead or ([whole] if whole else [])
        if not annotations:
            raise InputError("it has no annotation")
        outcome.warn(file, warnings)
        references = [
            read_reference(annotation, dataset.fs, dataset.n_timepoints)
            for annotation in annotations
        ]
        is_per_lead = len(references) > 1
        unmarked = NO_SPANS if is_per_lead else references[0].unmarked()
        if self.each_lead:
            for position, name in enumerate(dataset.lead_names):
                reference = references[position if is_per_lead else 0]
                yield _Case(self._measure(dataset.select_leads([name])), reference, unmarked)
        else:
            reference = agree(references, dataset.fs) if is_per_lead else references[0]
            yield _Case(self._measure(dataset), reference, unmarked)

    def _measure(self, dataset: ECGDataset) -> Measurement:
        _, measurement, _ = next(self.extractor.steps(dataset))
        return measurement
