"""WFDB records, single- and multi-segment, with each channel at its own rate."""

import datetime
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from biocore.errors import InputError
from biocore.io.contents import Channel, Contents, ReadOptions
from biocore.io.limits import check_gaps
from biocore.io.wfdb_header import NO_FILE
from biocore.io.wfdb_segment import Segment, Signal
from biocore.types import SignalType
from biocore.units import millivolts_per

_IMPLIED_UNIT = "mV"


def open_file(path: Path, options: ReadOptions) -> Contents:
    """Describe the record whose header is `path`."""
    top = Segment(path, may_load=True)
    header = top.header
    record = _JoinedSegments(path, header) if hasattr(header, "segments") else top

    def read(indices: Sequence[int], start: int, stop: int) -> np.ndarray:
        per_frame = record.signals[indices[0]].samples_per_frame
        first, skipped = divmod(start, per_frame)
        last = (stop + per_frame - 1) // per_frame
        return record.read(indices, first, last)[:, skipped : skipped + stop - start]

    channels = [
        Channel(
            signal.name,
            signal.unit,
            header.fs * signal.samples_per_frame,
            record.n_frames * signal.samples_per_frame,
            fallback_type(signal.unit),
        )
        for signal in record.signals
    ]
    metadata: dict[str, Any] = {"warnings": getattr(record, "notes", [])}
    start = start_time(header)
    if start is not None:
        metadata["start_time"] = start
    return Contents(channels, read, metadata)


def start_time(header: Any) -> datetime.datetime | datetime.time | None:
    """Return when a wfdb header or record starts, as far as it says."""
    if header.base_time is None or header.base_date is None:
        return header.base_time
    return datetime.datetime.combine(header.base_date, header.base_time)


def fallback_type(unit: str | None) -> SignalType:
    """Return the type of a channel whose name suggests none: in WFDB, a voltage is an ECG."""
    return SignalType.GENERIC if unit and not millivolts_per(unit) else SignalType.ECG


@dataclass(frozen=True)
class _Placed:
    """A segment at its place in the record."""

    first: int  # frame
    last: int
    files: Segment
    index_of: dict[int, int]  # from a signal's index in the record to its index in this segment


class _JoinedSegments:
    """Segments as one record, each signal in the unit in which it first appears.

    wfdb would join them too, but leaves mV and µV side by side under one unit.
    """

    def __init__(self, path: Path, header: Any) -> None:
        self.n_frames = 0
        self.notes: list[str] = []
        self._segments: list[_Placed] = []
        layout: list[Signal] = []
        # A first segment without samples lists the signals, and the others hold any of them.
        by_name = header.segments[0].n_frames == 0
        for entry in header.segments:
            first = self.n_frames
            self.n_frames += entry.n_frames
            if entry.name == NO_FILE:
                continue
            files = _open_segment(path.with_name(f"{entry.name}.hea"), entry.n_frames)
            layout = layout or files.signals
            if entry.n_frames:
                index_of = _match(layout, files.signals, _names if by_name else _positions)
                self._segments.append(_Placed(first, self.n_frames, files, index_of))
        stored = sum(segment.last - segment.first for segment in self._segments)
        check_gaps((self.n_frames - stored) * len(layout), stored * len(layout))
        self.signals = [self._with_common_unit(i, signal) for i, signal in enumerate(layout)]

    def read(self, indices: Sequence[int], first: int, last: int) -> np.ndarray:
        per_frame = self.signals[indices[0]].samples_per_frame
        values = np.full((len(indices), (last - first) * per_frame), np.nan)
        for segment in self._segments:
            begin = max(first, segment.first)
            end = min(last, segment.last)
            rows = [row for row, i in enumerate(indices) if i in segment.index_of]
            if begin >= end or not rows:
                continue
            own_indices = [segment.index_of[indices[row]] for row in rows]
            block = segment.files.read(own_indices, begin - segment.first, end - segment.first)
            span = slice((begin - first) * per_frame, (end - first) * per_frame)
            for row, own_index, samples in zip(rows, own_indices, block, strict=True):
                own_unit = segment.files.signals[own_index].unit
                scale = _conversion(own_unit, self.signals[indices[row]].unit) or 1
                values[row, span] = samples * scale
        return values

    def _with_common_unit(self, index: int, signal: Signal) -> Signal:
        holders = [segment for segment in self._segments if index in segment.index_of]
        units = [holder.files.signals[holder.index_of[index]].unit for holder in holders]
        if not units:
            return signal
        if all(_conversion(unit, units[0]) for unit in units):
            return signal._replace(unit=units[0])
        listed = " and ".join(sorted({unit or _IMPLIED_UNIT for unit in units}))
        self.notes.append(f"the segments give {signal.name} in {listed}, so its scale changes")
        return signal._replace(unit="mixed")


def _open_segment(path: Path, n_frames: int) -> Segment:
    if not path.is_file():
        raise InputError(f"its segment {path.name} is missing")
    files = Segment(path)
    if files.n_frames < n_frames:
        raise InputError(
            f"its segment {path.name} is truncated: it holds {files.n_frames} of {n_frames} frames"
        )
    return files


def _match(
    layout: Sequence[Signal], signals: Sequence[Signal], keys: Callable[[Sequence[Signal]], list]
) -> dict[int, int]:
    own_index = {key: i for i, key in enumerate(keys(signals))}
    return {i: own_index[key] for i, key in enumerate(keys(layout)) if key in own_index}


def _positions(signals: Sequence[Signal]) -> list[int]:
    return list(range(len(signals)))


def _names(signals: Sequence[Signal]) -> list[tuple[str | None, int]]:
    """Each name, with how often it has come before."""
    seen: Counter[str | None] = Counter()
    keys = []
    for signal in signals:
        keys.append((signal.name, seen[signal.name]))
        seen[signal.name] += 1
    return keys


def _conversion(unit: str | None, wanted: str | None) -> float | None:
    """The factor from one unit to another, or `None` if there is none."""
    if (unit or "").lower() == (wanted or "").lower():
        return 1.0
    millivolts = millivolts_per(unit or _IMPLIED_UNIT)
    wanted_millivolts = millivolts_per(wanted or _IMPLIED_UNIT)
    return millivolts / wanted_millivolts if millivolts and wanted_millivolts else None
