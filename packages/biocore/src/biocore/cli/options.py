"""Options that mean the same in both commands."""

from dataclasses import dataclass
from typing import Annotated

from typer import Argument, Option

Paths = Annotated[
    list[str],
    Argument(metavar="PATH...", help="Recordings, folders or glob patterns.", show_default=False),
]
SampleRate = Annotated[
    float | None,
    Option("--sample-rate", "--fs", "-r", metavar="HZ", help="For files that state no rate."),
]
ChannelAxis = Annotated[
    int | None,
    Option(
        "--channel-axis",
        metavar="AXIS",
        help="An array's axis of channels; by default the shorter.",
    ),
]
Channels = Annotated[
    list[str] | None,
    Option(
        "--channel",
        "--channels",
        "-c",
        metavar="NAME",
        help="Read only this channel; repeat for more.",
    ),
]
Key = Annotated[
    str | None,
    Option("--key", metavar="NAME", help="The array to read from a file that holds several."),
]
Decimal = Annotated[
    str | None,
    Option("--decimal", metavar="MARK", help="A text file's decimal mark, where it is in doubt."),
]
Species = Annotated[
    str, Option("--species", metavar="NAME", help="human, dog, rabbit, rat or mouse.")
]
Jobs = Annotated[
    int | None, Option("--jobs", "-j", metavar="N", help="Cores to use; all by default.")
]
Scheduler = Annotated[
    str | None,
    Option("--scheduler", metavar="ADDRESS", help="Run on this Dask scheduler's workers."),
]
Resume = Annotated[
    bool, Option("--resume", help="Finish an interrupted job, redoing only what is missing.")
]
Force = Annotated[
    bool, Option("--force", help="Replace a file that is not this command's earlier output.")
]
Debug = Annotated[bool, Option("--debug", help="Show the traceback of an error.")]


def output(formats: str) -> object:
    """Return the `-o` option, whose help lists `formats`."""
    return Option("--output", "-o", metavar="FILE", help=f"Write {formats}, by the suffix.")


@dataclass(frozen=True)
class Running:
    """Where a job over many files runs, and what it may do with earlier work."""

    jobs: Jobs = None
    scheduler: Scheduler = None
    resume: Resume = False
    force: Force = False


@dataclass(frozen=True)
class Serving:
    """How the viewer is reached."""

    port: Annotated[
        int, Option("--port", metavar="N", help="Listen on this port; 0 takes any free one.")
    ] = 0
    no_browser: Annotated[
        bool, Option("--no-browser", help="Only print the address, as over SSH.")
    ] = False
