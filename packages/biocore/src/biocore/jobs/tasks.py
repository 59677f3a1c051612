"""The unit of a folder job: a few files in, a few tables out."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

import pandas as pd

from biocore.errors import describe

# A task never depends on the number of cores, so that a job can be resumed on another machine.
_MOST_FILES = 64
_MOST_BYTES = 4 << 20


class File(NamedTuple):
    """A recording as the user named it, where any worker finds it, and what would show that it changed."""

    name: str
    path: str
    size: int
    modified: int


@dataclass
class Outcome:
    """What a task produced: named tables, a message per file that failed, and notes for the user."""

    tables: dict[str, pd.DataFrame] = field(default_factory=dict)
    failures: dict[str, str] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)

    @contextmanager
    def attempt(self, file: File) -> Iterator[None]:
        """Record any error in the block as this file's failure, so that the others go on."""
        try:
            yield
        except Exception as error:
            message = describe(error).replace(file.path, file.name)
            self.failures[file.name] = (
                message if file.name in message else f"{file.name}: {message}"
            )


def split_into_tasks(paths: Sequence[str]) -> list[list[File]]:
    """Group consecutive recordings into tasks of similar size."""
    tasks: list[list[File]] = []
    size, here = 0, str(Path.cwd())
    for name in paths:
        file = _describe(name, here)
        if not tasks or len(tasks[-1]) == _MOST_FILES or size + file.size > _MOST_BYTES:
            tasks.append([])
            size = 0
        tasks[-1].append(file)
        size += file.size
    return tasks


def _describe(name: str, here: str) -> File:
    path, size, modified = os.path.join(here, name), 0, 0  # noqa: PTH118 (pathlib takes seconds over a million files)
    for part in (
        (path, f"{path[:-4]}.dat", f"{path[:-4]}.mat") if path.endswith(".hea") else (path,)
    ):
        with suppress(OSError):
            status = os.stat(part)  # noqa: PTH116
            size, modified = size + status.st_size, max(modified, status.st_mtime_ns)
    return File(name, path, size, modified)
