"""`ecgen-eval features` and `list-features`."""

import os
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from biocore.cli import options
from biocore.cli.terminal import say, show_table
from ecgen_eval.cli.options import Backend, Lead, Loading, MaxSamples

if TYPE_CHECKING:
    import pandas as pd

_SHOWN = (
    "record",
    "n_beats",
    "hr_bpm",
    "pr_interval_ms",
    "qrs_duration_ms",
    "qt_interval_ms",
    "qtc_fridericia_ms",
)

_MOST_ROWS_SHOWN = 20


def features(
    paths: options.Paths,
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
    lead: Lead = "II",
    backend: Backend = None,
    rpeak_method: Annotated[
        str | None, Option(metavar="NAME", help="For the hybrid, neurokit2 and scipy backends.")
    ] = None,
    delineation_method: Annotated[
        str | None, Option(metavar="NAME", help="For the hybrid and neurokit2 backends.")
    ] = None,
    max_samples: MaxSamples = None,
) -> None:
    """Measure intervals, rhythm, axes and amplitudes, with a reason for whatever cannot be measured."""
    from biocore.cli.folder_job import find_inputs, folder_job
    from biocore.output import table_writer
    from ecgen_eval.cohort import Job, extract_task, is_alone, numbered
    from ecgen_eval.data.files import LoadOptions
    from ecgen_eval.features.extractor import FeatureExtractor

    chosen = [name for names in feature for name in names.split(",")] if feature else None
    extractor = FeatureExtractor(
        lead, rpeak_method, delineation_method, chosen, backend, n_jobs=running.jobs
    )
    found = find_inputs(paths, [output, beats])
    mirror = (_common_folder(paths, found), annotations.absolute()) if annotations else None
    job = Job(
        extractor,
        LoadOptions(**loading.keywords()),
        is_alone(paths, found),
        max_samples,
        bool(beats),
        mirror,
    )
    settings = {
        **vars(job),
        "extractor": None,
        "features": chosen,
        "lead": lead,
        "backend": [extractor.backend.name, vars(extractor.backend)],
    }
    first, n_rows, n_without_beats = [], 0, 0
    with folder_job(
        partial(extract_task, job), found[:max_samples], running, [output, beats], settings
    ) as outcomes:
        with ExitStack() as stack:
            writers = {
                name: stack.enter_context(table_writer(path))
                for name, path in (("summary", output), ("beats", beats))
                if path
            }
            for tables in numbered(outcomes, max_samples):
                for name in writers.keys() & tables.keys():
                    writers[name](tables[name])
                first += [tables["summary"].head(_MOST_ROWS_SHOWN - n_rows)] * (
                    n_rows < _MOST_ROWS_SHOWN and not output
                )
                n_rows, n_without_beats = (
                    n_rows + len(tables["summary"]),
                    n_without_beats + (tables["summary"].n_beats == 0).sum(),
                )
        if first:
            show_features(first, extractor.columns if chosen else [])
        say(
            f"{n_rows - n_without_beats} of {n_rows} recordings measured; "
            + (f"wrote {output}" if output else "-o FILE writes every row and column")
        )


def _common_folder(given: list[str], found: list[str]) -> Path:
    """The folder that holds every input, and so the one that --annotations mirrors."""
    folders = {*filter(Path.is_dir, map(Path, given)), *(Path(path).parent for path in found)}
    return Path(os.path.commonpath([folder.resolve() for folder in folders]))


def show_features(parts: list[pd.DataFrame], columns: list[str]) -> None:
    """Print these columns, or else the main ones, with the reasons for their gaps."""
    import pandas as pd

    table = pd.concat(parts)
    shown = table[[*_SHOWN[:2], *(columns or _SHOWN[2:])]]
    reasons = table.reason.str.replace(
        r" \([^)]*\)|; lead (not recorded|flat).*", "", regex=True
    ).where(shown.isna().any(axis=1), "")
    show_table(
        shown.assign(reason=reasons) if reasons.any() else shown, decimals=2 if columns else 0
    )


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
