"""A set of ECGs with the same leads and rate."""

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass, field, replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from biocore.errors import InputError
from biocore.leads import standard_lead
from biocore.types.recording import as_samples, check_rate
from ecgen_eval.data.lazy import LazyRecords, as_slice


class _Described(NamedTuple):
    """An array, and the lengths that were settled for it."""

    data: Any
    lengths: np.ndarray


@dataclass(eq=False)
class ECGDataset:
    """N recordings of L leads and T samples, in mV. NaN or a masked element is a missing sample.

    Attributes:
        data: (N, L, T). Large files give a stand-in for the array that reads them when indexed.
        lead_names: One per lead.
        fs: The sample rate, Hz.
        source_path: Where it was loaded from.
        label: What to call the set.
        file_names: One per recording, or none.
        lengths: Each recording's samples, where some are shorter than T and padded with NaN.
            They are worked out anew when `data` is replaced.
        in_mv: Per recording, False if its file states a unit that is no voltage.
        start_times: Per recording, the clock time of its first sample or `None`. It is a
            `datetime`, or a `time` where the file gives no date.
        paths: Per recording, its file or `None`.
        assumed_unit: The unit that the source's numbers were taken to have, for want of its own
            word; `None` if it states one.

    >>> dataset = ECGDataset(np.zeros((5, 2, 1000)), ["I", "II"], fs=100)
    >>> dataset.n_samples, dataset.duration_sec, dataset.select_leads(["ii"]).data.shape
    (5, 10.0, (5, 1, 1000))
    """

    data: Any
    lead_names: Sequence[str]
    fs: float
    source_path: str | Path | None = None
    label: str = "dataset"
    file_names: Sequence[str] = field(default_factory=list)
    lengths: Any = None
    in_mv: Any = True
    _: KW_ONLY
    start_times: Sequence[Any] = field(default=(), repr=False)
    paths: Sequence[Any] = field(default=(), repr=False)
    assumed_unit: str | None = field(default="mV", repr=False)
    # `dataclasses.replace` hands this on with the rest, which shows what has gone stale.
    _described: _Described | None = field(default=None, repr=False)

    def __post_init__(self) -> None:
        check_rate(self.fs, "fs")
        self.lead_names = [str(name) for name in self.lead_names]
        if not len(self.lead_names) == len(set(self.lead_names)) == self.n_leads:
            raise InputError(
                f"lead_names must be {self.n_leads} different names; got {self.lead_names}"
            )
        self.file_names = [] if self.file_names is None else list(map(str, self.file_names))
        if self.file_names:
            self._check_count("file_names", self.file_names)
        self._describe_records()

    def __setattr__(self, name: str, value: Any) -> None:
        super().__setattr__(name, _as_records(value) if name == "data" else value)
        if name == "data" and self._described:
            self._describe_records()

    @property
    def n_samples(self) -> int:
        """The number of recordings, N."""
        return self.data.shape[0]

    @property
    def n_leads(self) -> int:
        """The number of leads, L."""
        return self.data.shape[1]

    @property
    def n_timepoints(self) -> int:
        """The samples in each lead, T."""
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
        """Return a dataset with these `leads`, in this order. Any common spelling will do."""
        wanted = [leads] if isinstance(leads, str) else leads
        rows = [lead_index(self.lead_names, lead) for lead in wanted]
        if isinstance(self.data, LazyRecords):
            shape = (self.n_samples, len(rows), self.n_timepoints)
            data = LazyRecords(shape, lambda *where: self.read(*where).take(rows, axis=1))
        else:
            data = self.data[:, rows]
        names = [self.lead_names[row] for row in rows]
        return replace(self, data=data, lead_names=names, lengths=self.lengths.copy())

    def sample(self, n: int, seed: int = 42) -> ECGDataset:
        """Return `n` random recordings in their original order, or all if there are fewer."""
        if n < 1:
            raise InputError(f"n must be at least 1; got {n}")
        drawn = np.random.default_rng(seed).permutation(self.n_samples)[:n]
        return self.take(np.sort(drawn))

    def take(self, records: np.ndarray) -> ECGDataset:
        """Return a dataset of the recordings at these positions."""
        records = np.arange(self.n_samples)[records]
        if isinstance(self.data, LazyRecords):
            shape = (len(records), self.n_leads, self.n_timepoints)
            data = LazyRecords(shape, lambda some, *span: self.read(records[some], *span))
        else:
            data = self.data[records]
        return replace(
            self,
            data=data,
            file_names=[self.file_names[k] for k in records] if self.file_names else [],
            lengths=self.lengths[records],
            in_mv=self.in_mv[records],
            start_times=[self.start_times[k] for k in records],
            paths=[self.paths[k] for k in records],
        )

    def record_name(self, index: int) -> str:
        """Return a recording's file name, or else its position."""
        return self.file_names[index] if self.file_names else str(index)

    def record_path(self, index: int) -> Path | None:
        """Return the file that a recording was read from, if any."""
        return Path(self.paths[index]) if self.paths[index] else None

    def _describe_records(self) -> None:
        """Give every recording its length, unit flag, start time and path."""
        if self._described and self._described.data is not self.data:
            self._drop_stale(self._described)
        if self.lengths is None:
            self.lengths = self.n_timepoints
        self.lengths = self._per_record("lengths", self.lengths, np.int64)
        if (
            self.n_samples
            and not 0 <= self.lengths.min() <= self.lengths.max() <= self.n_timepoints
        ):
            raise InputError(f"lengths must lie between 0 and {self.n_timepoints}")
        self.in_mv = self._per_record("in_mv", self.in_mv, bool)
        self.start_times = list(self.start_times) or [None] * self.n_samples
        self._check_count("start_times", self.start_times)
        self.paths = list(self.paths) or [None] * self.n_samples
        self._check_count("paths", self.paths)
        self._described = _Described(self.data, self.lengths)

    def _drop_stale(self, old: _Described) -> None:
        if self.lengths is old.lengths:
            was_padded = (old.lengths < old.data.shape[2]).any()
            self.lengths = self._lengths_before_padding() if was_padded else None
        if np.size(self.in_mv) != self.n_samples:
            self.in_mv = np.all(self.in_mv)
        if len(self.start_times) != self.n_samples:
            self.start_times = ()
        if len(self.paths) != self.n_samples:
            self.paths = ()

    def _lengths_before_padding(self) -> list[int]:
        present = (np.isfinite(record).any(axis=0) for record in self.data)
        return [len(np.trim_zeros(samples, "b")) for samples in present]

    def _per_record(self, name: str, values: Any, dtype: type) -> np.ndarray:
        if np.size(values) != 1:
            self._check_count(name, values)
        return np.full(self.n_samples, values, dtype)

    def _check_count(self, name: str, values: Sequence[Any]) -> None:
        if len(values) != self.n_samples:
            raise InputError(f"{name} has {len(values)} entries for {self.n_samples} recordings")


def _as_records(data: Any) -> np.ndarray | LazyRecords:
    """A plain or memory-mapped array is neither copied nor converted."""
    if np.ma.isMaskedArray(data) or not isinstance(data, LazyRecords | np.ndarray):
        data = as_samples(data)
    if data.ndim != 3 or data.dtype.kind not in "fiu" or not data.shape[1]:
        raise InputError(
            f"data must be numbers of shape (N, L, T); got {data.dtype} of shape {data.shape}"
        )
    return data


def lead_key(name: str) -> str:
    """Return what two spellings of one lead have in common."""
    return standard_lead(name) or name.casefold()


def lead_index(lead_names: Sequence[str], wanted: str) -> int:
    """Return the position of a lead, in any letter case or common spelling."""
    for spelling in (str.casefold, lead_key):
        names = [spelling(name) for name in lead_names]
        if spelling(wanted) in names:
            return names.index(spelling(wanted))
    raise InputError(f"there is no lead {wanted!r}; the leads are {', '.join(lead_names)}")
