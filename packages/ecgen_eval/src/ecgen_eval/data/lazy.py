"""An array of recordings that stays on disk."""

import math
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from numpy.lib.mixins import NDArrayOperatorsMixin

# (positions of the records, start, stop) -> float64 (records, leads, stop - start)
type ReadRecords = Callable[[np.ndarray, int, int], np.ndarray]


class LazyRecords(NDArrayOperatorsMixin):
    """Stands in for an (N, L, T) array that is too large to load.

    Indexing reads only the records and the stretch of time that are asked for. All else that an
    array can do, such as arithmetic, assignment or pickling, reads the whole first.

    >>> lazy = LazyRecords((9, 2, 500), lambda rows, a, b: np.ones((len(rows), 2, b - a)))
    >>> lazy[3:5, ..., :100].shape, float((2 * lazy).max())
    ((2, 2, 100), 2.0)
    """

    ndim = 3
    dtype = np.dtype(np.float64)

    def __init__(self, shape: tuple[int, int, int], read: ReadRecords) -> None:
        self.shape = shape
        self.size = math.prod(shape)
        self.nbytes = self.size * self.dtype.itemsize
        self.read = read
        self._edited: np.ndarray | None = None

    def __len__(self) -> int:
        return self.shape[0]

    def __iter__(self) -> Iterator[np.ndarray]:
        return (self[record] for record in range(len(self)))

    def __getitem__(self, index: Any) -> np.ndarray:
        if self._edited is not None:
            return self._edited[index]
        per_axis = _one_index_per_axis(index)
        if per_axis is None:
            return np.asarray(self)[index]
        record_index, lead_index, time_index = per_axis
        records = np.arange(len(self))[record_index]
        start, stop, time_index = _stretch_to_read(time_index, self.shape[2])
        if not records.size or start == stop:
            block = np.empty((records.size, self.shape[1], stop - start))
        else:
            block = self.read(records.ravel(), start, stop)
        # The block holds just the wanted records; the kind of index still shapes the result.
        if isinstance(record_index, slice):
            return block[:, lead_index, time_index]
        return block[np.arange(records.size).reshape(records.shape), lead_index, time_index]

    def __setitem__(self, index: Any, values: Any) -> None:
        self._editable()[index] = values

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> np.ndarray:
        whole = self[:] if self._edited is None or not copy else self._edited.copy()
        return np.asarray(whole, dtype)

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *inputs: Any, **keywords: Any) -> Any:
        arrays = [np.asarray(x) if isinstance(x, LazyRecords) else x for x in inputs]
        if "out" in keywords:
            outputs = keywords["out"]
            keywords["out"] = tuple(
                x._editable() if isinstance(x, LazyRecords) else x for x in outputs
            )
        return getattr(ufunc, method)(*arrays, **keywords)

    def __getattr__(self, name: str) -> Any:
        """An array's methods, such as `mean` or `astype`."""
        if name.startswith("_") or not hasattr(np.ndarray, name):
            raise AttributeError(name)
        return getattr(np.asarray(self), name)

    def __reduce__(self) -> tuple[Any, ...]:
        return np.asarray, (np.asarray(self),)

    def __repr__(self) -> str:
        return f"LazyRecords(shape={self.shape})"

    def _editable(self) -> np.ndarray:
        """A copy in memory that takes the files' place, since they are never written."""
        if self._edited is None:
            edited = self._edited = np.array(self[:])
            self.read = lambda records, start, stop: edited[records, :, start:stop]
        return self._edited


def as_slice(positions: np.ndarray) -> np.ndarray | slice:
    """Return consecutive positions as a slice, which indexes without copying."""
    if len(positions) and positions[0] >= 0 and (np.diff(positions) == 1).all():
        return slice(positions[0], positions[-1] + 1)
    return positions


def _one_index_per_axis(index: Any) -> list[Any] | None:
    """`None` for an index that adds an axis or spans several."""
    parts = list(index) if isinstance(index, tuple) else [index]
    ellipses = [k for k, part in enumerate(parts) if part is Ellipsis]
    at = ellipses[0] if ellipses else len(parts)
    parts[at : at + 1] = [slice(None)] * (3 - len(parts) + len(ellipses))
    if len(parts) != 3 or any(part is None or np.ndim(part) > 1 for part in parts):
        return None
    return parts


def _stretch_to_read(time_index: Any, length: int) -> tuple[int, int, Any]:
    """The start and stop that an index needs, and the same index within that stretch."""
    if isinstance(time_index, slice):
        start, stop, step = time_index.indices(length)
        if step > 0:
            return start, max(start, stop), slice(None, None, step)
    return 0, length, time_index
