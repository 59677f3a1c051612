"""What a feature group is."""

import inspect
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from ecgen_eval.features.beats import Beats, Waves
from ecgen_eval.features.engine.amplitudes import measure_levels
from ecgen_eval.features.engine.measurement import Measurement

Summary = dict[
    str, tuple[np.ndarray, Any]
]  # per column: (N,) values, and a `Why` for where they are NaN


@dataclass
class RecordingContext:
    """One delineated recording, as a group sees it.

    Attributes:
        recording: (leads, samples), mV.
        lead_names: One per lead.
        fs: Hz.
        primary_lead_idx: The lead for intervals.
        rpeaks: Samples.
        waves: As `DelineationBackend.delineate` returns them.
        cache: Shared by the groups while they work on this recording.
    """

    recording: np.ndarray
    lead_names: Sequence[str]
    fs: float
    primary_lead_idx: int
    rpeaks: np.ndarray
    waves: Waves | None
    cache: dict[Any, Any] = field(default_factory=dict)

    @property
    def primary_signal(self) -> np.ndarray:
        """The primary lead's samples."""
        return self.recording[self.primary_lead_idx]

    @property
    def n_beats(self) -> int:
        """The number of beats."""
        return len(self.rpeaks)


class FeatureGroup:
    """Features that are computed together. Subclass it, set the attributes and implement `compute`."""

    name: str = ""
    columns: Sequence[str] = ()
    description: str = ""

    def compute(self, ctx: RecordingContext) -> Mapping[str, float]:
        """Return the recording's value for each column; NaN for what cannot be measured."""
        raise NotImplementedError

    def per_beat(self, ctx: RecordingContext) -> Mapping[str, np.ndarray]:
        """Return arrays of one value per beat, for the beat table."""
        return {}

    def per_lead(self, ctx: RecordingContext) -> Mapping[str, np.ndarray]:
        """Return arrays of one value per lead, for the beat table."""
        return {}


class FunctionFeatureGroup(FeatureGroup):
    """A group made from `func(ctx) -> {column: value}`. The description defaults to the docstring's first line."""

    def __init__(
        self,
        name: str,
        func: Callable[[RecordingContext], Mapping[str, float]],
        columns: Iterable[str] | None = None,
        description: str = "",
    ) -> None:
        self.name, self.func, self.columns = (
            name,
            func,
            (columns,) if isinstance(columns, str) else tuple(columns or ()),
        )
        self.description = (
            description or (inspect.getdoc(getattr(func, "func", func)) or "").partition("\n")[0]
        )

    def compute(self, ctx: RecordingContext) -> Mapping[str, float]:
        """Call the function."""
        return self.func(ctx)


class BatchGroup(FeatureGroup):
    """A built-in group, computed for many recordings at once. One recording is a batch of one."""

    needs_levels = False

    def summarise(self, batch: Measurement) -> Summary:
        """Return the summary columns."""
        raise NotImplementedError

    def beat_columns(self, batch: Measurement) -> dict[str, np.ndarray]:
        """Return (beats,) arrays."""
        return {}

    def lead_columns(self, batch: Measurement) -> dict[str, np.ndarray]:
        """Return (N, leads) arrays."""
        return {}

    def compute(self, ctx: RecordingContext) -> dict[str, float]:
        """See `FeatureGroup.compute`."""
        return {
            column: float(values[0])
            for column, (values, _) in self.summarise(_batch_of_one(ctx)).items()
        }

    def per_beat(self, ctx: RecordingContext) -> dict[str, np.ndarray]:
        """See `FeatureGroup.per_beat`."""
        return self.beat_columns(_batch_of_one(ctx))

    def per_lead(self, ctx: RecordingContext) -> dict[str, np.ndarray]:
        """See `FeatureGroup.per_lead`."""
        return {
            column: values[0] for column, values in self.lead_columns(_batch_of_one(ctx)).items()
        }


def _batch_of_one(ctx: RecordingContext) -> Measurement:
    recordings = np.require(np.atleast_2d(ctx.recording)[None], np.float64, ["C", "W"])
    beats = Beats.of_one(ctx.rpeaks, ctx.waves, recordings.shape[1])
    if len((readable := beats.respecting_gaps(recordings, ctx.fs)).rpeaks) == ctx.n_beats:
        beats = readable
    else:  # the caller's beats stand, even inside a gap, but no interval touches one
        beats.unbroken[:] = np.isin(beats.rpeaks, readable.rpeaks[readable.unbroken])
    return Measurement(
        beats, measure_levels(recordings, beats, ctx.fs), ctx.lead_names, ctx.fs, np.ones(1, bool)
    )
