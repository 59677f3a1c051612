"""The statistical tests and intervals that the checks share."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy import special, stats

Z_95 = 1.96


class Difference(NamedTuple):
    """Synthetic less real, with its 95% interval."""

    value: float
    low: float
    high: float
    p: float


class Auc(NamedTuple):
    """The area under a ROC curve, with its standard error."""

    value: float
    error: float

    @property
    def interval(self) -> tuple[float, float]:
        """At 95%."""
        reach = Z_95 * self.error
        return max(0.0, self.value - reach), min(1.0, self.value + reach)


def mean_difference(real: np.ndarray, synthetic: np.ndarray) -> Difference:
    """Compare two means by Welch's t-test. SciPy's warns of, and gives up on, constant samples."""
    counts = np.array([len(real), len(synthetic)])
    variances = np.array([real.var(ddof=1), synthetic.var(ddof=1)]) / counts + 1e-30
    error = np.sqrt(variances.sum())
    freedom = variances.sum() ** 2 / (variances**2 / (counts - 1)).sum()
    difference = synthetic.mean() - real.mean()
    reach = error * special.stdtrit(freedom, 0.975)
    p = 2 * special.stdtr(freedom, -abs(difference) / error)
    return Difference(difference, difference - reach, difference + reach, p)


def share_p(real: np.ndarray, synthetic: np.ndarray, alternative: str = "greater") -> float:
    """Test, by Fisher's method, whether True is more common in `synthetic`."""
    counts = [[flags.sum(), (~flags).sum()] for flags in (synthetic, real)]
    return float(stats.fisher_exact(counts, alternative=alternative).pvalue)


def share_interval(count: int, total: int) -> tuple[float, float]:
    """Return Wilson's 95% interval of a share."""
    low, high = stats.binomtest(count, total).proportion_ci(method="wilson")
    return float(low), float(high)


def auc(scores: np.ndarray, is_positive: np.ndarray) -> Auc:
    """Return how well `scores` rank the positives first, with Hanley and McNeil's error."""
    n_positive = int(is_positive.sum())
    n_negative = len(scores) - n_positive
    n_pairs = n_positive * n_negative
    wins = stats.mannwhitneyu(scores[is_positive], scores[~is_positive], method="asymptotic")
    area = float(wins.statistic) / n_pairs
    guarded = (area * n_pairs + 0.5) / (n_pairs + 1)  # a perfect ranking still has an error
    variance = (
        guarded * (1 - guarded)
        + (n_positive - 1) * (guarded / (2 - guarded) - guarded**2)
        + (n_negative - 1) * (2 * guarded**2 / (1 + guarded) - guarded**2)
    )
    return Auc(area, float(np.sqrt(variance / n_pairs)))


def auc_columns(synthetic: Auc, real: Auc) -> dict[str, float]:
    """Return the columns that give both intervals in the table of scores."""
    names = ("low", "high", "real_low", "real_high")
    return dict(zip(names, (*synthetic.interval, *real.interval), strict=True))


def holm(p: ArrayLike) -> np.ndarray:
    """Return p values corrected for their number by Holm's method; NaN is no test."""
    values = np.array(p, dtype=np.float64)
    n_tests = np.isfinite(values).sum()
    rising = np.argsort(values)[:n_tests]
    multiplied = values[rising] * np.arange(n_tests, 0, -1)
    values[rising] = np.minimum(np.maximum.accumulate(multiplied), 1)
    return values
