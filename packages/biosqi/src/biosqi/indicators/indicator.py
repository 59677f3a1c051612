"""What an indicator is: columns for a batch of windows, and an object for one."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from biocore.errors import InputError
from biosqi.indicators.batch import WindowBatch, shared
from biosqi.profiles.traits import Curve

type Columns = dict[str, np.ndarray]

LEAST_SAMPLES = 8
# Why a quality is NaN, by the code in the `reason` column.
_VALID, _TOO_FEW, _CONSTANT = range(3)
_REASONS = {_TOO_FEW: "too few samples", _CONSTANT: "the signal is constant"}


@dataclass(frozen=True)
class IndicatorResult:
    """One indicator on one channel's window.

    Attributes:
        name: The indicator's.
        value: What it measured; `None` if it is invalid.
        quality: From 0 (bad) to 1; `None` if it is invalid.
        artifact: The kind of damage that a low quality points to.
        evidence: Further numbers behind the value.
        valid: Whether it applies and could be computed.
        reason: If not, why.

    >>> IndicatorResult("spectral_entropy", 0.99, 0.05, "spectral_disorder").valid
    True
    """

    name: str
    value: float | None
    quality: float | None
    artifact: str
    evidence: Mapping[str, Any] = field(default_factory=dict)
    valid: bool = True
    reason: str | None = None

    def __post_init__(self) -> None:
        if self.quality is not None and not 0 <= self.quality <= 1:
            raise InputError(f"quality must lie in [0, 1]; got {self.quality!r}")


@dataclass(frozen=True)
class Indicator:
    """A named measure of a window.

    Attributes:
        name: Its name in results and models.
        artifact: The kind of damage that a low quality points to.
        measure: Gives `value`, `quality` and any evidence per row; `None` if it does not apply.
        needs: Why it may not apply, or give NaN.
        explain: Turns one row's numbers into the evidence that users see.
        judges_constants: Whether it means anything for a constant signal.
    """

    name: str
    artifact: str
    measure: Callable[[WindowBatch], Columns | None]
    needs: str = "it cannot be computed for this window"
    explain: Callable[[dict[str, Any]], dict[str, Any]] = dict
    judges_constants: bool = False

    def columns(self, batch: WindowBatch) -> Columns:
        """Return its columns under `name.key`: none if inapplicable; NaN quality if invalid."""
        columns = self.measure(batch)
        if columns is None:
            return {}
        discount = _present_share(batch) if self.judges_constants else varying_share(batch)
        columns["quality"] = columns["quality"] * discount
        return {f"{self.name}.{key}": column for key, column in columns.items()}

    def result(self, row: Mapping[str, float]) -> IndicatorResult:
        """Build the object from one row of the columns of all indicators."""
        prefix = f"{self.name}."
        numbers = {key.removeprefix(prefix): row[key] for key in row if key.startswith(prefix)}
        applies = "value" in numbers
        value = numbers.pop("value", np.nan)
        quality = numbers.pop("quality", np.nan)
        if np.isnan(quality):
            reason = _REASONS.get(int(row["reason"]), self.needs) if applies else self.needs
            return IndicatorResult(self.name, None, None, self.artifact, valid=False, reason=reason)
        for key in numbers:
            if key.endswith(("_count", "_samples")):
                numbers[key] = int(numbers[key])
        return IndicatorResult(self.name, value, quality, self.artifact, self.explain(numbers))


@shared
def reason_codes(batch: WindowBatch) -> np.ndarray:
    """Return why each row's indicators are invalid, or 0."""
    codes = np.where(batch.samples.rms == 0, _CONSTANT, _VALID)
    n_present = (1 - batch.missing) * batch.n_samples
    codes[n_present < LEAST_SAMPLES - 0.5] = _TOO_FEW
    return codes


@shared
def _present_share(batch: WindowBatch) -> np.ndarray:
    return np.where(reason_codes(batch) == _TOO_FEW, np.nan, 1 - batch.missing)


@shared
def varying_share(batch: WindowBatch) -> np.ndarray:
    """Return what a quality is multiplied by: the share of samples present, or NaN if invalid."""
    return np.where(reason_codes(batch) == _VALID, 1 - batch.missing, np.nan)


def ramp(value: np.ndarray, bad: float, good: float) -> np.ndarray:
    """Map linearly from 0 at `bad` to 1 at `good`, and stay there beyond them."""
    return follow(value, {bad: 0, good: 1} if bad < good else {good: 1, bad: 0})


def follow(value: np.ndarray, curve: Curve) -> np.ndarray:
    """Return the quality that `curve` gives to each value; it is level beyond its ends."""
    return np.interp(value, list(curve), list(curve.values()))


def logistic(log_odds: np.ndarray) -> np.ndarray:
    """Turn log odds into chances. SciPy's `expit` would add a fifth of a second to each command."""
    return 0.5 + 0.5 * np.tanh(0.5 * log_odds)
