"""Files of named arrays: NPY, NPZ, MATLAB and HDF5. The large array is the signal; small ones may describe it."""

import math
import re
import zipfile
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from biocore.errors import InputError, require
from biocore.io.contents import Channel, Contents, ReadOptions
from biocore.io.limits import MOST_CHANNELS, check_expansion

_ROLES = {
    "rate": "fs|sr|srate|sfreq|sampl(e|ing)_?(rate|frequency)",
    "names": "(channel|lead|ch|sig)_?names|channels|leads",
    "units": "units?",
    "time": "t|times?|timestamps?|time_m?s",
}
_PREFERRED = ("data", "tracings")
_LARGEST_DESCRIPTION = 1 << 16  # values


@dataclass(frozen=True)
class StoredArray:
    """An array that may still be on disk; `read(index)` indexes it as NumPy would."""

    shape: tuple[int, ...]
    kind: str  # as in `dtype.kind`
    read: Callable[[Any], np.ndarray]


@dataclass(frozen=True)
class SignalArray:
    """A file's signal, of any number of dimensions, with what the file says about it."""

    array: StoredArray
    key: str
    rate: float | None
    names: tuple[str, ...]
    units: tuple[str, ...]
    time: tuple[str, StoredArray] | None


def open_signal_array(path: Path, options: ReadOptions) -> SignalArray:
    """Find the signal in a file of arrays."""
    arrays = _open_arrays(path)
    roles = {
        role: key
        for key in arrays
        for role, pattern in _ROLES.items()
        if re.fullmatch(pattern, _leaf(key))
    }

    def described(role: str) -> list[Any]:
        if role not in roles or math.prod(arrays[roles[role]].shape) > _LARGEST_DESCRIPTION:
            return []
        values = np.ravel(arrays[roles[role]].read(...)).tolist()
        return [
            value.decode("utf-8", "replace") if isinstance(value, bytes) else value
            for value in values
        ]

    key = _signal_key(
        {key: array for key, array in arrays.items() if key not in roles.values()}, options.key
    )
    rates = set(described("rate"))
    if len(rates) > 1 and not options.sample_rate:
        raise InputError(
            f"{roles['rate']!r} holds several rates; give one with sample_rate= (--sample-rate)"
        )
    names, units = (
        tuple(str(value).strip() for value in described(role)) for role in ("names", "units")
    )
    time = (_leaf(roles["time"]), arrays[roles["time"]]) if "time" in roles else None
    return SignalArray(
        arrays[key],
        key,
        options.sample_rate or (float(rates.pop()) if rates else None),
        names,
        units,
        time,
    )


def open_file(path: Path, options: ReadOptions) -> Contents:
    """Describe a file that holds one recording."""
    signal = open_signal_array(path, options)
    shape = signal.array.shape
    if len(shape) > 2:
        raise InputError(
            f"its array of shape {shape} is a batch of records; ecgen_eval.load_ecg_npy reads those"
        )
    if options.channel_axis not in (None, 0, 1, -1, -2):
        raise InputError(f"channel_axis must be 0 or 1; got {options.channel_axis}")
    axis = int(np.argmin(shape)) if options.channel_axis is None else options.channel_axis % 2
    n_channels, n_samples = (1, shape[0]) if len(shape) == 1 else (shape[axis], shape[1 - axis])
    if not 0 < n_channels <= MOST_CHANNELS:
        raise InputError(
            f"its array of shape {shape} gives {n_channels} channels; the limit is 1 to {MOST_CHANNELS}"
        )
    own_name = (
        _leaf(signal.key, lower=False)
        if n_channels == 1 and not re.fullmatch(r"data|arr_0|", signal.key)
        else None
    )
    names = signal.names or (own_name,) * n_channels
    units = (
        signal.units * n_channels
        if len(signal.units) == 1
        else signal.units or (None,) * n_channels
    )
    if not len(names) == len(units) == n_channels:
        raise InputError(
            f"it has {len(names)} names and {len(units)} units for {n_channels} channels"
        )

    def read(indices: Sequence[int], start: int, stop: int) -> np.ndarray:
        span = slice(start, stop)
        block = signal.array.read(span if len(shape) == 1 or axis else (slice(None), span))
        return np.asarray(
            (np.atleast_2d(block.T) if axis else np.atleast_2d(block))[list(indices)],
            np.float64,
            order="C",
        )

    metadata = (
        {"npz_key" if path.suffix.lower() == ".npz" else "key": signal.key} if signal.key else {}
    )
    channels = [
        Channel(name, unit, signal.rate, n_samples) for name, unit in zip(names, units, strict=True)
    ]
    if signal.time is None or math.prod(signal.time[1].shape) != n_samples:
        return Contents(channels, read, metadata)
    from biocore.io.clock import Clock  # it needs pandas, which a plain array does not

    clock = Clock(signal.time[0], None)
    clock.add(np.ravel(signal.time[1].read(...)))
    return clock.apply(Contents(channels, read, metadata))


