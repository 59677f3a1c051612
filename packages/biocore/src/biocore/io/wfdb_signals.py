"""The samples of one WFDB segment."""

import os
import shutil
import tempfile
import weakref
from collections.abc import Sequence
from pathlib import Path
from typing import BinaryIO

import numpy as np

from biocore.errors import InputError
from biocore.io.limits import check_expansion
from biocore.io.wfdb_header import NO_FILE, Header, Signal

# These formats are plain frames of counts. NumPy reads ten seconds of 12 leads in a tenth of the
# 2.3 ms that `wfdb.read_record` takes, which decides how fast a cohort goes, and a command saves
# the 0.3 s of wfdb's import. wfdb decodes all the others.
_PLAIN_FORMATS = {"16": "<i2", "61": ">i2", "32": "<i4", "212": None}
_BITS_PER_SAMPLE = {"8": 8, "80": 8, "16": 16, "61": 16, "160": 16, "24": 24, "32": 32, "212": 12}
_BITS_PER_TRIPLE = {"310": 32, "311": 32}


class SignalFiles:
    """A header's signal files, checked to hold the frames that it declares."""

    def __init__(self, header: Header) -> None:
        self.signals = header.signals
        self._path = header.path.absolute()  # so that wfdb cannot take it for a URL
        self._frame_sizes: dict[str, int] = {}  # samples per frame, by file
        self._columns = []  # where each signal starts within its file's frame
        for signal in self.signals:
            self._columns.append(self._frame_sizes.get(signal.file, 0))
            self._frame_sizes[signal.file] = self._columns[-1] + signal.samples_per_frame
        self.n_frames = self._count_frames(header.n_frames)
        self._is_plain = all(
            signal.format in _PLAIN_FORMATS and not signal.skew and signal.file != NO_FILE
            for signal in self.signals
        )
        if self.n_frames and not (self._is_plain or header.is_standard):
            self._path = self._standard_copy(header)

    def read(self, indices: Sequence[int], first: int, last: int) -> np.ndarray:
        """Return frames `first` to `last` of signals of one rate, as physical values."""
        if self._is_plain:
            return self._read_plain(indices, first, last)
        import wfdb

        record = wfdb.read_record(
            self._path, layout="expanded", start=first, stop=last, channels=list(indices)
        )
        return np.array(record.signals.values)

    def _read_plain(self, indices: Sequence[int], first: int, last: int) -> np.ndarray:
        signals = [self.signals[i] for i in indices]
        per_frame = signals[0].samples_per_frame
        one_per_file = {signal.file: signal for signal in signals}
        frames = {name: self._frames(signal, first, last) for name, signal in one_per_file.items()}
        values = np.empty((len(signals), last - first, per_frame))
        for row, i, signal in zip(values, indices, signals, strict=True):
            row[:] = frames[signal.file][:, self._columns[i] : self._columns[i] + per_frame]
        values = values.reshape(len(signals), -1)

        for name, signal in one_per_file.items():
            no_sample = -(2 ** (_BITS_PER_SAMPLE[signal.format] - 1))  # the lowest count
            if frames[name].min() == no_sample:
                is_in_file = np.array([[other.file == name] for other in signals])
                values[is_in_file & (values == no_sample)] = np.nan
        if any(signal.baseline for signal in signals):
            values -= np.array([[signal.baseline] for signal in signals], float)
        values /= np.array([[signal.gain] for signal in signals])
        return values

    def _frames(self, signal: Signal, first: int, last: int) -> np.ndarray:
        """Counts from the file that holds `signal`, as (frames, samples per frame)."""
        size = self._frame_sizes[signal.file]
        dtype = _PLAIN_FORMATS[signal.format]
        with self._path.with_name(signal.file).open("rb") as file:
            file.seek(signal.byte_offset)
            if dtype is None:
                counts = _read_12_bit_pairs(file, first * size, last * size)
            else:
                file.seek(first * size * np.dtype(dtype).itemsize, os.SEEK_CUR)
                counts = np.frombuffer(
                    file.read((last - first) * size * np.dtype(dtype).itemsize), dtype
                )
        return counts.reshape(last - first, size)

    def _count_frames(self, declared: int | None) -> int:
        one_per_file = {signal.file: signal for signal in self.signals if signal.file != NO_FILE}
        counts = []
        for name, signal in one_per_file.items():
            try:
                size = self._path.with_name(name).stat().st_size - signal.byte_offset
            except FileNotFoundError:
                raise InputError(f"its signal file {name} is missing") from None
            bits = _BITS_PER_SAMPLE.get(signal.format) or _BITS_PER_TRIPLE.get(signal.format, 0) / 3
            if not bits:  # FLAC
                check_expansion(2 * self._frame_sizes[name] * (declared or 0), size)
                continue
            bits_per_frame = bits * self._frame_sizes[name]
            present = max(0, int(8 * size / bits_per_frame + 1e-6))
            if declared and present < declared:
                raise InputError(
                    f"{name} is truncated: it holds {present} of the {declared} frames that the "
                    "header declares"
                )
            counts.append(present)
        if one_per_file and not declared and not counts:
            raise InputError("it is compressed, and its header gives no length")
        return declared or min(counts, default=0)

    def _standard_copy(self, header: Header) -> Path:
        """A temporary copy of the record, under a header that wfdb takes."""
        folder = Path(tempfile.mkdtemp())
        weakref.finalize(self, shutil.rmtree, folder, ignore_errors=True)
        for name in self._frame_sizes.keys() - {NO_FILE}:
            shutil.copyfile(self._path.with_name(name), folder / name)
        lines = [f"copy {len(self.signals)} {header.frame_rate} {self.n_frames}"]
        lines += [f"{s.file} {s.line.split(maxsplit=1)[1]}" for s in self.signals]
        path = folder / "copy.hea"
        path.write_text("\n".join(lines) + "\n", encoding="ascii", errors="ignore")
        return path


def _read_12_bit_pairs(file: BinaryIO, start: int, stop: int) -> np.ndarray:
    """Format 212: of three bytes, the middle one holds the high four bits of the other two."""
    first_pair, skipped = divmod(start, 2)
    n_bytes = 3 * ((stop + 1) // 2 - first_pair)
    file.seek(3 * first_pair, os.SEEK_CUR)
    packed = np.frombuffer(file.read(n_bytes).ljust(n_bytes, b"\0"), np.uint8)
    first_low, highs, second_low = packed.reshape(-1, 3).T.astype(np.int16)
    pairs = np.stack([first_low | (highs & 0x0F) << 8, second_low | (highs & 0xF0) << 4], axis=1)
    counts = pairs.ravel()[skipped : skipped + stop - start]
    return counts << 4 >> 4  # carries the sign into the upper bits
