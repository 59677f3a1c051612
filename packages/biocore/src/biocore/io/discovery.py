"""Which files are recordings."""

import glob
import os
import re
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

from biocore.errors import InputError
from biocore.io.formats import FORMATS, TEXT, format_by_name, local_path
from biocore.io.wfdb_header import header_fields

_NEVER_RECORDINGS = re.compile(
    r"\..*|(readme|licen[cs]e|sha\d+sums|records|annotators)(\..*)?", re.IGNORECASE
)


def find_recordings(
    paths: Iterable[str | os.PathLike[str]], on_skip: Callable[[str], None] = lambda path: None
) -> list[str]:
    """Expand files, folders (with their subfolders) and glob patterns into recordings, in a repeatable order.

    A WFDB record counts once. In a folder, tables that describe WFDB records are passed to `on_skip` instead: those
    named after a record, and those at the top of a tree whose records lie further down.
    """
    found: list[str] = []
    for given in map(str, paths):
        if Path(given).is_dir():
            matches = list(_walk(Path(given), on_skip))
        elif re.search(r"[*?\[]", given) and not Path(given).exists():
            hits = sorted(map(Path, glob.glob(given, recursive=True)))  # noqa: PTH207 (the pattern may be absolute)
            matches = find_recordings(
                (hit for hit in hits if hit.is_dir() or format_by_name(hit.name)), on_skip
            )
        else:
            matches = [str(local_path(given))]
        if not matches:
            raise InputError(
                f"{given}: no recordings found; the suffixes read are {', '.join(FORMATS)}"
            )
        found += matches
    return list(dict.fromkeys(found))


def _walk(folder: Path, on_skip: Callable[[str], None]) -> Iterator[str]:
    entries = sorted(
        (e for e in os.scandir(folder) if not _NEVER_RECORDINGS.fullmatch(e.name)),
        key=_natural_order,
    )
    below = [
        path
        for entry in entries
        if entry.is_dir(follow_symlinks=False)
        for path in _walk(folder / entry.name, on_skip)
    ]
    files = {
        entry.name: kind
        for entry in entries
        if (kind := format_by_name(entry.name)) and entry.is_file()
    }
    records = {name.rpartition(".")[0] for name, kind in files.items() if kind == "wfdb"}
    segments = {segment for record in records for segment in _segments(folder / f"{record}.hea")}
    describes_below = not records and any(path.endswith(".hea") for path in below)
    for name, kind in files.items():
        stem = name.rpartition(".")[0]
        if kind == TEXT and (describes_below or stem.rpartition("_")[0] in records):
            on_skip(str(folder / name))
        elif stem not in segments and not (name.endswith(".mat") and stem in records):
            yield str(folder / name)
    yield from below


def _natural_order(entry: os.DirEntry[str]) -> tuple[str, str]:
    return re.sub(r"\d+", lambda digits: digits[0].zfill(20), entry.name), entry.name


def _segments(header: Path) -> list[str]:
    """The records that are only parts of this one."""
    try:
        fields = header_fields(header)
    except OSError:
        return []  # reading the record will report it
    return [line[0] for line in fields[1:]] if fields and "/" in fields[0][0] else []
