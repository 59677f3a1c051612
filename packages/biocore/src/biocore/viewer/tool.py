"""What a tool gives the viewer. Replies are JSON, in which NumPy arrays may stand."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Protocol

from biocore.viewer.sources import Part, Source
from biocore.viewer.viewport import Viewport

type Reply = dict[str, Any]
type Query = Mapping[str, Any]


class Layers(Protocol):
    """A tool's verdicts on one file. Each `query` holds what the tool's own script added."""

    def row(self) -> Reply:
        """Return the file's cells in the table of files."""

    def overview(self, viewport: Viewport, query: Query) -> Reply:
        """Return what to draw for the whole recording, and its totals."""

    def view(self, viewport: Viewport, query: Query) -> Reply:
        """Return what to draw with the signal in `viewport`."""

    def finding(self, time: float, forward: bool, query: Query) -> list[float] | None:
        """Return the start and stop in seconds of the finding next to `time`, if there is one."""

    def details(self, query: Query) -> Reply:
        """Return what the tool's panel shows."""

    def edit(self, change: Query) -> Reply:
        """Change the labels and save them; return the change that undoes this one."""


@dataclass(frozen=True)
class Column:
    """A column of the table of files: the `key` in a row, its `title`, and a number's `unit`.

    The units `share` (0 to 1) and `duration` (seconds) have formats of their own. Text has none.
    """

    key: str
    title: str
    unit: str | None = None


@dataclass(frozen=True)
class Tool:
    """A tool, as the viewer sees it.

    Attributes:
        name: The command's name.
        package: The package whose `page` folder holds the tool's script, `layers.js`.
        columns: What the tool adds to the table of files.
        analyse: Returns the layers of one file, given its parts.
    """

    name: str
    package: str
    columns: Sequence[Column]
    analyse: Callable[[Source, Sequence[Part]], Layers]
