"""Bridging missing samples, so that a filter spreads them no further than its own reach."""

import numpy as np


def bridge_gaps(signal: np.ndarray) -> np.ndarray:
    """Replace the NaN and infinite samples of (..., samples) by lines between their neighbours.

    A float64 input with no gap is returned itself. A row with no sample at all becomes zeros.

    >>> bridge_gaps(np.array([1, np.nan, 3])).tolist()
    [1.0, 2.0, 3.0]
    """
    signal = np.asarray(signal, dtype=np.float64)
    with np.errstate(all="ignore"):
        has_gap = ~np.isfinite(signal.sum(axis=-1))
    if not has_gap.any():
        return signal
    bridged = signal.copy()
    for index in np.argwhere(has_gap):
        _bridge_row(bridged[tuple(index)])
    return bridged


def _bridge_row(row: np.ndarray) -> None:
    is_known = np.isfinite(row)
    known = np.flatnonzero(is_known)
    missing = np.flatnonzero(~is_known)
    row[missing] = np.interp(missing, known, row[known]) if len(known) else 0.0
