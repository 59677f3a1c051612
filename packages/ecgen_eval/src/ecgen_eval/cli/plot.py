"""`ecgen-eval plot`: a recording on ECG paper."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from biocore.cli import options
from biocore.cli.terminal import say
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
        float, Option("--length", metavar="SECONDS", help="How much to draw and measure.")
    ] = 10.0,
    lead: Lead = "II",
    backend: Backend = None,
) -> None:
    """Draw a recording on ECG paper with its waves, median beat and measurements."""
    from biocore.output import check_output
    from ecgen_eval.data.files import LoadOptions, open_ecg_file
    from ecgen_eval.plots.paper import FIGURE_SUFFIXES
    from ecgen_eval.plots.record import plot_record

    check_output(output, FIGURE_SUFFIXES)
    dataset = open_ecg_file(record, LoadOptions(**loading.keywords()))[0]
    plot_record(
        dataset,
        index,
        output,
        start=start,
        seconds=seconds,
        backend=backend,
        lead_for_intervals=lead,
    )
    say(f"wrote {output}")
