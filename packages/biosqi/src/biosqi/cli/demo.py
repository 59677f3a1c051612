"""`biosqi demo`: a first look, on simulated signals."""

from pathlib import Path
from typing import Annotated

from biocore.cli import options
from biocore.cli.terminal import say


def demo(
    output: Annotated[Path, options.output("the report as .html")] = Path("biosqi-demo.html"),
    force: options.Force = False,
) -> None:
    """Score simulated signals with known damage, and write a report."""
    from biocore.cli.outputs import Output, claim_outputs
    from biocore.output.kinds import Kind
    from biosqi.analysis import analyze
    from biosqi.cli.summary import RunningSummary
    from biosqi.demo import DAMAGE, demo_recordings
    from biosqi.outputs.report import write_report
    from biosqi.result.tables import summary

    with claim_outputs([Output(output, [Kind.QUALITY_REPORT], (".html", ".htm"))], [], force):
        scored = [(recording, analyze(recording)) for recording in demo_recordings()]
        say("Damage added to five simulated minutes:")
        for kind, artifacts in DAMAGE.items():
            listed = ", ".join(f"{name} at {start}-{stop} s" for name, start, stop in artifacts)
            say(f"  {kind}: {listed}")
        say()
        totals = RunningSummary()
        totals.add(summary([result for _, result in scored]))
        totals.show()
        write_report([scored], output)
        say(f"wrote {output}")
