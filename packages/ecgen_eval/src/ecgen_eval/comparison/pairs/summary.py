"""The errors of all the pairs, as a row per measure."""

from typing import Any

import numpy as np
import pandas as pd
from scipy import stats

from ecgen_eval.comparison.statistics import Z_95

SUMMARY_COLUMNS = (
    "measure",
    "n",
    "mean",
    "low",
    "high",
    "mae",
    "lower_limit",
    "upper_limit",
    "baseline_mae",
    "lost_percent",
)
# What is shown first, of more than a hundred features.
MAIN_FEATURES = tuple(
    f"{column}_error"
    for column in (
        "hr_bpm",
        "pr_interval_ms",
        "qrs_duration_ms",
        "qt_interval_ms",
        "qrs_axis_deg",
        "r_amplitude_mv_II",
        "r_amplitude_mv_V5",
        "st_deviation_mv",
        "t_amplitude_mv",
    )
)


def feature_errors(reference: pd.DataFrame, candidate: pd.DataFrame) -> pd.DataFrame:
    """Return candidate less reference; for axes, the shorter way round."""
    errors = candidate - reference
    angles = [name for name in errors if _is_angle(name)]
    errors[angles] = _wrapped(errors[angles])
    return errors


def summarise(
    per_record: pd.DataFrame, reference: pd.DataFrame, errors: pd.DataFrame
) -> pd.DataFrame:
    """Return a row for each column of `per_record`, and for each feature that the reference has."""
    rows = [_mean_row(name, values) for name, values in per_record.items()]
    for name, true_values in reference.items():
        if true_values.notna().any():
            rows.append(_feature_row(name, true_values.dropna(), errors[name].dropna()))
    return pd.DataFrame(rows, columns=SUMMARY_COLUMNS)


def _mean_row(name: str, values: pd.Series) -> dict[str, Any]:
    known = values.dropna()
    row = {"measure": name, "n": len(known), "mean": known.mean()}
    if len(known) > 1 and np.isfinite(known).all():
        reach = stats.t.isf(0.025, len(known) - 1) * known.sem()
        row |= {"low": row["mean"] - reach, "high": row["mean"] + reach}
    return row


def _feature_row(name: str, true_values: pd.Series, errors: pd.Series) -> dict[str, Any]:
    """The baseline is the error of always guessing the mean, which any method must beat."""
    row = _mean_row(f"{name}_error", errors)
    paired = true_values[errors.index]
    departures = paired - paired.mean()
    if _is_angle(name):
        mean_direction = np.angle(np.exp(1j * np.radians(paired.to_numpy())).sum(), deg=True)
        departures = _wrapped(paired - mean_direction)
    return row | {
        "mae": errors.abs().mean(),
        "lower_limit": errors.mean() - Z_95 * errors.std(),
        "upper_limit": errors.mean() + Z_95 * errors.std(),
        "baseline_mae": departures.abs().mean(),
        "lost_percent": 100 * (1 - len(errors) / len(true_values)),
    }


def _is_angle(column: str) -> bool:
    return column.endswith("_deg")


def _wrapped(degrees: Any) -> Any:
    return (degrees + 180) % 360 - 180
