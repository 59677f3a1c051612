"""Running the selected groups on a measured batch."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TypeGuard

import numpy as np

from biocore.errors import describe
from ecgen_eval.features.engine.measurement import Measurement
from ecgen_eval.features.extractor.explanations import explain
from ecgen_eval.features.groups.base import BatchGroup, FeatureGroup, RecordingContext, Summary
from ecgen_eval.features.groups.registry import Selection

type Columns = dict[str, np.ndarray]


@dataclass
class Features:
    """What the groups computed for N recordings with B beats and L leads.

    Attributes:
        summary: (N,) arrays.
        per_beat: (B,) or (B, L) arrays.
        per_lead: (N, L) arrays, from users' groups.
        reasons: By recording, why values are missing.
    """

    summary: Columns = field(default_factory=dict)
    per_beat: Columns = field(default_factory=dict)
    per_lead: Columns = field(default_factory=dict)
    reasons: defaultdict[int, list[str]] = field(default_factory=lambda: defaultdict(list))


def compute_features(
    batch: Measurement,
    selection: Selection,
    context_of: Callable[[int], RecordingContext],
    with_beats: bool,
) -> Features:
    """Run the selected groups. `context_of` gives one recording at a time, for users' groups."""
    features = Features()
    summaries: dict[str, Summary] = {}
    users_groups: Selection = []
    for group, columns in selection:
        if _is_built_in(group):
            summary = _only(columns, group.summarise(batch))
            summaries[group.name] = summaries.get(group.name, {}) | summary
            features.summary |= {name: column.values for name, column in summary.items()}
            if with_beats:
                features.per_beat |= _only(columns, group.beat_columns(batch))
        else:
            users_groups.append((group, columns))
            for name in columns or group.columns:
                features.summary[name] = np.full(len(batch), np.nan)
    for record, reason in explain(summaries, len(batch)).items():
        features.reasons[record].append(reason)
    if users_groups:
        for record in range(len(batch)):
            runner = _UsersGroups(batch, record, context_of(record), features, with_beats)
            for group, columns in users_groups:
                runner.run(group, columns)
    for record, problem in batch.problems.items():
        features.reasons[record] = [problem]
    return features


def _is_built_in(group: FeatureGroup) -> TypeGuard[BatchGroup]:
    """A subclass with its own `compute`, `per_beat` or `per_lead` is a user's group."""
    methods = ("compute", "per_beat", "per_lead")
    return all(getattr(type(group), name) is getattr(BatchGroup, name) for name in methods)


def _only[T](columns: Sequence[str] | None, values: Mapping[str, T]) -> dict[str, T]:
    if columns is None:
        return dict(values)
    return {name: values[name] for name in columns if name in values}


@dataclass(frozen=True)
class _UsersGroups:
    """Runs users' groups on one recording, and stores their values among the batch's."""

    batch: Measurement
    record: int
    context: RecordingContext
    features: Features
    with_beats: bool

    def run(self, group: FeatureGroup, columns: Sequence[str] | None) -> None:
        """Whatever the group raises becomes this recording's reason."""
        reasons = self.features.reasons
        try:
            computed = self._compute(group, columns)
        except Exception as error:
            reasons[self.record].append(f"{group.name} failed: {describe(error)}")
            return
        expected = columns or dict.fromkeys([*group.columns, *computed])
        missing = [name for name in expected if np.isnan(self.features.summary[name][self.record])]
        if missing:
            reasons[self.record].append(f"not measured by {group.name} ({', '.join(missing)})")

    def _compute(self, group: FeatureGroup, columns: Sequence[str] | None) -> list[str]:
        beats = self.batch.beats
        values = _only(columns, group.compute(self.context) or {})
        _store(values, self.features.summary, (len(self.batch),), self.record)
        if self.with_beats:
            per_beat = _only(columns, group.per_beat(self.context) or {})
            _store(per_beat, self.features.per_beat, beats.rpeaks.shape, beats.rows(self.record))
            per_lead = _only(columns, group.per_lead(self.context) or {})
            shape = (len(self.batch), len(self.batch.lead_names))
            _store(per_lead, self.features.per_lead, shape, self.record)
        return list(values)


def _store(values: Mapping, into: Columns, shape: tuple[int, ...], where: int | slice) -> None:
    for name, value in values.items():
        if name not in into:
            into[name] = np.full(shape, np.nan)
        into[name][where] = value
