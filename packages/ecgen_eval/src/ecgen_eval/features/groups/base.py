"""What a feature group is."""

import inspect
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from ecgen_eval.data.dataset import ECGDataset
from ecgen_eval.features.backends import NativeBackend
from ecgen_eval.features.beats import Beats, Waves
from ecgen_eval.features.engine.measurement import Measurement
from ecgen_eval.features.engine.pipeline import Pipeline
from ecgen_eval.features.engine.settings import Settings
from ecgen_eval.features.supplied.annotation import Annotation, class_codes
from ecgen_eval.features.supplied.source import OnePerRecording
from ecgen_eval.features.utils import as_leads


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
        beat_classes: A letter per beat: N, S, V, F or Q. A built-in group finds them if `None`.
        species: Whose heart it is.

    >>> context = RecordingContext(np.zeros((1, 900)), ["II"], 300, 0, np.array([150, 450]), None)
    >>> context.n_beats, context.primary_signal.shape
    (2, (900,))
    """

    recording: np.ndarray
    lead_names: Sequence[str]
    fs: float
    primary_lead_idx: int
    rpeaks: np.ndarray
    waves: Waves | None
    cache: dict[Any, Any] = field(default_factory=dict)
    beat_classes: np.ndarray | None = None
    species: str = "human"

    @property
    def primary_signal(self) -> np.ndarray:
        """The primary lead's samples."""
        return self.recording[self.primary_lead_idx]

    @property
    def n_beats(self) -> int:
        """The number of beats."""
        return len(self.rpeaks)


class FeatureGroup:
    """Features that are computed together. Subclass it, set the attributes and write `compute`.

    Attributes:
        name: Its name in the registry.
        columns: The keys that `compute` returns.
        description: One line.

    >>> class Count(FeatureGroup):
    ...     name = "count"
    ...     columns = ("beats",)
    ...
    ...     def compute(self, ctx):
    ...         return {"beats": ctx.n_beats}
    >>> Count().compute(RecordingContext(np.zeros((1, 900)), ["II"], 300, 0, [150, 450], None))
    {'beats': 2}
    """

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
    """A group made from a function.

    Args:
        name: The group's name.
        func: Takes a `RecordingContext` and returns {column: value}.
        columns: The keys that it returns.
        description: One line; by default the first of the function's docstring.

    >>> FunctionFeatureGroup("count", lambda ctx: {"beats": ctx.n_beats}, "beats").columns
    ('beats',)
    """

    def __init__(
        self,
        name: str,
        func: Callable[[RecordingContext], Mapping[str, float]],
        columns: Iterable[str] | None = None,
        description: str = "",
    ) -> None:
        self.name = name
        self.func = func
        self.columns = (columns,) if isinstance(columns, str) else tuple(columns or ())
        docstring = inspect.getdoc(without_partial(func)) or ""
        self.description = description or docstring.partition("\n")[0]

    def compute(self, ctx: RecordingContext) -> Mapping[str, float]:
        """Call the function."""
        return self.func(ctx)


def without_partial(function: Callable[..., Any]) -> Callable[..., Any]:
    """Return the function inside a `functools.partial`, or else the function itself."""
    return getattr(function, "func", function)


class Column(NamedTuple):
    """A summary column: a value per recording, and one `Why` or one each for where it is NaN."""

    values: np.ndarray
    why: int | np.ndarray


type Summary = dict[str, Column]


class BatchGroup(FeatureGroup):
    """A built-in group, computed for many recordings at once. One recording is a batch of one."""

    def summarise(self, batch: Measurement) -> Summary:
        """Return the summary columns."""
        raise NotImplementedError

    def beat_columns(self, batch: Measurement) -> dict[str, np.ndarray]:
        """Return each beat's own values, as (beats,) or (beats, leads)."""
        return {}

    def compute(self, ctx: RecordingContext) -> dict[str, float]:
        """See `FeatureGroup.compute`."""
        return self.values_of_one(measure_context(ctx))

    def values_of_one(self, batch: Measurement) -> dict[str, float]:
        """Return the summary of a batch of one recording."""
        return {name: float(column.values[0]) for name, column in self.summarise(batch).items()}

    def per_beat(self, ctx: RecordingContext) -> dict[str, np.ndarray]:
        """See `FeatureGroup.per_beat`."""
        batch = measure_context(ctx)
        was_measured = np.isin(np.rint(ctx.rpeaks), batch.beats.rpeaks)  # not inside a gap
        columns = {}
        for name, values in self.beat_columns(batch).items():
            if values.ndim == 1:
                columns[name] = np.full(ctx.n_beats, np.nan)
                columns[name][was_measured] = values
        return columns

    def per_lead(self, ctx: RecordingContext) -> dict[str, np.ndarray]:
        """Return each lead's median over the dominant beats."""
        batch = measure_context(ctx)
        columns = self.beat_columns(batch).items()
        return {name: batch.typical(values)[0] for name, values in columns if values.ndim == 2}


def measure_context(ctx: RecordingContext) -> Measurement:
    """Measure the recording at the context's beats and waves."""
    beats = Beats.of_one(ctx.rpeaks, ctx.waves)
    leads = as_leads(ctx.recording)
    if beats.rpeaks.max(initial=0) >= leads.shape[1]:  # a stand-in, from one who has only beats
        leads = np.zeros((len(leads), beats.rpeaks.max(initial=0) + round(ctx.fs)))
    dataset = ECGDataset(leads[None], ctx.lead_names, ctx.fs)
    annotation = Annotation(beats, class_codes(ctx.beat_classes, ctx.n_beats), needs_waves=False)
    source = OnePerRecording("rpeaks", [annotation], lambda item, *_: item)
    settings = Settings(species=ctx.species, annotations=source)
    pipeline = Pipeline(dataset, NativeBackend(), ctx.primary_lead_idx, settings)
    return pipeline.measure(np.zeros(1, np.int64))
