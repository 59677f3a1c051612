"""What `features` and `rhythm` share: the options of a measurement, and its run over files."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import asdict, dataclass
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

from typer import Option

from biocore.cli.options import Running, Species
from ecgen_eval.cli.options import Backend, Lead

if TYPE_CHECKING:
    import pandas as pd

    from biocore.cli.outputs import Output
    from biocore.jobs.tasks import File
    from ecgen_eval.cohort.task import Job
    from ecgen_eval.features.extractor import FeatureExtractor

MOST_ROWS_SHOWN = 20


@dataclass(frozen=True)
class Measuring:
    """How to find the beats and waves."""

    lead: Lead = "II"
    backend: Backend = None
    rpeak_method: Annotated[
        str | None, Option(metavar="NAME", help="For the hybrid, neurokit2 and scipy backends.")
    ] = None
    delineation_method: Annotated[
        str | None, Option(metavar="NAME", help="For the hybrid and neurokit2 backends.")
    ] = None
    boundaries: Annotated[
        Literal["median", "global"],
        Option(help="The median over the leads, or the earliest onset and latest offset."),
    ] = "median"
    mask: Annotated[
        Path | None,
        Option(
            metavar="FILE", help="Leave out what biosqi segments or biosqi mask calls unusable."
        ),
    ] = None
    from_annotations: Annotated[
        str | None,
        Option(
            metavar="SOURCE",
            help="Measure from given beats and waves: a WFDB annotator such as atr, "
            "a file, or a folder of corrections.",
        ),
    ] = None
    species: Species = "human"

    def extractor(self, features: Sequence[str] | None, jobs: int | None) -> FeatureExtractor:
        """Return the extractor that these options describe."""
        from ecgen_eval.features.extractor import FeatureExtractor

        options = asdict(self)
        return FeatureExtractor(options.pop("lead"), features=features, n_jobs=jobs, **options)


@dataclass
class Totals:
    """What is kept of a summary that streams past: its first rows, and two counts."""

    first_rows: pd.DataFrame
    n_rows: int
    n_measured: int

    def line(self, output: Path | None) -> str:
        """Return the last line that a command prints."""
        where = f"wrote {output}" if output else "-o FILE writes every row and column"
        return f"{self.n_measured} of {self.n_rows} recordings measured; {where}"


@contextmanager
def measured_tables(
    job: Job,
    files: Sequence[File],
    running: Running,
    outputs: Sequence[Output],
    options: Mapping[str, Any],
) -> Iterator[Iterator[dict[str, pd.DataFrame]]]:
    """Run `folder_job` and yield each task's tables; `options` are the command's own settings."""
    from biocore.cli.folder_job import folder_job
    from biocore.cli.outputs import Output, check_outputs
    from ecgen_eval.cohort.annotation_files import AnnotationFolder
    from ecgen_eval.cohort.task import extract_task, numbered

    extractor = job.tabulator.extractor
    if not job.alone:
        extractor.check_for_many_files()
    files = [file.also_reading(extractor.files_read(file.path)) for file in files]
    folder = job.annotations
    if isinstance(folder, AnnotationFolder):
        earlier = [Output(path, [folder.kind]) for path in folder.existing(files)]
        check_outputs(earlier, files, running.force)
        outputs = [*outputs, Output(folder.mirror / folder.suffix, [])]  # one name claims them all
    settings = {**options, **asdict(job.options), **vars(job.tabulator), "extractor": None}
    settings |= {"max_samples": job.max_samples, "annotations": job.annotations}
    work = partial(extract_task, job)
    with folder_job(work, files[: job.max_samples], running, outputs, settings) as outcomes:
        yield numbered(outcomes, job.max_samples)


def write_tables(
    results: Iterable[Mapping[str, pd.DataFrame]],
    paths: Mapping[str, Path | None],
    most_kept: int = MOST_ROWS_SHOWN,
) -> Totals:
    """Write each table that has a path, and keep the first `most_kept` rows of the summary."""
    import pandas as pd

    from biocore.output import table_writer

    kept = []
    n_rows = n_measured = 0
    with ExitStack() as stack:
        writers = {
            name: stack.enter_context(table_writer(path)) for name, path in paths.items() if path
        }
        for tables in results:
            for name in writers.keys() & tables.keys():
                writers[name](tables[name])
            summary = tables["summary"]
            if n_rows < most_kept:
                kept.append(summary.head(most_kept - n_rows))
            n_rows += len(summary)
            n_measured += int((summary.n_beats > 0).sum())
    return Totals(pd.concat(kept, ignore_index=True), n_rows, n_measured)
