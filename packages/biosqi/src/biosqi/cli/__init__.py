"""The `biosqi` command. Each subcommand imports the library when it runs, which keeps `--help` quick."""

from biocore.cli.app import guarded, make_app, run
from biosqi.cli import inspecting, learning, scoring

app = make_app(
    "biosqi", "Which parts of an ECG, PPG, EEG or respiration recording are usable, and why not."
)
for _command in (
    scoring.score,
    scoring.segments,
    scoring.mask,
    scoring.report,
    inspecting.info,
    learning.fit,
    learning.evaluate,
    inspecting.demo,
):
    app.command()(guarded(_command))


def main() -> None:
    """Run the command."""
    run(app)
