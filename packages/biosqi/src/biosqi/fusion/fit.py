"""Fitting a fusion model to labelled qualities. scikit-learn loads on first use."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from biocore import SignalType
from biocore.errors import InputError
from biosqi.fusion.calibration import (
    area_under_curve,
    balanced_weights,
    best_threshold,
    fit_curve,
    score_figures,
)
from biosqi.fusion.model import FusionModel
from biosqi.indicators.indicator import logistic

type Folds = list[tuple[np.ndarray, np.ndarray]]

_MOST_FOLDS = 5
_PENALTY = 0.1  # on the squared weights


def fit_fusion_model(
    features: ArrayLike,
    labels: ArrayLike,
    feature_names: Sequence[str],
    *,
    name: str = "fitted-logistic-isotonic",
    random_state: int = 0,
    groups: ArrayLike | None = None,
    sample_weight: ArrayLike | None = None,
    signal_type: SignalType | str | None = None,
) -> FusionModel:
    """Fit a class-balanced logistic model with no negative weight, calibrated out of fold.

    Args:
        features: Qualities, (rows, features).
        labels: 1 for usable and 0 for not.
        feature_names: The indicators' names.
        name: The model's name.
        random_state: Seeds the folds.
        groups: Each row's subject, to keep a person's rows in one fold.
        sample_weight: Each row's weight within its class.
        signal_type: The type that the rows come from, to which the model then applies.

    Returns:
        The model. Its `provenance` has its out-of-fold AUC, Brier score and calibration error,
        and a suggested threshold.

    >>> qualities = np.linspace(0, 1, 20)[:, None]
    >>> model = fit_fusion_model(qualities, qualities[:, 0] > 0.7, ["waveform_trust"])
    >>> model.weights[0] > 0
    True
    """
    qualities = np.asarray(features, dtype=np.float64)
    _check_rows(qualities, np.asarray(labels), feature_names)
    usable = np.asarray(labels).astype(int)
    row_weights = balanced_weights(usable, sample_weight)
    folds = make_folds(usable, groups, random_state)

    raw_scores = np.empty(len(usable))
    for train, test in folds:
        weights, intercept = _fit_logistic(qualities[train], usable[train], row_weights[train])
        raw_scores[test] = logistic(qualities[test] @ weights + intercept)
    curve = fit_curve(raw_scores, usable, row_weights)

    figures = _held_out_figures(raw_scores, usable, row_weights, folds)
    calibrated = np.interp(raw_scores, *curve)
    figures["suggested_threshold"] = best_threshold(usable, calibrated, row_weights)
    figures["folds"] = len(folds)
    figures["folds_by"] = "row" if groups is None else "subject"
    provenance = {
        "n_rows": len(usable),
        "n_usable": int(usable.sum()),
        "random_state": random_state,
        "out_of_fold": figures,
    }
    weights, intercept = _fit_logistic(qualities, usable, row_weights)
    return FusionModel(
        name,
        feature_names,
        weights.tolist(),
        intercept,
        *curve,
        provenance=provenance,
        signal_type=None if signal_type is None else SignalType(signal_type),
    )


def make_folds(usable: np.ndarray, groups: ArrayLike | None, seed: int) -> Folds:
    """Return the (train, test) rows of up to five stratified folds, each of `groups` kept whole."""
    from sklearn.model_selection import StratifiedGroupKFold, StratifiedKFold

    if groups is None:
        n_folds = min(_MOST_FOLDS, *np.bincount(usable))
        return list(StratifiedKFold(n_folds, shuffle=True, random_state=seed).split(usable, usable))
    subjects = np.asarray(groups)
    if len(subjects) != len(usable):
        raise InputError(f"groups has {len(subjects)} entries for {len(usable)} labels")
    subjects_per_class = [len(np.unique(subjects[usable == label])) for label in (0, 1)]
    n_folds = min(_MOST_FOLDS, *subjects_per_class)
    if n_folds > 1:
        splitter = StratifiedGroupKFold(n_folds, shuffle=True, random_state=seed)
        folds = list(splitter.split(usable, usable, subjects))
        if all(0 < usable[train].mean() < 1 for train, _ in folds):
            return [(train, test) for train, test in folds if len(test)]
    raise InputError(
        "folds by subject need usable and unusable rows from at least two subjects each"
    )


def _check_rows(qualities: np.ndarray, labels: np.ndarray, names: Sequence[str]) -> None:
    if labels.ndim != 1 or qualities.shape != (len(labels), len(names)):
        raise InputError(
            f"features of shape {qualities.shape} do not match "
            f"{labels.size} labels and {len(names)} names"
        )
    if not np.isfinite(qualities).all():
        raise InputError("features must be finite")
    if not np.isin(labels, (0, 1)).all():
        raise InputError("labels must be 0 or 1")
    n_usable = np.count_nonzero(labels)
    n_unusable = len(labels) - n_usable
    if min(n_usable, n_unusable) < 2:
        raise InputError(
            f"each class needs two rows or more; got {n_usable} usable and {n_unusable} unusable"
        )


def _fit_logistic(
    qualities: np.ndarray, usable: np.ndarray, row_weights: np.ndarray
) -> tuple[np.ndarray, float]:
    """Drop the most negative weight and refit until none is left: damage must not raise a score."""
    from sklearn.linear_model import LogisticRegression

    kept = list(range(qualities.shape[1]))
    weights = np.zeros(len(kept))
    while kept:
        regression = LogisticRegression(alpha=_PENALTY, max_iter=1000)
        regression.fit(qualities[:, kept], usable, sample_weight=row_weights)
        if regression.coef_.min() >= 0:
            weights[kept] = regression.coef_[0]
            return weights, float(regression.intercept_[0])
        del kept[regression.coef_.argmin()]
    return weights, 0.0


def _held_out_figures(
    raw_scores: np.ndarray, usable: np.ndarray, row_weights: np.ndarray, folds: Folds
) -> dict[str, Any]:
    """Calibrate each fold on the others: on the rows that shaped it, a curve looks perfect."""
    calibrated = np.empty(len(usable))
    for train, test in folds:
        curve = fit_curve(raw_scores[train], usable[train], row_weights[train])
        calibrated[test] = np.interp(raw_scores[test], *curve)
    figures = score_figures(usable, calibrated, row_weights)
    return figures | {"auc": area_under_curve(usable, raw_scores, row_weights)}
