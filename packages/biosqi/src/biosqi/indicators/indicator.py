"""What an indicator is: columns for a batch of windows, and an object for one."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from biocore.errors import InputError
from biosqi.indicators.batch import WindowBatch, shared
from biosqi.indicators.samples import MISSING

Columns = dict[str, np.ndarray]
LEAST_SAMPLES = 8
# Why a quality is NaN, by the code in the `reason` column.
REASONS = ("", "too few samples", "the signal is constant")


@dataclass(frozen=True)
class IndicatorResult:
    """One indicator on one channel's window. `quality` runs from 0 (bad) to 1; it and `value` are `None` if invalid."""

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
        measure: Returns `value`, `quality` and any evidence per row, or `None` where it does not apply.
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
        """Return its columns under `name.key`: none if it does not apply, NaN quality where it is invalid."""
        columns = self.measure(batch)
        if columns is None:
            return {}
        columns["quality"] = columns["quality"] * _discount(batch, self.judges_constants)
        return {f"{self.name}.{key}": column for key, column in columns.items()}

    def result(self, row: Mapping[str, float]) -> IndicatorResult:
        """Build the object from one row of the columns of all indicators."""
        prefix = f"{self.name}."
        own = {
            key.removeprefix(prefix): number
            for key, number in row.items()
            if key.startswith(prefix)
        }
        value, quality = own.pop("value", np.nan), own.pop("quality", np.nan)
        if np.isnan(quality):
            reason = REASONS[int(row["reason"])] if f"{prefix}value" in row else ""
            return IndicatorResult(
                self.name, None, None, self.artifact, valid=False, reason=reason or self.needs
            )
        numbers = {
            key: int(number) if key.endswith(("_count", "_samples")) else number
            for key, number in own.items()
        }
        return IndicatorResult(self.name, value, quality, self.artifact, self.explain(numbers))


@shared
def fault_codes(batch: WindowBatch) -> np.ndarray:
    """Return each row's index into `REASONS`."""
    return np.where(
        batch.n_samples - batch.counts[:, MISSING] < LEAST_SAMPLES, 1, 2 * (batch.rms == 0)
    )


@shared
def _discount(batch: WindowBatch, judges_constants: bool) -> np.ndarray:
    """What a quality is multiplied by: the share of samples present, or NaN where it would mean nothing."""
    return np.where(
        fault_codes(batch) == 1 if judges_constants else fault_codes(batch) > 0,
        np.nan,
        1 - batch.missing,
    )


def ramp(value: np.ndarray, bad: float, good: float) -> np.ndarray:
    """Map linearly from 0 at `bad` to 1 at `good`, and stay there beyond them."""
    return np.minimum(np.maximum((value - bad) / (good - bad), 0.0), 1.0)


def logistic(log_odds: np.ndarray) -> np.ndarray:
    """Turn log odds into chances. SciPy's `expit` would add a fifth of a second to each command."""
    return 0.5 + 0.5 * np.tanh(0.5 * log_odds)
