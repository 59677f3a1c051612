"""Putting stored samples back at their true times, with NaN in the gaps."""

from dataclasses import dataclass

import numpy as np

from biocore.io.contents import Read


@dataclass(frozen=True)
class Timeline:
    """Stretches without a gap: stretch k is stored from `stored[k]` to `stored[k + 1]` and belongs at `placed[k]`."""

    stored: np.ndarray
    placed: np.ndarray

    @classmethod
    def with_gaps(cls, n_stored: int, before: np.ndarray, lengths: np.ndarray) -> Timeline:
        """Lay out `n_stored` samples with gaps of `lengths` samples before the stored samples `before`."""
        stored = np.concatenate([[0], before, [n_stored]]).astype(np.int64)
        return cls(stored, stored[:-1] + np.concatenate([[0], np.cumsum(lengths)]).astype(np.int64))

    @property
    def n_samples(self) -> int:
        """Stored and missing samples together."""
        return int(self.placed[-1] + self.stored[-1] - self.stored[-2])

    def read(self, read_stored: Read, indices: list[int], start: int, stop: int) -> np.ndarray:
        """Return true samples `start` to `stop`, given the reader of stored ones."""
        if len(self.placed) == 1:
            return read_stored(indices, start, stop)
        times = np.arange(start, stop)
        stretch = np.searchsorted(self.placed, times, side="right") - 1
        rows = times - self.placed[stretch] + self.stored[stretch]
        present = rows < self.stored[stretch + 1]
        out = np.full((len(indices), stop - start), np.nan)
        if present.any():
            first, last = rows[present][[0, -1]]
            out[:, present] = read_stored(indices, int(first), int(last) + 1)
        return out
