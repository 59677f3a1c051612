"""Scoring found beats and boundaries against reference marks."""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from ecgen_eval.features.beats import Beats
from ecgen_eval.features.supplied.marks import BOUNDARIES, TOLERANCE_SECONDS, as_marks, match

_INTERVALS = {
    "PR interval": (1, 3),
    "QRS duration": (3, 4),
    "QT interval": (3, 6),
}  # columns of the marks
NAMES = ("Beats", *BOUNDARIES, *_INTERVALS)


@dataclass
class Tally:
    """Errors in ms and counts of missed and false points, pooled over recordings."""

    errors: dict[str, list[float]] = field(default_factory=lambda: {name: [] for name in NAMES})
    missed: dict[str, int] = field(default_factory=lambda: dict.fromkeys(NAMES, 0))
    false: dict[str, int] = field(default_factory=lambda: dict.fromkeys(NAMES, 0))

    def add(self, beats: Beats, marks: np.ndarray, fs: float, *, unmarked: np.ndarray) -> None:
        """Score one recording.

        Args:
            beats: What a backend found.
            marks: The reference, from `read_marks` or `consensus`.
            fs: Hz.
            unmarked: (start, stop) spans in which the reference marks no beats. Elsewhere between its first and last
                mark, an extra beat is false.
        """
        if not len(marks):
            return
        found = as_marks(beats)
        tolerance = TOLERANCE_SECONDS * fs
        pairs = match(found[:, 0], marks[:, 0], tolerance)
        paired = np.vstack([found, np.full(7, np.nan)])[pairs]
        extra = np.delete(found, pairs[pairs >= 0], axis=0)
        judged = (extra[:, 0] > marks[0, 0]) & (extra[:, 0] < marks[-1, 0])
        extra = extra[judged & (np.searchsorted(unmarked.ravel(), extra[:, 0]) % 2 == 0)]
        for column, name in enumerate(NAMES[:7]):
            if not np.isnan(marks[:, column]).all():
                self._count(name, paired[:, column] * 1000 / fs, marks[:, column] * 1000 / fs)
                self.false[name] += np.isfinite(extra[:, column]).sum()
        present = np.where(np.isfinite(marks), marks, np.nan)
        for name, (start, stop) in _INTERVALS.items():
            truth = pd.Series(present[:, stop] - present[:, start]).dropna().median()
            truth = (
                -np.inf if np.isnan(truth) and np.isinf(marks[:, [start, stop]]).any() else truth
            )
            ours = pd.Series(paired[:, stop] - paired[:, start]).dropna().median()
            self._count(name, np.array([ours]) * 1000 / fs, np.array([truth]) * 1000 / fs)

    def table(self) -> pd.DataFrame:
        """One row per kind of point that was marked; the intervals are medians, one per recording."""
        rows = []
        for name, errors in self.errors.items():
            hits, missed, false = len(errors), int(self.missed[name]), int(self.false[name])
            if hits + missed:
                error = pd.Series(errors, dtype=float)
                spread = error.mean(), error.std(ddof=0), error.abs().mean()
                rows.append(
                    (
                        name,
                        hits + missed,
                        missed,
                        false,
                        200 * hits / (2 * hits + missed + false),
                        *spread,
                    )
                )
        return pd.DataFrame(
            rows,
            columns=[
                "point",
                "marked",
                "missed",
                "false",
                "f1_percent",
                "mean_ms",
                "sd_ms",
                "mae_ms",
            ],
        )

    def _count(self, name: str, found_ms: np.ndarray, marked_ms: np.ndarray) -> None:
        error = found_ms - marked_ms
        hit = np.abs(error) <= 1000 * TOLERANCE_SECONDS
        self.errors[name] += error[hit].tolist()
        self.missed[name] += (np.isfinite(marked_ms) & ~hit).sum()
        self.false[name] += (np.isfinite(found_ms) & ~np.isnan(marked_ms) & ~hit).sum()
