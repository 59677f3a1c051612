"""The leads, rate and length that the sets have in common."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from biocore.dsp import resample
from biocore.errors import InputError
from ecgen_eval.data.dataset import ECGDataset, lead_key
from ecgen_eval.features.delineator import LEAST_RATE

_HIGHEST_RATE = 500.0
_SECONDS = (2.0, 30.0)
_CUTOFF = (
    0.34  # of the common rate: below where any device's or resampler's own filter starts to matter
)


@dataclass(frozen=True)
class Ground:
    """What every set is brought to. `cutoff` is that of the shared low-pass, if the rates differ."""

    leads: tuple[str, ...]
    fs: float
    seconds: float
    cutoff: float | None

    @property
    def bandwidth(self) -> float:
        """The highest frequency at which the sets can be compared, Hz."""
        return 0.8 * self.cutoff if self.cutoff else 0.45 * self.fs

    def read(self, dataset: ECGDataset, records: np.ndarray) -> np.ndarray:
        """Return (records, leads, samples) on this ground."""
        block = dataset.read(
            records, 0, min(round(self.seconds * dataset.fs), dataset.n_timepoints)
        )
        keys = list(map(lead_key, dataset.lead_names))
        if set(map(lead_key, self.leads)) <= set(keys):
            block = block.take([keys.index(lead_key(lead)) for lead in self.leads], axis=1)
        if self.cutoff:
            resampled = resample(block, dataset.fs, self.fs, self.cutoff)
            nearest = (np.arange(resampled.shape[2]) * dataset.fs / self.fs).astype(int)
            block = np.where(np.isfinite(block.take(nearest, axis=2)), resampled, np.nan)
        return np.where(
            np.abs(block) < 1e12, block, np.nan
        )  # a diverged generator's numbers would overflow


def common_ground(sets: Sequence[ECGDataset]) -> tuple[Ground, list[str]]:
    """Return the ground, and sentences that say how each set was brought to it."""
    if empty := [dataset.label for dataset in sets if not dataset.n_samples]:
        raise InputError(f"{empty[0]} has no recordings")
    rates, lengths = (
        [dataset.fs for dataset in sets],
        [float(np.median(d.lengths)) / d.fs for d in sets],
    )
    fs, seconds = min(*rates, _HIGHEST_RATE), min(*lengths, _SECONDS[1])
    if fs < LEAST_RATE or seconds < _SECONDS[0]:
        raise InputError(
            f"comparing needs {LEAST_RATE:g} Hz and {_SECONDS[0]:g} s; the sets share {fs:g} Hz and {seconds:.3g} s"
        )
    leads, notes = _common_leads(sets)
    ground = Ground(leads, fs, seconds, _CUTOFF * fs if max(rates) > fs else None)
    if ground.cutoff:
        notes.append(
            f"The rates ({_listed(rates)} Hz) were brought to {fs:g} Hz through one {ground.cutoff:.0f} Hz low-pass."
        )
    if max(d.duration_sec for d in sets) > seconds:
        notes.append(
            f"The usual lengths are {_listed(lengths)} s; the first {seconds:.3g} s of every recording were used."
        )
    return ground, [f"Compared on {', '.join(leads)} at {fs:g} Hz over {seconds:.3g} s.", *notes]


def _common_leads(sets: Sequence[ECGDataset]) -> tuple[tuple[str, ...], list[str]]:
    named = [d for d in sets if list(d.lead_names) != [f"ch{i}" for i in range(d.n_leads)]] or [
        sets[0]
    ]
    leads = tuple(
        lead
        for lead in named[0].lead_names
        if all(lead_key(lead) in map(lead_key, d.lead_names) for d in named)
    )
    if not leads or any(d.n_leads != len(leads) for d in sets if d not in named):
        listed = "; ".join(f"{d.label} has {', '.join(d.lead_names)}" for d in sets)
        raise InputError(
            f"the sets' leads cannot be matched ({listed}); name them with lead_names= (--lead-names)"
        )
    notes = [
        f"{d.label} names no leads; they were taken in the order above."
        for d in sets
        if d not in named
    ]
    return leads, notes + [
        f"{d.label} has {d.n_leads - len(leads)} more leads, which were left out."
        for d in named
        if d.n_leads > len(leads)
    ]


def _listed(numbers: Sequence[float]) -> str:
    return ", ".join(dict.fromkeys(f"{number:.4g}" for number in numbers))
