"""`biosqi score`: how much of each channel is usable."""

import sys
from collections.abc import Iterable
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Option

from biocore.cli import options
from biocore.cli.app import FAILED
from biocore.cli.options import Paths, Running
from biocore.cli.terminal import tell
from biocore.errors import InputError
from biosqi.cli.options import Reading, Scoring, columns_of, fingerprint, settings

if TYPE_CHECKING:
    import pandas as pd

    from biocore.cli.outputs import Output


def score(
    paths: Paths,
    reading: Reading,
    scoring: Scoring,
    running: Running,
    output: Annotated[
        Path | None,
        options.output("a row per window and channel (.csv, .tsv, .parquet) or all (.json)"),
    ] = None,
    summary: Annotated[
        Path | None, Option(metavar="FILE", help="Write a row per file and channel.")
    ] = None,
    indicators: Annotated[
        bool, Option("--indicators", help="Add each indicator's quality to the rows.")
    ] = False,
    as_json: Annotated[
        bool, Option("--json", help="Print the results as JSON instead of the summary.")
    ] = False,
    min_usable: Annotated[
        float | None,
        Option(metavar="SHARE", help="Exit with 1 if any channel's usable share, 0 to 1, is less."),
    ] = None,
) -> None:
    """Score every channel and print how much of it is usable."""
    from biocore.cli.folder_job import find_inputs, folder_job
    from biocore.output import table_writer
    from biosqi.cli.summary import RunningSummary
    from biosqi.cohort import Tabulate, json_rows, score_task
    from biosqi.result.tables import window_frame

    if indicators and not (output or as_json):
        raise InputError("--indicators needs --output")
    saves_results = as_json or (output is not None and output.suffix.lower() == ".json")
    tabulate: Tabulate | None = None
    if saves_results:
        tabulate = json_rows
    elif output:
        tabulate = partial(window_frame, indicators=indicators)
    chosen = settings(reading, scoring, running.jobs)
    totals = RunningSummary(min_usable)
    files = find_inputs(paths)
    work = partial(score_task, chosen.for_files(files), tabulate)
    outputs = _outputs(output, summary, as_json)
    job = fingerprint(chosen, output=bool(output), json=saves_results, indicators=indicators)
    with folder_job(work, files, running, outputs, job, reads=[scoring.model]) as outcomes:
        with ExitStack() as stack:
            write_summary = stack.enter_context(table_writer(summary)) if summary else None
            rows = totals.take(outcomes, write_summary)
            if saves_results:
                _write_results(rows, output)
            else:
                _write_windows(rows, output)
        if output or not as_json:
            totals.show()
        if totals.n_below:
            counts = f"{totals.n_below} of {totals.n_channels}"
            tell("error", f"{counts} channels are less than {min_usable:.0%} usable")
    if totals.n_below:
        raise typer.Exit(FAILED)


def _outputs(output: Path | None, summary: Path | None, as_json: bool) -> list[Output]:
    from biocore.cli.outputs import Output
    from biocore.output import TABLE_SUFFIXES
    from biocore.output.kinds import Kind
    from biosqi.result.tables import SUMMARY_COLUMNS, window_frame

    suffixes = (".json",) if as_json else TABLE_SUFFIXES
    window_columns = partial(columns_of, partial(window_frame, indicators=True))
    return [
        Output(output, [Kind.WINDOWS, Kind.RESULTS], suffixes, window_columns),
        Output(summary, [Kind.QUALITY_SUMMARY], TABLE_SUFFIXES, SUMMARY_COLUMNS),
    ]


def _write_results(tables: Iterable[pd.DataFrame], output: Path | None) -> None:
    from biocore.output import whole_file
    from biosqi.saving import document

    pieces = document(text for table in tables for text in table["json"])
    if not output:
        sys.stdout.writelines(pieces)
        return
    with whole_file(output) as draft, draft.open("w", encoding="utf-8") as file:
        file.writelines(pieces)


def _write_windows(tables: Iterable[pd.DataFrame], output: Path | None) -> None:
    """Going through the tables is what runs the job, so it is done even with no output."""
    from biocore.output import table_writer

    with ExitStack() as stack:
        append = stack.enter_context(table_writer(output)) if output else None
        for table in tables:
            if append:
                append(table)
