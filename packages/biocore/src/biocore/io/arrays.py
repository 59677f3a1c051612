"""Files of named arrays. The large array is the signal; small ones may describe it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from biocore.errors import InputError, NoWaveformError
from biocore.io.array_files import StoredArray, open_arrays
from biocore.io.clock import Clock
from biocore.io.contents import Channel, Contents, ReadOptions
from biocore.io.limits import MOST_CHANNELS
from biocore.units import seconds_per

_ROLE = re.compile(
    r"(?P<rate>fs|sr|srate|sfreq|sampl(?:e|ing)_?(?:rate|frequency))"
    r"|(?P<interval>isi|dt|sampl(?:e|ing)_?(?:interval|period))"
    r"|(?P<interval_unit>(?:isi|dt)_units?)"
    r"|(?P<names>(?:channel|chan|lead|ch|sig)_?(?:names?|labels?)|channels|leads)"
    r"|(?P<units>units?)"
    r"|(?P<time>t|times?|timestamps?|time_m?s)",
    re.IGNORECASE,
)
_PREFERRED_KEYS = ("data", "tracings")
_MEANINGLESS_KEYS = ("data", "arr_0", "")
_MOST_VALUES_IN_DESCRIPTION = 1 << 16
_STAMPS_PER_BLOCK = 1 << 18


@dataclass(frozen=True)
class SignalArray:
    """A file's signal, of any number of dimensions, with what the file says about it."""

    array: StoredArray
    key: str = ""
    stated_rate: float | None = None
    names: tuple[str, ...] = ()
    units: tuple[str, ...] = ()
    time: tuple[str, StoredArray] | None = None  # a time vector's name and values
    rate: float | None = None  # to use, given the caller's options


def open_file(path: Path, options: ReadOptions) -> Contents:
    """Describe a file that holds one recording."""
    signal = open_signal_array(path, options)
    key_name = "npz_key" if path.suffix.lower() == ".npz" else "key"
    contents = array_contents(signal, options)
    return (
        replace(contents, metadata=contents.metadata | {key_name: signal.key})
        if signal.key
        else contents
    )


def open_signal_array(path: Path, options: ReadOptions) -> SignalArray:
    """Find the signal in a file of arrays."""
    arrays = open_arrays(path, is_wanted_attribute=_role)
    roles = {_role(key): key for key in arrays}
    signal_key = _signal_key({key: arrays[key] for key in arrays if not _role(key)}, options.key)

    def described(role: str) -> list[Any]:
        return _small_values(arrays[roles[role]]) if role in roles else []

    rates = set(described("rate")) or _rates(described("interval"), described("interval_unit"))
    if len(rates) > 1 and not options.sample_rate:
        raise InputError("it holds several rates; give one with sample_rate= (--sample-rate)")
    stated_rate = float(rates.pop()) if len(rates) == 1 else None
    names = described("names") or _labels_as_names(arrays, signal_key)
    return SignalArray(
        arrays[signal_key],
        signal_key,
        stated_rate,
        names=tuple(str(name).strip() for name in names),
        units=tuple(str(unit).strip() for unit in described("units")),
        time=(_leaf(roles["time"]).lower(), arrays[roles["time"]]) if "time" in roles else None,
        rate=options.sample_rate or stated_rate or options.default_sample_rate,
    )


def array_contents(signal: SignalArray, options: ReadOptions) -> Contents:
    """Describe an array of one or two dimensions as channels."""
    shape = signal.array.shape
    time_axis = _time_axis(shape, options.channel_axis)
    n_samples = shape[time_axis]
    n_channels = 1 if len(shape) == 1 else shape[1 - time_axis]
    if not 0 < n_channels <= MOST_CHANNELS:
        raise InputError(
            f"its array of shape {shape} gives {n_channels} channels; "
            f"the limit is 1 to {MOST_CHANNELS}"
        )

    def read(indices: Sequence[int], start: int, stop: int) -> np.ndarray:
        if time_axis == 0:
            block = np.atleast_2d(signal.array.read(np.s_[start:stop]).T)
        else:
            block = signal.array.read(np.s_[:, start:stop])
        return np.asarray(block[list(indices)], np.float64, order="C")

    channels = [
        Channel(name, unit, signal.stated_rate, n_samples)
        for name, unit in _names_and_units(signal, n_channels)
    ]
    contents = Contents(channels, read, has_header_rate=False)
    if signal.time is None:
        return contents
    time_name, times = signal.time
    is_stamp_per_sample = n_samples > 1 and n_samples in times.shape and times.size == n_samples
    return _with_clock(contents, time_name, times) if is_stamp_per_sample else contents


