"""One file as a dataset that is still on disk."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from biocore import LazyRecording, Recording, open_recordings
from biocore.errors import InputError
from biocore.io.arrays import SignalArray, open_signal_array
from biocore.io.contents import ReadOptions, refusing
from biocore.io.formats import format_of, local_path
from biocore.leads import standard_lead
from biocore.units import millivolts_per
from ecgen_eval.data.dataset import ECGDataset
from ecgen_eval.data.leads import obeys_einthoven
from ecgen_eval.data.stored import StoredLeads, from_batch, from_parts

MOST_LEADS = 16  # a 2-D array with more rows than this is a set of one-lead records
FILL_ONLY: dict[str, Any] = {"fill_fs_only": True, "fill_names_only": True}


@dataclass(frozen=True)
class LoadOptions:
    """The options that every loader takes as keywords.

    Attributes:
        fs: Hz. It overrides the rate of one named text or array file, with a warning. Among
            several files it only fills in for those that state none.
        lead_names: The leads in their stored order, for files that name none or name them wrongly.
        unit: `mV`, `uV` or `V`, for files that state none.
        channels: Read only these leads.
        channel_axis: The axis of an array that holds the leads; by default the shorter one after
            the records.
        key: The array to read from a file that holds several.
        decimal: A text file's decimal mark, where it is in doubt.
        fill_fs_only: Let `fs` override nothing, as when it is for both sides of a comparison.
        fill_names_only: Likewise, let `lead_names` replace no standard lead's name.

    >>> LoadOptions(fs=500, unit="uV").reading(alone=False).sample_rate is None
    True
    """

    fs: float | None = None
    lead_names: Sequence[str] | None = None
    unit: str | None = None
    channels: Sequence[str] | None = None
    channel_axis: int | None = None
    key: str | None = None
    decimal: str | None = None
    fill_fs_only: bool = False
    fill_names_only: bool = False

    def __post_init__(self) -> None:
        for name in ("lead_names", "channels"):
            names = getattr(self, name)
            if names is not None:
                names = [names] if isinstance(names, str) else list(names)
                object.__setattr__(self, name, names or None)
        self.reading()  # refuses a bad rate or decimal mark before any file is opened
        if self.unit is not None and not millivolts_per(self.unit):
            raise InputError(f"unit (--unit) must be mV, uV or V; got {self.unit!r}")

    def reading(self, *, alone: bool = True) -> ReadOptions:
        """Return the part that biocore's readers take, for a file read `alone` or among others."""
        overrides = alone and not self.fill_fs_only
        return ReadOptions(
            sample_rate=self.fs if overrides else None,
            default_sample_rate=self.fs,
            channel_axis=self.channel_axis,
            key=self.key,
            decimal=self.decimal,
        )

    def leads_of_parts(self, parts: Sequence[Recording | LazyRecording]) -> StoredLeads:
        """Return the leads of one recording, from the parts that biocore gives."""
        own_names = [name for part in parts for name in part.channel_names]
        return from_parts(parts, self._names_in_place_of(own_names), self.channels)

    def leads_of_batch(self, signal: SignalArray) -> StoredLeads:
        """Return the leads of an array of recordings."""
        fs = signal.rate or self.fs
        if fs is None:
            raise InputError("it states no sample rate; give one with fs= (--fs)")
        names = self._names_in_place_of(signal.names)
        stored = from_batch(signal, fs, self.channel_axis, names, self.channels)
        if signal.stated_rate in (None, fs):
            return stored
        warning = f"it states {signal.stated_rate:g} Hz, but was read at the given {fs:g} Hz"
        return replace(stored, warnings=[warning])

    def dataset(self, stored: StoredLeads, **description: object) -> ECGDataset:
        """Return the leads that were asked for as a dataset in mV."""
        dataset = stored.as_dataset(self.unit, **description)
        return dataset.select_leads(self.channels) if self.channels else dataset

    def _names_in_place_of(self, own_names: Sequence[str]) -> Sequence[str] | None:
        keeps_own = self.fill_names_only and any(map(standard_lead, own_names))
        return None if keeps_own else self.lead_names


def open_ecg_file(
    given: str | Path, options: LoadOptions, *, alone: bool = True
) -> tuple[ECGDataset, Sequence[str]]:
    """Return a file's recordings and any warnings about it.

    In a file that is named `alone`, `options.fs` overrides the rate, and the rows of a 2-D array
    are one-lead records unless something shows them to be leads.
    """
    path = local_path(given)
    name = Path(path.name.removesuffix(".gz")).stem
    reading = options.reading(alone=alone)
    with refusing(path):
        signal = open_signal_array(path, reading) if format_of(path) == "arrays" else None
        if signal and _is_batch(signal, options, alone):
            stored = _naming_file_in_errors(options.leads_of_batch(signal), path)
            names = [f"{name}[{k}]" for k in range(stored.n_records)]
            dataset = options.dataset(stored, source_path=path, label=name, file_names=names)
            return dataset, stored.warnings
    parts = open_recordings(path, **vars(reading))
    with refusing(path):
        stored = options.leads_of_parts(parts)
        dataset = options.dataset(stored, source_path=path, label=name, file_names=[name])
        return dataset, stored.warnings


def _is_batch(signal: SignalArray, options: LoadOptions, alone: bool) -> bool:
    shape = signal.array.shape
    names = options.lead_names or signal.names
    if len(shape) != 2 or options.channel_axis is not None or len(names) > 1:
        return len(shape) > 2
    n_rows, n_columns = shape
    if n_columns <= MOST_LEADS or n_rows == 1:
        return False
    if n_rows > MOST_LEADS:
        return True
    return alone and not obeys_einthoven(signal.array.read(np.s_[:, :5000])[None])


def _naming_file_in_errors(stored: StoredLeads, path: Path) -> StoredLeads:
    def read(records: np.ndarray, start: int, stop: int) -> np.ndarray:
        with refusing(path):
            return stored.read(records, start, stop)

    return replace(stored, read=read)
