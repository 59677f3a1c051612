"""`biosqi mask`: which samples are usable."""

from pathlib import Path
from typing import Annotated

from biocore.cli import options
from biocore.cli.options import Paths
from biosqi.cli.options import Reading, Scoring, settings

_TABLES = ".csv, .tsv, .parquet or .json"


def mask(
    paths: Paths,
    reading: Reading,
    scoring: Scoring,
    output: Annotated[Path, options.output(f".npy, .npz, {_TABLES}")],
    jobs: options.Jobs = None,
) -> None:
    """Write which samples are usable (1) and which are not (0)."""
    from biocore.cli.folder_job import each_file, find_inputs
    from biocore.output import check_output
    from biosqi.cohort import score_file
    from biosqi.outputs.mask_files import MASK_SUFFIXES, write_masks

    check_output(output, MASK_SUFFIXES)
    chosen, found = settings(reading, scoring, jobs), find_inputs(paths, [output])
    with each_file(
        lambda file: score_file(file.path, file.name, chosen).results, found, jobs
    ) as results:
        write_masks(results, output, many=len(found) > 1)
