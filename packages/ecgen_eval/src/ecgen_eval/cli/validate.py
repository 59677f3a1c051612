"""`ecgen-eval validate`: a backend against reference annotations."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Option

from biocore.cli import options
from biocore.cli.app import FAILED
from biocore.cli.terminal import say, show_table, tell
from ecgen_eval.cli.options import Backend


def validate(
    paths: options.Paths,
    output: Annotated[Path | None, options.output(".csv, .tsv, .parquet or .json")] = None,
    annotator: Annotated[
        str | None,
        Option(metavar="SUFFIX", help="By default one file per lead, else q1c, else atr."),
    ] = None,
    each_lead: Annotated[
        bool, Option("--each-lead", help="Give the backend one lead at a time.")
    ] = False,
    channels: options.Channels = None,
    backend: Backend = None,
    species: options.Species = "human",
    jobs: options.Jobs = None,
    force: options.Force = False,
) -> None:
    """Score beats, waves, classes and episodes against WFDB annotations, by ANSI/AAMI EC57."""
    from biocore.cli.folder_job import tell_skipped
    from biocore.cli.outputs import Output, claim_outputs
    from biocore.io.discovery import survey
    from biocore.output import TABLE_SUFFIXES, write_table
    from biocore.output.kinds import Kind
    from ecgen_eval.validation import counts, folder

    outputs = [Output(output, [Kind.VALIDATION], TABLE_SUFFIXES, counts.COLUMNS)]
    with claim_outputs(outputs, survey(paths).recordings, force):
        table = folder.validate(
            paths,
            backend=backend,
            annotator=annotator,
            each_lead=each_lead,
            channels=channels,
            species=species,
            n_jobs=jobs,
        )
        if output:
            write_table(table, output)
    tell_skipped(table.attrs["skipped"])
    for message in table.attrs["failures"].values():
        tell("error", message)
    say(f"{table.attrs['n_records']} annotated records; a point within 150 ms of its mark is found")
    headings = {"f1_percent": "F1 %", "sensitivity_percent": "Se %", "precision_percent": "+P %"}
    show_table(table.rename(columns=headings), decimals=2)
    if table.attrs["failures"]:
        raise typer.Exit(FAILED)
