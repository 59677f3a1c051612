"""Picking the recordings that show a difference best."""

from typing import NamedTuple

import numpy as np

# The medians are preferred, so that the recordings are typical unless the difference is not.
_PREFERENCE = {0.5: 1.0, 0.25: 0.6, 0.75: 0.6, 0.1: 0.45, 0.9: 0.45}


class Picked(NamedTuple):
    """A row of each set, both at the same quantile."""

    real: int
    synthetic: int
    quantile: float


def telling_rows(real: np.ndarray, synthetic: np.ndarray) -> Picked:
    """Return the rows at the quantile where two sets of values differ most."""
    quantiles = np.array(list(_PREFERENCE))
    in_real = _rows_at(real, quantiles)
    in_synthetic = _rows_at(synthetic, quantiles)
    differences = np.abs(real[in_real] - synthetic[in_synthetic])
    best = np.argmax(differences * list(_PREFERENCE.values()))
    return Picked(int(in_real[best]), int(in_synthetic[best]), float(quantiles[best]))


def _rows_at(values: np.ndarray, quantiles: np.ndarray) -> np.ndarray:
    n_known = np.isfinite(values).sum()
    return np.argsort(values, kind="stable")[(quantiles * n_known).astype(int)]  # NaN sorts last
