"""Fitting a logistic model and its calibration, and the figures that judge a score. scikit-learn loads on first use."""

from typing import Any, NamedTuple

import numpy as np

from biocore.errors import InputError

_MOST_FOLDS = 5
_TIE_BREAK = (
    0.02  # share of the raw score kept in the curve, so that calibration never undoes a ranking
)
_BINS = 10


class Fit(NamedTuple):
    """A logistic model, its calibration points (x, y), and its out-of-fold figures."""

    weights: list[float]
    intercept: float
    curve: tuple[list[float], list[float]]
    figures: dict[str, Any]


def fit_calibrated_logistic(
    x: np.ndarray, y: np.ndarray, groups: Any, sample_weight: Any, seed: int
) -> Fit:
    """Fit on all rows, and calibrate on the predictions for each fold from a model that did not see it."""
    weight = balanced_weights(y, sample_weight)
    folds, raw = make_folds(y, groups, seed), np.empty(len(y))
    for train, test in folds:
        weights, intercept = _logistic(x[train], y[train], weight[train])
        raw[test] = 0.5 + 0.5 * np.tanh((x[test] @ weights + intercept) / 2)
    calibrated = np.empty(len(y))
    for train, test in folds:  # a curve judged on the rows that shaped it would always look perfect
        calibrated[test] = np.interp(raw[test], *_isotonic(raw[train], y[train], weight[train]))
    figures = score_figures(y, calibrated, weight) | {"auc": _auc(y, raw, weight)}
    figures |= {
        "suggested_threshold": best_threshold(
            y, np.interp(raw, *(curve := _isotonic(raw, y, weight))), weight
        )
    }
    figures |= {"folds": len(folds), "folds_by": "row" if groups is None else "subject"}
    weights, intercept = _logistic(x, y, weight)
    return Fit(weights.tolist(), intercept, curve, figures)


def balanced_weights(y: np.ndarray, sample_weight: Any = None) -> np.ndarray:
    """Return row weights with a mean of 1 that give both classes the same total."""
    weight = (
        np.ones(len(y)) if sample_weight is None else np.asarray(sample_weight, dtype=np.float64)
    )
    return weight * len(y) / (2 * np.bincount(y, weight, 2)[y])


def make_folds(y: np.ndarray, groups: Any, seed: int) -> list[tuple[np.ndarray, np.ndarray]]:
    """Return the (train, test) rows of up to five stratified folds, which keep each of `groups` whole."""
    from sklearn.model_selection import StratifiedGroupKFold, StratifiedKFold

    if groups is None:
        return list(
            StratifiedKFold(
                min(_MOST_FOLDS, *np.bincount(y)), shuffle=True, random_state=seed
            ).split(y, y)
        )
    if len(groups := np.asarray(groups)) != len(y):
        raise InputError(f"groups has {len(groups)} entries for {len(y)} labels")
    n_folds = min(_MOST_FOLDS, *(len(np.unique(groups[y == label])) for label in (0, 1)))
    if n_folds > 1:
        folds = list(
            StratifiedGroupKFold(n_folds, shuffle=True, random_state=seed).split(y, y, groups)
        )
        if all(0 < y[train].mean() < 1 for train, _ in folds):
            return [(train, test) for train, test in folds if len(test)]
    raise InputError(
        "folds by subject need usable and unusable rows from at least two subjects each"
    )


def score_figures(
    y: np.ndarray, scores: np.ndarray, weight: np.ndarray, threshold: float = 0.5
) -> dict[str, Any]:
    """Return the AUC, the balanced accuracy at `threshold`, the Brier score and the expected calibration error."""
    accepted = [
        np.average(scores[y == label] >= threshold, weights=weight[y == label]) for label in (0, 1)
    ]
    mean_score, share_usable, mass = reliability(y, scores, weight)
    return {
        "auc": _auc(y, scores, weight),
        "balanced_accuracy": float(accepted[1] + 1 - accepted[0]) / 2,
        "brier": float(np.average((scores - y) ** 2, weights=weight)),
        "calibration_error": float(np.average(np.abs(mean_score - share_usable), weights=mass)),
    }


def reliability(
    y: np.ndarray, scores: np.ndarray, weight: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return the mean score, the usable share and the weight of each occupied tenth of the score's range."""
    bins = np.minimum((scores * _BINS).astype(int), _BINS - 1)
    mass, score, usable = (np.bincount(bins, weight * values, _BINS) for values in (1, scores, y))
    return score[mass > 0] / mass[mass > 0], usable[mass > 0] / mass[mass > 0], mass[mass > 0]


def best_threshold(y: np.ndarray, scores: np.ndarray, weight: np.ndarray) -> float:
    """Return the cut with the best balanced accuracy; among equals, the one nearest to 0.5."""
    cuts = 0.5 + np.array(sorted(range(-45, 46), key=abs)) / 100
    signed = np.where(y, 1, -1) * balanced_weights(y, weight)
    return round(float(cuts[np.argmax([round(signed[scores >= cut].sum(), 6) for cut in cuts])]), 2)


def _auc(y: np.ndarray, scores: np.ndarray, weight: np.ndarray) -> float:
    from sklearn.metrics import roc_auc_score

    return float(roc_auc_score(y, scores, sample_weight=weight))


def _logistic(x: np.ndarray, y: np.ndarray, weight: np.ndarray) -> tuple[np.ndarray, float]:
    """Drop the most negative weight and refit until none is left: damage must never raise a score."""
    from sklearn.linear_model import LogisticRegression

    kept, weights = list(range(x.shape[1])), np.zeros(x.shape[1])
    while kept:
        model = LogisticRegression(C=10.0, max_iter=1000).fit(x[:, kept], y, sample_weight=weight)
        if model.coef_.min() >= 0:
            weights[kept] = model.coef_[0]
            return weights, float(model.intercept_[0])
        del kept[model.coef_.argmin()]
    return weights, 0.0


def _isotonic(
    raw: np.ndarray, y: np.ndarray, weight: np.ndarray
) -> tuple[list[float], list[float]]:
    """Join the middles of the isotonic steps (centred isotonic regression), so that the curve has no flat stretches."""
    from sklearn.isotonic import IsotonicRegression

    levels, step = np.unique(
        IsotonicRegression().fit_transform(raw, y, sample_weight=weight).round(9),
        return_inverse=True,
    )
    middles = np.bincount(step, weight * raw) / np.bincount(step, weight)
    x, levels = (
        np.concatenate([[0], middles, [1]]),
        np.concatenate([levels[:1], levels, levels[-1:]]),
    )
    return x.round(9).tolist(), ((1 - _TIE_BREAK) * levels + _TIE_BREAK * x).round(9).tolist()
