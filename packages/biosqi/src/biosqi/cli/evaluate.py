"""`biosqi evaluate`."""

from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from biocore.cli import options
from biocore.cli.terminal import say, show_table
from biocore.errors import InputError
from biosqi.cli.label_options import Labels, Recordings, Seed
from biosqi.cli.options import Reading, Scoring, settings

if TYPE_CHECKING:
    import pandas as pd

    from biosqi.cohort import Settings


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
    by_frame: Annotated[
        bool, Option("--by-frame", help="Judge the mask's quarter seconds, not whole windows.")
    ] = False,
    by_interval: Annotated[
        bool, Option("--by-interval", help="Judge each labelled interval by its mean score.")
    ] = False,
    seed: Seed = 0,
    jobs: options.Jobs = None,
    force: options.Force = False,
) -> None:
    """Judge a model against labels, with bootstrap intervals."""
    from biocore.cli.outputs import Output, claim_outputs
    from biocore.output import TABLE_SUFFIXES, write_table
    from biocore.output.kinds import Kind
    from biosqi.learning import evaluation
    from biosqi.learning.labels import find_labelled_files, has_qualities, read_labels

    chosen = settings(reading, scoring, jobs)
    table = read_labels(labels)
    if has_qualities(table) and (by_frame or by_interval):
        raise InputError("--by-frame and --by-interval need a table of labelled intervals")
    files = find_labelled_files(table, labels, paths or ())
    outputs = [
        Output(output, [Kind.EVALUATION], TABLE_SUFFIXES, ["figure", "value", "low", "high"]),
        Output(plot, [Kind.RELIABILITY_PLOT], (".svg", ".html")),
    ]
    with claim_outputs(outputs, reads=[labels, scoring.model, *files.values()], force=force):
        rows = _scored_rows(table, files, chosen, by_frame)
        unit = "frames" if by_frame else "windows"
        if by_interval:
            summaries = {"label": "first", "subject": "first", "calibrated_score": "mean"}
            rows = rows.groupby(["interval", "channel"]).agg(summaries)
            unit = "intervals"
        truth = rows.label.to_numpy(int)
        scores = rows.calibrated_score.to_numpy()
        subjects = rows.subject.to_numpy()
        if by_frame and rows.subject.nunique() == 1:  # neighbouring frames are no separate trials
            subjects = rows.interval.to_numpy()
        figures = evaluation.evaluate(truth, scores, subjects, scoring.threshold, seed)
        say(f"{len(rows)} {unit}, {truth.sum()} of them usable; low and high bound a 95% interval")
        show_table(figures, decimals=3)
        if output:
            write_table(figures, output)
        if plot:
            evaluation.write_reliability_plot(truth, scores, figures, plot)


def _scored_rows(
    table: pd.DataFrame, files: Mapping[str, str], chosen: Settings, by_frame: bool
) -> pd.DataFrame:
    """Return the labelled windows or frames, each with its `calibrated_score`."""
    import pandas as pd

    from biosqi.learning.evaluation import score_qualities
    from biosqi.learning.examples import gather, labelled_frames, labelled_windows
    from biosqi.learning.labels import has_qualities

    if has_qualities(table):
        if chosen.reading["signal_type"]:
            table = table.assign(signal_type=chosen.reading["signal_type"])
        return table.assign(calibrated_score=score_qualities(table, chosen.scoring["model"]))
    examples_of = labelled_frames if by_frame else labelled_windows
    rows = pd.concat(gather(examples_of, table, files, chosen), ignore_index=True)
    if rows.empty:
        hint = "" if by_frame else ", and --by-frame judges short ones"
        raise InputError(f"the labelled intervals cover nothing whole; they are in seconds{hint}")
    return rows
