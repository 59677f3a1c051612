"""BIOPAC AcqKnowledge, through bioread, with each channel at its own rate."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from biocore.errors import InputError, require
from biocore.io.contents import Channel, Contents, ReadOptions
from biocore.io.limits import check_expansion
from biocore.io.vendors.notes import library_notes


def open_file(path: Path, options: ReadOptions) -> Contents:
    """Describe the channels. Their counts are loaded, and scaled when they are read."""
    bioread = require("bioread", "reading BIOPAC AcqKnowledge")
    with library_notes("bioread") as notes:
        described = bioread.read_headers(path)
        if described is None:
            raise InputError("it does not start with an AcqKnowledge header")
        check_expansion(
            sum(channel.data_length for channel in described.channels), path.stat().st_size
        )
        stored = bioread.read(path).channels

    def read(indices: Sequence[int], start: int, stop: int) -> np.ndarray:
        chosen = [stored[i] for i in indices]
        rows = [c.raw_data[start:stop] * c.raw_scale_factor + c.raw_offset for c in chosen]
        return np.array(rows, np.float64)

    channels = [Channel(c.name, c.units, c.samples_per_second, len(c.raw_data)) for c in stored]
    return Contents(channels, read, {"warnings": notes})
