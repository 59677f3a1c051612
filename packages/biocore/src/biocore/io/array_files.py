"""The named arrays in an NPY, NPZ, MATLAB or HDF5 file."""

import math
import zipfile
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from biocore.errors import InputError, require
from biocore.io.limits import check_archive, check_expansion


@dataclass(frozen=True)
class StoredArray:
    """An array that may still be on disk; `read(index)` indexes it as NumPy would."""

    shape: tuple[int, ...]
    kind: str  # as in `dtype.kind`
    read: Callable[[Any], np.ndarray]

    @classmethod
    def of(cls, value: Any) -> StoredArray:
        """Wrap what is already in memory."""
        array = np.asarray(value)
        return cls(array.shape, array.dtype.kind, array.__getitem__)

    @property
    def size(self) -> int:
        """Number of values."""
        return math.prod(self.shape)


def open_arrays(path: Path, is_wanted_attribute: Callable[[str], Any]) -> dict[str, StoredArray]:
    """Return a file's arrays by name, with the HDF5 attributes whose names are wanted."""
    with path.open("rb") as file:
        start = file.read(16)
    suffix = path.suffix.lower()
    if start.startswith(b"\x93NUMPY"):
        return {"": _open_npy(path)}
    if suffix in (".npy", ".npz"):
        if not start.startswith(b"PK"):
            raise InputError("it is neither an NPY nor an NPZ file")
        return _open_npz(path)
    if suffix == ".mat" and b"7.3" not in start:
        return _open_matlab(path)
    return _open_hdf5(path, is_wanted_attribute)


def _open_npy(path: Path) -> StoredArray:
    def read(index: Any) -> np.ndarray:
        """Mapped anew for each read, so that the pages of a huge file do not stay resident."""
        return np.load(path, mmap_mode="r")[index]

    mapped = np.load(path, mmap_mode="r")
    return StoredArray(mapped.shape, mapped.dtype.kind, read)


def _open_npz(path: Path) -> dict[str, StoredArray]:
    arrays = {}
    with zipfile.ZipFile(path) as archive:
        members = [member for member in archive.infolist() if member.filename.endswith(".npy")]
        check_archive(archive, path)
        for member in members:
            with archive.open(member) as file:
                array = np.lib.format.read_array(file, allow_pickle=False)
            arrays[member.filename.removesuffix(".npy")] = StoredArray.of(array)
    return arrays


def check_matlab_size(path: Path) -> None:
    """Refuse a MATLAB file whose compressed arrays are past the limit."""
    import scipy.io

    with suppress(NotImplementedError):  # version 7.3, which is HDF5
        n_values = sum(math.prod(shape) for _, shape, _ in scipy.io.whosmat(path))
        check_expansion(8 * n_values, path.stat().st_size)


def _open_matlab(path: Path) -> dict[str, StoredArray]:
    import scipy.io

    check_matlab_size(path)
    return _flattened(scipy.io.loadmat(path, simplify_cells=True), prefix="")


def _flattened(fields: dict[str, Any], prefix: str) -> dict[str, StoredArray]:
    """The arrays in a MATLAB struct and in the structs inside it."""
    arrays: dict[str, StoredArray] = {}
    for key, value in fields.items():
        if isinstance(value, dict):
            arrays |= _flattened(value, f"{prefix}{key}/")
        elif isinstance(value, list):  # a cell array, which may hold names
            if all(isinstance(cell, str) for cell in value):
                arrays[prefix + key] = StoredArray.of(value)
        elif not key.startswith("__"):
            arrays[prefix + key] = StoredArray.of(value)
    return arrays


def _open_hdf5(path: Path, is_wanted_attribute: Callable[[str], Any]) -> dict[str, StoredArray]:
    h5py = require("h5py", "reading HDF5 and MATLAB 7.3")
    file = h5py.File(path, "r")  # it closes when the last of its arrays is dropped
    arrays = {}

    def visit(key: str, node: Any) -> None:
        for name in filter(is_wanted_attribute, node.attrs):
            arrays[f"{key}/{name}"] = StoredArray.of(node.attrs[name])
        is_matlab_cell_content = key.startswith("#")
        if isinstance(node, h5py.Dataset) and node.shape is not None and not is_matlab_cell_content:
            if node.external or node.is_virtual:
                raise InputError(f"{key!r} keeps its samples in other files, which are not opened")
            check_expansion(node.nbytes, path.stat().st_size)
            arrays[key] = _hdf5_array(node)

    visit("", file)
    file.visititems(visit)
    return arrays


def _hdf5_array(node: Any) -> StoredArray:
    if node.attrs.get("MATLAB_class") in (b"char", b"cell"):
        return StoredArray(node.shape, "U", lambda index: np.array(_matlab_strings(node)))
    return StoredArray(node.shape, node.dtype.kind, node.__getitem__)


def _matlab_strings(node: Any) -> list[str]:
    """MATLAB 7.3 stores text as columns of UTF-16 codes, and a cell array as references."""
    if node.attrs.get("MATLAB_empty"):
        return [""]
    if node.attrs.get("MATLAB_class") == b"cell":
        return ["".join(_matlab_strings(node.file[cell])) for cell in np.ravel(node[()])]
    return [codes.astype("<u2").tobytes().decode("utf-16-le") for codes in node[()].T]
