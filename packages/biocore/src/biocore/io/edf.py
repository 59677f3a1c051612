"""EDF, EDF+ and BDF.

edfio decodes. It is handed the header and a few data records at a time, because it would otherwise
map a whole EDF, load a whole BDF, and close up the gaps of EDF+D.
"""

import datetime
import re
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import edfio
import numpy as np

from biocore.errors import InputError
from biocore.io.contents import Channel, Contents, ReadOptions, from_rows
from biocore.io.edf_header import Fields, calibration, is_annotations, read_header
from biocore.io.limits import check_gaps
from biocore.io.timeline import Timeline
from biocore.types import SignalType, guess_type
from biocore.units import with_micro_sign

_BYTES_PER_READ = 8 << 20
_BIOSEMI_ELECTRODE = re.compile(r"(\d-)?[A-H]\d\d?")
_UNCALIBRATED = (1.0, 0.0)


class _DataRecords:
    """The whole data records that follow the header, however many it declares."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.header = read_header(path)
        self.signals = [signal for signal in self.header.signals if not is_annotations(signal)]
        self.calibrations = list(map(calibration, self.signals))
        self.sizes = [int(signal["samples_per_record"]) for signal in self.signals]
        self.seconds = float(self.header.general["record_seconds"])
        self.n_bytes = sum(self.header.signal_bytes())
        self.count = (path.stat().st_size - self.header.n_bytes) // self.n_bytes

    def decode(self, first: int, last: int) -> Any:
        """Return records `first` to `last` as an edfio object."""
        header = self.header.to_bytes(last - first)
        data = bytearray(len(header) + (last - first) * self.n_bytes)
        data[: len(header)] = header
        with self.path.open("rb") as file:
            file.seek(self.header.n_bytes + first * self.n_bytes)
            file.readinto(memoryview(data)[len(header) :])
        read = edfio.read_bdf if self.header.is_bdf else edfio.read_edf
        return read(data, header_encoding="latin-1")

    def read(self, indices: Sequence[int], start: int, stop: int) -> np.ndarray:
        """Return stored samples `start` to `stop` of signals of one rate, as physical values."""
        size = self.sizes[indices[0]]
        values = np.empty((len(indices), stop - start))
        last = (stop + size - 1) // size
        step = max(1, _BYTES_PER_READ // self.n_bytes)
        for first in range(start // size, last, step):
            signals = self.decode(first, min(first + step, last)).signals
            begin = max(start, first * size)
            end = min(stop, (first + step) * size)
            for row, i in zip(values[:, begin - start : end - start], indices, strict=True):
                # In place: `signal.data` would allocate every sample twice more.
                counts = signals[i].digital[begin - first * size : end - first * size]
                gain, offset = self.calibrations[i] or _UNCALIBRATED
                np.add(counts, offset, out=row)
                row *= gain
        return values


def open_file(path: Path, options: ReadOptions) -> Contents:
    """Describe an EDF, EDF+ or BDF file."""
    records = _DataRecords(path)
    if records.count < 1:
        raise InputError("it is truncated: not one whole data record follows the header")
    if not records.signals:
        return Contents([], from_rows([]))
    if not records.seconds > 0:
        raise InputError(f"its header gives a data record a duration of {records.seconds:g} s")
    timelines = _timelines(records)

    def read(indices: Sequence[int], start: int, stop: int) -> np.ndarray:
        return timelines[records.sizes[indices[0]]].read(records.read, indices, start, stop)

    channels = [
        Channel(
            signal["label"],
            with_micro_sign(signal["unit"]) if scale else None,
            size / records.seconds,
            timelines[size].n_samples,
            fallback_type=guess_type(signal["transducer"]) or SignalType.GENERIC,
            signal_type=SignalType.EEG if _is_biosemi_electrode(signal, records) else None,
        )
        for signal, size, scale in zip(
            records.signals, records.sizes, records.calibrations, strict=True
        )
    ]
    metadata = _start_metadata(records) | {"warnings": _notes(records)}
    return Contents(channels, read, metadata, units_key="physical_dimensions")


def _is_biosemi_electrode(signal: Fields, records: _DataRecords) -> bool:
    """BioSemi numbers its scalp electrodes A1 to H32; elsewhere A1 is any analogue input."""
    is_biosemi = records.header.is_bdf or signal["transducer"].startswith("Active Electrode")
    is_microvolts = with_micro_sign(signal["unit"]) in ("uV", "µV")
    return is_biosemi and is_microvolts and bool(_BIOSEMI_ELECTRODE.fullmatch(signal["label"]))


def _notes(records: _DataRecords) -> list[str]:
    notes = [
        f"{signal['label']} has no calibration, so its values are ADC counts"
        for signal, scale in zip(records.signals, records.calibrations, strict=True)
        if not scale
    ]
    stated = records.header.general["n_records"]
    declared = int(stated) if stated.isdecimal() else 0
    present = records.count
    if not declared:
        notes.append(f"the header gives no record count; read the {present} whole records present")
    elif present > declared:
        notes.append(f"the header counts {declared} data records; read all {present} present")
    elif present < declared:
        lost = (declared - present) * records.seconds
        notes.append(
            f"truncated: {present} of {declared} data records are whole; "
            f"the last {lost:g} s are missing"
        )
    return notes


def _timelines(records: _DataRecords) -> dict[int, Timeline]:
    """A timeline for each number of samples per data record."""
    onsets = _onsets(records)
    if not onsets:
        return {size: Timeline.unbroken(records.count * size) for size in set(records.sizes)}
    gaps = np.diff(onsets) / records.seconds - 1  # in records
    if (gaps < -0.01).any():
        number = np.argmax(gaps < -0.01) + 2
        raise InputError(f"data record {number} starts before the one before it ends")
    after_gap = np.flatnonzero(gaps > 1e-4) + 1
    missing = np.cumulative_sum(gaps[after_gap - 1], include_initial=True)
    check_gaps(missing[-1] * sum(records.sizes), records.count * sum(records.sizes))
    return {
        size: Timeline.with_gaps(
            records.count * size, after_gap * size, np.diff(np.rint(missing * size))
        )
        for size in set(records.sizes)
    }


def _onsets(records: _DataRecords) -> list[float]:
    """In EDF+D, each data record's onset in seconds, which opens its first annotation signal."""
    header = records.header
    holds_annotations = list(map(is_annotations, header.signals))
    if header.general["variant"][3:5] != "+D" or not any(holds_annotations):
        return []
    position = header.n_bytes + sum(header.signal_bytes()[: holds_annotations.index(True)])
    onsets = []
    with records.path.open("rb", buffering=0) as file:
        for record in range(records.count):
            file.seek(position + record * records.n_bytes)
            stamp = re.match(rb"[+-]\d+([.,]\d*)?", file.read(32))
            if not stamp:
                raise InputError(f"data record {record + 1} has no time stamp")
            onsets.append(float(stamp[0].replace(b",", b".")))
    return onsets


def _start_metadata(records: _DataRecords) -> dict[str, Any]:
    """The start, as far as the header gives a valid one: dates are often anonymised or nonsense."""
    edf = records.decode(0, 1)
    metadata: dict[str, Any] = {}
    with suppress(ValueError, IndexError):
        metadata["start_time"] = edf.starttime
        metadata["start_time"] = datetime.datetime.combine(edf.startdate, edf.starttime)
    return metadata
