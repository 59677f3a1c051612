"""Two samples compared column by column: (real, columns) against (synthetic, columns).

NaN is a missing value. SciPy has each of these, but for one column at a time, and its calls took
a quarter of a whole comparison's time.
"""

import numpy as np
import pandas as pd
from scipy import special


def wasserstein(real: np.ndarray, synthetic: np.ndarray) -> np.ndarray:
    """Return each column's Wasserstein distance: the area between the two cumulative curves.

    >>> wasserstein(np.array([[0.0], [1.0]]), np.array([[2.0], [np.nan], [3.0]]))
    array([2.])
    """
    gaps, widths = _cumulative_gaps(real, synthetic)
    return (gaps * widths).sum(axis=0)


def distribution_p(real: np.ndarray, synthetic: np.ndarray) -> np.ndarray:
    """Test level (Mann-Whitney), spread (Ansari-Bradley) and shape (Kolmogorov-Smirnov) together.

    All three use ranks, so heavy tails raise no false alarm.
    """
    ranks = pd.DataFrame(np.concatenate([real, synthetic])).rank()
    from_middle = (ranks - ranks.mean()).abs()
    n_real = np.isfinite(real).sum(axis=0)
    n_synthetic = np.isfinite(synthetic).sum(axis=0)
    effective_size = n_real * n_synthetic / np.maximum(n_real + n_synthetic, 1)

    def rank_sum_p(scores: pd.DataFrame) -> np.ndarray:
        excess = (scores - scores.mean())[: len(real)].sum()
        z = excess / np.sqrt(effective_size * scores.var())
        return 2 * special.ndtr(-z.abs().fillna(0).to_numpy())

    gaps, widths = _cumulative_gaps(real, synthetic)
    widest_gap = gaps.max(axis=0, where=widths > 0, initial=0)
    shape_p = special.kolmogorov(np.sqrt(effective_size) * widest_gap)
    rank_p = np.minimum(rank_sum_p(ranks), rank_sum_p(from_middle))
    return np.minimum(1, 3 * np.minimum(rank_p, shape_p))


def _cumulative_gaps(real: np.ndarray, synthetic: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """How far apart the cumulative curves are after each pooled value, and how long that lasts."""

    def shares(values: np.ndarray) -> np.ndarray:
        is_known = np.isfinite(values)
        return is_known / np.maximum(is_known.sum(axis=0), 1)

    pooled = np.concatenate([real, synthetic])
    steps = np.concatenate([shares(real), -shares(synthetic)])
    rising = pooled.argsort(axis=0)  # NaN goes last
    gaps = np.abs(np.take_along_axis(steps, rising, axis=0).cumsum(axis=0))
    widths = np.diff(np.take_along_axis(pooled, rising, axis=0), axis=0)
    return gaps[:-1], np.nan_to_num(widths)
