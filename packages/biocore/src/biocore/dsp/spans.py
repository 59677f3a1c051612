"""Stretches of a boolean signal."""

import numpy as np


def runs(mask: np.ndarray) -> np.ndarray:
    """Return the half-open (start, stop) of each run of True in a 1-D mask, as an int64 (runs, 2) array."""
    return np.flatnonzero(np.diff(mask, prepend=False, append=False)).reshape(-1, 2)
