"""Scoring any number of files: every channel at its own rate, with its own type's model."""

from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, NamedTuple

import pandas as pd

from biocore import SignalType, open_recordings
from biocore.convert.sources import AnyRecording
from biocore.errors import InputError
from biocore.io.contents import ReadOptions
from biocore.io.discovery import Paths, survey
from biocore.jobs.runner import run_job, with_warnings
from biocore.jobs.tasks import File, Outcome, files_of, is_alone
from biosqi.analysis import analyze_each
from biosqi.analysis.settings import Options, check_model_applies
from biosqi.result import AnalysisResult
from biosqi.result.tables import summary_frame, summary_rows, window_frame
from biosqi.saving import to_json

type Tabulate = Callable[[Sequence[AnalysisResult]], pd.DataFrame]
type Row = dict[str, Any]


@dataclass(frozen=True)
class Settings:
    """The keyword options of `open_recordings` and of `analyze`."""

    reading: Mapping[str, Any] = field(default_factory=dict)
    scoring: Mapping[str, Any] = field(default_factory=dict)

    def among_others(self) -> Settings:
        """Return the settings for one of several files, where a rate only fills in."""
        reading = dict(self.reading)
        rate = reading.pop("sample_rate", None)
        if rate is not None:
            reading["default_sample_rate"] = rate
        return replace(self, reading=reading)

    def for_files(self, files: Sequence[File]) -> Settings:
        """Return the settings for each of these files."""
        return self if is_alone(files) else self.among_others()


class ScoredFile(NamedTuple):
    """A file's scored parts, their results, and its summary, which lists skipped channels too."""

    parts: list[AnyRecording]
    results: list[AnalysisResult]
    summary: list[Row]


