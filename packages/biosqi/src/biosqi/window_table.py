"""The verdicts on a run of windows, kept as arrays and turned into objects only when asked."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from biosqi.attribution import attribute_artifacts, worst_first
from biosqi.causes import CAUSES
from biosqi.fusion import FusionModel
from biosqi.indicators.indicator import IndicatorResult
from biosqi.indicators.registry import indicator_results

AGGREGATES = ("median", "worst", "best")


@dataclass(frozen=True)
class ChannelResult:
    """One channel in one window. `score` is the raw one; `cause` is `None` when it is usable."""

    channel: str
    score: float
    calibrated_score: float
    indicators: Sequence[IndicatorResult]
    artifacts: Mapping[str, float]
    usable: bool = True
    cause: str | None = None


@dataclass(frozen=True)
class WindowResult:
    """One window: scores aggregated over its channels, and each artifact's severity in the worst of them."""

    index: int
    start: int
    stop: int
    start_seconds: float
    stop_seconds: float
    score: float
    calibrated_score: float
    usable: bool
    channels: Sequence[ChannelResult]
    artifacts: Mapping[str, float]


@dataclass(frozen=True, eq=False, repr=False)
class WindowTable(Sequence[WindowResult]):
    """A sequence of `WindowResult`.

    Attributes:
        bounds: Each window's index, start and stop, int64 (windows, 3).
        columns: The numbers of `verdict.judge`, each float64 (windows, channels).
    """

    bounds: np.ndarray
    columns: Mapping[str, np.ndarray]
    channel_names: tuple[str, ...]
    sample_rate: float
    model: FusionModel
    threshold: float
    aggregate: str

    @cached_property
    def scores(self) -> np.ndarray:
        """The calibrated score of each window."""
        return self._over_channels(self.columns["calibrated_score"])

    def __len__(self) -> int:
        return len(self.bounds)

    def __getitem__(self, at: Any) -> Any:
        if isinstance(at, slice):
            return tuple(self[i] for i in range(len(self))[at])
        index, start, stop = self.bounds[at].tolist()
        channels = tuple(self.channel(at, channel) for channel in range(len(self.channel_names)))
        artifacts: dict[str, float] = {}
        for channel in channels:
            artifacts |= {
                name: max(severity, artifacts.get(name, 0.0))
                for name, severity in channel.artifacts.items()
            }
        raw, score = float(self._over_channels(self.columns["score"][at])), float(self.scores[at])
        seconds = start / self.sample_rate, stop / self.sample_rate
        return WindowResult(
            index,
            start,
            stop,
            *seconds,
            raw,
            score,
            score >= self.threshold,
            channels,
            worst_first(artifacts),
        )

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, WindowTable):
            return (
                isinstance(other, Sequence)
                and len(self) == len(other)
                and tuple(self) == tuple(other)
            )
        return (
            all(
                getattr(self, name) == getattr(other, name)
                for name in ("channel_names", "sample_rate", "model", "threshold", "aggregate")
            )
            and np.array_equal(self.bounds, other.bounds)
            and self.columns.keys() == other.columns.keys()
            and all(
                np.array_equal(column, other.columns[key], equal_nan=True)
                for key, column in self.columns.items()
            )
        )

    def __repr__(self) -> str:
        return f"<{len(self)} windows of {len(self.channel_names)} channels>"

    def channel(self, window: int, channel: int) -> ChannelResult:
        """Build one channel's result in one window."""
        row = {key: column.item(window, channel) for key, column in self.columns.items()}
        indicators, score = indicator_results(row), row["calibrated_score"]
        artifacts = attribute_artifacts(indicators, self.model)
        name, cause = self.channel_names[channel], CAUSES[int(row["cause"])]
        return ChannelResult(
            name, row["score"], score, indicators, artifacts, score >= self.threshold, cause
        )

    def _over_channels(self, scores: np.ndarray) -> np.ndarray:
        ranked, n = np.sort(scores, axis=-1), scores.shape[-1]
        if self.aggregate == "median":
            return (ranked[..., (n - 1) // 2] + ranked[..., n // 2]) / 2
        return ranked[..., 0 if self.aggregate == "worst" else -1]
