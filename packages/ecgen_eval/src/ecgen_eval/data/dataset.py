"""A set of ECGs with the same leads and rate."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np

from biocore.errors import InputError
from biocore.leads import standard_lead
from biocore.types import check_rate


@dataclass(frozen=True)
class LazyRecords:
    """An (N, L, T) array that stays on disk; `read(records, start, stop)` gives float64 (records, L, stop - start)."""

    shape: tuple[int, int, int]
    read: Callable[[np.ndarray, int, int], np.ndarray]
    ndim = 3
    dtype = np.dtype(np.float64)

    def __len__(self) -> int:
        return self.shape[0]

    def __getitem__(self, index: Any) -> np.ndarray:
        first, *rest = index if isinstance(index, tuple) else (index,)
        records = np.arange(len(self))[first]
        block = self.read(np.atleast_1d(records), 0, self.shape[2])
        return block[(slice(None) if records.ndim else 0, *rest)]

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> np.ndarray:
        return np.asarray(self[:], dtype)


@dataclass(eq=False)
class ECGDataset:
    """N recordings of L leads and T samples, in mV. NaN is a missing sample.

    Attributes:
        data: (N, L, T). Large files give an object that reads like an array when indexed.
        lead_names: One per lead.
        fs: Hz.
        source_path: Where it was loaded from.
        label: What to call the set.
        file_names: One per recording, or none.
        lengths: Each recording's samples, where some are shorter than T and padded with NaN.
        in_mv: Per recording, False if its file states a unit that is no voltage.
    """

    data: Any
    lead_names: Sequence[str]
    fs: float
    source_path: str | Path | None = None
    label: str = "dataset"
    file_names: Sequence[str] = field(default_factory=list)
    lengths: Any = None
    in_mv: Any = True

    def __post_init__(self) -> None:
        if not isinstance(self.data, LazyRecords | np.ndarray):
            self.data = np.asarray(self.data)
        if self.data.ndim != 3 or self.data.dtype.kind not in "fiu" or not self.n_leads:
            raise InputError(
                f"data must be numbers of shape (N, L, T); got {self.data.dtype} of shape {self.data.shape}"
            )
        check_rate(self.fs, "fs")
        self.lead_names = [str(name) for name in self.lead_names]
        self.file_names = [] if self.file_names is None else [str(name) for name in self.file_names]
        if not len(self.lead_names) == len(set(self.lead_names)) == self.n_leads:
            raise InputError(
                f"lead_names must be {self.n_leads} different names; got {self.lead_names}"
            )
        if self.file_names and len(self.file_names) != self.n_samples:
            raise InputError(
                f"file_names has {len(self.file_names)} entries for {self.n_samples} recordings"
            )
        self.lengths = np.broadcast_to(
            self.n_timepoints if self.lengths is None else self.lengths, self.n_samples
        )
        self.in_mv = np.broadcast_to(self.in_mv, self.n_samples)

    @property
    def n_samples(self) -> int:
        """The number of recordings, N."""
        return self.data.shape[0]

    @property
    def n_leads(self) -> int:
        """L."""
        return self.data.shape[1]

    @property
    def n_timepoints(self) -> int:
        """T."""
        return self.data.shape[2]

    @property
    def duration_sec(self) -> float:
        """T in seconds."""
        return self.n_timepoints / self.fs

    @property
    def time_axis(self) -> np.ndarray:
        """Each sample's time in seconds, (T,)."""
        return np.arange(self.n_timepoints) / self.fs

    def read(self, records: np.ndarray, start: int, stop: int) -> np.ndarray:
        """Return samples `start` to `stop` of some recordings, as float64 (records, L, samples)."""
        if isinstance(self.data, LazyRecords):
            return self.data.read(records, start, stop)
        return np.require(self.data[as_slice(records), :, start:stop], np.float64, ["C", "W", "E"])

    def select_leads(self, leads: Sequence[str]) -> ECGDataset:
        """Return a dataset with these leads, in this order."""
        chosen = [
            lead_index(self.lead_names, lead)
            for lead in ([leads] if isinstance(leads, str) else leads)
        ]
        lazy = LazyRecords(
            (self.n_samples, len(chosen), self.n_timepoints),
            lambda *where: self.read(*where).take(chosen, axis=1),
        )
        data = lazy if isinstance(self.data, LazyRecords) else self.data[:, chosen]
        return replace(self, data=data, lead_names=[self.lead_names[i] for i in chosen])

    def sample(self, n: int, seed: int = 42) -> ECGDataset:
        """Return `n` recordings drawn without replacement, in their original order; all of them if there are fewer."""
        if n < 1:
            raise InputError(f"n must be at least 1; got {n}")
        return self.take(np.sort(np.random.default_rng(seed).permutation(self.n_samples)[:n]))

    def take(self, records: np.ndarray) -> ECGDataset:
        """Return a dataset of the recordings at these positions."""
        lazy = LazyRecords(
            (len(records), self.n_leads, self.n_timepoints),
            lambda some, *span: self.read(records[some], *span),
        )
        data = lazy if isinstance(self.data, LazyRecords) else self.data[records]
        names = [self.file_names[i] for i in records] if self.file_names else []
        return replace(
            self,
            data=data,
            file_names=names,
            lengths=self.lengths[records],
            in_mv=self.in_mv[records],
        )

    def record_name(self, index: int) -> str:
        """Return a recording's file name, or else its position."""
        return self.file_names[index] if self.file_names else str(index)


def as_slice(records: np.ndarray) -> np.ndarray | slice:
    """Return consecutive positions as a slice, which indexes without copying."""
    return (
        slice(records[0], records[-1] + 1)
        if len(records) and (np.diff(records) == 1).all()
        else records
    )


def lead_key(name: str) -> str:
    """Return what two spellings of one lead have in common."""
    return standard_lead(name) or name.casefold()


def lead_index(lead_names: Sequence[str], wanted: str) -> int:
    """Return the position of a lead, in any letter case or common spelling."""
    for same in (str.casefold, lead_key):
        if same(wanted) in (keys := list(map(same, lead_names))):
            return keys.index(same(wanted))
    raise InputError(f"there is no lead {wanted!r}; the leads are {', '.join(lead_names)}")
