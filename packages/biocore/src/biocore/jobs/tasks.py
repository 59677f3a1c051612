"""The unit of a folder job: a few files in, a few tables out."""

import traceback
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Self

import pandas as pd

from biocore.errors import InputError, NoWaveformError, OptionalDependencyError, describe
from biocore.io.discovery import Survey

# A task never depends on the number of cores, so that a job can be resumed on another machine.
_MOST_FILES = 64
_MOST_BYTES = 8 << 20


@dataclass(frozen=True, slots=True)
class File:
    """One recording of a job.

    Attributes:
        name: What tables and messages call it: the path as the user would type it.
        path: Where any worker finds it.
        is_named: The user gave this very file, not a folder or a pattern.
        companions: The other files on which its result depends, such as signal files and sidecars.
        size: In bytes, of the recording's own files.
        stamp: Changes whenever it or a companion does.
    """

    name: str
    path: str
    is_named: bool = True
    companions: tuple[str, ...] = ()
    size: int = 0
    stamp: str = ""

    def __fspath__(self) -> str:
        return self.path

    @classmethod
    def at(cls, path: str, companions: Iterable[Path] = (), is_named: bool = True) -> Self:
        """Describe the recording at `path`, which is read together with `companions`."""
        others = tuple(map(str, companions))
        versions = [_version(part) for part in (path, *others)]
        size = sum(size for size, _ in versions)
        absolute = str(Path(path).absolute())
        return cls(readable(path), absolute, is_named, others, size, str(versions))

    def also_reading(self, paths: Sequence[Path]) -> Self:
        """Return the recording with more companions, such as its mask or annotations."""
        others = tuple(map(str, paths))
        stamp = self.stamp + str([_version(part) for part in others])
        return replace(self, companions=self.companions + others, stamp=stamp)


@dataclass
class Outcome:
    """What a task produced.

    Attributes:
        tables: Its rows of each output.
        failures: A message for each file that failed.
        skipped: The reason for each file that proved to be no recording.
        notes: The readers' warnings.
        bugs: The traceback of each failure that is our fault.
        written: Files that the task wrote itself. If one is lost, `--resume` redoes the task.
        may_pass: A failure was not the file's fault, so another try may succeed.
    """

    tables: dict[str, pd.DataFrame] = field(default_factory=dict)
    failures: dict[str, str] = field(default_factory=dict)
    skipped: dict[str, str] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    bugs: list[str] = field(default_factory=list)
    written: list[str] = field(default_factory=list)
    may_pass: bool = False

    @contextmanager
    def attempt(self, file: File) -> Iterator[None]:
        """Record any error in the block as this file's failure, so that the others go on.

        >>> outcome = Outcome()
        >>> with outcome.attempt(File.at("a.csv")):
        ...     raise InputError("it is empty")
        >>> outcome.failures
        {'a.csv': 'a.csv: it is empty'}
        """
        try:
            yield
        except Exception as error:
            self.record(file, error)

    def attempt_together[Item](
        self, work: Callable[[list[Item]], None], items: Mapping[File, Item]
    ) -> None:
        """Do `work` on several files' items at once. If that fails, find the culprit one by one."""
        try:
            work(list(items.values()))
        except Exception:
            for file, item in items.items():
                with self.attempt(file):
                    work([item])

    def warn(self, file: File, warnings: Iterable[str]) -> None:
        """Pass on a reader's warnings about a file."""
        self.notes += [f"{file.name}: {readable(warning)}" for warning in warnings]

    def reason(self, file: File) -> str:
        """Return why a file failed, without its name."""
        return self.failures[file.name].removeprefix(f"{file.name}: ")

    def record(self, file: File, error: Exception) -> None:
        """Note an error as a file's failure, or as its reason for being no recording."""
        message = readable(describe(error)).replace(readable(file.path), file.name)
        reason = message.removeprefix(f"{file.name}: ")
        if isinstance(error, NoWaveformError) and not file.is_named:
            self.skipped[file.name] = reason
            return
        self.failures[file.name] = f"{file.name}: {reason}"
        self.may_pass |= not isinstance(error, InputError)
        if not isinstance(error, InputError | OSError | OptionalDependencyError | MemoryError):
            self.bugs.append("".join(traceback.format_exception(error)))


def files_of(found: Survey) -> list[File]:
    """Return the recordings that a survey found, as a job takes them."""
    return [
        File.at(path, companions, path in found.named)
        for path, companions in found.recordings.items()
    ]


def is_alone(files: Sequence[File]) -> bool:
    """Return whether the user named a single file. Only then may their rate override a file's."""
    return len(files) == 1 and files[0].is_named


def split_into_tasks(files: Iterable[File]) -> list[list[File]]:
    """Group consecutive recordings into tasks of similar size."""
    tasks: list[list[File]] = []
    size = 0
    for file in files:
        if not tasks or len(tasks[-1]) == _MOST_FILES or size + file.size > _MOST_BYTES:
            tasks.append([])
            size = 0
        tasks[-1].append(file)
        size += file.size
    return tasks


def readable(text: str) -> str:
    r"""Spell out the bytes of a file's name that are not UTF-8, which no table can hold.

    >>> print(readable("caf\udce9.csv"))
    caf\xe9.csv
    """
    return text.encode(errors="surrogateescape").decode(errors="backslashreplace")


def _version(path: str) -> tuple[int, int]:
    """A file's size and the time of its last change; zeros if it is missing."""
    try:
        status = Path(path).stat()
    except OSError:
        return 0, 0
    return status.st_size, status.st_mtime_ns
