"""What the viewer was given to show. It reads nothing else."""

import hashlib
import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import biocore
from biocore.io.discovery import survey
from biocore.jobs.tasks import File, files_of
from biocore.types import LazyRecording, Recording

type Part = Recording | LazyRecording

_SAMPLES_IN_DIGEST = 10_000


@dataclass(frozen=True)
class Source:
    """One file, or one recording in memory.

    Attributes:
        name: What the page calls it.
        path: Its file, if it was given as one.
        open: Returns its parts, each with one rate.
    """

    name: str
    path: Path | None
    open: Callable[..., Sequence[Part]]


def find_files(given: Any) -> list[File]:
    """Return the recordings under a path or a list of them, or none if `given` is no path.

    >>> find_files([0.0, 1.0, 0.5])
    []
    """
    listed = given if isinstance(given, list | tuple) else [given]
    if listed and all(isinstance(item, str | os.PathLike) for item in listed):
        return files_of(survey(listed))
    return []


def file_sources(files: Sequence[File], reading: Mapping[str, Any]) -> list[Source]:
    """Return a source for each of `files`, which opens with the `as_recordings` options `reading`.

    >>> file_sources([File("night.edf", "/data/night.edf")], {})[0].name
    'night.edf'
    """
    options = {name: value for name, value in reading.items() if value is not None}
    is_relabelled = "channel_names" in options or "unit" in options
    # The plain opener keeps the reader's warnings for the page, and does not print them too.
    opener = biocore.as_recordings if is_relabelled else biocore.open_recordings
    return [Source(one.name, Path(one.path), partial(opener, one.path, **options)) for one in files]


def memory_source(parts: Sequence[Part]) -> Source:
    """Return the source of one recording's `parts`, which were not given as a file.

    >>> memory_source([Recording([0.0, 1.0], 100)]).path is None
    True
    """
    return Source(name_in_memory(parts), None, lambda **options: parts)


def name_in_memory(parts: Sequence[Part]) -> str:
    """Return a name made from the samples of `parts`, under which they find their labels again.

    >>> name_in_memory([Recording([0.0], 100)]) == name_in_memory([Recording([1.0], 100)])
    False
    """
    digest = hashlib.sha256()
    for part in parts:
        digest.update(f"{part.n_samples} at {part.sample_rate}".encode())
        for start in (0, part.n_samples // 2):
            stop = min(start + _SAMPLES_IN_DIGEST, part.n_samples)
            digest.update(part.read(start, stop).tobytes())
    return f"recording-{digest.hexdigest()[:8]}"


def version_of(path: Path) -> tuple[int, ...] | None:
    """Return what changes whenever the file at `path` is replaced, or `None` if there is none.

    >>> version_of(Path("absent.csv")) is None
    True
    """
    if not path.exists():
        return None
    status = path.stat()
    return status.st_ino, status.st_mtime_ns, status.st_size
