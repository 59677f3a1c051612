"""`ecgen-eval plot`: a recording on ECG paper."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from biocore.cli import options
from biocore.cli.terminal import say, tell
from ecgen_eval.cli.options import Backend, Lead, Loading


def plot(
    record: Annotated[str, Argument(metavar="RECORD", help="A recording, or a file of many.")],
    loading: Loading,
    output: Annotated[Path, options.output(".png, .svg or .pdf")],
    index: Annotated[
        int, Option(metavar="N", help="Which recording of a file of many, from 0.")
    ] = 0,
    start: Annotated[float, Option(metavar="SECONDS", help="Where to begin.")] = 0.0,
    seconds: Annotated[
        float | None,
        Option("--length", metavar="SECONDS", help="How much to draw: one row (10 s), up to six."),
    ] = None,
    page: Annotated[str, Option(metavar="SIZE", help="a4 or letter.")] = "a4",
    lead: Lead = "II",
    backend: Backend = None,
    species: options.Species = "human",
    force: options.Force = False,
) -> None:
    """Draw a recording on ECG paper with its waves, classes, median beat and measurements."""
    from biocore.cli.outputs import Output, claim_outputs
    from biocore.output.kinds import Kind
    from ecgen_eval.data.files import LoadOptions, open_ecg_file
    from ecgen_eval.plots.paper import FIGURE_SUFFIXES
    from ecgen_eval.plots.record import plot_record

    with claim_outputs([Output(output, [Kind.FIGURE], FIGURE_SUFFIXES)], [record], force):
        dataset, warnings = open_ecg_file(record, LoadOptions(**loading.keywords()))
        for warning in warnings:
            tell("warning", f"{record}: {warning}")
        plot_record(
            dataset,
            index,
            output,
            start=start,
            seconds=seconds,
            page=page,
            backend=backend,
            lead_for_intervals=lead,
            species=species,
        )
    say(f"wrote {output}")
