"""`ecgen-eval features` and `list-features`."""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import asdict, dataclass
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from biocore.cli import options
from biocore.cli.terminal import say, show_table
from ecgen_eval.cli.options import Backend, Lead, Loading, MaxSamples

if TYPE_CHECKING:
    import pandas as pd

    from ecgen_eval.features.extractor import FeatureExtractor

_MAIN_COLUMNS = (
    "hr_bpm",
    "pr_interval_ms",
    "qrs_duration_ms",
    "qt_interval_ms",
    "qtc_fridericia_ms",
)
_MOST_ROWS_SHOWN = 20


@dataclass(frozen=True)
class Measuring:
    """What to measure, and how."""

    feature: Annotated[
        list[str] | None,
        Option("--feature", "-F", metavar="NAME", help="A group or column; repeat for more."),
    ] = None
    lead: Lead = "II"
    backend: Backend = None
    rpeak_method: Annotated[
        str | None, Option(metavar="NAME", help="For the hybrid, neurokit2 and scipy backends.")
    ] = None
    delineation_method: Annotated[
        str | None, Option(metavar="NAME", help="For the hybrid and neurokit2 backends.")
    ] = None

    def extractor(self, jobs: int | None) -> FeatureExtractor:
        """Return the extractor that these options describe."""
        from ecgen_eval.features.extractor import FeatureExtractor

        return FeatureExtractor(
            self.lead,
            self.rpeak_method,
            self.delineation_method,
            features=",".join(self.feature).split(",") if self.feature else None,
            backend=self.backend,
            n_jobs=jobs,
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
    max_samples: MaxSamples = None,
) -> None:
    """Measure intervals, rhythm, axes and amplitudes, with a reason for whatever cannot be."""
    from biocore.cli.folder_job import find_inputs, folder_job
    from biocore.cli.outputs import Output, check_outputs
    from biocore.jobs.tasks import is_alone
    from biocore.output import TABLE_SUFFIXES
    from biocore.output.kinds import Kind
    from ecgen_eval.cohort.task import (
        Job,
        every_beat_column,
        every_summary_column,
        extract_task,
        numbered,
    )
    from ecgen_eval.cohort.waves import WaveFolder
    from ecgen_eval.data.files import LoadOptions

    extractor = measuring.extractor(running.jobs)
    load_options = LoadOptions(**loading.keywords())
    files = find_inputs(paths)
    outputs = [
        Output(output, [Kind.FEATURES], TABLE_SUFFIXES, every_summary_column),
        Output(beats, [Kind.BEATS], TABLE_SUFFIXES, every_beat_column),
    ]
    waves = WaveFolder.mirroring(paths, files, annotations) if annotations else None
    if waves:
        earlier = [Output(path, [Kind.WAVES]) for path in waves.existing(files)]
        check_outputs(earlier, files, running.force)
        outputs.append(Output(waves.mirror / ".wave", []))  # one name claims them all
    job = Job(extractor, load_options, is_alone(files), max_samples, bool(beats), waves)
    settings = asdict(measuring) | asdict(loading)
    settings |= {"max_samples": max_samples, "beats": bool(beats), "annotations": waves}
    work = partial(extract_task, job)
    with folder_job(work, files[:max_samples], running, outputs, settings) as outcomes:
        tally = _write(numbered(outcomes, max_samples), {"summary": output, "beats": beats})
        if not output:
            show_features(tally.first_rows, extractor.columns if measuring.feature else [])
        where = f"wrote {output}" if output else "-o FILE writes every row and column"
        say(f"{tally.n_measured} of {tally.n_rows} recordings measured; {where}")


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


@dataclass
class _Tally:
    """What is printed of a summary that streamed past."""

    first_rows: list[pd.DataFrame]
    n_rows: int = 0
    n_measured: int = 0


def _write(
    results: Iterable[Mapping[str, pd.DataFrame]], paths: Mapping[str, Path | None]
) -> _Tally:
    from biocore.output import table_writer

    tally = _Tally([])
    with ExitStack() as stack:
        writers = {
            name: stack.enter_context(table_writer(path)) for name, path in paths.items() if path
        }
        for tables in results:
            for name in writers.keys() & tables.keys():
                writers[name](tables[name])
            summary = tables["summary"]
            if tally.n_rows < _MOST_ROWS_SHOWN:
                tally.first_rows.append(summary.head(_MOST_ROWS_SHOWN - tally.n_rows))
            tally.n_rows += len(summary)
            tally.n_measured += int((summary.n_beats > 0).sum())
    return tally
