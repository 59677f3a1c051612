"""What `analyze` returns."""

import datetime
from collections.abc import Sequence
from dataclasses import dataclass, field, fields
from typing import TYPE_CHECKING, Any

import numpy as np

from biocore import SignalType
from biosqi.result import masks
from biosqi.result.verdicts import Verdicts
from biosqi.window_table import WindowResult, WindowTable

if TYPE_CHECKING:
    import pandas as pd
    from plotly.graph_objects import Figure


class AnalysisResult(Verdicts):
    """The verdicts on one recording, as masks, segments and tables."""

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
        from biosqi.result.segments import segments

        return segments(self, masks.Tidying(min_seconds, pad_seconds, bridge_seconds))

    def best_channel(self) -> pd.DataFrame:
        """Return intervals with the channel that scores best in each; `channel` is missing where none is usable."""
        from biosqi.result.segments import best_channel

        return best_channel(self)

    def summary(self) -> pd.DataFrame:
        """Return a row per channel: the usable share, the longest usable run in seconds, and the leading causes."""
        from biosqi.result.tables import summary

        return summary([self])

    def to_frame(self, *, indicators: bool = False) -> pd.DataFrame:
        """Return a row per window and channel; with `indicators`, also each indicator's quality."""
        from biosqi.result.tables import window_frame

        return window_frame([self], indicators)

    def plot(self) -> Figure:
        """Return a zoomable Plotly timeline of each channel's score and causes."""
        from biosqi.result.timeline import timeline

        return timeline([self])
