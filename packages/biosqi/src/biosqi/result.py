"""What `analyze` returns."""

import datetime
from collections.abc import Sequence
from dataclasses import dataclass, field, fields
from typing import TYPE_CHECKING, Any

import numpy as np

from biocore import SignalType
from biosqi.views import masks
from biosqi.window_table import WindowResult, WindowTable

if TYPE_CHECKING:
    import pandas as pd
    from plotly.graph_objects import Figure


@dataclass(frozen=True, eq=False)
class AnalysisResult:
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
            isinstance(other, AnalysisResult)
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

    def sample_mask(self) -> np.ndarray:
        """Return which samples are usable, as bool (channels, samples).

        A sample is usable if a window that passes in its channel covers it, unless it is flat, clipped or missing.
        """
        return np.array(
            [
                masks.expand(masks.pieces(self, k), 0, self.n_samples)
                for k in range(len(self.channel_names))
            ]
        )

    def segments(
        self, *, min_seconds: float = 0.0, pad_seconds: float = 0.0, bridge_seconds: float = 0.0
    ) -> pd.DataFrame:
        """Return each channel's usable and unusable intervals, with their times, mean score and leading cause.

        Samples that no window judged form unusable intervals with the cause `not_assessed`. The options apply in the
        reverse of this order.

        Args:
            min_seconds: Usable intervals shorter than this become unusable.
            pad_seconds: Unusable intervals grow by this on each side.
            bridge_seconds: Unusable intervals up to this long between usable ones become usable, unless they hold flat,
                clipped, missing or unassessed samples.
        """
        from biosqi.views.segments import segments

        return segments(self, masks.Tidying(min_seconds, pad_seconds, bridge_seconds))

    def best_channel(self) -> pd.DataFrame:
        """Return intervals with the channel that scores best in each; `channel` is missing where none is usable."""
        from biosqi.views.segments import best_channel

        return best_channel(self)

    def summary(self) -> pd.DataFrame:
        """Return a row per channel: the usable share, the longest usable run in seconds, and the leading causes."""
        from biosqi.views.tables import summary

        return summary([self])

    def to_frame(self, *, indicators: bool = False) -> pd.DataFrame:
        """Return a row per window and channel; with `indicators`, also each indicator's quality."""
        from biosqi.views.tables import window_frame

        return window_frame([self], indicators)

    def plot(self) -> Figure:
        """Return a zoomable Plotly timeline of each channel's score and causes."""
        from biosqi.views.timeline import timeline

        return timeline([self])
