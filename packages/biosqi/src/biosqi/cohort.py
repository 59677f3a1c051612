"""Scoring files: every channel at its own rate with its own type's model, for one file or a million."""

import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, NamedTuple

import pandas as pd

from biocore import LazyRecording, SignalType, find_recordings, open_recordings
from biocore.errors import InputError
from biocore.jobs.runner import run_job
from biocore.jobs.tasks import File, Outcome
from biosqi.analysis import analyze
from biosqi.profiles import get_profile
from biosqi.result import AnalysisResult
from biosqi.result.tables import summary_frame, summary_rows, window_frame
from biosqi.saving import to_json

Tabulate = Callable[[Sequence[AnalysisResult]], pd.DataFrame]


@dataclass(frozen=True)
class Settings:
    """The keyword options of `open_recordings` and of `analyze`."""

    reading: Mapping[str, Any] = field(default_factory=dict)
    scoring: Mapping[str, Any] = field(default_factory=dict)


class ScoredFile(NamedTuple):
    """A file's scored parts, their results, and its rows of the summary, which include skipped channels."""

    parts: list[LazyRecording]
    results: list[AnalysisResult]
    summary: list[dict[str, Any]]


def score_files(
    paths: Iterable[str | os.PathLike[str]],
    *,
    reading: Mapping[str, Any] | None = None,
    n_jobs: int | None = None,
    executor: Executor | None = None,
    **options: Any,
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Score files, folders and glob patterns.

    Args:
        paths: Where the recordings are.
        reading: Options of the readers, such as `{"sample_rate": 250}`.
        n_jobs: Cores to use; all by default.
        executor: Runs the job instead, such as Dask's `client.get_executor()`.
        options: Those of `analyze`.

    Returns:
        A row per window and channel, and a summary with a row per file and channel. A file that fails has one row in
        the summary, whose `note` says why.
    """
    settings = Settings(reading or {}, options | {"n_jobs": n_jobs})
    work = partial(score_task, settings, partial(window_frame, indicators=False))
    found = find_recordings([paths] if isinstance(paths, str | os.PathLike) else paths)
    tables = [outcome.tables for outcome in run_job(work, found, n_jobs=n_jobs, executor=executor)]
    windows, summary = (
        [table[name] for table in tables if name in table] or [pd.DataFrame()]
        for name in ("rows", "summary")
    )
    return pd.concat(windows, ignore_index=True), pd.concat(summary, ignore_index=True)


def score_task(settings: Settings, tabulate: Tabulate | None, files: Sequence[File]) -> Outcome:
    """Score a few files into the tables `summary` and, by `tabulate`, `rows`."""
    outcome, results, summary = Outcome(), [], []
    for file in files:
        with outcome.attempt(file):
            scored = score_file(file.path, file.name, settings)
            results += scored.results
            summary += scored.summary
            outcome.notes += [
                f"{file.name}: {note}" for note in scored.parts[0].metadata.get("warnings", ())
            ]
        if file.name in outcome.failures:
            summary.append(failure_row(file.name, outcome.failures[file.name]))
    outcome.tables["summary"] = summary_frame(summary)
    if tabulate and results:
        outcome.tables["rows"] = tabulate(results)
    return outcome


def failure_row(name: str, message: str) -> dict[str, Any]:
    """Return the summary's row for a file that could not be scored."""
    return {"file": name, "note": "failed: " + message.removeprefix(f"{name}: ")}


def score_file(path: str, name: str, settings: Settings) -> ScoredFile:
    """Score the parts of one file that are sampled fast enough to judge; results call it `name`."""
    scored = ScoredFile([], [], [])
    for part in open_recordings(path, **settings.reading):
        kind, least = part.signal_type.value, get_profile(part.signal_type).limits.least_rate
        if part.sample_rate < least:
            shared = {
                "file": name,
                "signal_type": kind,
                "sample_rate": part.sample_rate,
                "duration_seconds": part.duration,
            }
            scored.summary.extend(
                shared | {"channel": channel, "note": f"skipped: {kind} needs {least:g} Hz"}
                for channel in part.channel_names
            )
            continue
        result = analyze(replace(part, source=name), **settings.scoring)
        is_guess = part.signal_type is SignalType.GENERIC and not settings.reading.get(
            "signal_type"
        )
        note = "taken as generic: technical faults only" if is_guess else None
        scored.parts.append(part)
        scored.results.append(result)
        scored.summary.extend(row | {"note": note} for row in summary_rows([result]))
    if not scored.results:
        first = scored.summary[0]
        why = f"{first['channel']} is at {first['sample_rate']:g} Hz, and {first['note'].removeprefix('skipped: ')}"
        raise InputError(f"{name}: no channel can be judged; {why}")
    return scored


def json_rows(results: Sequence[AnalysisResult]) -> pd.DataFrame:
    """Return each result's saved form as a row of text, so that it travels through a job like any table."""
    return pd.DataFrame({"json": pd.Series([to_json(result) for result in results], dtype=object)})


def segment_rows(
    results: Sequence[AnalysisResult], best: bool = False, **tidying: float
) -> pd.DataFrame:
    """Return the results' segments, or their best channels over time, as one table."""
    tables = [(result.best_channel() if best else result.segments(**tidying)) for result in results]
    for result, table in zip(results, tables, strict=True):
        table.insert(0, "file", result.source)
        table.insert(2, "signal_type", result.signal_type.value)
    return pd.concat(tables, ignore_index=True)
