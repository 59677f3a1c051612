"""The verdicts on a run of windows, kept as arrays and turned into objects only when asked."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields, replace
from functools import cached_property
from typing import Any

import numpy as np

from biocore import SignalType
from biocore.intervals import Spans
from biosqi.attribution import attribute_artifacts, worst_first
from biosqi.causes import CAUSES
from biosqi.fusion import FusionModel
from biosqi.indicators.indicator import IndicatorResult
from biosqi.indicators.registry import indicator_results

AGGREGATES = ("median", "worst", "best")
VERDICT_COLUMNS = ("score", "calibrated_score", "vetoed", "cause")


@dataclass(frozen=True)
class ChannelResult:
    """One channel in one window. `score` is the raw one; `cause` is `None` when it is usable.

    >>> from biosqi import analyze
    >>> result = analyze([0.0] * 2500, sample_rate=250, channel_names=["II"])
    >>> (channel,) = result.windows[0].channels
    >>> channel.channel, channel.calibrated_score, channel.cause
    ('II', 0.0, 'flat_line')
    """

    channel: str
    score: float
    calibrated_score: float
    indicators: Sequence[IndicatorResult]
    artifacts: Mapping[str, float]
    usable: bool = True
    cause: str | None = None


@dataclass(frozen=True)
class WindowResult:
    """One window: scores aggregated over its channels, and each artifact's worst severity in them.

    `start` and `stop` count samples.

    >>> from biocore.simulation import simulate_ppg
    >>> from biosqi import analyze
    >>> window = analyze(simulate_ppg(30, 64)).windows[1]
    >>> window.start_seconds, window.stop_seconds, window.usable
    (5.0, 15.0, True)
    """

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
    """A sequence of `WindowResult`, for channels of one type.

    Attributes:
        bounds: Each window's index, start and stop, int64 (windows, 3).
        columns: The verdict's and the indicators' numbers, each float64 (windows, channels).
            `cause` holds the likeliest cause even where the window passes.
    """

    bounds: np.ndarray
    columns: Mapping[str, np.ndarray]
    channel_names: tuple[str, ...]
    signal_type: SignalType
    sample_rate: float
    model: FusionModel
    threshold: float
    aggregate: str

    @property
    def spans(self) -> Spans:
        """Each window's start and stop, in samples."""
        return self.bounds[:, 1:]

    @property
    def centres(self) -> np.ndarray:
        """Each window's middle, in samples."""
        return self.spans.mean(axis=1)

    @cached_property
    def scores(self) -> np.ndarray:
        """The calibrated score of each window."""
        return self._over_channels(self.columns["calibrated_score"])

    @property
    def causes(self) -> np.ndarray:
        """Each window and channel's index into `CAUSES`, which is 0 where it passes."""
        passes = self.columns["calibrated_score"] >= self.threshold
        return np.where(passes, 0, self.columns["cause"]).astype(np.intp)

    def nearest(self, samples: np.ndarray) -> np.ndarray:
        """Return the position of the window whose centre is nearest to each of `samples`."""
        centres = self.centres
        return np.searchsorted((centres[:-1] + centres[1:]) / 2, samples)

    def select(self, rows: slice) -> WindowTable:
        """Return some of the windows as a table."""
        columns = {key: column[rows] for key, column in self.columns.items()}
        return replace(self, bounds=self.bounds[rows], columns=columns)

    def channel(self, window: int, channel: int) -> ChannelResult:
        """Build one channel's result in one window, both given by position."""
        row = {key: column.item(window, channel) for key, column in self.columns.items()}
        indicators = indicator_results(row)
        usable = row["calibrated_score"] >= self.threshold
        return ChannelResult(
            channel=self.channel_names[channel],
            score=row["score"],
            calibrated_score=row["calibrated_score"],
            indicators=indicators,
            artifacts=attribute_artifacts(indicators, self.model),
            usable=usable,
            cause=None if usable else CAUSES[int(row["cause"])],
        )

    def __len__(self) -> int:
        return len(self.bounds)

    def __getitem__(self, position: Any) -> Any:
        if isinstance(position, slice):
            return tuple(self[k] for k in range(len(self))[position])
        index, start, stop = self.bounds[position].tolist()
        channels = tuple(self.channel(position, k) for k in range(len(self.channel_names)))
        calibrated_score = float(self.scores[position])
        return WindowResult(
            index=index,
            start=start,
            stop=stop,
            start_seconds=start / self.sample_rate,
            stop_seconds=stop / self.sample_rate,
            score=float(self._over_channels(self.columns["score"][position])),
            calibrated_score=calibrated_score,
            usable=calibrated_score >= self.threshold,
            channels=channels,
            artifacts=_worst_artifacts(channels),
        )

    def __eq__(self, other: object) -> bool:
        if isinstance(other, WindowTable):
            return same_fields(self, other)
        return isinstance(other, Sequence) and tuple(self) == tuple(other)

    def __repr__(self) -> str:
        return f"<{len(self)} windows of {len(self.channel_names)} channels>"

    def _over_channels(self, scores: np.ndarray) -> np.ndarray:
        if self.aggregate == "worst":
            return scores.min(axis=-1)
        if self.aggregate == "best":
            return scores.max(axis=-1)
        # `np.median` takes ten times as long on one window: a twentieth of its whole analysis.
        ranked = np.sort(scores, axis=-1)
        count = scores.shape[-1]
        return (ranked[..., (count - 1) // 2] + ranked[..., count // 2]) / 2


def same_fields(first: Any, second: Any) -> bool:
    """Return whether two dataclasses are equal, where fields may be arrays or dicts of them."""
    return type(first) is type(second) and all(
        _same(getattr(first, field.name), getattr(second, field.name)) for field in fields(first)
    )


def _same(first: Any, second: Any) -> bool:
    if isinstance(first, np.ndarray):
        return np.array_equal(first, second, equal_nan=True)
    if isinstance(first, dict):
        return first.keys() == second.keys() and all(_same(first[k], second[k]) for k in first)
    return bool(first == second)


def _worst_artifacts(channels: Sequence[ChannelResult]) -> dict[str, float]:
    worst: dict[str, float] = {}
    for channel in channels:
        for name, severity in channel.artifacts.items():
            worst[name] = max(severity, worst.get(name, 0.0))
    return worst_first(worst)
