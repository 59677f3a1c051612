"""Features for files, each measured at its own rate and length, for one file or a million."""

from concurrent.futures import Executor
from functools import partial
from typing import Any

import pandas as pd

from biocore.errors import InputError
from biocore.io.discovery import Paths, survey
from biocore.jobs.runner import run_job, with_warnings
from biocore.jobs.tasks import files_of, is_alone
from ecgen_eval.cohort.tables import FeatureTables
from ecgen_eval.cohort.task import Job, extract_task, numbered
from ecgen_eval.data.files import LoadOptions
from ecgen_eval.features.extractor import FeatureExtractor


def extract_files(
    paths: Paths,
    extractor: FeatureExtractor | None = None,
    *,
    executor: Executor | None = None,
    **options: Any,
) -> pd.DataFrame:
    """Return the summary of files, without loading them all or bringing them to one rate.

    Args:
        paths: Files, folders and glob patterns.
        extractor: By default the native backend with every group, on all cores.
        executor: Runs the job instead, such as Dask's `client.get_executor()`.
        options: Those of `LoadOptions`.

    Returns:
        A row per recording with its `file` and `record`. A file that cannot be read has one row,
        with the reason. `attrs["skipped"]` gives the reason for each file that is no recording.

    >>> import numpy as np
    >>> from biocore.simulation import simulate_ecg
    >>> np.savez("a.npz", data=simulate_ecg(10, 250, leads=["II"]).recording.data, fs=250)
    >>> extract_files("*.npz")[["file", "hr_bpm"]].round(-1)
        file  hr_bpm
    0  a.npz    70.0
    """
    extractor = extractor or FeatureExtractor()
    found = survey(paths)
    files = files_of(found)
    if not is_alone(files):
        extractor.check_for_many_files()
    job = Job(FeatureTables(extractor), LoadOptions(**options), is_alone(files))
    work = partial(extract_task, job)
    n_jobs = extractor.n_jobs if extractor.backend.works_in_blocks else 1
    outcomes = with_warnings(run_job(work, files, n_jobs=n_jobs, executor=executor), found.skipped)
    parts = [tables["summary"] for tables in numbered(outcomes)]
    if not parts:
        raise InputError("none of the files is a recording")
    summary = pd.concat(parts, ignore_index=True)
    summary.attrs["skipped"] = found.skipped
    return summary
