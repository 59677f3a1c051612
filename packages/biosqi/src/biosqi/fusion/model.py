"""The fusion model and its file."""

import json
import os
import warnings
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from importlib.resources import files
from pathlib import Path
from typing import Any

import numpy as np

from biocore import SignalType
from biocore.errors import InputError
from biosqi.indicators.indicator import IndicatorResult, logistic

_FORMAT_VERSION = 2


class OutdatedModelWarning(UserWarning):
    """A model was fitted to the indicators of an earlier release, and should be refitted."""


@dataclass(frozen=True)
class FusionOutput:
    """A score before and after calibration, and each indicator's weight times its quality.

    >>> FusionModel("even", ["spectral_entropy"], [2.0], -1.0).predict([])
    FusionOutput(raw_score=0.5, calibrated_score=0.5, contributions={'spectral_entropy': 1.0})
    """

    raw_score: float
    calibrated_score: float
    contributions: Mapping[str, float]


@dataclass(frozen=True)
class FusionModel:
    """Weights for named indicators, and a calibration curve.

    Attributes:
        name: What results call it.
        features: The indicators' names.
        weights: One for each of their qualities.
        intercept: Added to the weighted sum, before the logistic function.
        calibration_x: Raw scores, in rising order.
        calibration_y: The calibrated score at each of them.
        missing_value: The quality that stands in for an absent or invalid indicator.
        provenance: What it was fitted on, and how well it did.
        signal_type: The type that it was made for; with `None` it is taken for any.
        frame_model: Scores the frames of the fine mask. With `None` this model does, given each
            frame's own `waveform_trust`.

    >>> model = FusionModel("strict", ["waveform_trust"], [10.0], -8.0, signal_type="ecg")
    >>> FusionModel.from_dict(model.to_dict()) == model
    True
    """

    name: str
    features: Sequence[str]
    weights: Sequence[float]
    intercept: float
    calibration_x: Sequence[float] = (0.0, 1.0)
    calibration_y: Sequence[float] = (0.0, 1.0)
    missing_value: float = 0.5
    provenance: Mapping[str, Any] = field(default_factory=dict)
    signal_type: SignalType | None = None
    frame_model: FusionModel | None = None

    def __post_init__(self) -> None:
        object.__setattr__(self, "features", tuple(map(str, self.features)))
        for name in ("weights", "calibration_x", "calibration_y"):
            object.__setattr__(self, name, tuple(map(float, getattr(self, name))))
        if self.signal_type is not None:
            object.__setattr__(self, "signal_type", SignalType(self.signal_type))
        self._check()

    def _check(self) -> None:
        if not self.features or len(self.features) != len(self.weights):
            raise InputError(
                "features and weights must be non-empty and equally long; "
                f"got {len(self.features)} and {len(self.weights)}"
            )
        x = self.calibration_x
        y = self.calibration_y
        if not np.isfinite([*self.weights, self.intercept, self.missing_value, *x, *y]).all():
            raise InputError("a model's numbers must be finite")
        if not 2 <= len(x) == len(y) or (np.diff([x, y]) < 0).any() or y[0] < 0 or y[-1] > 1:
            raise InputError(
                "calibration x and y must be equally long, non-decreasing and two points or more, "
                "y within [0, 1]"
            )

    def predict(self, indicators: Iterable[IndicatorResult]) -> FusionOutput:
        """Score one channel's window, given its `indicators`.

        >>> model = FusionModel("even", ["a"], [2.0], -1.0)
        >>> round(model.predict([IndicatorResult("a", 0.0, 1.0, "noise")]).raw_score, 2)
        0.73
        """
        known = {indicator.name: indicator.quality for indicator in indicators if indicator.valid}
        qualities = np.array([known.get(name) for name in self.features], dtype=np.float64)
        raw, calibrated, contributions = self.predict_rows(qualities)
        by_name = dict(zip(self.features, contributions.tolist(), strict=True))
        return FusionOutput(float(raw), float(calibrated), by_name)

    def predict_rows(self, qualities: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Return the raw scores, calibrated scores and contributions of many rows at once.

        Args:
            qualities: (..., features), with NaN for an invalid indicator.

        >>> model = FusionModel("even", ["a"], [2.0], -1.0)
        >>> raw, calibrated, _ = model.predict_rows(np.array([[0.0], [np.nan]]))
        >>> calibrated.round(2).tolist()
        [0.27, 0.5]
        """
        contributions = np.where(np.isnan(qualities), self.missing_value, qualities) * self.weights
        # A running sum adds in one order, however many rows there are; `sum` does not.
        total = contributions.cumsum(axis=-1)[..., -1]
        raw = logistic(self.intercept + total)
        return raw, np.interp(raw, self.calibration_x, self.calibration_y), contributions

    def to_dict(self) -> dict[str, Any]:
        """Return the JSON form.

        >>> FusionModel("even", ["a"], [2.0], -1.0).to_dict()["weights"]
        [2.0]
        """
        return {
            "format_version": _FORMAT_VERSION,
            "name": self.name,
            "signal_type": self.signal_type and self.signal_type.value,
            "features": list(self.features),
            "weights": list(self.weights),
            "intercept": float(self.intercept),
            "calibration": {"x": list(self.calibration_x), "y": list(self.calibration_y)},
            "missing_value": float(self.missing_value),
            "provenance": dict(self.provenance),
            "frame_model": self.frame_model and self.frame_model.to_dict(),
        }

    @classmethod
    def from_dict(cls, stored: Mapping[str, Any]) -> FusionModel:
        """Rebuild from the JSON form, `stored`, which needs only the four keys shown here.

        >>> stored = {"name": "even", "features": ["a"], "weights": [2], "intercept": -1}
        >>> FusionModel.from_dict(stored).weights
        (2.0,)
        """
        try:
            if stored.get("format_version", 1) > _FORMAT_VERSION:
                raise InputError(f"model format {stored['format_version']} needs a newer biosqi")
            fields = {key: stored[key] for key in ("name", "features", "weights", "intercept")}
            for key in stored.keys() & {"missing_value", "provenance", "signal_type"}:
                fields[key] = stored[key]
            if "calibration" in stored:
                fields["calibration_x"] = stored["calibration"]["x"]
                fields["calibration_y"] = stored["calibration"]["y"]
            if stored.get("frame_model"):
                fields["frame_model"] = cls.from_dict(stored["frame_model"])
            return cls(**fields)
        except InputError:
            raise
        except (KeyError, TypeError, AttributeError, ValueError) as error:
            raise InputError(
                f"a model needs a name, features, weights and an intercept ({error!r})"
            ) from error

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the model to `path` as JSON; `load` has an example."""
        from biocore.output import whole_file

        with whole_file(path) as draft:
            draft.write_text(json.dumps(self.to_dict(), indent=1) + "\n", encoding="utf-8")

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> FusionModel:
        """Read a model from the JSON file `path`. One of format 1 gives `OutdatedModelWarning`.

        >>> import tempfile
        >>> with tempfile.TemporaryDirectory() as folder:
        ...     load_default_model("ppg").save(f"{folder}/model.json")
        ...     FusionModel.load(f"{folder}/model.json").signal_type.value
        'ppg'
        """
        try:
            stored = json.loads(Path(path).read_bytes())
            model = cls.from_dict(stored)
        except ValueError as error:
            raise InputError(f"{path} is not a biosqi model: {error}") from error
        if stored.get("format_version") == 1:
            warnings.warn(
                f"{path} was fitted to the indicators of biosqi 1, which have changed; "
                "its weights are kept, but refit it with `biosqi fit`",
                OutdatedModelWarning,
                stacklevel=2,
            )
        return model


def load_default_model(signal_type: SignalType | str = SignalType.GENERIC) -> FusionModel:
    """Return the bundled model of `signal_type`.

    >>> "waveform_trust" in load_default_model("ecg").features
    True
    """
    return _read_bundled(SignalType(signal_type))


@cache
def _read_bundled(signal_type: SignalType) -> FusionModel:
    path = files("biosqi") / "models" / f"{signal_type.value}_fusion.json"
    return FusionModel.from_dict(json.loads(path.read_bytes()))
