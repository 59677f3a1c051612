"""The subcommands that score files."""

import sys
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import Annotated, Literal

import typer
from typer import Option

from biocore.cli import options
from biocore.cli.app import FAILED
from biocore.cli.options import Paths, Running
from biocore.cli.terminal import say, show_table, tell
from biocore.errors import InputError
from biosqi.cli.options import Reading, Scoring, fingerprint, settings

_TABLES = ".csv, .tsv, .parquet or .json"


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
    from biosqi.saving import document
    from biosqi.views.tables import window_frame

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


def segments(
    paths: Paths,
    reading: Reading,
    scoring: Scoring,
    running: Running,
    output: Annotated[
        Path | None, options.output(f"{_TABLES}, .sqi (WFDB), .edf or .txt (MNE)")
    ] = None,
    form: Annotated[
        Literal["wfdb", "edf", "mne"] | None,
        Option("--format", help="An annotation format, whatever the suffix."),
    ] = None,
    min_seconds: Annotated[
        float, Option("--min-length", metavar="SECONDS", help="Drop shorter usable intervals.")
    ] = 0.0,
    pad_seconds: Annotated[
        float, Option("--pad", metavar="SECONDS", help="Widen unusable intervals on each side.")
    ] = 0.0,
    bridge_seconds: Annotated[
        float, Option("--bridge", metavar="SECONDS", help="Keep noisy gaps up to this long.")
    ] = 0.0,
    best_channel: Annotated[
        bool, Option("--best-channel", help="List the best channel over time instead.")
    ] = False,
) -> None:
    """List the usable and unusable intervals of each channel."""
    from biocore.cli.folder_job import find_inputs, folder_job
    from biocore.output import TABLE_SUFFIXES, check_output, table_writer
    from biosqi.cohort import score_file, score_task, segment_rows
    from biosqi.outputs.annotations import SUFFIXES, write_annotations
    from biosqi.views.masks import Tidying

    chosen, tidying = (
        settings(reading, scoring, running.jobs),
        vars(Tidying(min_seconds, pad_seconds, bridge_seconds)),
    )
    found = find_inputs(paths, [output])
    if annotations := form or (
        output and SUFFIXES.get(check_output(output, (*TABLE_SUFFIXES, *SUFFIXES)))
    ):
        if len(found) > 1 or best_channel or not output:
            raise InputError("annotations need one recording and --output, and no --best-channel")
        write_annotations(
            score_file(found[0], found[0], chosen).results, output, annotations, **tidying
        )
        return
    work = partial(score_task, chosen, partial(segment_rows, best=best_channel, **tidying))
    with (
        folder_job(
            work,
            found,
            running,
            [output],
            fingerprint(chosen, best_channel=best_channel, **tidying),
        ) as outcomes,
        ExitStack() as stack,
    ):
        write = stack.enter_context(table_writer(output)) if output else None
        for table in (outcome.tables["rows"] for outcome in outcomes if "rows" in outcome.tables):
            if write:
                write(table)
            else:
                hidden = [
                    "start",
                    "stop",
                    "signal_type",
                    "start_time",
                    "stop_time",
                    *["file"] * (len(found) == 1),
                ]
                show_table(table.drop(columns=hidden), decimals=2, most_rows=len(table))


def mask(
    paths: Paths,
    reading: Reading,
    scoring: Scoring,
    output: Annotated[Path, options.output(f".npy, .npz, {_TABLES}")],
    jobs: options.Jobs = None,
) -> None:
    """Write which samples are usable (1) and which are not (0)."""
    from biocore.cli.folder_job import each_file, find_inputs
    from biocore.output import check_output
    from biosqi.cohort import score_file
    from biosqi.outputs.mask_files import MASK_SUFFIXES, write_masks

    check_output(output, MASK_SUFFIXES)
    chosen, found = settings(reading, scoring, jobs), find_inputs(paths, [output])
    with each_file(
        lambda file: score_file(file.path, file.name, chosen).results, found, jobs
    ) as results:
        write_masks(results, output, many=len(found) > 1)


def report(
    paths: Paths,
    reading: Reading,
    scoring: Scoring,
    output: Annotated[Path, options.output(".html")] = Path("report.html"),
    jobs: options.Jobs = None,
) -> None:
    """Write an offline report with a timeline, totals by cause and example windows."""
    from biocore.cli.folder_job import each_file, find_inputs
    from biocore.output import check_output
    from biosqi.cohort import score_file
    from biosqi.outputs.report import write_cohort_report

    check_output(output, (".html", ".htm"))
    chosen, failures = settings(reading, scoring, jobs), dict[str, str]()
    with each_file(
        lambda file: score_file(file.path, file.name, chosen), find_inputs(paths), jobs, failures
    ) as scored:
        write_cohort_report(scored, failures, output)
        say(f"wrote {output}")
