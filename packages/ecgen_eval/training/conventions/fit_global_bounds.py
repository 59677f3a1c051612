"""Fit the five numbers behind boundaries="global" to an ECG machine's QRS and QT.

python packages/ecgen_eval/training/conventions/fit_global_bounds.py DATA_FOLDER
"""

import numpy as np
from sklearn.linear_model import QuantileRegressor
from sklearn.model_selection import cross_val_predict
from twelve_leads import CHAPMAN, FOLDS, chapman, data_folder, save

from ecgen_eval.features import NativeBackend
from ecgen_eval.features.beats import QRS_OFF, QRS_ON, T_OFF
from ecgen_eval.features.blocks import Block
from ecgen_eval.features.engine.global_bounds import MedianBeats

SPEEDS_MV_PER_MS = np.arange(2, 12.5, 0.5) / 1000


def main() -> None:
    """Fit, cross-validate and save."""
    dataset, machine = chapman(data_folder(__doc__))
    block = Block(np.asarray(dataset.data, float), dataset.fs, primary=1)
    typical = MedianBeats.of(block, NativeBackend().delineate_block(block))

    def qrs_errors(speed: float) -> np.ndarray:
        widening = typical.widening(QRS_ON, -1, speed) + typical.widening(QRS_OFF, +1, speed)
        return typical.points_ms[QRS_OFF] + widening - machine.qrs_duration_ms.to_numpy()

    speed = min(SPEEDS_MV_PER_MS, key=lambda speed: np.nanmean(np.abs(qrs_errors(speed))))

    our_qt = typical.points_ms[T_OFF] + typical.widening(QRS_ON, -1, speed)
    shortfalls = machine.qt_interval_ms.to_numpy() - our_qt
    features = typical.t_wave_features()
    is_known = np.isfinite(shortfalls) & np.isfinite(features).all(axis=1)
    features = features[is_known]
    shortfalls = shortfalls[is_known]
    regressor = QuantileRegressor(alpha=0, fit_intercept=False)  # least absolute errors
    qt_errors = cross_val_predict(regressor, features, shortfalls, cv=FOLDS).clip(0) - shortfalls
    model = {
        "qrs_speed_mv_per_ms": speed,
        "t_weights": regressor.fit(features, shortfalls).coef_.round(3).tolist(),
        "data": {"chapman": {"credit": f"{CHAPMAN}: its machine's QRS and QT", "split": "train"}},
        "records": dataset.n_samples,
        "qrs_error_ms": _mean_and_mae(qrs_errors(speed)),
        "cross_validated_qt_error_ms": _mean_and_mae(qt_errors),
    }
    save("global_bounds", model)


def _mean_and_mae(errors: np.ndarray) -> dict[str, float]:
    return {"mean": round(np.nanmean(errors), 2), "mae": round(np.nanmean(np.abs(errors)), 2)}


if __name__ == "__main__":
    main()
