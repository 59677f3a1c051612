"""The subcommands that work with labels."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from biocore.cli import options
from biocore.cli.terminal import say, show_table
from biocore.errors import InputError
from biosqi.cli.options import Reading, Scoring, settings

Labels = Annotated[
    Path,
    Argument(
        metavar="LABELS",
        help="A table of file, channel, start, stop, label and optionally subject; "
        "or that of score --indicators with a label column.",
    ),
]
Recordings = Annotated[
    list[str] | None,
    Argument(metavar="[PATH...]", help="Where the recordings are; by default beside LABELS."),
]
Seed = Annotated[int, Option(metavar="N", help="Seeds the folds or the resampling.")]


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
    seed: Seed = 0,
    jobs: options.Jobs = None,
) -> None:
    """Learn a model from your own labels."""
    from biocore.output import check_output
    from biosqi.learning.evaluation import fit_to_windows
    from biosqi.learning.labels import labelled_windows

    check_output(output, (".json",))
    model = fit_to_windows(
        labelled_windows(labels, paths or [], settings(reading, Scoring(window), jobs)), name, seed
    )
    model.save(output)
    facts, figures = model.provenance, model.provenance["out_of_fold"]
    say(
        f"{facts['n_rows']} windows, {facts['n_usable']} of them usable; {facts['n_vetoed']} more fail under any model"
    )
    say(
        f"out of fold ({figures['folds']} folds by {figures['folds_by']}, classes weighted equally):"
    )
    say(f"  AUC {figures['auc']:.3f}, balanced accuracy at 0.5 {figures['balanced_accuracy']:.3f}")
    say(
        f"  calibration: Brier score {figures['brier']:.3f}, expected error {figures['calibration_error']:.3f}"
    )
    say(f"  suggested threshold {figures['suggested_threshold']:.2f}")
    say(f"wrote {output}")


def evaluate(
    labels: Labels,
    reading: Reading,
    scoring: Scoring,
    paths: Recordings = None,
    output: Annotated[
        Path | None, options.output("the figures as .csv, .tsv, .parquet or .json")
    ] = None,
    plot: Annotated[
        Path | None, Option(metavar="FILE", help="Write a reliability plot as .svg or .html.")
    ] = None,
    by_interval: Annotated[
        bool,
        Option("--by-interval", help="Judge each labelled interval by its windows' mean score."),
    ] = False,
    seed: Seed = 0,
    jobs: options.Jobs = None,
) -> None:
    """Judge a model against labels, with bootstrap intervals."""
    from biocore.output import TABLE_SUFFIXES, check_output, write_table
    from biosqi.learning import evaluation
    from biosqi.learning.labels import labelled_windows

    for path, suffixes in ((output, TABLE_SUFFIXES), (plot, (".svg", ".html"))):
        if path:
            check_output(path, suffixes)
    chosen = settings(reading, scoring, jobs)
    rows = labelled_windows(labels, paths or [], chosen)
    rows = rows.assign(signal_type=reading.signal_type) if reading.signal_type else rows
    rows = rows.assign(
        score=evaluation.score_windows(rows, chosen.scoring["model"]),
        subject=rows.get("subject", ""),
    )
    if by_interval:
        if "interval" not in rows:
            raise InputError("--by-interval needs a table of labelled intervals")
        rows = rows.groupby(["interval", "channel"]).agg(
            {"label": "first", "subject": "first", "score": "mean"}
        )
    truth, scores = rows.label.to_numpy(int), rows.score.to_numpy()
    figures = evaluation.evaluate(truth, scores, rows.subject.to_numpy(), scoring.threshold, seed)
    kind = "intervals" if by_interval else "windows"
    say(f"{len(rows)} {kind}, {truth.sum()} of them usable; low and high bound a 95% interval")
    show_table(figures, decimals=3)
    if output:
        write_table(figures, output)
    if plot:
        evaluation.write_reliability_plot(truth, scores, figures, plot)
