"""The summary and beat tables of a measured batch, as columns."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache

import numpy as np

from biocore.errors import describe
from ecgen_eval.features.beats import WAVE_KEYS
from ecgen_eval.features.engine.measurement import REASONS, Measurement, Why
from ecgen_eval.features.groups.base import BatchGroup, FeatureGroup, RecordingContext
from ecgen_eval.features.groups.registry import Selection

Columns = dict[str, np.ndarray]
POINT_COLUMNS = tuple(
    key.removeprefix("ECG_").removesuffix("s").lower() + "_sample" for key in WAVE_KEYS
)


@dataclass
class Features:
    """A batch's columns: per recording (N,), per beat (B,) and per lead (N, L), and each recording's reasons."""

    summary: Columns = field(default_factory=dict)
    per_beat: Columns = field(default_factory=dict)
    per_lead: Columns = field(default_factory=dict)
    reasons: defaultdict[int, list[str]] = field(default_factory=lambda: defaultdict(list))


def compute_features(
    batch: Measurement,
    selection: Selection,
    context: Callable[[int], RecordingContext],
    with_beats: bool,
) -> Features:
    """Run the selected groups. `context` supplies one recording at a time for the groups that users wrote."""
    features, whys, layout = Features(), [], []
    own_groups = [(group, columns) for group, columns in selection if not is_batched(group)]
    for group, columns in selection:
        if isinstance(group, BatchGroup) and is_batched(group):
            summary = _only(group.summarise(batch), columns)
            features.summary |= {column: values for column, (values, _) in summary.items()}
            whys += [why for _, why in summary.values()]
            layout.append((group.name, tuple(summary)))
            if with_beats:
                features.per_beat |= _only(group.beat_columns(batch), columns)
                features.per_lead |= _only(group.lead_columns(batch), columns)
        else:
            features.summary |= {
                column: np.full(len(batch.in_mv), np.nan) for column in columns or group.columns
            }
    if whys:
        codes = np.empty((len(whys), len(batch.in_mv)), np.uint8)
        for row, why in zip(codes, whys, strict=True):
            row[:] = why
        codes *= np.isnan([features.summary[column] for _, columns in layout for column in columns])
        for record in np.flatnonzero(codes.any(axis=0)).tolist():
            features.reasons[record].append(_explain(codes[:, record].tobytes(), tuple(layout)))
    for record in range(len(batch.in_mv)) if own_groups else ():
        shared = context(record)
        for group, columns in own_groups:
            _run_own_group(group, columns, shared, batch, record, features, with_beats)
    features.reasons.update({record: [problem] for record, problem in batch.problems.items()})
    return features


def is_batched(group: FeatureGroup) -> bool:
    """Return whether a group is built in, and not a subclass with its own `compute`."""
    return all(
        getattr(type(group), name) is getattr(BatchGroup, name)
        for name in ("compute", "per_beat", "per_lead")
    )


def summary_columns(batch: Measurement, features: Features, records: np.ndarray) -> Columns:
    """Return a row per recording."""
    reasons = np.full(len(records), "", object)
    for record, own in features.reasons.items():
        reasons[record] = "; ".join(own)
    counts = {"n_beats": batch.beats.counts, "n_usable_leads": batch.usable_leads.sum(axis=1)}
    return {"sample_idx": records, **features.summary, **counts, "reason": reasons}


def beat_columns(
    batch: Measurement, features: Features, records: np.ndarray, with_points: bool
) -> Columns:
    """Return a row per beat and lead; `lead` holds positions."""
    beats, n_leads, record = batch.beats, len(batch.lead_names), batch.beats.record
    keys = {
        "sample_idx": records[record],
        "beat_idx": np.arange(len(record)) - beats.offsets[record],
    }
    points = dict(zip(POINT_COLUMNS, beats.points, strict=True)) if with_points else {}
    per_beat = {"r_sample": beats.rpeaks, "rr_ms": batch.rr_ms, **points, **features.per_beat}
    return {
        **{column: np.repeat(values, n_leads) for column, values in keys.items()},
        "lead": np.tile(np.arange(n_leads), len(record)),
        **{column: np.repeat(values, n_leads) for column, values in per_beat.items()},
        **{column: values[record].ravel() for column, values in features.per_lead.items()},
    }


def _only(values: Mapping, columns: Sequence[str] | None) -> dict:
    return (
        dict(values)
        if columns is None
        else {column: values[column] for column in columns if column in values}
    )


def _run_own_group(
    group: FeatureGroup,
    columns: Sequence[str] | None,
    context: RecordingContext,
    batch: Measurement,
    record: int,
    features: Features,
    with_beats: bool,
) -> None:
    n, beats = len(batch.in_mv), slice(*batch.beats.offsets[record : record + 2])

    def store(
        into: Columns, values: Mapping | None, shape: tuple[int, ...], where: int | slice
    ) -> None:
        for column, value in _only(values or {}, columns).items():
            if column not in into:
                into[column] = np.full(shape, np.nan)
            into[column][where] = value

    try:
        store(features.summary, values := group.compute(context), (n,), record)
        if with_beats:
            store(features.per_beat, group.per_beat(context), batch.beats.rpeaks.shape, beats)
            store(features.per_lead, group.per_lead(context), (n, len(batch.lead_names)), record)
    except Exception as error:
        features.reasons[record].append(f"{group.name} failed: {describe(error)}")
        return
    if gone := [
        column
        for column in columns or dict.fromkeys([*group.columns, *values])
        if np.isnan(features.summary[column][record])
    ]:
        features.reasons[record].append(f"not measured by {group.name} ({', '.join(gone)})")


@lru_cache(maxsize=1024)
def _explain(codes: bytes, layout: tuple[tuple[str, tuple[str, ...]], ...]) -> str:
    """Each reason with the columns that it explains. A whole group goes by its name, and a lead's columns as `*_V1`."""
    each, explained = iter(codes), defaultdict(list)
    for name, columns in layout:
        whys = {column: next(each) for column in columns}
        families = {name: columns} if len(columns) > 1 else {}
        if len(columns) > 12:
            families |= {
                f"*_{column.rpartition('_')[2]}": tuple(
                    c for c in columns if c.endswith(f"_{column.rpartition('_')[2]}")
                )
                for column in columns
            }
            families |= {
                f"{column.rpartition('_')[0]}_*": tuple(
                    c for c in columns if c.startswith(column.rpartition("_")[0])
                )
                for column in columns
            }
        for label, members in (families | {column: (column,) for column in columns}).items():
            if len(found := {whys[member] for member in members if member in whys}) == 1 and (
                code := found.pop()
            ):
                explained[code].append(label)
                whys = {column: why for column, why in whys.items() if column not in members}
    return "; ".join(
        f"{REASONS[Why(code)]} ({', '.join(labels)})" for code, labels in explained.items()
    )
