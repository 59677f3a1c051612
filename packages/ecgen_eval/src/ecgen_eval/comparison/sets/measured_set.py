"""One pass over a set, keeping what the checks need of each recording."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from biocore import progress
from biocore.dsp import bridge_gaps
from biocore.parallel import thread_map
from ecgen_eval.comparison.sets.beat_to_beat import beat_to_beat, stops_beating
from ecgen_eval.comparison.sets.common_format import COARSE_RATE, AlignedSet, coarse
from ecgen_eval.comparison.sets.lead_checks import lead_faults
from ecgen_eval.comparison.sets.measures import (
    CLINICAL,
    PLAUSIBLE,
    Measure,
    lead_measures,
    spectrum_measures,
    wave_heights,
)
from ecgen_eval.comparison.sets.sketches import sketch
from ecgen_eval.data.dataset import ECGDataset
from ecgen_eval.features.engine.measurement import Measurement
from ecgen_eval.features.engine.median_beat import median_beats
from ecgen_eval.features.extractor import FeatureExtractor

_HEIGHTS = ["qrs_height", "t_height"]


@dataclass(frozen=True, eq=False)
class MeasuredSet:
    """N recordings of one set.

    Attributes:
        aligned: Where to read their signals.
        measures: What the columns of `values` are.
        values: (N, measures).
        median_beats: (N, leads, samples) at `COARSE_RATE`.
        table: A row per recording, under its position in the dataset: its heights in mV, its
            faults, its `lead_faults` and its `beat_to_beat` columns.
        sketches: What the search for copies compares, if there is one.
        classes: A column per class: 1 or 0, or NaN for a recording with no label.
        embeddings: The caller's own (N, dimensions).
    """

    aligned: AlignedSet
    measures: tuple[Measure, ...]
    values: np.ndarray
    median_beats: np.ndarray
    table: pd.DataFrame
    sketches: np.ndarray | None = None
    classes: pd.DataFrame | None = None
    embeddings: np.ndarray | None = None

    def __len__(self) -> int:
        return len(self.values)

    @property
    def dataset(self) -> ECGDataset:
        """The recordings as they were given."""
        return self.aligned.dataset

    @property
    def records(self) -> np.ndarray:
        """Each row's position in the dataset."""
        return self.table.index.to_numpy()

    @cached_property
    def usable(self) -> MeasuredSet:
        """The recordings that can be measured, and beat to their end."""
        return self.select(~(self.table.unmeasurable | self.table.stops_beating).to_numpy())

    @property
    def class_names(self) -> list[str]:
        """The classes that its labels name."""
        return [] if self.classes is None else list(self.classes)

    def of_class(self, name: str) -> MeasuredSet:
        """Return the recordings that are labelled with a class."""
        if self.classes is None or name not in self.classes:
            return self.select(np.arange(0))
        return self.select(self.classes[name].to_numpy() == 1)

    def select(self, rows: np.ndarray) -> MeasuredSet:
        """Return some of the rows, without their sketches."""
        return MeasuredSet(
            self.aligned,
            self.measures,
            self.values[rows],
            self.median_beats[rows],
            self.table.iloc[rows],
            classes=None if self.classes is None else self.classes.iloc[rows],
            embeddings=None if self.embeddings is None else self.embeddings[rows],
        )

    def with_first_measures(self, count: int) -> MeasuredSet:
        """Return the set with only its first so many measures."""
        return replace(self, measures=self.measures[:count], values=self.values[:, :count])

    def scaled(self, gain: float) -> MeasuredSet:
        """Return what the same recordings would give at another gain."""
        gains = [gain if measure.unit == "mV" else 1 for measure in self.measures]
        return replace(
            self,
            aligned=replace(self.aligned, gain=self.aligned.gain * gain),
            values=self.values * gains,
            median_beats=self.median_beats * np.float32(gain),
            table=self.table.assign(**self.table[_HEIGHTS] * gain),
        )


