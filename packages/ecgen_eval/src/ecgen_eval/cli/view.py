"""`ecgen-eval view`: beats, waves and episodes on the signal, in the browser."""

from pathlib import Path
from typing import Annotated

from typer import Option

from biocore.cli import options
from biocore.cli.options import Paths, Serving
from ecgen_eval.cli.options import Backend, Lead, Loading


def view(
    paths: Paths,
    loading: Loading,
    serving: Serving,
    labels: Annotated[
        Path,
        Option(metavar="FOLDER", help="Where corrected beats are kept, for --from-annotations."),
    ] = Path("ecgen-eval-labels"),
    lead: Lead = "II",
    backend: Backend = None,
    species: options.Species = "human",
    jobs: options.Jobs = None,
) -> None:
    """Look at beats, waves and episodes in the browser, and correct the beats."""
    from biocore.cli.folder_job import find_inputs
    from biocore.viewer.server import show
    from ecgen_eval.data.files import LoadOptions
    from ecgen_eval.viewer.sources import file_sources
    from ecgen_eval.viewer.start import rhythm_tool

    load_options = LoadOptions(**loading.keywords())
    measuring = {"lead_for_intervals": lead, "backend": backend, "species": species, "n_jobs": jobs}
    tool = rhythm_tool(measuring, labels)
    sources = file_sources(find_inputs(paths), load_options)
    show(tool, sources, port=serving.port, browser=not serving.no_browser, block=True)
