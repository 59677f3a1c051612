"""A backend against the WFDB annotations of a folder."""

import os
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from biocore import find_recordings, progress
from biocore.errors import InputError
from biocore.parallel import thread_map
from ecgen_eval.data.dataset import ECGDataset
from ecgen_eval.data.files import LoadOptions, open_ecg_file
from ecgen_eval.features.backends import DelineationBackend
from ecgen_eval.features.beats import Beats
from ecgen_eval.features.extractor import FeatureExtractor
from ecgen_eval.features.supplied.marks import align_leads, consensus, read_marks
from ecgen_eval.validation.scoring import Tally

_USUAL_ANNOTATORS = ("q1c", "atr")
_SKIPPED_BEAT = (
    1.45  # times a short RR interval: in a file of wave marks, a longer gap hides unmarked beats
)
Case = tuple[Beats, np.ndarray, float, np.ndarray]


def validate(
    paths: str | os.PathLike[str] | Iterable[str | os.PathLike[str]],
    *,
    backend: str | DelineationBackend | None = None,
    annotator: str | None = None,
    each_lead: bool = False,
    channels: Sequence[str] | None = None,
    n_jobs: int | None = None,
) -> pd.DataFrame:
    """Score a backend against beat or wave annotations, with a tolerance of 150 ms.

    Args:
        paths: Records or folders of them. Records with no annotation file are passed over.
        backend: A name or an instance; by default `native`.
        annotator: The annotation files' suffix. By default one file per lead, as in LUDB, whose median is the truth;
            else `q1c`; else `atr`.
        each_lead: Give the backend one lead at a time.
        channels: Give it only these leads.
        n_jobs: Cores to use; all by default.

    Returns:
        A row for the beats, each boundary and each interval's median per record: the numbers marked, missed and false,
        F1 in percent, and the error's mean, SD and mean absolute value in ms. `attrs["n_records"]` counts the records.
    """
    extractor = FeatureExtractor(features="rhythm", backend=backend, n_jobs=n_jobs)
    found, tally, n_records = (
        find_recordings([paths] if isinstance(paths, str | os.PathLike) else paths),
        Tally(),
        0,
    )

    def cases(path: str) -> list[Case]:
        return list(
            _cases(Path(path), extractor, LoadOptions(channels=channels), annotator, each_lead)
        )

    for done, own in enumerate(
        thread_map(cases, found, n_jobs if extractor.backend.works_in_blocks else 1), 1
    ):
        n_records += bool(own)
        for beats, marks, fs, unmarked in own:
            tally.add(beats, marks, fs, unmarked=unmarked)
        progress.report("records", done, len(found))
    if not n_records:
        suffixes = annotator or " or .".join(_USUAL_ANNOTATORS)
        raise InputError(
            f"no record has a .{suffixes} file; name the suffix with annotator= (--annotator)"
        )
    table = tally.table()
    table.attrs["n_records"] = n_records
    return table


def _cases(
    path: Path,
    extractor: FeatureExtractor,
    options: LoadOptions,
    annotator: str | None,
    each_lead: bool,
) -> Iterator[Case]:
    dataset = open_ecg_file(path, options)[0]
    files = [path.with_suffix(f".{lead.lower().replace('/', '')}") for lead in dataset.lead_names]
    if annotator or not all(file.is_file() for file in files):
        candidates = (
            path.with_suffix(f".{suffix.lstrip('.')}")
            for suffix in ([annotator] if annotator else _USUAL_ANNOTATORS)
        )
        files = [file for file in candidates if file.is_file()][:1]
    references = [_read(file) for file in files]

    def case(leads: ECGDataset, marks: np.ndarray, flutter: np.ndarray) -> Case:
        return (
            next(extractor.steps(leads))[1].beats,
            marks,
            dataset.fs,
            _unmarked(marks, flutter, sparse=len(files) == 1),
        )

    if references and each_lead:
        for k, lead in enumerate(dataset.lead_names):
            yield case(dataset.select_leads([lead]), *references[k % len(references)])
    elif references:
        marks = (
            consensus(align_leads([marks for marks, _ in references], dataset.fs))
            if len(files) > 1
            else references[0][0]
        )
        yield case(dataset, marks, references[0][1])


def _read(file: Path) -> tuple[np.ndarray, np.ndarray]:
    marked = read_marks(file)
    return marked.marks, marked.flutter


def _unmarked(marks: np.ndarray, flutter: np.ndarray, sparse: bool) -> np.ndarray:
    """Where an extra beat is no error: in flutter, or between far-apart beats if only some are marked."""
    if not sparse or len(marks) < 2 or np.isnan(marks[:, 1:]).all():
        return flutter
    gaps = np.stack([marks[:-1, 0], marks[1:, 0]], axis=1)
    return gaps[np.diff(gaps)[:, 0] > _SKIPPED_BEAT * np.quantile(np.diff(gaps), 0.25)]
