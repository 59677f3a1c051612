"""WFDB records, single- and multi-segment, with each channel at its own rate."""

import datetime
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import wfdb

from biocore.errors import InputError
from biocore.io.contents import Channel, Contents, ReadOptions
from biocore.io.limits import check_expansion, check_gaps
from biocore.io.wfdb_header import header_fields
from biocore.types import SignalType
from biocore.units import millivolts_per

_BITS = {
    "8": 8,
    "80": 8,
    "16": 16,
    "61": 16,
    "160": 16,
    "24": 24,
    "32": 32,
    "212": 12,
    "310": 32 / 3,
    "311": 32 / 3,
}


def open_file(path: Path, options: ReadOptions) -> Contents:
    """Describe the record whose header is `path`."""
    path = path.absolute()  # so that wfdb cannot take it for a URL or search elsewhere for it
    header = wfdb.read_header(path)
    if isinstance(header, wfdb.MultiSegmentHeader):
        described_in, signals, n_frames = _check_segments(path, header)
    else:
        described_in, signals, n_frames = path, header.signals, _check_signal_files(path, header)

    def read(indices: Sequence[int], start: int, stop: int) -> np.ndarray:
        per_frame = signals[indices[0]].samples_per_frame or 1
        first, last = start // per_frame, -(-stop // per_frame)
        record = wfdb.read_record(
            path, layout="expanded", start=first, stop=last, channels=list(indices)
        )
        return np.array(
            [
                row[start - first * per_frame : stop - first * per_frame]
                for row in record.signals.values
            ]
        )

    # wfdb reports mV where the header gives no unit, even for a pleth.
    stated = [len(fields) > 2 and "/" in fields[2] for fields in header_fields(described_in)[1:]]
    channels = []
    for signal, has_unit in zip(signals, stated, strict=False):
        unit, per_frame = signal.units if has_unit else None, signal.samples_per_frame or 1
        fallback = fallback_type(unit)
        channels.append(
            Channel(signal.name, unit, header.fs * per_frame, n_frames * per_frame, fallback)
        )
    return Contents(channels, read, start_metadata(header))


def fallback_type(unit: str | None) -> SignalType:
    """Return the type of a channel whose name suggests none: in WFDB, a voltage is an ECG."""
    return SignalType.GENERIC if unit and not millivolts_per(unit) else SignalType.ECG


def start_metadata(header: Any) -> dict[str, Any]:
    """Return the `start_time`, if a header or record gives one."""
    if header.base_time is None:
        return {}
    has_date = header.base_date is not None
    return {
        "start_time": datetime.datetime.combine(header.base_date, header.base_time)
        if has_date
        else header.base_time
    }


def _check_signal_files(path: Path, header: Any) -> int:
    """Return the number of frames, having checked that the signal files hold them."""
    per_frame: Counter[str] = Counter()
    for signal in header.signals:
        per_frame[signal.file_name] += signal.samples_per_frame or 1
    frames = header.n_frames
    for name, signal in {
        signal.file_name: signal for signal in header.signals if signal.file_name != "~"
    }.items():
        if not (file := path.parent / name).is_file():
            raise InputError(f"its signal file {name} is missing")
        size = file.stat().st_size - (signal.byte_offset or 0)
        if signal.format not in _BITS:  # FLAC
            check_expansion(2 * per_frame[name] * (frames or 0), size)
            continue
        present = int(8 * size / (_BITS[signal.format] * per_frame[name]) + 1e-6)
        if frames and present < frames:
            raise InputError(
                f"{name} is truncated: it holds {present} of the {frames} frames that the header declares"
            )
        frames = frames or present
    return frames or 0


def _check_segments(path: Path, header: Any) -> tuple[Path, Sequence[Any], int]:
    """Return the header that describes the signals, those signals and the number of frames."""
    files = [
        path.with_name(f"{segment.name}.hea") for segment in header.segments if segment.name != "~"
    ]
    parts = [wfdb.read_header(file) for file in files]
    stored = sum(_check_signal_files(file, part) for file, part in zip(files, parts, strict=True))
    n_frames = sum(segment.n_frames for segment in header.segments)
    check_gaps((n_frames - stored) * header.n_signals, stored * header.n_signals)
    return files[0], parts[0].signals, n_frames
