"""The arguments that `fit` and `evaluate` share."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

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
Seed = Annotated[int, Option(metavar="N", min=0, help="Seeds the folds or the resampling.")]
