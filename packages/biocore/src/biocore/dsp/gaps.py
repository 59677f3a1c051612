"""Bridging missing samples, so that a filter spreads them no further than its own reach."""

import numpy as np


def bridge_gaps(signal: np.ndarray) -> np.ndarray:
    """Replace NaN and infinite samples by straight lines between their neighbours.

    The input itself is returned when it has no gap. A row with no sample at all becomes zeros.
    """
    signal = np.asarray(signal, dtype=np.float64)
    with np.errstate(all="ignore"):
        suspect = ~np.isfinite(signal.sum(axis=-1))
    if not suspect.any():
        return signal
    bridged = signal.copy()
    for index in np.argwhere(suspect):
        row = bridged[tuple(index)]
        known = np.isfinite(row)
        row[~known] = (
            np.interp(np.flatnonzero(~known), np.flatnonzero(known), row[known])
            if known.any()
            else 0.0
        )
    return bridged
