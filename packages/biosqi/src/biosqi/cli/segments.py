"""`biosqi segments`: the usable and unusable intervals."""

from collections.abc import Iterable
from dataclasses import asdict, dataclass
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from typer import Option

from biocore.cli import options
from biocore.cli.options import Paths, Running
from biocore.cli.terminal import show_table
from biocore.errors import InputError
from biosqi.cli.options import Reading, Scoring, columns_of, fingerprint, settings

if TYPE_CHECKING:
    import pandas as pd

_NOT_PRINTED = ["start", "stop", "signal_type", "start_time", "stop_time"]


@dataclass(frozen=True)
class Joining:
    """The options of `AnalysisResult.segments`."""

    min_seconds: Annotated[
        float, Option("--min-length", metavar="SECONDS", help="Drop shorter usable intervals.")
    ] = 0.0
    pad_seconds: Annotated[
        float, Option("--pad", metavar="SECONDS", help="Widen unusable intervals on each side.")
    ] = 0.0
    bridge_seconds: Annotated[
        float, Option("--bridge", metavar="SECONDS", help="Keep noisy gaps up to this long.")
    ] = 0.0


def segments(
    paths: Paths,
    joining: Joining,
    reading: Reading,
    scoring: Scoring,
    running: Running,
    output: Annotated[
        Path | None, options.output(".csv, .tsv, .parquet, .json, .sqi (WFDB), .edf or .txt (MNE)")
    ] = None,
    form: Annotated[
        Literal["wfdb", "edf", "mne"] | None,
        Option("--format", help="An annotation format, whatever the suffix."),
    ] = None,
    best_channel: Annotated[
        bool, Option("--best-channel", help="List the best channel over time instead.")
    ] = False,
) -> None:
    """List the usable and unusable intervals of each channel."""
    from biocore.cli.folder_job import each_file, find_inputs, folder_job
    from biocore.cli.outputs import Output, claim_outputs
    from biocore.output import TABLE_SUFFIXES
    from biocore.output.kinds import Kind
    from biosqi.cohort import score_and_warn, score_task, segment_rows
    from biosqi.outputs.annotations import SUFFIXES, write_annotations
    from biosqi.result.segments import SegmentOptions

    SegmentOptions(**asdict(joining))  # refuses bad values once, and not for every file
    files = find_inputs(paths)
    chosen = settings(reading, scoring, running.jobs).for_files(files)
    if form:
        outputs = [Output(output, [Kind.SEGMENTS])]
    else:
        columns = partial(columns_of, segment_rows)
        outputs = [Output(output, [Kind.SEGMENTS], (*TABLE_SUFFIXES, *SUFFIXES), columns)]
    annotation_format = form or (output and SUFFIXES.get(output.suffix.lower()))
    if annotation_format:
        if len(files) > 1 or best_channel or not output:
            raise InputError("annotations need one recording and --output, and no --best-channel")
        with (
            claim_outputs(outputs, [*files, scoring.model], running.force),
            each_file(partial(score_and_warn, chosen), files, running.jobs) as scored,
        ):
            write_annotations(next(scored).results, output, annotation_format, **asdict(joining))
        return
    work = partial(score_task, chosen, partial(segment_rows, best=best_channel, **asdict(joining)))
    job = fingerprint(chosen, best_channel=best_channel, **asdict(joining))
    with folder_job(work, files, running, outputs, job, reads=[scoring.model]) as outcomes:
        tables = (outcome.tables["rows"] for outcome in outcomes if "rows" in outcome.tables)
        if output:
            _write(tables, output)
        else:
            _show(tables, with_file=len(files) > 1)


def _write(tables: Iterable[pd.DataFrame], output: Path) -> None:
    from biocore.output import table_writer

    with table_writer(output) as append:
        for table in tables:
            append(table)


def _show(tables: Iterable[pd.DataFrame], with_file: bool) -> None:
    hidden = _NOT_PRINTED if with_file else [*_NOT_PRINTED, "file"]
    for table in tables:
        show_table(table.drop(columns=hidden), decimals=2, most_rows=len(table))
