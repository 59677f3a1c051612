"""`ecgen-eval rhythm`: beats and episodes of strips or Holter recordings."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict, dataclass
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from biocore.cli import options
from biocore.cli.terminal import say, show_table
from biocore.errors import InputError
from ecgen_eval.cli.measuring import MOST_ROWS_SHOWN, Measuring, measured_tables, write_tables
from ecgen_eval.cli.options import Loading, MaxSamples

if TYPE_CHECKING:
    import pandas as pd

    from biocore.cli.outputs import Output
    from biocore.jobs.tasks import File
    from ecgen_eval.cohort.annotation_files import AnnotationPlaces

_REPORT_SUFFIXES = (".html", ".htm")
_ANNOTATION_SUFFIXES = (".ann", ".atr", ".rhythm")
_TITLES = {
    "record": "record",
    "analysed_seconds": "analysed s",
    "prevailing_rhythm": "rhythm",
    "n_beats": "beats",
    "hr_min_bpm": "min bpm",
    "hr_mean_bpm": "mean bpm",
    "hr_max_bpm": "max bpm",
    "s_beat_count": "S",
    "v_beat_count": "V",
}


@dataclass(frozen=True)
class Details:
    """The tables besides the summary."""

    beats: Annotated[Path | None, Option(metavar="FILE", help="Write a row per beat.")] = None
    episodes: Annotated[Path | None, Option(metavar="FILE", help="Write a row per episode.")] = None
    trends: Annotated[
        Path | None, Option(metavar="FILE", help="Write a row per stretch of time.")
    ] = None


def rhythm(
    paths: options.Paths,
    details: Details,
    measuring: Measuring,
    loading: Loading,
    running: options.Running,
    output: Annotated[
        Path | None,
        options.output(
            "a row per recording (.csv, .tsv, .parquet, .json), a Holter report (.html) "
            "or WFDB annotations (.ann, .atr, .rhythm)"
        ),
    ] = None,
    annotations: Annotated[
        Path | None,
        Option(metavar="FOLDER", help="Write each record's beats and episodes as WFDB .ann."),
    ] = None,
    trend_seconds: Annotated[
        float, Option(metavar="SECONDS", help="The length of each stretch of --trends.")
    ] = 300,
    max_samples: MaxSamples = None,
) -> None:
    """Classify beats, and find fibrillation, tachycardias and pauses."""
    from biocore.cli.folder_job import find_inputs
    from biocore.jobs.tasks import is_alone
    from biocore.output import TABLE_SUFFIXES
    from ecgen_eval.cohort.rhythm_tables import RhythmTables
    from ecgen_eval.cohort.task import Job
    from ecgen_eval.data.files import LoadOptions

    if not 1 <= trend_seconds < math.inf:
        raise InputError(f"--trend-seconds must be at least 1; got {trend_seconds:g}")
    suffix = output.suffix.lower() if output else None
    tables = RhythmTables(
        measuring.extractor([], running.jobs),
        with_beats=bool(details.beats),
        with_episodes=bool(details.episodes),
        trend_seconds=trend_seconds if details.trends else None,
        with_report=suffix in _REPORT_SUFFIXES,
    )
    files = find_inputs(paths)
    places = _annotation_places(paths, files, output, annotations)
    job = Job(tables, LoadOptions(**loading.keywords()), is_alone(files), max_samples, places)
    table_paths = asdict(details) | {"summary": output if suffix in TABLE_SUFFIXES else None}
    outputs = _outputs(output, details)
    with measured_tables(job, files, running, outputs, asdict(measuring)) as results:
        if output and tables.with_report:
            from ecgen_eval.plots.holter import MOST_RECORDINGS, check_report_size, write_page

            check_report_size(len(files[:max_samples]))
            totals = write_tables(_within_a_report(results), table_paths, MOST_RECORDINGS)
            write_page(totals.first_rows, output)
        else:
            totals = write_tables(results, table_paths)
        _show(totals.first_rows.head(MOST_ROWS_SHOWN))
        say(totals.line(output))


def _outputs(output: Path | None, details: Details) -> list[Output]:
    from biocore.cli.outputs import Output
    from biocore.output import TABLE_SUFFIXES
    from biocore.output.kinds import Kind
    from ecgen_eval.cohort.rhythm_tables import RhythmTables
    from ecgen_eval.cohort.tables import column_names
    from ecgen_eval.features.extractor import FeatureExtractor

    def columns(table: str) -> list[str]:
        extractor = FeatureExtractor(features=[])
        every_table = RhythmTables(extractor, with_beats=True, with_episodes=True, trend_seconds=1)
        return column_names(every_table, table)

    kinds = [Kind.RHYTHM_SUMMARY, Kind.HOLTER_REPORT, Kind.RHYTHM_ANNOTATIONS]
    suffixes = (*TABLE_SUFFIXES, *_REPORT_SUFFIXES, *_ANNOTATION_SUFFIXES)
    return [
        Output(output, kinds, suffixes, partial(columns, "summary")),
        Output(details.beats, [Kind.BEAT_CLASSES], TABLE_SUFFIXES, partial(columns, "beats")),
        Output(details.episodes, [Kind.EPISODES], TABLE_SUFFIXES, partial(columns, "episodes")),
        Output(details.trends, [Kind.TRENDS], TABLE_SUFFIXES, partial(columns, "trends")),
    ]


def _annotation_places(
    paths: Sequence[str], files: Sequence[File], output: Path | None, folder: Path | None
) -> AnnotationPlaces | None:
    from biocore.output.kinds import Kind
    from ecgen_eval.cohort.annotation_files import AnnotationFile, AnnotationFolder

    if output and output.suffix.lower() in _ANNOTATION_SUFFIXES:
        if len(files) > 1 or folder:
            raise InputError(f"{output} holds one recording; for several give only --annotations")
        return AnnotationFile(output.absolute())
    if folder:
        return AnnotationFolder.mirroring(paths, files, folder, ".ann", Kind.RHYTHM_ANNOTATIONS)
    return None


def _within_a_report(
    results: Iterable[dict[str, pd.DataFrame]],
) -> Iterator[dict[str, pd.DataFrame]]:
    """Stop once there are too many recordings: a file may hold any number of them."""
    from ecgen_eval.plots.holter import check_report_size

    for tables in results:
        check_report_size(tables["summary"].sample_idx.max() + 1)
        yield tables


def _show(summary: pd.DataFrame) -> None:
    from ecgen_eval.rhythm import EPISODE_KINDS

    def findings(row: pd.Series) -> str:
        found = [
            f"{kind} {row[f'{kind}_episodes']} ({row[f'{kind}_seconds']:.0f} s)"
            for kind in EPISODE_KINDS
            if row[f"{kind}_episodes"]
        ]
        return ", ".join(filter(None, [*found, row.reason]))

    table = summary[list(_TITLES)].rename(columns=_TITLES)
    show_table(table.assign(episodes=summary.apply(findings, axis=1)), decimals=0)
