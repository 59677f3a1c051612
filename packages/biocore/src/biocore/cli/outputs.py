"""The guard through which every command writes, so that none can cost a user a file."""

import os
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from biocore.errors import InputError
from biocore.io.formats import companion_files
from biocore.jobs.tasks import File
from biocore.output.files import check_output, remove_drafts
from biocore.output.kinds import Kind, kind_of, table_columns
from biocore.output.lock import locked

type Reads = Iterable[str | os.PathLike[str] | None]


@dataclass(frozen=True)
class Output:
    """A file that a command may write.

    Attributes:
        path: `None` if the user did not ask for it.
        kinds: What an earlier run of the command may have left there.
        suffixes: Those that the command can write; any, if there are none.
        columns: Of a table, all that any run can write. One with more holds the user's own work.
            A function is called only if the file exists.
    """

    path: Path | None
    kinds: Collection[Kind]
    suffixes: Sequence[str] = ()
    columns: Collection[str] | Callable[[], Collection[str]] | None = None


@contextmanager
def claim_outputs(outputs: Iterable[Output], reads: Reads, force: bool) -> Iterator[None]:
    """Check a command's outputs, and keep other jobs from them. Work and write inside the block.

    Args:
        outputs: The files to write.
        reads: The files that the command reads, which are never written. Nor are their signal
            files and sidecars, which need not be listed.
        force: Replace a file even if it is not this command's kind of output.

    >>> _ = Path("labels.csv").write_text("file,start,stop,label")
    >>> with claim_outputs([Output(Path("labels.csv"), [Kind.MASK])], ["labels.csv"], force=True):
    ...     pass
    Traceback (most recent call last):
    biocore.errors.InputError: labels.csv: the output would overwrite an input
    """
    outputs = list(outputs)
    paths = [output.path for output in outputs if output.path]
    check_outputs(outputs, reads, force)
    with ExitStack() as locks:
        for path in paths:
            locks.enter_context(locked(path))
            remove_drafts(path)
        yield


def check_outputs(outputs: Sequence[Output], reads: Reads, force: bool) -> None:
    """Make the checks of `claim_outputs` without its locks, for a folder of many small files."""
    wanted = [(output.path, output) for output in outputs if output.path]
    resolved: set[Path] = set()
    for path, output in wanted:
        check_output(path, output.suffixes or [path.suffix.lower()])
        if path.resolve() in resolved:
            raise InputError(f"{path}: two outputs have the same path")
        resolved.add(path.resolve())
    existing = [(path, output) for path, output in wanted if path.exists()]
    if not existing:
        return
    inputs = _identities(reads)
    for path, output in existing:
        if _identity(path) in inputs:
            raise InputError(f"{path}: the output would overwrite an input")
        if not path.is_file():
            raise InputError(f"{path}: the output is not a regular file")
        if not force:
            _check_is_own(path, output)


def _check_is_own(path: Path, output: Output) -> None:
    if _is_empty(path):
        return
    kind = kind_of(path)
    advice = "choose another name, or add --force to replace it"
    if kind not in output.kinds:
        what = kind or "not an earlier output of this command"
        raise InputError(f"{path} exists and is {what}; {advice}")
    if output.columns is not None:
        own = output.columns() if callable(output.columns) else output.columns
        added = [name for name in table_columns(path) if name not in own]
        if added:
            raise InputError(f"{path} exists and has another column, {added[0]!r}; {advice}")


def _is_empty(path: Path) -> bool:
    """A name reserved with mktemp, or a JSON table without rows, holds nothing to lose."""
    return path.stat().st_size < 8 and path.read_bytes().strip() in (b"", b"[]")


def _identities(reads: Reads) -> set[tuple[int, int]]:
    identities = set()
    for read in filter(None, reads):
        companions = read.companions if isinstance(read, File) else companion_files(Path(read))
        for file in map(Path, (read, *companions)):
            with suppress(OSError):  # a missing file is reported when it is read
                identities.add(_identity(file))
    return identities


def _identity(path: Path) -> tuple[int, int]:
    """The same for every name of a file: links, other letter cases, other ways there."""
    status = path.stat()
    return status.st_dev, status.st_ino
