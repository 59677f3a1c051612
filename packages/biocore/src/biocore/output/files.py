"""Files that appear whole or not at all."""

import glob
import hashlib
import os
import secrets
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from biocore.errors import InputError, require

TABLE_SUFFIXES = (".csv", ".tsv", ".parquet", ".json")
_TAG_BYTES = 4
_LONGEST_NAME_BYTES = 200


def check_output(path: Path, suffixes: Sequence[str]) -> str:
    """Return an output's suffix in lower case, or refuse it before any work is done.

    Args:
        path: The file to write.
        suffixes: Those that the caller can write.

    >>> check_output(Path("scores.CSV"), TABLE_SUFFIXES)
    '.csv'
    """
    suffix = path.suffix.lower()
    if suffix not in suffixes:
        raise InputError(f"{path}: the output must end in one of {', '.join(suffixes)}")
    if path.is_dir():
        raise InputError(f"{path}: the output is a folder")
    if suffix == ".parquet":
        require("pyarrow", "writing Parquet")
    return suffix


@contextmanager
def whole_file(path: str | os.PathLike[str]) -> Iterator[Path]:
    """Yield a draft's path, which replaces `path` if the block succeeds.

    Args:
        path: The file to write. Missing folders are created.

    >>> with whole_file("note.txt") as draft:
    ...     _ = draft.write_text("done")
    ...     Path("note.txt").exists()
    False
    >>> Path("note.txt").read_text()
    'done'
    """
    path = Path(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = hidden_beside(path, secrets.token_hex(_TAG_BYTES))
    try:
        yield draft
        draft.replace(path)
    except OSError as error:
        if error.errno and error.filename in (None, str(draft)):  # name the user's file instead
            raise OSError(error.errno, os.strerror(error.errno), str(path)) from error
        raise
    finally:
        draft.unlink(missing_ok=True)


def hidden_beside(path: Path, tag: str) -> Path:
    """Return a hidden name beside `path` with its suffix, short enough for any file system.

    >>> hidden_beside(Path("scores.csv"), "lock").name
    '.lock.scores.csv'
    """
    name = path.name
    if len(os.fsencode(name)) > _LONGEST_NAME_BYTES:
        name = hashlib.sha256(os.fsencode(name)).hexdigest() + path.suffix
    return path.with_name(f".{tag}.{name}")


def remove_drafts(path: Path) -> None:
    """Delete what a killed `whole_file(path)` left behind."""
    name = hidden_beside(path, "").name.removeprefix(".")
    any_tag = "[0-9a-f]" * 2 * _TAG_BYTES
    for draft in path.parent.glob(f".{any_tag}{glob.escape(name)}"):
        draft.unlink(missing_ok=True)
