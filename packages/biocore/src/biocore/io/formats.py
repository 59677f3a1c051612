"""Which format a file is in, and which other files are read with it."""

import errno
import os
import re
from pathlib import Path

from biocore.errors import InputError

TEXT = "text.reader"
_SUFFIXES = {
    TEXT: (".csv", ".tsv", ".txt", ".asc"),
    "arrays": (".npy", ".npz", ".mat", ".h5", ".hdf5"),
    "edf": (".edf", ".bdf"),
    "wfdb": (".hea",),
    "parquet": (".parquet",),
    "dicom": (".dcm",),
    "muse": (".xml",),
}
FORMATS = {suffix: module for module, suffixes in _SUFFIXES.items() for suffix in suffixes}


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
    if module := format_by_name(path.name):
        return module
    if path.suffix.lower() == ".dat":
        raise InputError(f"its WFDB header {path.stem}.hea is missing")
    raise InputError(
        f"the suffix {path.suffix!r} is not one of {', '.join(FORMATS)} (text may also end in .gz)"
    )


def format_by_name(name: str) -> str | None:
    """Return the module that reads a file of this name, or `None` if there is none."""
    bare = name.lower().removesuffix(".gz")
    module = FORMATS.get("." + bare.rpartition(".")[2]) if "." in bare else None
    return module if len(bare) == len(name) or module == TEXT else None


def companion_files(path: Path) -> list[Path]:
    """Return the other files that reading `path` may open: signal files, segments and sidecars.

    Folder jobs take these as parts of the recording, never write them, and redo it if one changes.
    """
    if format_by_name(path.name) == "wfdb":
        return _wfdb_parts(path)
    return bids_sidecars(path)


def bids_sidecars(path: Path) -> list[Path]:
    """Return the JSON files that describe a BIDS recording, the most specific last."""
    match = re.fullmatch(r"(.*_(physio|stim))\.tsv(\.gz)?", path.name)
    if not match:
        return []
    entities = set(match[1].split("_"))
    return [
        sidecar
        for folder in reversed(path.absolute().parents[:4])
        for sidecar in sorted(folder.glob(f"*{match[2]}.json"), key=lambda file: len(file.name))
        if set(sidecar.stem.split("_")) <= entities
    ]


def _wfdb_parts(header: Path, is_segment: bool = False) -> list[Path]:
    try:
        record_line, *lines = header_fields(header)
    except OSError, ValueError:
        return []  # reading the record will report it
    names = dict.fromkeys(line[0] for line in lines if line[0] != "~")
    if is_segment or "/" not in record_line[0]:
        return [header.parent / name for name in names]
    segments = [header.parent / f"{name}.hea" for name in names]
    return segments + [part for file in segments for part in _wfdb_parts(file, is_segment=True)]


def header_fields(header: Path) -> list[list[str]]:
    """Split the lines of a WFDB header, without its comments, into fields."""
    lines = (
        line.split() for line in header.read_text(encoding="utf-8", errors="replace").splitlines()
    )
    return [fields for fields in lines if fields and not fields[0].startswith("#")]
