"""Each window's score and, where it fails, the cause."""

import numpy as np

from biosqi.causes import CAUSES
from biosqi.fusion import FusionModel
from biosqi.indicators.batch import WindowBatch
from biosqi.indicators.indicator import Columns
from biosqi.indicators.learned import descriptors, networks
from biosqi.indicators.registry import indicator_columns
from biosqi.profiles import LIMITS, MOST_LOST

_ENOUGH_TO_BLAME = 0.03  # share of a failed window that is missing, flat or clipped


def judge(batch: WindowBatch, model: FusionModel, threshold: float) -> Columns:
    """Return the indicators' columns with `score`, `calibrated_score`, `vetoed` and `cause` (in `CAUSES`)."""
    columns, absent = indicator_columns(batch), np.full(batch.n_rows, np.nan)
    qualities = np.array([columns.get(f"{name}.quality", absent) for name in model.features]).T
    raw, calibrated, _ = model.predict_rows(qualities)
    cause = veto(batch, columns.get("amplitude_plausibility.quality", absent) == 0)
    calibrated[vetoed := cause > 0] = 0
    if (unexplained := (calibrated < threshold) & ~vetoed).any():
        cause[unexplained] = _likeliest_cause(batch, unexplained)
    cause[calibrated >= threshold] = 0
    return columns | {
        "score": raw,
        "calibrated_score": calibrated,
        "vetoed": vetoed,
        "cause": cause,
    }


def veto(batch: WindowBatch, implausible: np.ndarray) -> np.ndarray:
    """Return the cause that fails each row under any model, or 0. Later rules outrank earlier ones."""
    limits, cause = LIMITS[batch.profile.signal_type], np.zeros(batch.n_rows, np.int64)
    cause[implausible] = CAUSES.index("implausible_amplitude")
    cause[batch.clipped >= limits.most_clipped] = CAUSES.index("clipping")
    lost = (batch.flat + batch.missing >= MOST_LOST) | (batch.rms == 0)
    cause[lost] = np.where(
        batch.missing > batch.flat, CAUSES.index("missing_data"), CAUSES.index("flat_line")
    )[lost]
    if (
        batch.seconds < limits.least_seconds
        or batch.sample_rate < limits.least_rate
        or batch.n_samples < 8
    ):
        cause[:] = CAUSES.index("too_short")
    return cause


def _likeliest_cause(batch: WindowBatch, rows: np.ndarray) -> np.ndarray:
    network = networks(batch.profile.signal_type)["cause"]
    learned = np.array([CAUSES.index(name) for name in network.outputs])[
        network(descriptors(batch)[rows]).argmax(axis=1)
    ]
    faults = np.array([batch.missing, batch.flat, batch.clipped])[:, rows]
    return np.where(faults.max(axis=0) >= _ENOUGH_TO_BLAME, 1 + faults.argmax(axis=0), learned)
