"""`ecgen-eval validate`: a backend against reference annotations."""

from pathlib import Path
from typing import Annotated

from typer import Option

from biocore.cli import options
from biocore.cli.terminal import say, show_table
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
    jobs: options.Jobs = None,
) -> None:
    """Score a backend against WFDB beat or wave annotations."""
    from biocore.output import TABLE_SUFFIXES, check_output, write_table
    from ecgen_eval.validation import folder

    if output:
        check_output(output, TABLE_SUFFIXES)
    table = folder.validate(
        paths,
        backend=backend,
        annotator=annotator,
        each_lead=each_lead,
        channels=channels,
        n_jobs=jobs,
    )
    say(f"{table.attrs['n_records']} annotated records; a point within 150 ms of its mark is found")
    show_table(table, decimals=2)
    if output:
        write_table(table, output)
