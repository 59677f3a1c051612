"""Recordings as their source stores them, before they become a dataset."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from biocore import LazyRecording, Recording
from biocore.errors import InputError
from biocore.io.arrays import SignalArray
from biocore.leads import STANDARD_LEADS
from biocore.types import SignalType, guess_type
from biocore.units import millivolts_per
from ecgen_eval.data import leads
from ecgen_eval.data.dataset import ECGDataset
from ecgen_eval.data.lazy import LazyRecords, ReadRecords, as_slice
from ecgen_eval.data.leads import Channel

_LEAST_PADDING_SECONDS = 0.02
_LONGEST_PADDED_RECORD = 1 << 16  # samples; it is strips that are padded to one length


@dataclass(frozen=True)
class StoredLeads:
    """The ECG leads of one or more recordings, under their own names and in their own units."""

    read: ReadRecords
    n_records: int
    n_timepoints: int
    fs: float
    leads: Sequence[Channel]
    start_time: Any = None
    warnings: Sequence[str] = ()

    def as_dataset(self, default_unit: str | None, **description: Any) -> ECGDataset:
        """Return them in mV and under their standard names. Eight independent leads give twelve."""
        names = leads.standard_names(tuple(lead.name for lead in self.leads))
        if list(names) == leads.unnamed_leads(12) and leads.obeys_einthoven(self._first_records()):
            names = STANDARD_LEADS
        gains, in_mv = leads.gains_to_mv(tuple(lead.unit for lead in self.leads), default_unit)
        lacks_derived = sorted(names) == sorted(leads.INDEPENDENT_LEADS)

        def read(records: np.ndarray, start: int, stop: int) -> np.ndarray:
            block = self.read(records, start, stop)
            if gains is not None:
                block = block * gains
            return leads.twelve_from_eight(block, names) if lacks_derived else block

        lead_names = STANDARD_LEADS if lacks_derived else names
        data = LazyRecords((self.n_records, len(lead_names), self.n_timepoints), read)
        states_unit = all(millivolts_per(lead.unit) for lead in self.leads)
        return ECGDataset(
            data,
            lead_names,
            self.fs,
            in_mv=in_mv,
            start_times=[self.start_time] * self.n_records,
            paths=[description.get("source_path")] * self.n_records,
            assumed_unit=None if states_unit else default_unit or "mV",
            **description,
        )

    def _first_records(self) -> np.ndarray:
        return self.read(np.arange(min(self.n_records, 8)), 0, min(self.n_timepoints, 5000))


def from_parts(
    parts: Sequence[Recording | LazyRecording],
    lead_names: Sequence[str] | None,
    asked_for: Sequence[str] | None,
) -> StoredLeads:
    """Return the ECG of one recording, which biocore gives as a part for each rate and type."""
    places = _channel_places(parts)
    channels = [
        Channel(number, part.channel_names[row], part.units[row], part.channel_types[row])
        for number, (part, row) in enumerate(places)
    ]
    chosen = leads.choose_leads(channels, lead_names, asked_for)
    timing = {lead: _timing(places[lead.number][0]) for lead in chosen}
    fs, n_timepoints = max(timing.values())
    kept = [lead for lead in chosen if timing[lead] == (fs, n_timepoints)]
    kept_places = [places[lead.number] for lead in kept]
    first_part = kept_places[0][0]
    is_whole_part = kept_places == [(first_part, row) for row in range(first_part.n_channels)]

    def read(records: np.ndarray, start: int, stop: int) -> np.ndarray:
        if is_whole_part:
            block = first_part.read(start, stop)
        else:
            blocks = {part: part.read(start, stop) for part in dict(kept_places)}
            block = np.array([blocks[part][row] for part, row in kept_places])
        batch = np.require(block[None], requirements=["C", "W"])
        return batch if len(records) == 1 else batch[records]

    warnings = list(parts[0].warnings)
    if len(kept) < len(chosen):
        left_out = ", ".join(lead.name for lead in chosen if lead not in kept)
        warnings.append(f"{left_out} left out, being slower or shorter than the other leads")
    start_time = first_part.metadata.get("start_time")
    return StoredLeads(read, 1, n_timepoints, fs, kept, start_time, warnings)


def _channel_places(
    parts: Sequence[Recording | LazyRecording],
) -> list[tuple[Recording | LazyRecording, int]]:
    """Each channel's part and row, in the source's own order."""
    places = [(part, row) for part in parts for row in range(part.n_channels)]
    numbers = [number for part in parts for number in part.metadata.get("channel_numbers", ())]
    if len(parts) == 1 or len(numbers) != len(places):
        return places
    return [places[k] for k in np.argsort(numbers, kind="stable")]


def _timing(part: Recording | LazyRecording) -> tuple[float, int]:
    return part.sample_rate, part.n_samples


def from_batch(
    signal: SignalArray,
    fs: float,
    channel_axis: int | None,
    lead_names: Sequence[str] | None,
    asked_for: Sequence[str] | None,
) -> StoredLeads:
    """Return the ECGs of an array that is (N, L, T), (N, T, L) or (N, T)."""
    shape = signal.array.shape
    has_leads_last = _has_leads_last(shape, channel_axis)
    length = shape[1] if has_leads_last else shape[-1]
    n_channels = int(np.prod(shape[1:])) // length
    chosen = leads.choose_leads(_batch_channels(signal, n_channels), lead_names, asked_for)
    least_padding = max(3, round(_LEAST_PADDING_SECONDS * fs))

    def read_as_stored(records: np.ndarray, start: int, stop: int) -> np.ndarray:
        rising, order = np.unique(records, return_inverse=True)  # HDF5 reads in no other order
        if has_leads_last:
            block = signal.array.read((as_slice(rising), slice(start, stop))).swapaxes(1, 2)
        else:
            block = signal.array.read((as_slice(rising), ..., slice(start, stop)))
        block = block.reshape(len(rising), n_channels, stop - start)
        if len(chosen) < n_channels:
            block = block[:, [lead.number for lead in chosen]]
        if not np.array_equal(rising, records):
            block = block[order]
        return np.array(block, np.float64, order="C")

    def read(records: np.ndarray, start: int, stop: int) -> np.ndarray:
        if length > _LONGEST_PADDED_RECORD:
            return read_as_stored(records, start, stop)
        block = read_as_stored(records, 0, length)
        _blank_padding(block, least_padding)
        return np.ascontiguousarray(block[:, :, start:stop])

    return StoredLeads(read, shape[0], length, fs, chosen)


def _has_leads_last(shape: tuple[int, ...], channel_axis: int | None) -> bool:
    if len(shape) > 3 or 0 in shape or channel_axis not in (None, 1, 2, -1, -2):
        raise InputError(
            f"an array of shape {shape} with channel_axis {channel_axis} is not "
            "(N, L, T), (N, T, L) or (N, T)"
        )
    if len(shape) == 2:
        return False
    return shape[2] < shape[1] if channel_axis is None else channel_axis in (2, -1)


def _batch_channels(signal: SignalArray, count: int) -> list[Channel]:
    names = signal.names or leads.unnamed_leads(count)
    units = list(signal.units or [None])
    if len(units) == 1:
        units *= count
    if not len(names) == len(units) == count:
        raise InputError(f"it has {len(names)} names and {len(units)} units for {count} leads")
    types = [guess_type(name) or SignalType.GENERIC for name in names]
    return list(map(Channel, range(count), names, units, types, strict=True))


def _blank_padding(block: np.ndarray, least: int) -> None:
    """Zeros in every lead at a record's ends are padding, unless it rests at zero inside too."""
    starts_with_zeros = ~block[:, :, :least].any(axis=(1, 2))
    ends_with_zeros = ~block[:, :, -least:].any(axis=(1, 2))
    for row in np.flatnonzero(starts_with_zeros | ends_with_zeros):
        nonzero = np.flatnonzero(block[row].any(axis=0))
        rests_inside = np.count_nonzero(np.diff(nonzero) > least)
        if len(nonzero) < 2 or rests_inside >= 2:
            continue
        if starts_with_zeros[row]:
            block[row, :, : nonzero[0]] = np.nan
        if ends_with_zeros[row]:
            block[row, :, nonzero[-1] + 1 :] = np.nan
