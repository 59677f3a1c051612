"""Putting stored samples back at their true times, with NaN in the gaps."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from biocore.io.contents import Read


@dataclass(frozen=True)
class Timeline:
    """Stretches without a gap.

    Stretch k is stored from sample `stored[k]` to `stored[k + 1]`, and belongs at `placed[k]`.
    """

    stored: np.ndarray
    placed: np.ndarray

    @classmethod
    def unbroken(cls, n_stored: int) -> Timeline:
        """Lay out `n_stored` samples without a gap."""
        return cls(np.array([0, n_stored]), np.array([0]))

    @classmethod
    def with_gaps(cls, n_stored: int, before: np.ndarray, lengths: np.ndarray) -> Timeline:
        """Lay out `n_stored` samples, with gaps of `lengths` samples `before` some of them."""
        stored = np.concatenate([[0], before, [n_stored]]).astype(np.int64)
        missing = np.cumulative_sum(lengths, include_initial=True).astype(np.int64)
        return cls(stored, stored[:-1] + missing)

    @property
    def n_samples(self) -> int:
        """Stored and missing samples together."""
        return int(self.placed[-1] + self.stored[-1] - self.stored[-2])

    def read(self, read_stored: Read, indices: Sequence[int], start: int, stop: int) -> np.ndarray:
        """Return true samples `start` to `stop`, given the reader of stored ones."""
        if len(self.placed) == 1:
            return read_stored(indices, start, stop)
        times = np.arange(start, stop)
        stretch = np.searchsorted(self.placed, times, side="right") - 1
        rows = times - self.placed[stretch] + self.stored[stretch]
        present = rows < self.stored[stretch + 1]
        values = np.full((len(indices), stop - start), np.nan)
        if present.any():
            rows = rows[present]
            values[:, present] = read_stored(indices, int(rows[0]), int(rows[-1]) + 1)
        return values
