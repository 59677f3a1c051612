"""The records that wfdb has already read."""

from typing import Any

import numpy as np

from biocore.errors import InputError
from biocore.io.contents import Channel, Contents, from_rows
from biocore.io.wfdb import fallback_type, start_time


def record_contents(record: Any) -> Contents:
    """Describe a `wfdb.Record`, or the `RecordData` that `wfdb.read_record` returns."""
    if hasattr(record, "to_legacy_record"):
        record = record.to_legacy_record()
    rows, samples_per_frame = _physical_rows(record)
    unnamed = [None] * len(rows)
    names = record.sig_name or unnamed
    units = record.units or unnamed
    channels = [
        Channel(name, unit, record.fs and record.fs * per_frame, len(row), fallback_type(unit))
        for name, unit, per_frame, row in zip(names, units, samples_per_frame, rows, strict=True)
    ]
    start = start_time(record)
    return Contents(channels, from_rows(rows), {} if start is None else {"start_time": start})


def _physical_rows(record: Any) -> tuple[list[np.ndarray], list[int]]:
    """Each channel's samples in physical units, and how many of them make a frame."""
    if not hasattr(record, "p_signal"):
        raise InputError("the wfdb record is still in segments; give its path instead")
    if record.e_p_signal is not None:
        return record.e_p_signal, record.samps_per_frame
    if record.e_d_signal is not None:
        return record.dac(expanded=True), record.samps_per_frame
    if record.p_signal is None and record.d_signal is None:
        raise InputError("the wfdb record is a header without samples; give its path instead")
    frames = record.dac() if record.p_signal is None else record.p_signal
    return list(frames.T), [1] * frames.shape[1]
