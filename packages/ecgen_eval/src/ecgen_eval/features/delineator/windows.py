"""Many windows of different lengths on one axis, handled at once."""

import numpy as np


class Windows:
    """The samples `starts[i]` to `stops[i]` of each window, laid end to end. None is empty.

    Attributes:
        starts: Each window's first sample.
        lengths: Its number of samples.
        firsts: Where it begins in the layout.
        lasts: Where it ends in the layout, inclusive.
        steps: For each element of the layout, how far into its window it lies.
        samples: For each element of the layout, its sample on the axis.

    >>> windows = Windows(np.array([1, 5]), np.array([3, 8]))
    >>> windows.argmax(np.array([0, 4, 2, 0, 0, 1, 7, 3])[windows.samples]).tolist()
    [0, 1]
    """

    def __init__(self, starts: np.ndarray, stops: np.ndarray) -> None:
        self.starts = starts
        self.lengths = stops - starts
        self.lasts = self.lengths.cumsum() - 1
        self.firsts = self.lasts - self.lengths + 1
        self.steps = np.arange(self.lengths.sum()) - self.spread(self.firsts)
        self.samples = self.steps + self.spread(starts)

    def spread(self, values: np.ndarray) -> np.ndarray:
        """Repeat a value per window, along the last axis, for each of its samples."""
        return values.repeat(self.lengths, axis=-1)

    def sum(self, values: np.ndarray) -> np.ndarray:
        """Return each window's sum, along the last axis."""
        return np.add.reduceat(values, self.firsts, axis=-1)

    def max(self, values: np.ndarray) -> np.ndarray:
        """Return each window's largest value."""
        return np.maximum.reduceat(values, self.firsts)

    def last_true(self, mask: np.ndarray) -> np.ndarray:
        """Return the last step of each window at which `mask` holds; -1 if there is none."""
        return self.max(np.where(mask, self.steps, -1))

    def argmax(self, values: np.ndarray) -> np.ndarray:
        """Return the step at which each window has its largest value."""
        return self.last_true(values == self.spread(self.max(values)))

    def refine(self, values: np.ndarray, steps: np.ndarray) -> np.ndarray:
        """Move each maximum at `steps` to the top of the parabola through its neighbours."""
        at = self.firsts + steps
        before = values.take(at - 1, mode="clip")
        after = values.take(at + 1, mode="clip")
        bend = before - 2 * values[at] + after
        has_top = (steps > 0) & (steps < self.lengths - 1) & (bend < 0)
        return steps + np.where(has_top, 0.5 * (before - after), 0) / np.where(has_top, bend, 1)
