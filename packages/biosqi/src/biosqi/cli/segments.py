"""`biosqi segments`: the usable and unusable intervals."""

from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import Annotated, Literal

from typer import Option

from biocore.cli import options
from biocore.cli.options import Paths, Running
from biocore.cli.terminal import show_table
from biocore.errors import InputError
from biosqi.cli.options import Reading, Scoring, fingerprint, settings

_TABLES = ".csv, .tsv, .parquet or .json"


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
    from biosqi.result.segments import SegmentOptions

    chosen, tidying = (
        settings(reading, scoring, running.jobs),
        vars(SegmentOptions(min_seconds, pad_seconds, bridge_seconds)),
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
