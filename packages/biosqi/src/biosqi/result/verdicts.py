"""The numbers of a result, from which its masks and tables are made."""

import datetime
from collections.abc import Sequence
from dataclasses import dataclass, field, fields
from typing import Any

import numpy as np

from biocore import SignalType
from biosqi.window_table import WindowResult, WindowTable


@dataclass(frozen=True, eq=False)
class Verdicts:
    """The verdicts on one recording.

    Attributes:
        windows: Builds a `WindowResult` when indexed; the numbers stay in arrays.
        faults: The (channel, start, stop, cause) of each missing, flat or clipped stretch, in samples.
        start_time: The first sample's clock time, where the file has one.
        channel_numbers: Each channel's position in its file.
    """

    source: str | None
    signal_type: SignalType
    sample_rate: float
    channel_names: Sequence[str]
    n_samples: int
    window_seconds: float
    step_seconds: float
    threshold: float
    windows: Sequence[WindowResult]
    model_name: str
    warnings: Sequence[str] = ()
    faults: np.ndarray = field(default_factory=lambda: np.empty((0, 4), np.int64), repr=False)
    start_time: datetime.datetime | datetime.time | None = None
    channel_numbers: Sequence[int] = ()

    def __eq__(self, other: Any) -> bool:
        return (
            isinstance(other, Verdicts)
            and np.array_equal(self.faults, other.faults)
            and all(
                getattr(self, f.name) == getattr(other, f.name)
                for f in fields(self)
                if f.name != "faults"
            )
        )

    @property
    def table(self) -> WindowTable:
        """The arrays behind `windows`."""
        if not isinstance(self.windows, WindowTable):
            raise TypeError("this needs a result from analyze or load_results")
        return self.windows

    @property
    def scores(self) -> np.ndarray:
        """The calibrated score of each window."""
        if isinstance(self.windows, WindowTable):
            return self.windows.scores.copy()
        return np.array([window.calibrated_score for window in self.windows], dtype=np.float64)

    @property
    def mask(self) -> np.ndarray:
        """Whether each window is usable."""
        return self.scores >= self.threshold

    @property
    def channel_scores(self) -> np.ndarray:
        """The calibrated scores as (windows, channels)."""
        return self.table.columns["calibrated_score"].copy()
