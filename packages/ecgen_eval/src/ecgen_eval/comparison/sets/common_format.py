"""The leads, rate and length that the sets have in common."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from biocore.dsp import highpass, resample
from biocore.errors import InputError
from ecgen_eval.data.dataset import ECGDataset, lead_index, lead_key
from ecgen_eval.data.leads import unnamed_leads
from ecgen_eval.features.delineator import LEAST_RATE_FOR_WAVES

COARSE_RATE = 100.0
_HIGHEST_RATE = 500.0
_LEAST_SECONDS = 2.0
_MOST_SECONDS = 30.0
# Of the common rate: below where any device's or resampler's own filter starts to matter.
_CUTOFF = 0.34
_LARGEST_VALUE = 1e12  # beyond this, a diverged generator's numbers would overflow
_VALUES_PER_BATCH = 1 << 21


@dataclass(frozen=True)
class CommonFormat:
    """What every set is brought to. `cutoff` is that of the shared low-pass, if rates differ."""

    leads: tuple[str, ...]
    fs: float
    seconds: float
    cutoff: float | None

    @property
    def bandwidth(self) -> float:
        """The highest frequency at which the sets can be compared, Hz."""
        return 0.8 * self.cutoff if self.cutoff else 0.45 * self.fs


@dataclass(frozen=True, eq=False)
class AlignedSet:
    """A dataset that is read in the common format.

    Attributes:
        order: For each common lead, where it really is among the leads as they are named.
        signs: For each common lead, -1 if it is stored upside down.
        gain: What the amplitudes are multiplied by.
    """

    dataset: ECGDataset
    common: CommonFormat
    order: tuple[int, ...] | None = None
    signs: tuple[int, ...] | None = None
    gain: float = 1.0

    def __len__(self) -> int:
        return self.dataset.n_samples

    def batches(self) -> list[np.ndarray]:
        """Return the positions of the recordings, a bounded number at a time."""
        values_each = self.dataset.n_leads * self.common.seconds * self.dataset.fs
        size = max(1, int(_VALUES_PER_BATCH / values_each))
        return np.split(np.arange(len(self)), range(size, len(self), size))

    def read_as_stored(self, records: np.ndarray) -> np.ndarray:
        """Return the common leads and stretch of time, at the dataset's own rate, uncorrected."""
        stop = min(round(self.common.seconds * self.dataset.fs), self.dataset.n_timepoints)
        block = self.dataset.read(records, 0, stop)
        rows = lead_rows(self.dataset, self.common.leads)
        if rows != list(range(self.dataset.n_leads)):
            block = block.take(rows, axis=1)
        if block.min() > -_LARGEST_VALUE and block.max() < _LARGEST_VALUE:
            return block
        return np.where(np.abs(block) < _LARGEST_VALUE, block, np.nan)

    def read(self, records: np.ndarray) -> np.ndarray:
        """Return (records, leads, samples) in the common format, corrected."""
        block = self.read_as_stored(records)
        if self.order:
            block = block.take(self.order, axis=1)
        if self.signs or self.gain != 1:
            block = block * self.gain * np.reshape(self.signs or 1, (-1, 1))
        if not self.common.cutoff:
            return block
        resampled = resample(block, self.dataset.fs, self.common.fs, self.common.cutoff)
        nearest = (np.arange(resampled.shape[2]) * self.dataset.fs / self.common.fs).astype(int)
        return np.where(np.isfinite(block.take(nearest, axis=2)), resampled, np.nan)


def coarse(block: np.ndarray, fs: float) -> np.ndarray:
    """Return the band from 1 to 30 Hz at `COARSE_RATE`, with no gaps: enough for beats' shapes."""
    return highpass(resample(block, fs, COARSE_RATE, 30), COARSE_RATE, 1.0)


def common_format(sets: Sequence[ECGDataset]) -> tuple[CommonFormat, list[str]]:
    """Return the format, and sentences that say how each set is brought to it."""
    leads, lead_notes = common_leads(sets)
    rates = [dataset.fs for dataset in sets]
    usual_seconds = [float(np.median(dataset.lengths)) / dataset.fs for dataset in sets]
    fs = min(*rates, _HIGHEST_RATE)
    seconds = min(*usual_seconds, _MOST_SECONDS)
    if fs < LEAST_RATE_FOR_WAVES or seconds < _LEAST_SECONDS:
        raise InputError(
            f"comparing needs {LEAST_RATE_FOR_WAVES:g} Hz and {_LEAST_SECONDS:g} s; "
            f"the sets share {fs:g} Hz and {seconds:.3g} s"
        )
    cutoff = _CUTOFF * fs if max(rates) > fs else None
    notes = [f"Compared on {', '.join(leads)} at {fs:g} Hz over {seconds:.3g} s.", *lead_notes]
    if cutoff:
        notes.append(
            f"The rates ({_listed(rates)} Hz) were brought to {fs:g} Hz "
            f"through one {cutoff:.0f} Hz low-pass."
        )
    if max(dataset.duration_sec for dataset in sets) > seconds:
        notes.append(
            f"The usual lengths are {_listed(usual_seconds)} s; "
            f"the first {seconds:.3g} s of every recording were used."
        )
    return CommonFormat(leads, fs, seconds, cutoff), notes


def common_leads(sets: Sequence[ECGDataset]) -> tuple[tuple[str, ...], list[str]]:
    """Return the leads that all the sets have, and sentences on the sets that have others."""
    for dataset in sets:
        if not dataset.n_samples:
            raise InputError(f"{dataset.label} has no recordings")
    named = [one for one in sets if one.lead_names != unnamed_leads(one.n_leads)] or [sets[0]]
    unnamed = [dataset for dataset in sets if dataset not in named]
    shared = set.intersection(*(set(map(lead_key, dataset.lead_names)) for dataset in named))
    leads = tuple(lead for lead in named[0].lead_names if lead_key(lead) in shared)
    if not leads or any(dataset.n_leads != len(leads) for dataset in unnamed):
        listed = "; ".join(f"{one.label} has {', '.join(one.lead_names)}" for one in sets)
        raise InputError(
            f"the sets' leads cannot be matched ({listed}); "
            "name them with lead_names= (--lead-names)"
        )
    notes = [f"{one.label} names no leads; they were taken in the order above." for one in unnamed]
    for dataset in named:
        n_more = dataset.n_leads - len(leads)
        if n_more:
            notes.append(f"{dataset.label} has {n_more} more leads, which were left out.")
    return leads, notes


def lead_rows(dataset: ECGDataset, leads: Sequence[str]) -> list[int]:
    """Return where a dataset holds the `common_leads`; if it names none, they are in order."""
    if dataset.lead_names == unnamed_leads(len(leads)):
        return list(range(len(leads)))
    return [lead_index(dataset.lead_names, lead) for lead in leads]


def _listed(numbers: Sequence[float]) -> str:
    return ", ".join(dict.fromkeys(f"{number:.4g}" for number in numbers))
