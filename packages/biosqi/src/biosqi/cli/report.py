"""`biosqi report`: an offline page about one recording or a cohort."""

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
