"""BrainVision, EEGLAB and FIF, through MNE, which gives voltages in V."""

import glob
import re
from contextlib import suppress
from pathlib import Path

from biocore.errors import InputError, NoWaveformError, require
from biocore.io.array_files import check_matlab_size
from biocore.io.contents import Contents, ReadOptions
from biocore.io.mne_raw import raw_contents

# MNE's own names for FIF files of epochs, averages, covariances, head models and so on.
_FIF_WITHOUT_RAW = re.compile(r".*[-_](epo|ave|cov|eve|fwd|inv|ica|proj|trans|src|bem|sol)\.fif")
_BRAINVISION_PART = re.compile(r"(?m)^(?:Data|Marker)File=(.+?)\s*$")


def open_file(path: Path, options: ReadOptions) -> Contents:
    """Describe a continuous recording. Its samples stay in the file."""
    if _FIF_WITHOUT_RAW.fullmatch(path.name.lower()):
        raise NoWaveformError("it holds no continuous recording")
    mne = require("mne", "reading BrainVision, EEGLAB and FIF")
    if path.suffix.lower() == ".set":
        check_matlab_size(path)
    try:
        # Its warnings are about file names and electrode positions, not about the samples.
        raw = mne.io.read_raw(path, verbose="error")
    except FileNotFoundError as error:
        raise InputError(f"a file that belongs to it is missing: {error}") from error
    except TypeError as error:
        if "number of trials" not in str(error):
            raise
        raise NoWaveformError("it holds epochs, not a continuous recording") from error
    raw.get_data(start=raw.n_times - 1, verbose="error")  # so that a truncated file fails here
    return raw_contents(raw)


def companions(path: Path) -> list[Path]:
    """Return BrainVision's data and markers, EEGLAB's data, or the later parts of a split FIF."""
    suffix = path.suffix.lower()
    if suffix == ".set":
        return [path.with_suffix(".fdt")]
    if suffix == ".fif":
        bids_parts = re.sub(r"_split-01_", "_split-[0-9][0-9]_", glob.escape(path.name))
        parts = [*path.parent.glob(bids_parts), *_numbered_parts(path)]
        return sorted(part for part in parts if part != path)
    names = []
    with suppress(OSError):  # reading the recording will report it
        names = _BRAINVISION_PART.findall(path.read_text(encoding="utf-8", errors="replace"))
    return [path.parent / name for name in names]


def _numbered_parts(first: Path) -> list[Path]:
    """`raw-1.fif`, `raw-2.fif` and so on continue `raw.fif`."""
    parts: list[Path] = []
    while (part := first.with_stem(f"{first.stem}-{len(parts) + 1}")).is_file():
        parts.append(part)
    return parts
