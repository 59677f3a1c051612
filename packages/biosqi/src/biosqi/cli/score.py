"""`biosqi score`: how much of each channel is usable."""

import sys
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import Annotated

import typer
from typer import Option

from biocore.cli import options
from biocore.cli.app import FAILED
from biocore.cli.options import Paths, Running
from biocore.cli.terminal import tell
from biocore.errors import InputError
from biosqi.cli.options import Reading, Scoring, fingerprint, settings


def score(
    paths: Paths,
    reading: Reading,
    scoring: Scoring,
    running: Running,
    output: Annotated[
        Path | None,
        options.output(
            "a row per window and channel (.csv, .tsv, .parquet) or the results (.json)"
        ),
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
    from biocore.output import TABLE_SUFFIXES, check_output, table_writer, whole_file
    from biosqi.cli.summary import RunningSummary
    from biosqi.cohort import json_rows, score_task
    from biosqi.result.tables import window_frame
    from biosqi.saving import document

    saves_results = (
        as_json
        if output is None
        else check_output(output, (".json",) if as_json else TABLE_SUFFIXES) == ".json"
    )
    if indicators and not (output or as_json):
        raise InputError("--indicators needs --output")
    chosen, totals = settings(reading, scoring, running.jobs), RunningSummary(min_usable)
    work = partial(
        score_task,
        chosen,
        json_rows
        if saves_results
        else partial(window_frame, indicators=indicators)
        if output
        else None,
    )
    job = fingerprint(chosen, rows=[saves_results, indicators, bool(output)])
    with folder_job(
        work, find_inputs(paths, [output, summary]), running, [output, summary], job
    ) as outcomes:
        with ExitStack() as stack:
            rows = totals.take(
                outcomes, stack.enter_context(table_writer(summary)) if summary else None
            )
            if saves_results:
                file = (
                    stack.enter_context(
                        stack.enter_context(whole_file(output)).open("w", encoding="utf-8")
                    )
                    if output
                    else sys.stdout
                )
                file.writelines(document(text for table in rows for text in table["json"]))
            else:
                write = stack.enter_context(table_writer(output)) if output else lambda table: None
                for table in rows:
                    write(table)
        if not as_json or output:
            totals.show()
    if totals.n_below:
        tell(
            "error",
            f"{totals.n_below} of {totals.n_channels} channels are less than {min_usable:.0%} usable",
        )
        raise typer.Exit(FAILED)
