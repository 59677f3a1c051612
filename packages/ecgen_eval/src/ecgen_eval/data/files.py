"""One file as a dataset that is still on disk: its ECG leads, under their standard names, in mV."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path

import numpy as np

from biocore import LazyRecording, SignalType, open_recordings
from biocore.errors import InputError
from biocore.io.arrays import SignalArray, open_signal_array
from biocore.io.contents import ReadOptions, refusing
from biocore.io.formats import format_of, local_path
from biocore.leads import LIMB_LEADS, STANDARD_LEADS, standard_lead
from biocore.types import guess_type
from biocore.units import millivolts_per
from ecgen_eval.data.dataset import ECGDataset, LazyRecords, as_slice

_MOST_LEADS = 16  # a 2-D array with more rows than this is a set of one-lead records
_INDEPENDENT_LEADS = {"I", "II", *STANDARD_LEADS[6:]}
_LIMB_WEIGHTS = np.array(list(LIMB_LEADS.values()))
_LEAST_PADDING_SECONDS = 0.02


@dataclass(frozen=True)
class LoadOptions:
    """The options that every loader takes as keywords.

    Attributes:
        fs: Hz, for files that state no rate.
        lead_names: The leads in their stored order, for files that name none or name them wrongly.
        unit: `mV`, `uV` or `V`, for files that state none.
        channels: Read only these leads.
        channel_axis: The axis of an array that holds the leads; by default the shorter one after the records.
        key: The array to read from a file that holds several.
        decimal: A text file's decimal mark, where it is in doubt.
    """

    fs: float | None = None
    lead_names: Sequence[str] | None = None
    unit: str | None = None
    channels: Sequence[str] | None = None
    channel_axis: int | None = None
    key: str | None = None
    decimal: str | None = None

    def __post_init__(self) -> None:
        self.reading()
        if self.unit is not None and not millivolts_per(self.unit):
            raise InputError(f"unit (--unit) must be mV, uV or V; got {self.unit!r}")

    def reading(self) -> ReadOptions:
        """Return the part that biocore's readers take."""
        return ReadOptions(
            self.fs, channel_axis=self.channel_axis, key=self.key, decimal=self.decimal
        )


def open_ecg_file(
    given: str | Path, options: LoadOptions, *, alone: bool = True
) -> tuple[ECGDataset, Sequence[str]]:
    """Return a file's recordings and any warnings about it.

    If the file is loaded `alone`, the rows of a 2-D array are one-lead records unless something shows them to be leads.
    """
    path = local_path(given)
    with refusing(path):
        array = open_signal_array(path, options.reading()) if format_of(path) == "arrays" else None
        if array and _is_batch(array, options, alone):
            return _standardised(*_open_batch(array, path, options), options), ()
    parts = open_recordings(path, **vars(options.reading()))
    with refusing(path):
        return _standardised(*_open_single(parts, path, options), options), parts[0].metadata.get(
            "warnings", ()
        )


def _is_batch(signal: SignalArray, options: LoadOptions, alone: bool) -> bool:
    shape, names = signal.array.shape, options.lead_names or signal.names
    if len(shape) != 2 or options.channel_axis is not None or len(names) > 1:
        return len(shape) > 2
    if shape[1] <= _MOST_LEADS or shape[0] == 1:
        return False
    return shape[0] > _MOST_LEADS or (
        alone and not obeys_einthoven(signal.array.read((slice(None), slice(5000)))[None])
    )


def _open_batch(
    signal: SignalArray, path: Path, options: LoadOptions
) -> tuple[ECGDataset, Sequence[str | None]]:
    shape = signal.array.shape
    if len(shape) > 3 or options.channel_axis not in (None, 1, 2, -1, -2) or 0 in shape:
        raise InputError(
            f"an array of shape {shape} with channel_axis {options.channel_axis} is not (N, L, T), (N, T, L) or (N, T)"
        )
    if signal.rate is None:
        raise InputError("it states no sample rate; give one with fs= (--fs)")
    leads_last = len(shape) == 3 and (
        shape[2] < shape[1] if options.channel_axis is None else options.channel_axis % 3 == 2
    )
    n, n_leads, length = (
        (shape[0], 1, shape[1])
        if len(shape) == 2
        else (shape[0], *(shape[:0:-1] if leads_last else shape[1:]))
    )

    def read(records: np.ndarray, start: int, stop: int) -> np.ndarray:
        wanted, order = np.unique(records, return_inverse=True)  # HDF5 reads rising positions only
        with refusing(path):
            block = signal.array.read(
                (
                    as_slice(wanted),
                    *[slice(None)] * (len(shape) == 3 and not leads_last),
                    slice(start, stop),
                )
            )
        block = np.array(
            block.swapaxes(1, 2) if leads_last else block.reshape(len(wanted), n_leads, -1),
            np.float64,
            order="C",
        )
        _blank_padding(
            block,
            max(3, round(_LEAST_PADDING_SECONDS * (signal.rate or 0))),
            start == 0,
            stop == length,
        )
        return block if np.array_equal(wanted, records) else block[order]

    names = options.lead_names or signal.names or [f"ch{i}" for i in range(n_leads)]
    dataset = ECGDataset(
        LazyRecords((n, n_leads, length), read),
        names,
        signal.rate,
        path,
        path.stem,
        [f"{path.stem}[{i}]" for i in range(n)],
    )
    return dataset, signal.units * n_leads if len(signal.units) == 1 else signal.units or [
        None
    ] * n_leads


