"""The `ecgen-eval` command.

Each subcommand imports the library when it runs, which keeps `--help` quick.
"""

from biocore.cli.app import guarded, make_app, run
from ecgen_eval.cli import compare, features, plot, rhythm, validate, view

app = make_app("ecgen-eval", "Measure ECGs, and tell whether synthetic ones match real ones.")
for _command in (
    features.features,
    features.list_features,
    rhythm.rhythm,
    plot.plot,
    view.view,
    validate.validate,
    compare.compare,
    compare.demo,
):
    app.command()(guarded(_command))


def main() -> None:
    """Run the command."""
    run(app)