def _leaf(key: str, lower: bool = True) -> str:
    leaf = key.rpartition("/")[2]
    return leaf.lower() if lower else leaf


def _signal_key(arrays: dict[str, StoredArray], wanted: str | None) -> str:
    numeric = [key for key, array in arrays.items() if array.kind in "fiu" and array.shape]
    if wanted and wanted not in numeric:
        raise InputError(
            f"it has no numeric array {wanted!r}; it has {', '.join(numeric) or 'none'}"
        )
    if chosen := wanted or next((key for key in _PREFERRED if key in numeric), None):
        return chosen
    largest = max((math.prod(arrays[key].shape) for key in numeric), default=0)
    large = [
        key
        for key in numeric
        if 100 * math.prod(arrays[key].shape) > largest and arrays[key].shape not in ((1,), (1, 1))
    ]
    if len(large) > 1:
        raise InputError(
            f"it holds several arrays ({', '.join(large)}); choose one with key= (--key)"
        )
    if not large:
        raise InputError("it holds no numeric array of samples (pickled objects are never read)")
    return large[0]


def _open_arrays(path: Path) -> dict[str, StoredArray]:
    with path.open("rb") as file:
        start = file.read(16)
    if start.startswith(b"\x93NUMPY"):
        mapped = np.load(path, mmap_mode="r")
        # Mapped anew for each read, so that the pages of a huge file do not stay resident.
        return {
            "": StoredArray(
                mapped.shape, mapped.dtype.kind, lambda index: np.load(path, mmap_mode="r")[index]
            )
        }
    if path.suffix.lower() in (".npy", ".npz"):
        if not start.startswith(b"PK"):
            raise InputError("it is neither an NPY nor an NPZ file")
        return _open_npz(path)
    return (
        _open_matlab(path)
        if path.suffix.lower() == ".mat" and b"7.3" not in start
        else _open_hdf5(path)
    )


def _in_memory(value: Any) -> StoredArray:
    array = np.asarray(value)
    return StoredArray(array.shape, array.dtype.kind, array.__getitem__)


def _open_npz(path: Path) -> dict[str, StoredArray]:
    with zipfile.ZipFile(path) as archive:
        check_expansion(sum(member.file_size for member in archive.infolist()), path.stat().st_size)
    with np.load(path, allow_pickle=False) as file:
        return {key: _in_memory(file[key]) for key in file.files}


def _open_matlab(path: Path) -> dict[str, StoredArray]:
    import scipy.io

    check_expansion(
        sum(8 * math.prod(shape) for _, shape, _ in scipy.io.whosmat(path)), path.stat().st_size
    )

    def flatten(fields: dict[str, Any], prefix: str) -> dict[str, StoredArray]:
        arrays: dict[str, StoredArray] = {}
        for key, value in fields.items():
            if isinstance(value, dict):
                arrays |= flatten(value, f"{prefix}{key}/")
            elif not key.startswith("__") and not isinstance(value, list):
                arrays[prefix + key] = _in_memory(value)
        return arrays

    return flatten(scipy.io.loadmat(path, simplify_cells=True), "")


def _open_hdf5(path: Path) -> dict[str, StoredArray]:
    h5py = require("h5py", "reading HDF5 and MATLAB 7.3")
    file = h5py.File(path, "r")  # it closes when the last of its arrays is dropped
    arrays = {}

    def visit(key: str, node: Any) -> None:
        for name, value in node.attrs.items():
            if any(re.fullmatch(_ROLES[role], name.lower()) for role in ("rate", "names", "units")):
                arrays[f"{key}/{name}"] = _in_memory(value)
        if isinstance(node, h5py.Dataset) and node.shape is not None:
            if node.external or node.is_virtual:
                raise InputError(f"{key!r} keeps its samples in other files, which are not opened")
            check_expansion(node.nbytes, path.stat().st_size)
            arrays[key] = StoredArray(node.shape, node.dtype.kind, node.__getitem__)

    visit("", file)
    file.visititems(visit)
    return arrays