def _blank_padding(block: np.ndarray, least: int, at_start: bool, at_end: bool) -> None:
    """Zeros in every lead at a record's ends are padding, unless the signal rests at exactly zero inside too."""
    padded = (at_start & ~block[:, :, :least].any(axis=(1, 2))) | (
        at_end & ~block[:, :, -least:].any(axis=(1, 2))
    )
    for record in map(block.__getitem__, np.flatnonzero(padded)):
        live = np.flatnonzero(record.any(axis=0))
        if len(live) > 1 and np.count_nonzero(np.diff(live) > least) < 2:
            record[:, : live[0] * (at_start and live[0] >= least)] = np.nan
            if at_end and record.shape[1] - live[-1] > least:
                record[:, live[-1] + 1 :] = np.nan


def _open_single(
    parts: Sequence[LazyRecording], path: Path, options: LoadOptions
) -> tuple[ECGDataset, Sequence[str | None]]:
    asked = {name.casefold() for name in options.channels or ()}
    channels = [(part, k, name) for part in parts for k, name in enumerate(part.channel_names)]
    channels.sort(key=lambda channel: channel[0].metadata["channel_numbers"][channel[1]])
    leads = [c for c in channels if c[0].signal_type is SignalType.ECG or c[2].casefold() in asked]
    leads = leads or [
        c for c in channels if c[0].signal_type is SignalType.GENERIC and guess_type(c[2]) is None
    ]
    if not leads:
        raise InputError(
            f"it has no ECG among {', '.join(name for *_, name in channels)}; choose one with channels= (--channel)"
        )
    fastest = max((part for part, _, _ in leads), key=lambda part: part.sample_rate)
    leads = [
        c
        for c in leads
        if (c[0].sample_rate, c[0].n_samples) == (fastest.sample_rate, fastest.n_samples)
    ]

    def read(records: np.ndarray, start: int, stop: int) -> np.ndarray:
        blocks = {part: part.read(start, stop) for part in {part for part, _, _ in leads}}
        is_whole = len(blocks) == 1 and len(leads) == fastest.n_channels
        return (
            blocks[fastest] if is_whole else np.array([blocks[part][k] for part, k, _ in leads])
        )[None]

    names = options.lead_names or [name for *_, name in leads]
    name = Path(path.name.removesuffix(".gz")).stem
    dataset = ECGDataset(
        LazyRecords((1, len(leads), fastest.n_samples), read),
        names,
        fastest.sample_rate,
        path,
        name,
        [name],
    )
    return dataset, [part.units[k] for part, k, _ in leads]


def _standardised(raw: ECGDataset, units: Sequence[str | None], options: LoadOptions) -> ECGDataset:
    names = _standard_names(tuple(raw.lead_names))
    if names == [f"ch{i}" for i in range(12)] and obeys_einthoven(
        raw.read(np.arange(min(raw.n_samples, 8)), 0, min(raw.n_timepoints, 5000))
    ):
        names = list(STANDARD_LEADS)
    gains = [
        millivolts_per(unit) or millivolts_per(options.unit) or (None if unit else 1.0)
        for unit in units
    ]
    scale, derive = (
        np.array([gain or 1.0 for gain in gains])[:, None],
        set(names) == _INDEPENDENT_LEADS,
    )

    def read(records: np.ndarray, start: int, stop: int) -> np.ndarray:
        block = raw.read(records, start, stop)
        block = block * scale if (scale != 1).any() else block
        if not derive:
            return block
        one, two, *chest = (
            block[:, names.index(lead)] for lead in ("I", "II", *STANDARD_LEADS[6:])
        )
        with np.errstate(invalid="ignore"):
            return np.stack(
                [one, two, *(a * one + b * two for a, b in _LIMB_WEIGHTS[2:]), *chest], axis=1
            )

    leads = list(STANDARD_LEADS) if derive else names
    dataset = replace(
        raw,
        data=LazyRecords((raw.n_samples, len(leads), raw.n_timepoints), read),
        lead_names=leads,
        in_mv=all(gains),
    )
    return dataset.select_leads(options.channels) if options.channels else dataset


@lru_cache(maxsize=256)
def _standard_names(names: tuple[str, ...]) -> list[str]:
    """MLII keeps its name: its electrodes are on the torso."""
    standard = [
        name if name.upper().startswith("ML") else standard_lead(name) or name for name in names
    ]
    return standard if len(set(standard)) == len(standard) else list(names)


def obeys_einthoven(records: np.ndarray) -> bool:
    """Return whether (N, 12, T) starts with the six limb leads in their standard order, as far as the samples show."""
    if records.shape[1] != len(STANDARD_LEADS):
        return False
    slopes = np.nan_to_num(
        np.diff(np.nan_to_num(records[:, :6], posinf=0, neginf=0).astype(np.float64), axis=2)
    )
    return bool(
        np.square(slopes - _LIMB_WEIGHTS @ slopes[:, :2]).sum() < 0.02 * np.square(slopes).sum()
    )
