"""`biosqi mask`: which samples are usable."""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from biocore.cli import options
from biocore.cli.options import Paths
from biosqi.cli.options import Reading, Scoring, settings

if TYPE_CHECKING:
    from biocore.jobs.tasks import File
    from biosqi.cohort import Settings


def mask(
    paths: Paths,
    reading: Reading,
    scoring: Scoring,
    output: Annotated[Path, options.output(".npy, .npz, .csv, .tsv, .parquet or .json")],
    jobs: options.Jobs = None,
    force: options.Force = False,
) -> None:
    """Write which samples are usable (1) and which are not (0)."""
    from biocore.cli.folder_job import each_file, find_inputs
    from biocore.cli.outputs import Output, claim_outputs
    from biocore.output.kinds import Kind
    from biosqi.cohort import score_and_warn
    from biosqi.outputs.mask_files import MASK_SUFFIXES, write_masks

    files = find_inputs(paths)
    chosen = settings(reading, scoring, jobs).for_files(files)
    outputs = [Output(output, [Kind.MASK], MASK_SUFFIXES, partial(_columns, files[0], chosen))]
    with (
        claim_outputs(outputs, [*files, scoring.model], force),
        each_file(partial(score_and_warn, chosen), files, jobs) as scored,
    ):
        write_masks((file.results for file in scored), output, many=len(files) > 1)


def _columns(first: File, chosen: Settings) -> list[str]:
    """A table of 0 and 1 under other names than the channels' may be someone's labels."""
    from biocore import open_recordings
    from biocore.jobs.tasks import Outcome

    columns = ["file", "channel", "sample", "usable"]
    with Outcome().attempt(first):  # scoring it reports any fault
        for part in open_recordings(first.path, **{**chosen.reading, "channels": None}):
            columns += part.channel_names
    return columns
