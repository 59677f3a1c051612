"""Which files are recordings, and in which format."""

import errno
import glob
import os
import re
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

from biocore.errors import InputError

_TEXT = "text.reader"
_SUFFIXES = {
    _TEXT: (".csv", ".tsv", ".txt", ".asc"),
    "arrays": (".npy", ".npz", ".mat", ".h5", ".hdf5"),
    "edf": (".edf", ".bdf"),
    "wfdb": (".hea",),
    "parquet": (".parquet",),
    "dicom": (".dcm",),
    "muse": (".xml",),
}
FORMATS = {suffix: module for module, suffixes in _SUFFIXES.items() for suffix in suffixes}
_NEVER_RECORDINGS = re.compile(
    r"\..*|(readme|licen[cs]e|sha\d+sums|records|annotators)(\..*)?", re.IGNORECASE
)


def local_path(given: str | os.PathLike[str]) -> Path:
    """Return the file to open: the path itself, or the header if it is a WFDB record's bare name or signal file."""
    if re.match(r"\w{2,}://", str(given)):
        raise InputError(f"{given}: only local files are read")
    path = Path(given)
    if path.suffix.lower() in (".dat", ".mat") or not path.is_file():
        stem = path.with_suffix("") if path.suffix.lower() in (".dat", ".mat") else path
        if (header := Path(f"{stem}.hea")).is_file():
            return header
    if not path.is_file():
        code = errno.EISDIR if path.is_dir() else errno.ENOENT
        raise OSError(code, os.strerror(code), str(path))
    return path


def format_of(path: Path) -> str:
    """Return the module under `biocore.io` that reads the file, by its suffix in any letter case."""
    if module := _format(path.name):
        return module
    if path.suffix.lower() == ".dat":
        raise InputError(f"its WFDB header {path.stem}.hea is missing")
    raise InputError(
        f"the suffix {path.suffix!r} is not one of {', '.join(FORMATS)} (text may also end in .gz)"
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
                (hit for hit in hits if hit.is_dir() or _format(hit.name)), on_skip
            )
        else:
            matches = [str(local_path(given))]
        if not matches:
            raise InputError(
                f"{given}: no recordings found; the suffixes read are {', '.join(FORMATS)}"
            )
        found += matches
    return list(dict.fromkeys(found))


def _format(name: str) -> str | None:
    bare = name.lower().removesuffix(".gz")
    module = FORMATS.get("." + bare.rpartition(".")[2]) if "." in bare else None
    return module if len(bare) == len(name) or module == _TEXT else None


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
        entry.name: kind for entry in entries if (kind := _format(entry.name)) and entry.is_file()
    }
    records = {name.rpartition(".")[0] for name, kind in files.items() if kind == "wfdb"}
    segments = {segment for record in records for segment in _segments(folder / f"{record}.hea")}
    describes_below = not records and any(path.endswith(".hea") for path in below)
    for name, kind in files.items():
        stem = name.rpartition(".")[0]
        if kind == _TEXT and (describes_below or stem.rpartition("_")[0] in records):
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


def header_fields(header: Path) -> list[list[str]]:
    """Split the lines of a WFDB header, without its comments, into fields."""
    lines = (
        line.split() for line in header.read_text(encoding="utf-8", errors="replace").splitlines()
    )
    return [fields for fields in lines if fields and not fields[0].startswith("#")]
