"""ISHNE Holters.

ecgdatakit reads the header. It would load every sample as a float, which is 8 GB for a day of 12
leads at 1 kHz, so it is shown only the start of the file, and the plain frames are read in blocks.
"""

import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from biocore.errors import InputError, NoWaveformError
from biocore.io.contents import Channel, Contents, ReadOptions
from biocore.io.vendors.ecg_carts import parse_ecg
from biocore.types import SignalType

_FIXED_HEADER_BYTES = 522
_COMMENT_SIZE = slice(10, 14)
_MOST_COMMENT_BYTES = 1 << 24
_N_LEADS = slice(156, 158)
_COUNT = np.dtype("<i2")
_LEAD_FAULT = -32768


def open_file(path: Path, options: ReadOptions) -> Contents:
    """Describe the leads, in µV where the file gives a scale."""
    with path.open("rb") as file:
        header = file.read(_FIXED_HEADER_BYTES)
        if not header.startswith(b"ISHNE"):
            raise (NoWaveformError if header.startswith(b"ANN") else InputError)(
                "it is no ISHNE Holter recording"
            )
        header += file.read(
            min(int.from_bytes(header[_COMMENT_SIZE], "little"), _MOST_COMMENT_BYTES)
        )
        first_frame = file.read(_COUNT.itemsize * int.from_bytes(header[_N_LEADS], "little"))
    leads, metadata = _parse_start(header + first_frame)
    n_samples, spare_bytes = divmod(path.stat().st_size - len(header), len(first_frame))
    if spare_bytes:
        metadata["warnings"].append("truncated: it ends within a frame")

    def read(indices: Sequence[int], start: int, stop: int) -> np.ndarray:
        offset = len(header) + start * len(first_frame)
        frames = np.fromfile(path, _COUNT, (stop - start) * len(leads), offset=offset)
        counts = frames.reshape(stop - start, len(leads)).T[list(indices)]
        values = counts * np.array([[leads[i].resolution] for i in indices])
        values[counts == _LEAD_FAULT] = np.nan
        return values

    channels = [
        Channel(
            lead.label,
            lead.resolution_unit,
            lead.sampling_rate,
            n_samples,
            signal_type=SignalType.ECG,
        )
        for lead in leads
    ]
    return Contents(channels, read, metadata)


def _parse_start(start: bytes) -> tuple[list[Any], dict[str, Any]]:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "start.ecg")
        path.write_bytes(start)
        return parse_ecg(path, scaled=False)
