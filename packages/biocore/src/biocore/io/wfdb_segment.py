"""One WFDB header and its signal files, through wfdb."""

import shutil
import tempfile
import weakref
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import wfdb

from biocore.errors import InputError, require
from biocore.io.limits import check_expansion
from biocore.io.wfdb_header import NO_FILE, HeaderText
from biocore.units import with_micro_sign

_MOST_VALUES_READ_AT_ONCE = 1 << 17
_BITS_PER_SAMPLE = {
    **dict.fromkeys(("8", "80"), 8.0),
    **dict.fromkeys(("310", "311"), 32 / 3),
    **dict.fromkeys(("16", "61", "160"), 16.0),
    "212": 12.0,
    "24": 24.0,
    "32": 32.0,
}


class Signal(NamedTuple):
    """What a recording needs to know of a signal."""

    name: str | None
    unit: str | None
    samples_per_frame: int


class Segment:
    """A header, with signal files that are checked to hold the frames that it declares.

    Attributes:
        header: As wfdb parses it. That of a multi-segment record has no signals of its own.
        signals: One for each signal line.
        n_frames: As declared, or else as many as the files hold.
    """

    def __init__(self, path: Path, *, may_load: bool = False) -> None:
        text = HeaderText.read(path)
        self._folder = path.absolute().parent  # so that wfdb cannot take it for a URL
        self._path = self._folder / path.name
        if not text.is_standard:
            self._path = self._temporary_header(text)
        # Each call of wfdb parses the header anew, a third of the time that a short record takes.
        self._whole = self._load_if_short(text) if may_load else None
        self.header = self._whole.source_header if self._whole else wfdb.read_header(self._path)
        lines = getattr(self.header, "signals", None) or ()
        self.signals = [
            Signal(
                line.name,
                with_micro_sign(line.units) if text.states_unit(i) else None,
                line.samples_per_frame or 1,
            )
            for i, line in enumerate(lines)
        ]
        self.n_frames = self.header.n_frames if self._whole else self._count_frames(lines)
        if text.n_frames == 0 and self.n_frames:
            self._path.write_text(text.standard_text(self.n_frames), encoding="utf-8")

    def read(self, indices: Sequence[int], first: int, last: int) -> np.ndarray:
        """Return frames `first` to `last` of signals of one rate, as physical values."""
        if self._whole:
            per_frame = self.signals[indices[0]].samples_per_frame
            rows = self._whole.signals.values
            return np.array([rows[i][first * per_frame : last * per_frame] for i in indices])
        record = wfdb.read_record(
            self._path, layout="expanded", start=first, stop=last, channels=list(indices)
        )
        return np.array(record.signals.values)

    def _load_if_short(self, text: HeaderText) -> Any:
        n_values = len(text.lines) * (text.n_frames or 0)
        if 0 < n_values <= _MOST_VALUES_READ_AT_ONCE and not text.has_segments:
            with suppress(ValueError, OSError, ImportError):  # `_count_frames` says it plainly
                return wfdb.read_record(self._path, layout="expanded")
        return None

    def _count_frames(self, lines: Sequence[Any]) -> int:
        declared = self.header.n_frames
        frame_sizes: Counter[str] = Counter()
        for line in lines:
            frame_sizes[line.file_name] += line.samples_per_frame or 1
        one_per_file = {line.file_name: line for line in lines if line.file_name != NO_FILE}
        counts = []
        for name, line in one_per_file.items():
            if not (self._folder / name).is_file():
                raise InputError(f"its signal file {name} is missing")
            size = (self._folder / name).stat().st_size - (line.byte_offset or 0)
            if line.format not in _BITS_PER_SAMPLE:  # FLAC
                require("soundfile", "reading WFDB records in FLAC")
                if not declared:
                    raise InputError(f"{name} is compressed, and the header gives no length")
                check_expansion(2 * frame_sizes[name] * declared, size)
                continue
            bits_per_frame = _BITS_PER_SAMPLE[line.format] * frame_sizes[name]
            present = max(0, int(8 * size / bits_per_frame + 1e-6))
            if declared and present < declared:
                raise InputError(
                    f"{name} is truncated: it holds {present} of the {declared} frames that the "
                    "header declares"
                )
            counts.append(present)
        return declared or min(counts, default=0)

    def _temporary_header(self, text: HeaderText) -> Path:
        """A mended header, beside links to the signal files. They last as long as this segment."""
        folder = Path(tempfile.mkdtemp())
        weakref.finalize(self, shutil.rmtree, folder, ignore_errors=True)
        for name in set(text.files):
            if (self._folder / name).is_file():
                try:
                    (folder / name).symlink_to(self._folder / name)
                except OSError:  # on Windows, links need a privilege
                    shutil.copyfile(self._folder / name, folder / name)
        path = folder / "copy.hea"
        path.write_text(text.standard_text(), encoding="utf-8")
        return path
