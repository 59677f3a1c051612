"""Where a parsed table's samples wait to be read in blocks."""

import tempfile
import threading
import weakref
from collections.abc import Sequence
from typing import Any

import numpy as np

_BYTES_IN_MEMORY = 128 << 20


class SampleStore:
    """Chunks of samples, in memory while they are few and then in a temporary file."""

    def __init__(self, n_channels: int) -> None:
        self.n_samples, self._n_channels = 0, n_channels
        self._chunks: list[np.ndarray | int] = []  # the samples, or where they are in the file
        self._starts = [0]
        self._file: Any = None
        self._lock = threading.Lock()

    def append(self, values: np.ndarray) -> None:
        """Add (channels, samples) at the end."""
        self.n_samples += values.shape[1]
        self._starts.append(self.n_samples)
        if 8 * self.n_samples * self._n_channels <= _BYTES_IN_MEMORY:
            self._chunks.append(values)
            return
        if self._file is None:
            self._file = tempfile.TemporaryFile()  # noqa: SIM115 (it lives as long as the recording)
            weakref.finalize(self, self._file.close)
        self._chunks.append(self._file.tell())
        self._file.write(values.tobytes())

    def read(self, indices: Sequence[int], start: int, stop: int) -> np.ndarray:
        """Return samples `start` to `stop` of some channels."""
        out = np.empty((len(indices), stop - start))
        for k in range(
            np.searchsorted(self._starts, start, "right") - 1, np.searchsorted(self._starts, stop)
        ):
            first, last = max(start, self._starts[k]), min(stop, self._starts[k + 1])
            values = self._chunk(k)
            for row, i in zip(out, indices, strict=True):
                row[first - start : last - start] = values[
                    i, first - self._starts[k] : last - self._starts[k]
                ]
        return out

    def _chunk(self, k: int) -> np.ndarray:
        chunk = self._chunks[k]
        if isinstance(chunk, np.ndarray):
            return chunk
        values = np.empty((self._n_channels, self._starts[k + 1] - self._starts[k]))
        with self._lock:
            self._file.seek(chunk)
            self._file.readinto(values)
        return values
