"""Can a classifier tell the synthetic recordings from the real ones?"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy import stats

from ecgen_eval.comparison.evidence import Evidence, Example, Finding, score
from ecgen_eval.comparison.sets.measured_set import MeasuredSet, comparable_values, filled
from ecgen_eval.comparison.statistics import Auc, auc, auc_columns
from ecgen_eval.comparison.topics import Topic

MEASURE = "classifier AUC"
_MOST_PER_SIDE = 1500
_SEPARABLE_AUC = 0.75
_TREES = 20
_FOLDS = 4
_WIDENING = np.sqrt(2)  # rows that train each other's forests double the variance of the AUC
_GIVEAWAYS = 10


class _Verdict(NamedTuple):
    """How well a forest separates two samples, by which columns, and how it rates each row."""

    auc: Auc
    importance: np.ndarray
    chances: np.ndarray


def separability(
    real: MeasuredSet, synthetic: MeasuredSet, rng: np.random.Generator
) -> Iterator[Evidence]:
    """Train a forest on the measures, blurred to hide differences under their margins."""
    real_values, synthetic_values = comparable_values([real, synthetic])
    margins = np.array([measure.margin for measure in real.measures])

    def blurred(values: np.ndarray) -> np.ndarray:
        return filled(values, real_values) + rng.normal(0, margins / 2, values.shape)

    n = min(len(real) // 2, len(synthetic), _MOST_PER_SIDE)
    real_rows = rng.permutation(len(real))[: 2 * n]
    synthetic_rows = rng.permutation(len(synthetic))[:n]
    half, other_half = np.split(blurred(real_values[real_rows]), 2)
    seed = int(rng.integers(1 << 30))
    verdict = _separate(half, blurred(synthetic_values[synthetic_rows]), seed)
    by_chance = _separate(half, other_half, seed).auc

    ranked = np.argsort(-verdict.importance)[:_GIVEAWAYS]
    names = [real.measures[column].name for column in ranked]
    real_chances, synthetic_chances = np.split(verdict.chances, 2)
    finding = Finding(
        "features",
        f"A classifier tells the sets apart with AUC {verdict.auc.value:.2f} "
        f"({by_chance.value:.2f} for real against real), mostly by {'; '.join(names[:3])}",
        size=f"AUC {verdict.auc.value:.2f}",
        advice="No measure is far off alone; it is their combination that gives the set away.",
        examples=(
            Example("real", int(real.records[real_rows[real_chances.argmin()]]), "plainly real"),
            Example(
                "synthetic",
                int(synthetic.records[synthetic_rows[synthetic_chances.argmax()]]),
                "plainly synthetic",
            ),
        ),
    )
    error_by_chance = _WIDENING * np.sqrt((2 * n + 1) / (12 * n * n))
    intervals = auc_columns(verdict.auc, by_chance)
    yield Evidence(
        finding,
        score(f"{MEASURE} (n = {n})", verdict.auc.value, by_chance.value, **intervals),
        Topic.CLASSIFIER,
        p=stats.norm.sf((verdict.auc.value - 0.5) / error_by_chance),
        matters=verdict.auc.value >= _SEPARABLE_AUC,
    )
    for name, importance in zip(names, verdict.importance[ranked], strict=True):
        yield Evidence(finding, {"measure": name, "importance": importance}, table="giveaways")


def _separate(first: np.ndarray, second: np.ndarray, seed: int) -> _Verdict:
    """Each row is rated by a forest that was grown without it."""
    from sklearn.ensemble import RandomForestClassifier

    rows = np.vstack([first, second]).clip(-1e30, 1e30)
    is_second = np.repeat([False, True], len(first))
    folds = np.tile(np.arange(len(first)) % _FOLDS, 2)  # the rows are already in random order
    chances = np.empty(len(rows))
    importance = np.zeros(rows.shape[1])
    # Not in threads: scikit-learn swaps the process's warning filters while it fits.
    for fold in range(_FOLDS):
        forest = RandomForestClassifier(
            _TREES, min_samples_leaf=3, max_depth=10, random_state=seed + fold
        )
        forest.fit(rows[folds != fold], is_second[folds != fold])
        _, chances[folds == fold] = forest.predict_proba(rows[folds == fold]).T
        importance += forest.feature_importances_ / _FOLDS
    area = auc(chances, is_second)
    return _Verdict(Auc(area.value, area.error * _WIDENING), importance, chances)
