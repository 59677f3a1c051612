"""From a table's rows to channels."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import chain
from typing import Any

import numpy as np

from biocore.errors import InputError, NoWaveformError
from biocore.io.clock import Clock
from biocore.io.columns import Cells, Roles, find_roles, is_blank
from biocore.io.contents import Channel, Contents
from biocore.io.store import SampleStore
from biocore.types import SignalType

type Chunk = Sequence[Cells]  # some rows, column by column


@dataclass(frozen=True)
class Heading:
    """What is known about a table before its rows are read.

    Attributes:
        names: One per column, empty where there is none.
        units: One per column.
        rate: Hz, if stated.
        waveforms: If a device's layout is known, its waveform columns by index, with their types.
        fallback_type: The type of a column whose name suggests none.
        metadata: What else the lines above the table say.
    """

    names: Sequence[str]
    units: Sequence[str | None]
    rate: float | None = None
    waveforms: dict[int, SignalType | None] = field(default_factory=dict)
    fallback_type: SignalType = SignalType.GENERIC
    metadata: dict[str, Any] = field(default_factory=dict)


def read_table(chunks: Iterable[Chunk], heading: Heading, *, padded: bool = False) -> Contents:
    """Turn chunks of rows into channels. If `padded`, empty rows at the end are dropped."""
    chunks = (chunk for chunk in chunks if len(chunk) and len(chunk[0]))
    first = next(chunks, None)
    if first is None:
        raise InputError("it holds no samples")
    roles = find_roles(heading.names, heading.units, first)
    signals = [i for i in roles.signals if i in heading.waveforms or not heading.waveforms]
    if not signals:
        raise NoWaveformError("it holds no waveform: its sensors' columns are empty")
    clock = _clock(heading, roles)

    store = SampleStore()
    n_samples = 0
    for chunk in chain([first], chunks):
        rows = [np.asarray(chunk[i], np.float64) for i in signals]
        if clock:
            stamps, rows = _without_spacing(_stamps(chunk, roles), rows)
            clock.add(stamps)
        n_filled = _count_until_padding(rows) if padded and not clock else len(rows[0])
        if n_filled:
            n_samples = store.n_samples + n_filled
        store.append(rows)

    channels = [
        Channel(
            heading.names[i],
            heading.units[i],
            heading.rate,
            n_samples,
            heading.fallback_type,
            signal_type=heading.waveforms.get(i),
        )
        for i in signals
    ]
    contents = Contents(channels, store.read, heading.metadata, has_header_rate=False)
    return clock.apply(contents) if clock else contents


def _clock(heading: Heading, roles: Roles) -> Clock | None:
    if roles.time is not None:
        return Clock(heading.names[roles.time], heading.units[roles.time])
    if roles.counter is not None:
        return Clock(heading.names[roles.counter], None, counts_samples=True)
    return None


def _stamps(chunk: Chunk, roles: Roles) -> Cells:
    stamps = chunk[roles.time if roles.time is not None else roles.counter or 0]
    if roles.date is None:
        return stamps
    return np.where(is_blank(stamps), b"", chunk[roles.date] + b" " + stamps)


def _without_spacing(stamps: Cells, rows: list[np.ndarray]) -> tuple[Cells, list[np.ndarray]]:
    """Where rows carry their time, one with neither time nor sample is only spacing."""
    if not np.isnan(rows[0]).any():
        return stamps, rows
    kept = ~(is_blank(stamps) & np.isnan(rows).all(axis=0))
    return stamps[kept], [row[kept] for row in rows]


def _count_until_padding(rows: list[np.ndarray]) -> int:
    """How many samples come before the empty rows that a spreadsheet leaves at the end."""
    if not all(np.isnan(row[-1]) for row in rows):
        return len(rows[0])
    is_filled = ~np.isnan(rows).all(axis=0)
    return int(np.flatnonzero(is_filled).max(initial=-1)) + 1
