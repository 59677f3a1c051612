"""Where a parsed table's samples wait to be read in blocks."""

import tempfile
import threading
import weakref
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from typing import Any

import numpy as np

_BYTES_IN_MEMORY = 128 << 20
_BYTES_PER_VALUE = 8


class SampleStore:
    """Chunks of samples, in memory while they are few and then in a temporary file."""

    def __init__(self) -> None:
        self.n_samples = 0
        self._chunks: list[Sequence[np.ndarray] | int] = []  # the rows, or their place in the file
        self._starts = [0]
        self._file: Any = None
        self._lock = threading.Lock()

    def append(self, rows: Sequence[np.ndarray]) -> None:
        """Add float64 samples at the end, a row for each channel."""
        self.n_samples += len(rows[0])
        self._starts.append(self.n_samples)
        if _BYTES_PER_VALUE * self.n_samples * len(rows) <= _BYTES_IN_MEMORY:
            self._chunks.append(rows)
            return
        if self._file is None:
            self._file = tempfile.TemporaryFile()  # noqa: SIM115 (it lives as long as the recording)
            weakref.finalize(self, self._file.close)
        self._chunks.append(self._file.tell())
        self._file.writelines(row.tobytes() for row in rows)

    def read(self, indices: Sequence[int], start: int, stop: int) -> np.ndarray:
        """Return samples `start` to `stop` of some channels."""
        values = np.empty((len(indices), stop - start))
        for k in range(bisect_right(self._starts, start) - 1, bisect_left(self._starts, stop)):
            first = max(start, self._starts[k])
            last = min(stop, self._starts[k + 1])
            for row, channel in zip(values[:, first - start : last - start], indices, strict=True):
                self._fill(row, k, channel, first - self._starts[k])
        return values

    def _fill(self, row: np.ndarray, k: int, channel: int, first: int) -> None:
        """Copy one channel of chunk `k` into `row`, from its sample `first` on."""
        chunk = self._chunks[k]
        if not isinstance(chunk, int):
            row[:] = chunk[channel][first : first + len(row)]
            return
        chunk_length = self._starts[k + 1] - self._starts[k]
        with self._lock:
            self._file.seek(chunk + _BYTES_PER_VALUE * (channel * chunk_length + first))
            self._file.readinto(row)
