"""`ecgen-eval features` and `list-features`."""

from collections.abc import Sequence
from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from biocore.cli import options
from biocore.cli.terminal import say, show_table
from ecgen_eval.cli.measuring import Measuring, measured_tables, write_tables
from ecgen_eval.cli.options import Loading, MaxSamples

if TYPE_CHECKING:
    import pandas as pd

    from biocore.cli.outputs import Output

_MAIN_COLUMNS = (
    "hr_bpm",
    "pr_interval_ms",
    "qrs_duration_ms",
    "qt_interval_ms",
    "qtc_fridericia_ms",
)


def features(
    paths: options.Paths,
    measuring: Measuring,
    loading: Loading,
    running: options.Running,
    output: Annotated[
        Path | None, options.output("a row per recording as .csv, .tsv, .parquet or .json")
    ] = None,
    beats: Annotated[
        Path | None, Option(metavar="FILE", help="Write a row per beat and lead.")
    ] = None,
    annotations: Annotated[
        Path | None, Option(metavar="FOLDER", help="Write each record's waves as WFDB annotations.")
    ] = None,
    feature: Annotated[
        list[str] | None,
        Option("--feature", "-F", metavar="NAME", help="A group or column; repeat for more."),
    ] = None,
    max_samples: MaxSamples = None,
) -> None:
    """Measure intervals, rhythm, axes and amplitudes, with a reason for whatever cannot be."""
    from biocore.cli.folder_job import find_inputs
    from biocore.jobs.tasks import is_alone
    from biocore.output.kinds import Kind
    from ecgen_eval.cohort.annotation_files import AnnotationFolder
    from ecgen_eval.cohort.tables import FeatureTables
    from ecgen_eval.cohort.task import Job
    from ecgen_eval.data.files import LoadOptions

    chosen = ",".join(feature).split(",") if feature else None
    tables = FeatureTables(measuring.extractor(chosen, running.jobs), with_beats=bool(beats))
    files = find_inputs(paths)
    waves = None
    if annotations:
        waves = AnnotationFolder.mirroring(paths, files, annotations, ".wave", Kind.WAVES)
    job = Job(tables, LoadOptions(**loading.keywords()), is_alone(files), max_samples, waves)
    settings = asdict(measuring) | {"features": chosen}
    with measured_tables(job, files, running, _outputs(output, beats), settings) as results:
        totals = write_tables(results, {"summary": output, "beats": beats})
        if not output:
            show_features([totals.first_rows], tables.extractor.columns if chosen else [])
        say(totals.line(output))


def list_features() -> None:
    """List the feature groups, their columns, and the backends."""
    import textwrap

    from ecgen_eval.features import AVAILABLE_BACKENDS, AVAILABLE_FEATURE_GROUPS

    for name, group in AVAILABLE_FEATURE_GROUPS.items():
        say(f"{name}: {group.description}")
        for line in textwrap.wrap(", ".join(group.columns), 100):
            say(f"    {line}")
    say()
    say("Backends:")
    for name, backend in AVAILABLE_BACKENDS.items():
        say(f"    {name}: {backend.description}")


def show_features(parts: Sequence[pd.DataFrame], columns: Sequence[str]) -> None:
    """Print these columns of a summary, or else the main ones, with the reasons for their gaps."""
    import pandas as pd

    table = pd.concat(parts)
    shown = table[["record", "n_beats", *(columns or _MAIN_COLUMNS)]]
    reasons = table.reason.str.replace(r" \([^)]*\)|; lead (not recorded|flat).*", "", regex=True)
    reasons = reasons.where(shown.isna().any(axis=1), "")
    if reasons.any():
        shown = shown.assign(reason=reasons)
    show_table(shown, decimals=2 if columns else 0)


def _outputs(summary: Path | None, beats: Path | None) -> list[Output]:
    from biocore.cli.outputs import Output
    from biocore.output import TABLE_SUFFIXES
    from biocore.output.kinds import Kind
    from ecgen_eval.cohort.tables import FeatureTables, column_names
    from ecgen_eval.features.extractor import FeatureExtractor

    columns = partial(column_names, FeatureTables(FeatureExtractor(), with_beats=True))
    return [
        Output(summary, [Kind.FEATURES], TABLE_SUFFIXES, partial(columns, "summary")),
        Output(beats, [Kind.BEATS], TABLE_SUFFIXES, partial(columns, "beats")),
    ]
