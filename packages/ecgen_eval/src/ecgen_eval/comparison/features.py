"""How each measure's distribution differs, and how well a classifier tells the sets apart."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from scipy import stats

from ecgen_eval.comparison.evidence import Test, mean_difference, score
from ecgen_eval.comparison.measures import Measure
from ecgen_eval.comparison.profiles import Profile

_LEAST_VALUES = 10
_RESAMPLES = 10
_MOST_FOR_CLASSIFIER = 1500
_SEPARABLE_AUC = 0.75


def measure_values(real: Profile, synthetic: Profile) -> tuple[np.ndarray, np.ndarray]:
    """Return both sets' (N, measures), with each axis unwrapped around the real set's mean direction."""
    is_angle, values = (
        np.array([measure.unit == "deg" for measure in real.measures]),
        (real["values"].copy(), synthetic["values"].copy()),
    )
    centre = np.degrees(
        np.angle(np.nansum(np.exp(1j * np.radians(values[0][:, is_angle])), axis=0))
    )
    for own in values:
        own[:, is_angle] = (own[:, is_angle] - centre + 180) % 360 - 180 + centre
    return values


def filled(values: np.ndarray, reference: np.ndarray) -> np.ndarray:
    """Return values with NaN replaced by the median of the reference's column, or 0 if it has none."""
    usual = [
        np.median(known) if (known := column[np.isfinite(column)]).size else 0.0
        for column in reference.T
    ]
    return np.where(np.isfinite(values), values, usual)


def distributions(real: Profile, synthetic: Profile, rng: np.random.Generator) -> Iterator[Test]:
    """Test each measure's distribution; the size of a difference is the Wasserstein distance."""
    for measure, *both in zip(
        real.measures, *(values.T for values in measure_values(real, synthetic)), strict=True
    ):
        ours, theirs = (values[np.isfinite(values)] for values in both)
        if min(len(ours), len(theirs)) < _LEAST_VALUES:
            continue
        difference, low, high, _ = mean_difference(ours, theirs)
        distance = stats.wasserstein_distance(ours, theirs)
        level = np.mean(
            [
                stats.wasserstein_distance(
                    rng.choice(ours, len(ours)), rng.choice(ours, len(theirs))
                )
                for _ in range(_RESAMPLES)
            ]
        )
        row: dict[str, Any] = {
            "section": measure.section,
            "measure": measure.name,
            "unit": measure.unit,
        }
        for name, values in (("real", ours), ("synthetic", theirs)):
            row |= {
                f"n_{name}": len(values),
                f"{name}_mean": values.mean(),
                f"{name}_sd": values.std(ddof=1),
            }
        row |= {"difference": difference, "low": low, "high": high}
        row |= {"wasserstein": distance, "real_wasserstein": level, "margin": measure.margin}
        p, message = _chance(ours, theirs), _describe(measure, row)
        yield Test(
            "features",
            "features",
            row,
            p,
            distance >= measure.margin,
            message,
            size=distance / measure.margin,
        )


def _chance(first: np.ndarray, second: np.ndarray) -> float:
    """Tests of level, spread and shape together. All use ranks, so heavy tails cannot cause a false alarm."""
    if np.ptp(np.concatenate([first, second])) == 0:
        return 1.0
    ranks = stats.rankdata(np.concatenate([first, second]))
    outwards = np.abs(ranks - ranks.mean())
    level, spread = (
        stats.mannwhitneyu(x[: len(first)], x[len(first) :], method="asymptotic").pvalue
        for x in (ranks, outwards)
    )
    return min(
        1, 3 * np.nanmin([level, spread, stats.ks_2samp(first, second, method="asymp").pvalue])
    )


def _describe(measure: Measure, row: dict) -> str:
    digits, name = (
        {"mV": 2, "dB": 1}.get(measure.unit, 0),
        measure.name[0].upper() + measure.name[1:],
    )
    if abs(row["difference"]) < 0.6 * row["wasserstein"] or row["low"] * row["high"] < 0:
        spread = f"SD {row['synthetic_sd']:.{digits}f} against {row['real_sd']:.{digits}f} {measure.unit}"
        return f"{name} is spread differently: {spread}, Wasserstein distance {row['wasserstein']:.{digits}f}"
    low, high = sorted(np.abs([row["low"], row["high"]]))
    word = measure.more if row["difference"] > 0 else measure.less
    interval = f"95% CI {low:.{digits}f} to {high:.{digits}f}"
    return f"{name} is {abs(row['difference']):.{digits}f} {measure.unit} {word}, {interval}"


def separability(real: Profile, synthetic: Profile, rng: np.random.Generator) -> Iterator[Test]:
    """Train a forest to tell the sets apart, on measures blurred to hide differences under their margins."""
    values, margins = (
        measure_values(real, synthetic),
        np.array([measure.margin for measure in real.measures]),
    )
    ours, theirs = (
        np.column_stack(
            [filled(own, values[0]) + rng.normal(0, margins / 2, own.shape), ~profile["measurable"]]
        )[rng.permutation(len(own))]
        for own, profile in zip(values, (real, synthetic), strict=True)
    )
    n, seed = min(len(ours) // 2, len(theirs), _MOST_FOR_CLASSIFIER), int(rng.integers(1 << 31))
    (auc, importance), (level, _) = (
        _forest(ours[:n], other[:n], seed) for other in (theirs, ours[n:])
    )
    names, order = (
        [*(measure.name for measure in real.measures), "being unmeasurable"],
        np.argsort(-importance),
    )
    message = f"A classifier tells the sets apart with AUC {auc:.2f} ({level:.2f} for real against real), mostly by "
    message += "; ".join(names[k] for k in order[:3])
    p = stats.norm.sf(
        (auc - 0.5) / np.sqrt(2 * (2 * n + 1) / (12 * n * n))
    )  # cross-validation doubles the variance
    yield score(
        "features",
        f"classifier AUC (n = {n})",
        auc,
        level,
        p=p,
        matters=auc >= _SEPARABLE_AUC,
        message=message,
    )
    yield from (
        Test("giveaways", "features", {"measure": names[k], "importance": importance[k]})
        for k in order[:10]
    )


def _forest(first: np.ndarray, second: np.ndarray, seed: int) -> tuple[float, np.ndarray]:
    from sklearn.ensemble import RandomForestClassifier
    from sklearn.model_selection import StratifiedKFold, cross_validate

    forest = RandomForestClassifier(40, min_samples_leaf=3, max_depth=10, random_state=seed)
    rows, is_second = (
        np.clip(np.vstack([first, second]), -1e30, 1e30),
        np.repeat([0, 1], len(first)),
    )
    folds = cross_validate(
        forest,
        rows,
        is_second,
        cv=StratifiedKFold(4, shuffle=True, random_state=seed),
        scoring="roc_auc",
        return_estimator=True,
    )
    return float(folds["test_score"].mean()), np.mean(
        [fitted.feature_importances_ for fitted in folds["estimator"]], axis=0
    )
