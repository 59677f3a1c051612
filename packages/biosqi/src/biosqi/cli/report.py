"""`biosqi report`: an offline page about one recording or a cohort."""

from functools import partial
from pathlib import Path
from typing import Annotated

from biocore.cli import options
from biocore.cli.options import Paths
from biocore.cli.terminal import say
from biosqi.cli.options import Reading, Scoring, settings


def report(
    paths: Paths,
    reading: Reading,
    scoring: Scoring,
    output: Annotated[Path, options.output(".html")] = Path("report.html"),
    jobs: options.Jobs = None,
    force: options.Force = False,
) -> None:
    """Write an offline report with a timeline, totals by cause and example windows."""
    from biocore.cli.folder_job import each_file, find_inputs
    from biocore.cli.outputs import Output, claim_outputs
    from biocore.output.kinds import Kind
    from biosqi.cohort import score_and_warn
    from biosqi.outputs.report import write_cohort_report

    files = find_inputs(paths)
    chosen = settings(reading, scoring, jobs).for_files(files)
    outputs = [Output(output, [Kind.QUALITY_REPORT], (".html", ".htm"))]
    failures: dict[str, str] = {}
    with (
        claim_outputs(outputs, [*files, scoring.model], force),
        each_file(partial(score_and_warn, chosen), files, jobs, failures) as scored,
    ):
        write_cohort_report(scored, failures, output, len(files))
        say(f"wrote {output}")
