"""Tests, and how they become findings."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import stats

KINDS = ("sample_size", "measurability", "scale", "leads", "memorisation", "diversity", "features")
# Together 5%. Copies are judged by a threshold of their own, since even one matters.
ALPHA, COPY_ALPHA = 0.04, 0.01


@dataclass(frozen=True)
class Finding:
    """A difference that is both beyond chance and large enough to matter. `label` is the class, if it is about one."""

    kind: str
    message: str
    label: str | None = None


@dataclass
class Test:
    """One row of a table. It is a finding if it `matters` and its p survives the correction, or it is `certain`."""

    table: str
    kind: str
    row: dict[str, Any]
    p: float = np.nan
    matters: bool = False
    message: str = ""
    certain: bool = False
    size: float = np.inf  # in margins; it orders the findings
    label: str | None = None


def score(kind: str, measure: str, value: float, real_level: float, **verdict: Any) -> Test:
    """Return a row of the table of scores."""
    return Test(
        "scores",
        kind,
        {"measure": measure, "synthetic": float(value), "real": float(real_level)},
        **verdict,
    )


def share_test(
    kind: str, measure: str, real: np.ndarray, synthetic: np.ndarray, margin: float, wording: str
) -> Test:
    """Test whether a fault is more common among the synthetic recordings, by Fisher's exact test."""
    table = [[flags.sum(), (~flags).sum()] for flags in (synthetic, real)]
    message = f"{synthetic.mean():.0%} of the synthetic recordings {wording}, against {real.mean():.0%} of the real ones"
    p = stats.fisher_exact(table, alternative="greater").pvalue
    return score(
        kind,
        measure,
        synthetic.mean(),
        real.mean(),
        p=p,
        matters=synthetic.mean() - real.mean() >= margin,
        message=message,
    )


def mean_difference(real: np.ndarray, synthetic: np.ndarray) -> tuple[float, float, float, float]:
    """Return synthetic less real, its 95% interval, and p, by Welch's t-test."""
    difference, parts = (
        synthetic.mean() - real.mean(),
        np.array([x.var(ddof=1) / len(x) for x in (real, synthetic)]) + 1e-30,
    )
    error, freedom = (
        np.sqrt(parts.sum()),
        parts.sum() ** 2 / (parts**2 / [len(real) - 1, len(synthetic) - 1]).sum(),
    )
    reach = error * stats.t.isf(0.025, freedom)
    return (
        difference,
        difference - reach,
        difference + reach,
        2 * stats.t.sf(abs(difference) / error, freedom),
    )


def holm(p: Sequence[float]) -> np.ndarray:
    """Return p values corrected for their number by Holm's method; NaN is no test."""
    values = np.array(p, dtype=np.float64)
    order = np.argsort(values)[: np.isfinite(values).sum()]
    values[order] = np.minimum(
        np.maximum.accumulate(values[order] * np.arange(len(order), 0, -1)), 1
    )
    return values
