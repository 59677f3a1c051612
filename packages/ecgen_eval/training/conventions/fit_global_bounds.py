"""Fit the eight numbers behind boundaries="global" to an ECG machine's QRS and QT.

python packages/ecgen_eval/training/conventions/fit_global_bounds.py DATA_FOLDER
"""

from typing import NamedTuple

import numpy as np
from sklearn.linear_model import QuantileRegressor
from sklearn.model_selection import cross_val_predict
from twelve_leads import CHAPMAN, FOLDS, chapman, data_folder, save

from ecgen_eval.features import NativeBackend
from ecgen_eval.features.beats import QRS_OFF, T_OFF
from ecgen_eval.features.blocks import Block
from ecgen_eval.features.engine.global_bounds import MedianBeats, qrs_shifts

SPEEDS_MV_PER_MS = np.arange(2, 7) / 1000


class Fit(NamedTuple):
    """Weights, and the errors of widening by them in cross-validation, in ms."""

    weights: list[float]
    errors: np.ndarray


def fit(features: np.ndarray, shortfalls: np.ndarray) -> Fit:
    """Fit by least absolute errors how far our interval falls short of the machine's."""
    is_known = np.isfinite(shortfalls) & np.isfinite(features).all(axis=1)
    features = features[is_known]
    shortfalls = shortfalls[is_known]
    regressor = QuantileRegressor(alpha=0, fit_intercept=False)
    errors = cross_val_predict(regressor, features, shortfalls, cv=FOLDS).clip(0) - shortfalls
    return Fit(regressor.fit(features, shortfalls).coef_.round(3).tolist(), errors)


def main() -> None:
    """Fit, cross-validate and save."""
    dataset, machine = chapman(data_folder(__doc__))
    block = Block(np.asarray(dataset.data, float), dataset.fs, primary=1)
    typical = MedianBeats.of(block, NativeBackend().delineate_block(block))

    qrs_shortfalls = machine.qrs_duration_ms.to_numpy() - typical.points_ms[QRS_OFF]
    fits = {speed: fit(typical.qrs_features(speed), qrs_shortfalls) for speed in SPEEDS_MV_PER_MS}
    speed = min(fits, key=lambda speed: np.abs(fits[speed].errors).mean())
    qrs = fits[speed]
    onset_shifts, _ = qrs_shifts(typical.qrs_features(speed), qrs.weights)
    our_qt = typical.points_ms[T_OFF] - onset_shifts
    qt = fit(typical.t_wave_features(), machine.qt_interval_ms.to_numpy() - our_qt)
    model = {
        "qrs_speed_mv_per_ms": speed,
        "qrs_weights": qrs.weights,
        "t_weights": qt.weights,
        "data": {"chapman": {"credit": f"{CHAPMAN}: its machine's QRS and QT", "split": "train"}},
        "records": dataset.n_samples,
        "cross_validated_error_ms": {
            "qrs": _mean_and_mae(qrs.errors),
            "qt": _mean_and_mae(qt.errors),
        },
    }
    save("global_bounds", model)


def _mean_and_mae(errors: np.ndarray) -> dict[str, float]:
    return {"mean": round(np.nanmean(errors), 2), "mae": round(np.nanmean(np.abs(errors)), 2)}


if __name__ == "__main__":
    main()
