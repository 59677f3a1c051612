"""EDF, EDF+ and BDF.

edfio decodes. It is handed the header and a few data records at a time, because it would otherwise map a whole EDF,
load a whole BDF, and close up the gaps of EDF+D.
"""

import datetime
import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import edfio
import numpy as np

from biocore.errors import InputError
from biocore.io.contents import Channel, Contents, ReadOptions, from_rows
from biocore.io.limits import MOST_CHANNELS, check_gaps
from biocore.io.timeline import Timeline

_BYTES_PER_READ = 8 << 20
_RECORD_COUNT = slice(236, 244)


@dataclass(frozen=True)
class _File:
    path: Path
    header: bytes
    labels: list[bytes]
    sizes: list[int]  # bytes per data record, of every signal including annotations

    @property
    def n_records(self) -> int:
        present, declared = (
            (self.path.stat().st_size - len(self.header)) // sum(self.sizes),
            self.declared,
        )
        return min(present, declared) if declared > 0 else present

    @property
    def declared(self) -> int:
        return int(self.header[_RECORD_COUNT])

    def decode(self, first: int, last: int) -> Any:
        data = bytearray(len(self.header) + (last - first) * sum(self.sizes))
        data[: len(self.header)] = self.header
        data[_RECORD_COUNT] = b"%-8d" % (last - first)
        with self.path.open("rb") as file:
            file.seek(len(self.header) + first * sum(self.sizes))
            file.readinto(memoryview(data)[len(self.header) :])
        return (edfio.read_bdf if self.header[0] == 0xFF else edfio.read_edf)(
            data, header_encoding="latin-1"
        )


def open_file(path: Path, options: ReadOptions) -> Contents:
    """Describe an EDF, EDF+ or BDF file; which it is comes from its first byte, not its suffix."""
    file = _parse_header(path)
    n_records = file.n_records
    if n_records < 1:
        raise InputError("it is truncated: not one whole data record follows the header")
    edf = file.decode(0, 1)
    signals, seconds = edf.signals, edf.data_record_duration
    if not signals:
        return Contents([], from_rows([]))
    before, gaps = _gaps(file, seconds)
    sizes = [signal.samples_per_data_record for signal in signals]
    check_gaps(gaps.sum() * sum(sizes), n_records * sum(sizes))
    elapsed = np.concatenate([[0], np.cumsum(gaps)])
    timelines = {
        n: Timeline.with_gaps(n_records * n, before * n, np.diff(np.rint(elapsed * n)))
        for n in set(sizes)
    }

    def read(indices: Sequence[int], start: int, stop: int) -> np.ndarray:
        size = sizes[indices[0]]
        return timelines[size].read(partial(_read_stored, file, size), list(indices), start, stop)

    channels = [
        Channel(
            s.label,
            s.physical_dimension if _gain(s) else None,
            s.sampling_frequency,
            timelines[n].n_samples,
        )
        for s, n in zip(signals, sizes, strict=True)
    ]
    notes = [
        f"{s.label} has no calibration, so its values are ADC counts"
        for s in signals
        if not _gain(s)
    ]
    if file.declared <= 0:
        notes.append(
            f"the header gives no record count; read the {n_records} whole records present"
        )
    elif n_records < file.declared:
        lost = (file.declared - n_records) * seconds
        notes.append(
            f"truncated: {n_records} of {file.declared} data records are whole; the last {lost:g} s are missing"
        )
    return Contents(
        channels, read, _clock(edf) | {"warnings": notes}, units_key="physical_dimensions"
    )


def _parse_header(path: Path) -> _File:
    with path.open("rb") as file:
        header = file.read(256)
        if header[:1] not in (b"0", b"\xff") or not header[252:256].strip().isdigit():
            raise InputError("it does not start with an EDF or BDF header")
        n = int(header[252:256])
        header += file.read(256 * min(n, MOST_CHANNELS))
    if len(header) < 256 * (n + 1):
        raise InputError(f"its header is truncated, or its count of {n} signals is wrong")
    width = 3 if header[0] == 0xFF else 2
    labels = [header[256 + 16 * i : 272 + 16 * i].strip() for i in range(n)]
    counts = [header[256 + 216 * n + 8 * i : 264 + 216 * n + 8 * i].strip() for i in range(n)]
    if not n or not all(count.isdigit() and int(count) for count in counts):
        raise InputError(
            "its header is corrupt: the samples per data record are not positive numbers"
        )
    return _File(path, header, labels, [width * int(count) for count in counts])


def _read_stored(
    file: _File, size: int, indices: Sequence[int], start: int, stop: int
) -> np.ndarray:
    out = np.empty((len(indices), stop - start))
    last, step = -(-stop // size), max(1, _BYTES_PER_READ // sum(file.sizes))
    for first in range(start // size, last, step):
        signals = file.decode(first, min(first + step, last)).signals
        begin, end = max(start, first * size), min(stop, (first + step) * size)
        for row, i in zip(out, indices, strict=True):
            _calibrate(
                signals[i],
                signals[i].digital[begin - first * size : end - first * size],
                row[begin - start : end - start],
            )
    return out


def _gain(signal: Any) -> float:
    """Physical units per count, or 0 where the header gives no calibration."""
    counts = signal.digital_max - signal.digital_min
    return (signal.physical_max - signal.physical_min) / counts if counts else 0.0


def _calibrate(signal: Any, digital: np.ndarray, out: np.ndarray) -> None:
    """Scale straight into the result: `signal.data` would allocate every sample twice more."""
    gain = _gain(signal)
    np.add(digital, signal.physical_max / gain - signal.digital_max if gain else 0.0, out=out)
    out *= gain or 1


def _gaps(file: _File, seconds: float) -> tuple[np.ndarray, np.ndarray]:
    """The records that follow a gap, and each gap's length in records. In EDF+D every record states its onset."""
    annotations = [i for i, label in enumerate(file.labels) if label.endswith(b"DF Annotations")]
    if file.header[195:197] != b"+D" or not annotations:
        return np.empty(0, np.int64), np.empty(0)
    onsets, at = [], len(file.header) + sum(file.sizes[: annotations[0]])
    with file.path.open("rb", buffering=0) as stream:
        for record in range(file.n_records):
            stream.seek(at + record * sum(file.sizes))
            if not (stamp := re.match(rb"[+-]\d+(\.\d*)?", stream.read(32))):
                raise InputError(f"data record {record + 1} has no time stamp")
            onsets.append(float(stamp[0]))
    gaps = np.diff(onsets) / seconds - 1
    if (gaps < -0.01).any():
        raise InputError(
            f"data record {np.argmax(gaps < -0.01) + 2} starts before the one before it ends"
        )
    after = np.flatnonzero(gaps > 1e-4)
    return after + 1, gaps[after]


def _clock(edf: Any) -> dict[str, Any]:
    """The start, as far as the header gives a valid one: dates are often anonymised or nonsense."""
    clock: dict[str, Any] = {}
    try:
        clock["start_time"] = edf.starttime
        clock["start_time"] = datetime.datetime.combine(edf.startdate, edf.starttime)
    except ValueError, IndexError:
        pass
    return clock
