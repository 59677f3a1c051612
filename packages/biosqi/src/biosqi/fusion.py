"""From the indicators' qualities to one calibrated score: a logistic sum, then isotonic calibration."""

import json
import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from importlib.resources import files
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from biocore import SignalType
from biocore.errors import InputError
from biosqi.calibration import fit_calibrated_logistic

if TYPE_CHECKING:
    from numpy.typing import ArrayLike

    from biosqi.indicators.indicator import IndicatorResult

_FORMAT_VERSION = 1


@dataclass(frozen=True)
class FusionOutput:
    """A score before and after calibration, and each indicator's weight times its quality."""

    raw_score: float
    calibrated_score: float
    contributions: Mapping[str, float]


@dataclass(frozen=True)
class FusionModel:
    """Weights for named indicators and a calibration curve. `missing_value` stands in for an invalid indicator."""

    name: str
    features: Sequence[str]
    weights: Sequence[float]
    intercept: float
    calibration_x: Sequence[float] = (0.0, 1.0)
    calibration_y: Sequence[float] = (0.0, 1.0)
    missing_value: float = 0.5
    provenance: Mapping[str, Any] = field(default_factory=dict)

    def __post_init__(self) -> None:
        object.__setattr__(self, "features", tuple(map(str, self.features)))
        for name in ("weights", "calibration_x", "calibration_y"):
            object.__setattr__(self, name, tuple(map(float, getattr(self, name))))
        x, y = self.calibration_x, self.calibration_y
        if not self.features or len(self.features) != len(self.weights):
            counts = f"{len(self.features)} and {len(self.weights)}"
            raise InputError(
                f"features and weights must be non-empty and equally long; got {counts}"
            )
        if not np.isfinite([*self.weights, self.intercept, self.missing_value, *x, *y]).all():
            raise InputError("a model's numbers must be finite")
        if not 2 <= len(x) == len(y) or (np.diff([x, y]) < 0).any() or y[0] < 0 or y[-1] > 1:
            raise InputError(
                "calibration x and y must be equally long, non-decreasing and two points or more, y within [0, 1]"
            )

    def predict(self, indicators: Iterable[IndicatorResult]) -> FusionOutput:
        """Score one channel's window."""
        known = {indicator.name: indicator.quality for indicator in indicators if indicator.valid}
        qualities = np.array([[known.get(name) for name in self.features]], dtype=np.float64)
        raw, calibrated, contributions = self.predict_rows(qualities)
        return FusionOutput(
            float(raw[0]),
            float(calibrated[0]),
            dict(zip(self.features, contributions[0].tolist(), strict=True)),
        )

    def predict_rows(self, qualities: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Return raw scores, calibrated scores and contributions for (rows, features) qualities; NaN is invalid."""
        contributions = np.where(np.isnan(qualities), self.missing_value, qualities) * self.weights
        raw = 0.5 + 0.5 * np.tanh((self.intercept + contributions.cumsum(axis=1)[:, -1]) / 2)
        return raw, np.interp(raw, self.calibration_x, self.calibration_y), contributions

    def to_dict(self) -> dict[str, Any]:
        """Return the JSON form."""
        return {
            "format_version": _FORMAT_VERSION,
            "name": self.name,
            "features": list(self.features),
            "weights": list(self.weights),
            "intercept": float(self.intercept),
            "calibration": {"x": list(self.calibration_x), "y": list(self.calibration_y)},
            "missing_value": float(self.missing_value),
            "provenance": dict(self.provenance),
        }

    @classmethod
    def from_dict(cls, stored: Mapping[str, Any]) -> FusionModel:
        """Rebuild from the JSON form, in which `calibration`, `missing_value` and `provenance` are optional."""
        try:
            if stored.get("format_version", 1) > _FORMAT_VERSION:
                raise InputError(f"model format {stored['format_version']} needs a newer biosqi")
            curve = stored.get("calibration", {"x": (0, 1), "y": (0, 1)})
            required = {key: stored[key] for key in ("name", "features", "weights", "intercept")}
            optional = {
                key: stored[key] for key in ("missing_value", "provenance") if key in stored
            }
            return cls(**required, calibration_x=curve["x"], calibration_y=curve["y"], **optional)
        except (KeyError, TypeError, AttributeError) as error:
            raise InputError(
                f"a model needs a name, features, weights and an intercept ({error!r})"
            ) from error

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the model as JSON."""
        from biocore.output import whole_file

        with whole_file(path) as draft:
            draft.write_text(json.dumps(self.to_dict(), indent=1) + "\n", encoding="utf-8")

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> FusionModel:
        """Read a model from JSON."""
        try:
            return cls.from_dict(json.loads(Path(path).read_bytes()))
        except ValueError as error:
            raise InputError(f"{path} is not a biosqi model: {error}") from error


def fit_fusion_model(
    features: ArrayLike,
    labels: ArrayLike,
    feature_names: Sequence[str],
    *,
    name: str = "fitted-logistic-isotonic",
    random_state: int = 0,
    groups: ArrayLike | None = None,
    sample_weight: ArrayLike | None = None,
) -> FusionModel:
    """Fit a class-balanced logistic model with no negative weight, calibrated on out-of-fold predictions.

    Args:
        features: Qualities, (rows, features).
        labels: 1 for usable and 0 for not.
        feature_names: The indicators' names.
        name: The model's name.
        random_state: Seeds the folds.
        groups: Each row's subject, to keep a person's rows in one fold.
        sample_weight: Each row's weight within its class.

    Returns:
        The model, with its out-of-fold AUC, Brier score, calibration error and a suggested threshold in `provenance`.
    """
    x, y = np.asarray(features, dtype=np.float64), np.asarray(labels)
    if x.ndim != 2 or y.shape != x.shape[:1] or len(feature_names) != x.shape[1]:
        raise InputError(
            f"features of shape {x.shape} do not match {y.size} labels and {len(feature_names)} names"
        )
    if not np.isfinite(x).all():
        raise InputError("features must be finite")
    if not np.isin(y, (0, 1)).all():
        raise InputError("labels must be 0 or 1")
    if min((y == 0).sum(), (y == 1).sum()) < 2:
        raise InputError(
            f"each class needs two rows or more; got {(y == 1).sum()} usable and {(y == 0).sum()} unusable"
        )
    fit = fit_calibrated_logistic(x, y.astype(int), groups, sample_weight, random_state)
    provenance = {
        "n_rows": len(y),
        "n_usable": int(y.sum()),
        "random_state": random_state,
        "out_of_fold": fit.figures,
    }
    return FusionModel(
        name, feature_names, fit.weights, fit.intercept, *fit.curve, provenance=provenance
    )


def load_default_model(signal_type: SignalType | str = SignalType.GENERIC) -> FusionModel:
    """Return the bundled model of a signal type."""
    return _bundled(SignalType(signal_type))


@cache
def _bundled(signal_type: SignalType) -> FusionModel:
    return FusionModel.from_dict(
        json.loads((files("biosqi") / "models" / f"{signal_type.value}.json").read_bytes())
    )
