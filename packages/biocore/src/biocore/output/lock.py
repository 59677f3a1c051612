"""One job to an output. The system drops the lock of a job that is killed.

Importing the filelock package for these few lines would add about 50 ms to every command.
"""

import errno
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO

from biocore.errors import InputError
from biocore.output.files import hidden_beside

_HELD_BY_ANOTHER = (errno.EAGAIN, errno.EACCES)


@contextmanager
def locked(output: Path) -> Iterator[None]:
    """Keep other jobs from `output` during the block, leaving no file or empty folder behind.

    >>> with locked(Path("scores.csv")), locked(Path("scores.csv")):
    ...     pass
    Traceback (most recent call last):
    biocore.errors.InputError: scores.csv: another job is writing it; wait, or choose another output
    """
    path = hidden_beside(output.resolve(), "lock")
    new_folders = [folder for folder in path.parents if not folder.exists()]
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        file = path.open("ab")
    except OSError as error:
        raise InputError(f"{output} cannot be written: {error.strerror}") from error
    with file:
        if not _acquire(file, path):
            raise InputError(f"{output}: another job is writing it; wait, or choose another output")
        try:
            yield
        finally:
            with suppress(OSError):  # a folder that now holds something stays
                path.unlink()
                for folder in new_folders:
                    folder.rmdir()


def _acquire(file: IO[bytes], path: Path) -> bool:
    try:
        if sys.platform == "win32":
            import msvcrt

            msvcrt.locking(file.fileno(), msvcrt.LK_NBLCK, 1)
        else:
            import fcntl

            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except OSError as error:
        return error.errno not in _HELD_BY_ANOTHER  # some network file systems have no locks
    # A job that ended just now has unlinked the file that we opened.
    return path.exists() and os.path.samestat(path.stat(), os.fstat(file.fileno()))
