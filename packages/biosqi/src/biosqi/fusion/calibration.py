"""Calibrating a score, and the figures that judge it. scikit-learn loads on first use.

Throughout, `usable` is 1 or 0 for each row, and `weights` says how much each row counts.
"""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

_RAW_SHARE = 0.02  # of the raw score stays in the curve, so that it never undoes a ranking
_BINS = 10


def fit_curve(
    raw_scores: np.ndarray, usable: np.ndarray, weights: np.ndarray
) -> tuple[list[float], list[float]]:
    """Return the x and y of a curve from raw scores to the chance of being usable.

    It joins the middles of the isotonic steps (centred isotonic regression), so it is never flat.
    """
    from sklearn.isotonic import IsotonicRegression

    fitted = IsotonicRegression().fit_transform(raw_scores, usable, sample_weight=weights)
    levels, step = np.unique(fitted.round(9), return_inverse=True)
    middles = np.bincount(step, weights * raw_scores) / np.bincount(step, weights)
    x = np.concatenate([[0], middles, [1]])
    y = (1 - _RAW_SHARE) * np.pad(levels, 1, mode="edge") + _RAW_SHARE * x
    return x.round(9).tolist(), y.round(9).tolist()


def balanced_weights(usable: np.ndarray, weights: ArrayLike | None = None) -> np.ndarray:
    """Return row weights with a mean of 1 that give both classes the same total."""
    given = np.ones(len(usable)) if weights is None else np.asarray(weights, dtype=np.float64)
    class_totals = np.bincount(usable, given, minlength=2)
    return given * len(usable) / (2 * class_totals[usable])


def score_figures(
    usable: np.ndarray, scores: np.ndarray, weights: np.ndarray, threshold: float = 0.5
) -> dict[str, Any]:
    """Return the AUC, balanced accuracy at `threshold`, Brier score and calibration error."""
    is_right = (scores >= threshold) == usable
    mean_score, share_usable, mass = reliability(usable, scores, weights)
    even_weights = balanced_weights(usable, weights)
    return {
        "auc": area_under_curve(usable, scores, weights),
        "balanced_accuracy": float(np.average(is_right, weights=even_weights)),
        "brier": float(np.average((scores - usable) ** 2, weights=weights)),
        "calibration_error": float(np.average(np.abs(mean_score - share_usable), weights=mass)),
    }


def reliability(
    usable: np.ndarray, scores: np.ndarray, weights: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return the mean score, usable share and weight of each occupied tenth of the scores."""
    bins = np.minimum((scores * _BINS).astype(int), _BINS - 1)
    mass = np.bincount(bins, weights)
    occupied = mass > 0
    mean_score = np.bincount(bins, weights * scores)[occupied] / mass[occupied]
    share_usable = np.bincount(bins, weights * usable)[occupied] / mass[occupied]
    return mean_score, share_usable, mass[occupied]


def best_threshold(usable: np.ndarray, scores: np.ndarray, weights: np.ndarray) -> float:
    """Return the cut with the best balanced accuracy; among equals, the one nearest to 0.5."""
    cuts = 0.5 + np.array(sorted(range(-45, 46), key=abs)) / 100
    gain_if_accepted = np.where(usable, 1, -1) * balanced_weights(usable, weights)
    gains = [round(gain_if_accepted[scores >= cut].sum(), 6) for cut in cuts]
    return round(float(cuts[np.argmax(gains)]), 2)


def area_under_curve(usable: np.ndarray, scores: np.ndarray, weights: np.ndarray) -> float:
    """Return the chance that a usable row outscores an unusable one."""
    from sklearn.metrics import roc_auc_score

    return float(roc_auc_score(usable, scores, sample_weight=weights))