def _with_clock(contents: Contents, name: str, times: StoredArray) -> Contents:

    clock = Clock(name, None)
    for start in range(0, times.size, _STAMPS_PER_BLOCK):
        rows = slice(start, start + _STAMPS_PER_BLOCK)
        index = tuple(rows if length > 1 else 0 for length in times.shape)
        clock.add(times.read(index))
    return clock.apply(contents)


def _time_axis(shape: tuple[int, ...], channel_axis: int | None) -> int:
    if not shape:
        raise InputError("it is a single number, not an array of samples")
    if len(shape) > 2:
        raise InputError(
            f"its array of shape {shape} is a batch of records; ecgen_eval.load_ecg_npy reads those"
        )
    if channel_axis not in (None, 0, 1, -1, -2):
        raise InputError(f"channel_axis must be 0 or 1; got {channel_axis}")
    if len(shape) == 1:
        return 0
    if channel_axis is None:
        channel_axis = shape.index(min(shape))
    return 1 - channel_axis % 2


def _names_and_units(signal: SignalArray, n_channels: int) -> list[tuple[str | None, str | None]]:
    names: Sequence[str | None] = signal.names or [None] * n_channels
    if not signal.names and n_channels == 1 and signal.key not in _MEANINGLESS_KEYS:
        names = [_leaf(signal.key)]
    units: Sequence[str | None] = signal.units or [None]
    if len(units) == 1:
        units = list(units) * n_channels
    if not len(names) == len(units) == n_channels:
        raise InputError(
            f"it has {len(names)} names and {len(units)} units for {n_channels} channels"
        )
    return list(zip(names, units, strict=True))


def _leaf(key: str) -> str:
    return key.rpartition("/")[2]


def _role(key: str) -> str | None:
    """What an array of this name says about the signal: its rate, names, units or time."""
    match = _ROLE.fullmatch(_leaf(key))
    return match.lastgroup if match else None


def _small_values(array: StoredArray) -> list[Any]:
    if array.size > _MOST_VALUES_IN_DESCRIPTION:
        return []
    values = np.ravel(array.read(...)).tolist()
    return [
        value.decode(errors="replace") if isinstance(value, bytes) else value for value in values
    ]


def _rates(intervals: list[float], units: list[str]) -> set[float]:
    """From the time between samples. Without a unit it could be seconds or milliseconds."""
    seconds = seconds_per(units[0]) if units else None
    return {1 / (interval * seconds) for interval in intervals if interval} if seconds else set()


def _labels_as_names(arrays: dict[str, StoredArray], signal_key: str) -> list[Any]:
    """`labels` names the channels if it has a different word for each; else it holds classes."""
    shape = arrays[signal_key].shape
    n_channels = min(shape) if len(shape) == 2 else 1
    for key, array in arrays.items():
        if _leaf(key).lower() in ("label", "labels") and array.kind in "USO" and len(shape) <= 2:
            labels = _small_values(array)
            if len(labels) == len(set(map(str, labels))) == n_channels:
                return labels
    return []


def _signal_key(arrays: dict[str, StoredArray], wanted: str | None) -> str:
    sizes = {key: a.size for key, a in arrays.items() if a.kind in "fiu" and a.shape}
    if wanted:
        if wanted in sizes:
            return wanted
        raise InputError(f"it has no numeric array {wanted!r}; it has {', '.join(sizes) or 'none'}")
    for key in _PREFERRED_KEYS:
        if key in sizes:
            return key
    largest = max(sizes.values(), default=0)
    large = [key for key, size in sizes.items() if size > max(1, largest / 100)]
    if len(large) > 1:
        raise InputError(
            f"it holds several arrays ({', '.join(large)}); choose one with key= (--key)"
        )
    if not large:
        raise NoWaveformError(
            "it holds no numeric array of samples (pickled objects are never read)"
        )
    return large[0]
