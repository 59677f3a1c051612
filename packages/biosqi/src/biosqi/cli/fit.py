"""`biosqi fit`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from biocore.cli import options
from biocore.cli.terminal import say
from biosqi.cli.label_options import Labels, Recordings, Seed
from biosqi.cli.options import Reading, Scoring, Species, settings

if TYPE_CHECKING:
    from biosqi.fusion import FusionModel


def fit(
    labels: Labels,
    reading: Reading,
    output: Annotated[Path, options.output("the model as .json")],
    paths: Recordings = None,
    name: Annotated[
        str, Option(metavar="TEXT", help="What results will call the model.")
    ] = "fitted-logistic-isotonic",
    window: Annotated[
        float | None, Option(metavar="SECONDS", help="The window that you will score with.")
    ] = None,
    species: Species = "human",
    seed: Seed = 0,
    jobs: options.Jobs = None,
    force: options.Force = False,
) -> None:
    """Learn a model, for windows and for the mask, from your own labels."""
    from biocore.cli.outputs import Output, claim_outputs
    from biocore.output.kinds import Kind
    from biosqi.learning.fitting import fit_to_intervals, fit_to_windows
    from biosqi.learning.labels import find_labelled_files, has_qualities, read_labels

    chosen = settings(reading, Scoring(window_seconds=window, species=species), jobs)
    table = read_labels(labels)
    files = find_labelled_files(table, labels, paths or ())
    outputs = [Output(output, [Kind.MODEL], (".json",))]
    with claim_outputs(outputs, reads=[labels, *files.values()], force=force):
        if not has_qualities(table):
            model = fit_to_intervals(table, files, chosen, name, seed)
        elif reading.signal_type:
            model = fit_to_windows(table.assign(signal_type=reading.signal_type), name, seed)
        else:
            model = fit_to_windows(table, name, seed)
        model.save(output)
    if "out_of_fold" in model.provenance:
        _describe(model, "windows")
    else:
        say("too few whole windows have each label, so windows keep the bundled model's scores")
    if model.frame_model:
        _describe(model.frame_model, "frames of the mask")
    say(f"wrote {output}")


def _describe(model: FusionModel, rows: str) -> None:
    facts = model.provenance
    figures = facts["out_of_fold"]
    vetoed = f"; {facts['n_vetoed']} more fail under any model" if facts.get("n_vetoed") else ""
    say(f"{facts['n_rows']} {rows}, {facts['n_usable']} of them usable{vetoed}")
    say(f"  out of fold ({figures['folds']} folds by {figures['folds_by']}, equal classes):")
    say(f"  AUC {figures['auc']:.3f}, balanced accuracy at 0.5 {figures['balanced_accuracy']:.3f}")
    say(
        f"  calibration: Brier score {figures['brier']:.3f}, "
        f"expected error {figures['calibration_error']:.3f}"
    )
    say(f"  suggested threshold {figures['suggested_threshold']:.2f}")
