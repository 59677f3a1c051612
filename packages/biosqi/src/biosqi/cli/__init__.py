"""The `biosqi` command.

Each subcommand imports the library when it runs, which keeps `--help` quick.
"""

from biocore.cli.app import guarded, make_app, run
from biosqi.cli import demo, evaluate, fit, info, mask, report, score, segments, view

app = make_app(
    "biosqi", "Which parts of an ECG, PPG, EEG or respiration recording are usable, and why not."
)
for _command in (
    score.score,
    segments.segments,
    mask.mask,
    report.report,
    view.view,
    info.info,
    fit.fit,
    evaluate.evaluate,
    demo.demo,
):
    app.command()(guarded(_command))


def main() -> None:
    """Run the command."""
    run(app)
