"""The subcommands for a first look."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated

from biocore.cli import options
from biocore.cli.terminal import say, show_table, tell
from biosqi.cli.options import Reading


def info(paths: options.Paths, reading: Reading) -> None:
    """Show what was understood of a file: channels, types, rates, units, duration and gaps."""
    from biocore import open_recordings
    from biocore.cli.folder_job import each_file, find_inputs
    from biocore.io.overview import overview

    with each_file(
        lambda file: (file.name, open_recordings(file.path, **asdict(reading))),
        find_inputs(paths),
        1,
    ) as files:
        for name, parts in files:
            table = overview(parts)
            start = parts[0].metadata.get("start_time")
            say(f"{name}, starting at {start}" if start else name)
            show_table(table, decimals=3, most_rows=len(table))
            for warning in parts[0].metadata.get("warnings", ()):
                tell("warning", f"{name}: {warning}")


def demo(
    output: Annotated[Path, options.output("the report as .html")] = Path("biosqi-demo.html"),
) -> None:
    """Score simulated signals with known damage, and write a report."""
    from biocore.output import check_output
    from biosqi.analysis import analyze
    from biosqi.cli.summary import RunningSummary
    from biosqi.demo import DAMAGE, demo_recordings
    from biosqi.outputs.report import write_report
    from biosqi.views.tables import summary

    check_output(output, (".html", ".htm"))
    scored, totals = (
        [(recording, analyze(recording)) for recording in demo_recordings()],
        RunningSummary(),
    )
    say("Damage added to five simulated minutes:")
    for kind, artifacts in DAMAGE.items():
        say(
            f"  {kind}: "
            + ", ".join(f"{name} at {start}-{stop} s" for name, start, stop in artifacts)
        )
    say()
    totals.add(summary([result for _, result in scored]))
    totals.show()
    write_report([scored], output)
    say(f"wrote {output}")