def measure_set(aligned: AlignedSet, *, with_sketches: bool, n_jobs: int | None) -> MeasuredSet:
    """Measure every recording, a batch at a time."""

    def measure(records: np.ndarray) -> list[MeasuredSet]:
        return list(_measure(aligned, records, with_sketches))

    parts = []
    for more in thread_map(measure, aligned.batches(), n_jobs):
        parts += more
        progress.report("measuring", parts[-1].records[-1] + 1, len(aligned))
    sketches = [part.sketches for part in parts if part.sketches is not None]
    return MeasuredSet(
        aligned,
        parts[0].measures,
        np.concatenate([part.values for part in parts]),
        np.concatenate([part.median_beats for part in parts]),
        pd.concat([part.table for part in parts]),
        np.concatenate(sketches) if sketches else None,
    )


def comparable_values(sets: Sequence[MeasuredSet]) -> list[np.ndarray]:
    """Return each set's `values`, with the axes unwrapped around the first set's mean direction."""
    is_angle = np.array([measure.unit == "deg" for measure in sets[0].measures])
    directions = np.exp(1j * np.radians(sets[0].values[:, is_angle]))
    centre = np.angle(np.nansum(directions, axis=0), deg=True)
    unwrapped = [measured.values.copy() for measured in sets]
    for values in unwrapped:
        values[:, is_angle] = (values[:, is_angle] - centre + 180) % 360 - 180 + centre
    return unwrapped


def filled(values: np.ndarray, reference: np.ndarray) -> np.ndarray:
    """Return `values` with NaN replaced by the median of the reference's column, or else by 0."""
    usual = pd.DataFrame(reference).median().fillna(0).to_numpy()
    return np.where(np.isfinite(values), values, usual)


def _measure(
    aligned: AlignedSet, records: np.ndarray, with_sketches: bool
) -> Iterator[MeasuredSet]:
    common = aligned.common
    whole = ECGDataset(aligned.read(records), common.leads, common.fs)
    seconds = np.minimum(aligned.dataset.lengths[records] / aligned.dataset.fs, common.seconds)
    for rows, batch, features in FeatureExtractor(features=list(CLINICAL), n_jobs=1).steps(whole):
        block = whole.read(rows, 0, whole.n_timepoints)
        gapless = bridge_gaps(block)
        slow = coarse(gapless, common.fs)
        beats = median_beats(block, batch.beats.select(batch.is_dominant), common.fs, COARSE_RATE)
        values = {measure: features.summary[column] for column, measure in CLINICAL.items()}
        values.update(lead_measures(batch, beats))
        values.update(spectrum_measures(gapless, common))
        columns = {
            **_heights(batch),
            **_faults(batch, features.summary),
            "stops_beating": stops_beating(batch, seconds[rows]),
            **lead_faults(slow, common.leads),
            **beat_to_beat(batch, slow),
        }
        yield MeasuredSet(
            aligned,
            tuple(values),
            np.column_stack(list(values.values())),
            beats.astype(np.float32),
            pd.DataFrame(columns, index=records[rows]),
            sketch(slow) if with_sketches else None,
        )


def _heights(batch: Measurement) -> dict[str, np.ndarray]:
    """The mean over the leads that could be read."""
    t_heights = np.abs(wave_heights(batch.typical_amplitudes)["T"])
    means = (np.ma.masked_invalid(each).mean(axis=1) for each in (batch.qrs_heights, t_heights))
    return {name: mean.filled(np.nan) for name, mean in zip(_HEIGHTS, means, strict=True)}


def _faults(batch: Measurement, summary: dict[str, np.ndarray]) -> dict[str, np.ndarray]:
    basics = np.array([summary[column] for column in PLAUSIBLE])
    least, most = np.array(list(PLAUSIBLE.values())).T[:, :, None]
    is_measurable = np.isfinite(basics).all(axis=0)
    return {
        "unmeasurable": ~is_measurable,
        "implausible": ((basics < least) | (basics > most)).any(axis=0),
        "no_p_waves": is_measurable & np.isnan(summary["pr_interval_ms"]),
        "has_dead_lead": is_measurable & ~batch.usable_leads.all(axis=1),
    }
