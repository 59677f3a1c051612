"""The table of formats: which module reads which suffix, and which other files it opens."""

import errno
import importlib
import os
import re
from dataclasses import dataclass
from pathlib import Path
from types import ModuleType

from biocore.errors import InputError


@dataclass(frozen=True)
class Format:
    """A row of the table.

    Attributes:
        module: The module under `biocore.io` that has `open_file(path, options) -> Contents`.
        suffixes: How its files' names end, in lower case.
        companions: The module under `biocore.io` whose `companions(path)` lists the other files
            that belong to a recording, if the format has any.
    """

    module: str
    suffixes: tuple[str, ...]
    companions: str | None = None


TEXT = "text.reader"
_TEXT_SUFFIXES = (".csv", ".tsv", ".txt", ".asc")
_GZIPPED_TEXT_SUFFIXES = tuple(f"{suffix}.gz" for suffix in _TEXT_SUFFIXES)
_TABLE = (
    Format(TEXT, _TEXT_SUFFIXES + _GZIPPED_TEXT_SUFFIXES, companions="text.bids"),
    Format("arrays", (".npy", ".npz", ".mat", ".h5", ".hdf5")),
    Format("edf", (".edf", ".bdf")),
    Format("wfdb", (".hea",), companions="wfdb_header"),
    Format("parquet", (".parquet",)),
    Format("dicom", (".dcm",)),
    Format("vendors.ecg_xml", (".xml",)),
    Format("vendors.ecg_carts", (".scp",)),
    Format("vendors.ishne", (".ecg", ".ishne")),
    Format("vendors.mne_files", (".vhdr", ".set", ".fif"), companions="vendors.mne_files"),
    Format("vendors.xdf", (".xdf",)),
    Format("vendors.biopac", (".acq",)),
    Format("vendors.empatica_e4", (".zip",)),
    Format("vendors.embraceplus", (".avro",)),
    Format("vendors.excel", (".xlsx", ".xlsm")),
)
FORMATS = {suffix: row.module for row in _TABLE for suffix in row.suffixes}
# A file of samples is opened through the header of the same name.
_HEADER_SUFFIXES = {".dat": ".hea", ".mat": ".hea", ".eeg": ".vhdr", ".fdt": ".set"}
_COMPANIONS = {row.module: row.companions for row in _TABLE}


def format_by_name(name: str) -> str | None:
    """Return the module that reads a file of this `name`, or `None` if none does.

    >>> format_by_name("Night.EDF"), format_by_name("notes.pdf")
    ('edf', None)
    """
    parts = name.lower().split(".")[1:]
    return FORMATS.get("." + ".".join(parts[-2:])) or FORMATS.get("." + ".".join(parts[-1:]))


def format_of(path: Path) -> str:
    """Like `format_by_name`, but refuse a file that no module reads."""
    module = format_by_name(path.name)
    if module:
        return module
    if path.suffix.lower() in _HEADER_SUFFIXES:
        raise InputError(
            f"its header {path.stem}{_HEADER_SUFFIXES[path.suffix.lower()]} is missing"
        )
    raise InputError(f"the suffix {path.suffix!r} is not one of {', '.join(FORMATS)}")


def import_format(module: str) -> ModuleType:
    """Import a module of the table, so that only the formats in use cost their import time."""
    return importlib.import_module(f"biocore.io.{module}")


def local_path(given: str | os.PathLike[str]) -> Path:
    """Return the file to open. For a bare WFDB name or a file of samples, that is its header."""
    if re.match(r"\w{2,}://", str(given)):
        raise InputError(f"{given}: only local files are read")
    path = Path(given)
    header_suffix = _HEADER_SUFFIXES.get(path.suffix.lower())
    if path.is_file() and not header_suffix:
        return path
    header = path.with_suffix(header_suffix) if header_suffix else Path(f"{path}.hea")
    for candidate in (header, path):
        if candidate.is_file():
            return candidate
    code = errno.EISDIR if path.is_dir() else errno.ENOENT
    raise OSError(code, os.strerror(code), str(path))


def companion_files(path: Path) -> list[Path]:
    """Return the other files that reading `path` may open: signal files, segments and sidecars.

    It reads no samples, and leaves it to the reader to refuse a damaged file.
    """
    module = _COMPANIONS.get(format_by_name(path.name) or "")
    return import_format(module).companions(path) if module else []
