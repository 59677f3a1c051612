"""`biosqi view`: the signal under each verdict, in the browser."""

from pathlib import Path
from typing import Annotated

from typer import Option

from biocore.cli import options
from biocore.cli.options import Paths, Serving
from biosqi.cli.options import Reading, Scoring, settings


def view(
    paths: Paths,
    reading: Reading,
    scoring: Scoring,
    serving: Serving,
    labels: Annotated[
        Path, Option(metavar="FILE", help="The table that keeps your labels, for biosqi fit.")
    ] = Path("biosqi-labels.csv"),
    jobs: options.Jobs = None,
) -> None:
    """Look at recordings under their masks in the browser, and label them."""
    from biocore.cli.folder_job import find_inputs
    from biocore.viewer.server import show
    from biocore.viewer.sources import file_sources
    from biosqi.viewer.start import quality_tool

    files = find_inputs(paths)
    chosen = settings(reading, scoring, jobs).for_files(files)
    tool = quality_tool(chosen, labels)
    sources = file_sources(files, chosen.reading)
    show(tool, sources, port=serving.port, browser=not serving.no_browser, block=True)