def score_files(
    paths: Paths,
    *,
    reading: Mapping[str, Any] | None = None,
    n_jobs: int | None = None,
    executor: Executor | None = None,
    **options: Any,
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Score files, folders and glob patterns.

    Args:
        paths: Where the recordings are.
        reading: Options of the readers, such as `{"sample_rate": 250}`. Unless a single file is
            named, that rate only fills in for the files that state none.
        n_jobs: Cores to use; all by default.
        executor: Runs the job instead, such as Dask's `client.get_executor()`.
        options: Those of `analyze`.

    Returns:
        A row per window and channel, and a summary with a row per file and channel. A file that
        fails has one row in the summary, whose `note` says why. The summary's `attrs["skipped"]`
        gives the reason for each file that is no recording.

    >>> import numpy as np
    >>> from biocore.simulation import simulate_ecg
    >>> ecg = simulate_ecg(20, 250, leads=["II"]).recording
    >>> np.savez("a.npz", data=ecg.data, fs=250, channel_names=["II"])
    >>> windows, summary = score_files("*.npz")
    >>> summary[["file", "channel", "usable_share"]]
        file channel  usable_share
    0  a.npz      II           1.0
    """
    Options(**options)  # refuses bad ones once, and not for every file
    ReadOptions(**(reading or {}))
    found = survey(paths)
    files = files_of(found)
    settings = Settings(reading or {}, options | {"n_jobs": n_jobs}).for_files(files)
    work = partial(score_task, settings, partial(window_frame, indicators=False))
    outcomes = run_job(work, files, n_jobs=n_jobs, executor=executor)
    tables = [outcome.tables for outcome in with_warnings(outcomes, found.skipped)]
    summary = _joined(tables, "summary")
    summary.attrs["skipped"] = found.skipped
    return _joined(tables, "rows"), summary


def score_task(settings: Settings, tabulate: Tabulate | None, files: Sequence[File]) -> Outcome:
    """Score a few files into the tables `summary` and, by `tabulate`, `rows`."""
    outcome = Outcome()
    opened = {}
    for file in files:
        with outcome.attempt(file):
            parts = open_recordings(file.path, **settings.reading)
            outcome.warn(file, parts[0].warnings)
            opened[file] = _choose_parts(parts, file.name, settings)
    scored: dict[str, ScoredFile] = {}
    outcome.attempt_together(lambda group: scored.update(_score(group, settings)), opened)
    results = []
    summary = []
    for file in files:
        if file.name in scored:
            results += scored[file.name].results
            summary += scored[file.name].summary
        elif file.name in outcome.failures:
            summary.append(failure_row(file.name, outcome.failures[file.name]))
    outcome.tables["summary"] = summary_frame(summary)
    if tabulate and results:
        outcome.tables["rows"] = tabulate(results)
    return outcome


def score_and_warn(settings: Settings, file: File, outcome: Outcome) -> ScoredFile:
    """Score one file of a job, and give the reader's warnings to `outcome`."""
    scored = score_file(file.path, file.name, settings)
    outcome.warn(file, scored.parts[0].warnings)
    return scored


def failure_row(name: str, message: str) -> Row:
    """Return the summary's row for a file that could not be scored."""
    return {"file": name, "note": "failed: " + message.removeprefix(f"{name}: ")}


def score_file(path: str, name: str, settings: Settings) -> ScoredFile:
    """Score the parts of one file that are sampled fast enough to judge; results call it `name`."""
    return score_parts(open_recordings(path, **settings.reading), name, settings)


def score_parts(parts: Sequence[AnyRecording], name: str, settings: Settings) -> ScoredFile:
    """Like `score_file`, for a file that is already open."""
    return _score([_choose_parts(parts, name, settings)], settings)[name]


def json_rows(results: Sequence[AnalysisResult]) -> pd.DataFrame:
    """Return each result's saved form as a row of text, to travel through a job like any table."""
    return pd.DataFrame({"json": [to_json(result) for result in results]}, dtype=object)


def segment_rows(
    results: Sequence[AnalysisResult], best: bool = False, **options: float
) -> pd.DataFrame:
    """Return the results' segments, or their `best` channels over time, as one table."""
    tables = []
    for result in results:
        table = result.best_channel() if best else result.segments(**options)
        table.insert(0, "file", result.source)
        table.insert(2, "signal_type", result.signal_type.value)
        tables.append(table)
    return pd.concat(tables, ignore_index=True)


class _Unscored(NamedTuple):
    """A file's parts that can be judged, and the summary's rows for those sampled too slowly."""

    name: str
    parts: list[AnyRecording]
    skipped: list[Row]


def _choose_parts(parts: Sequence[AnyRecording], name: str, settings: Settings) -> _Unscored:
    options = Options(**settings.scoring)
    types = options.judged_types([part.signal_type for part in parts])
    check_model_applies(options.model, types)
    file = _Unscored(name, [], [])
    for part in parts:
        least_rate = options.profile_for(part.signal_type).limits.least_rate
        if part.sample_rate >= least_rate:
            file.parts.append(replace(part, source=name))
            continue
        needs = f"{part.signal_type.value} needs {least_rate:g} Hz"
        problem = f"{part.channel_names[0]} is at {part.sample_rate:g} Hz, and {needs}"
        row = {
            "file": name,
            "signal_type": part.signal_type.value,
            "sample_rate": part.sample_rate,
            "duration_seconds": part.duration,
            "note": f"skipped: {needs}",
        }
        file.skipped.extend(row | {"channel": channel} for channel in part.channel_names)
    if not file.parts:
        raise InputError(f"{name}: no channel can be judged; {problem}")
    return file


def _score(files: Sequence[_Unscored], settings: Settings) -> dict[str, ScoredFile]:
    """Score files in one call, which lets short ones share a batch."""
    results = analyze_each([part for file in files for part in file.parts], **settings.scoring)
    scored = {file.name: ScoredFile(file.parts, [], []) for file in files}
    for result in results:
        scored[str(result.source)].results.append(result)
    for row in summary_rows(results):
        scored[row["file"]].summary.append(_with_note(row, settings))
    for file in files:
        scored[file.name].summary.extend(file.skipped)
    return scored


def _with_note(row: Row, settings: Settings) -> Row:
    if row["signal_type"] == SignalType.GENERIC and not settings.reading.get("signal_type"):
        row["note"] = "taken as generic: technical faults only"
    return row


def _joined(tasks: Sequence[Mapping[str, pd.DataFrame]], name: str) -> pd.DataFrame:
    parts = [tables[name] for tables in tasks if name in tables]
    return pd.concat(parts, ignore_index=True) if parts else pd.DataFrame()
