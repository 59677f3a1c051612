"""Counts of agreement with a reference, and the table that they make."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

COLUMNS = (
    "point",
    "marked",
    "missed",
    "false",
    "f1_percent",
    "mean_ms",
    "sd_ms",
    "mae_ms",
    "sensitivity_percent",
    "precision_percent",
)


@dataclass
class Counts:
    """One row's beats, points, episodes or seconds, pooled over recordings.

    Attributes:
        marked: In the reference.
        missed: Those of them that were not found.
        found: By us.
        false: Those of them that the reference does not have.
        errors_ms: Of the points that were found in the right place.
    """

    marked: float = 0
    missed: float = 0
    found: float = 0
    false: float = 0
    errors_ms: list[float] = field(default_factory=list)

    def add(self, hits: float, missed: float, false: float) -> None:
        """Count things that pair one to one."""
        self.marked += hits + missed
        self.missed += missed
        self.found += hits + false
        self.false += false

    def figures(self) -> dict[str, float]:
        """Return the row's columns but its name."""
        sensitivity = _percent_right(self.missed, self.marked)
        precision = _percent_right(self.false, self.found)
        has_hits = sensitivity > 0 and precision > 0
        errors = pd.Series(self.errors_ms, dtype=float)
        return {
            "marked": round(self.marked),
            "missed": round(self.missed),
            "false": round(self.false),
            "f1_percent": 2 * sensitivity * precision / (sensitivity + precision)
            if has_hits
            else 0,
            "mean_ms": errors.mean(),
            "sd_ms": errors.std(ddof=0),
            "mae_ms": errors.abs().mean(),
            "sensitivity_percent": sensitivity,
            "precision_percent": precision,
        }


def as_table(rows: Mapping[str, Counts]) -> pd.DataFrame:
    """Return a row for each of the named counts."""
    figures = [{"point": name, **counts.figures()} for name, counts in rows.items()]
    return pd.DataFrame(figures, columns=COLUMNS)


def _percent_right(wrong: float, total: float) -> float:
    return 100 * (1 - wrong / total) if total else np.nan
