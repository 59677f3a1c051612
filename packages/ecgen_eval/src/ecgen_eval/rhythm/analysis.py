"""`analyze_rhythm` and its result."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property, partial
from typing import Any

import pandas as pd

from biocore.errors import InputError
from ecgen_eval.data.convert import ECGSource, as_dataset
from ecgen_eval.features.beats import WAVE_KEYS, Waves
from ecgen_eval.features.engine.measurement import Measurement
from ecgen_eval.features.extractor import FeatureExtractor
from ecgen_eval.rhythm.clock import with_clock_times
from ecgen_eval.rhythm.summary import summary_columns
from ecgen_eval.rhythm.tables import Columns, beat_columns, episode_columns, trend_columns


@dataclass(eq=False)
class Rhythm:
    """What `analyze_rhythm` found. Each table is built when it is first asked for.

    `sample_idx` is a recording's position in the dataset, and times are seconds from its start.

    Attributes:
        measurement: The beats and episodes as arrays.
        start_times: Per recording, the clock time of its first sample, or `None`.

    >>> from biocore.simulation import simulate_ecg
    >>> rhythm = analyze_rhythm(simulate_ecg(60, heart_rate=72).recording)
    >>> rhythm.trends(seconds=20).hr_bpm.round(-1).tolist()
    [70.0, 70.0, 70.0]
    """

    measurement: Measurement = field(repr=False)
    start_times: Sequence[Any] = field(repr=False)

    @property
    def fs(self) -> float:
        """The sampling rate, Hz."""
        return self.measurement.fs

    @cached_property
    def beats(self) -> pd.DataFrame:
        """A row per beat: its place, `rr_ms` to the next, class, confidence and `shape_id`."""
        return pd.DataFrame(beat_columns(self.measurement), copy=False)

    @cached_property
    def episodes(self) -> pd.DataFrame:
        """A row per episode, in order of time: its kind, bounds, rate, confidence and beats."""
        return self._timed(episode_columns)

    @cached_property
    def summary(self) -> pd.DataFrame:
        """A row per recording: rates, beats of each class, patterns, and time in episodes."""
        return pd.DataFrame(summary_columns(self.measurement))

    def trends(self, seconds: float = 300) -> pd.DataFrame:
        """Return a row per stretch of `seconds`: rate, ectopic beats, HRV, intervals and ST."""
        return self._timed(partial(trend_columns, seconds=seconds))

    def waves(self, sample_idx: int = 0) -> Waves:
        """Return one recording's wave points: a sample per beat, NaN where there is none."""
        if not 0 <= sample_idx < len(self.measurement):
            last = len(self.measurement) - 1
            raise InputError(f"sample_idx must be from 0 to {last}; got {sample_idx}")
        beats = self.measurement.beats
        return dict(zip(WAVE_KEYS, beats.points[:, beats.rows(sample_idx)].copy(), strict=True))

    def _timed(self, columns_of: Callable[[Measurement], Columns]) -> pd.DataFrame:
        return with_clock_times(pd.DataFrame(columns_of(self.measurement)), self.start_times)


def analyze_rhythm(
    dataset: ECGSource,
    lead_for_intervals: str = "II",
    *,
    fs: float | None = None,
    lead_names: Sequence[str] | None = None,
    unit: str | None = None,
    **options: Any,
) -> Rhythm:
    """Classify the beats and find the episodes of strips or of days of ECG, from any leads.

    It shares its measurement with `extract_features`, so the two never disagree.

    Args:
        dataset: An `ECGDataset`, or anything that `as_dataset` takes, such as a path.
        lead_for_intervals: The lead whose main deflection marks a beat.
        fs: Hz, for a source that does not state it.
        lead_names: For a source that does not name its leads.
        unit: For a source that does not state it.
        **options: Those of `FeatureExtractor`, such as `boundaries`, `mask`, `from_annotations`,
            `species`, `backend` and `n_jobs`.

    >>> from biocore.simulation import simulate_ecg
    >>> rhythm = analyze_rhythm(simulate_ecg(30, rhythm="af", heart_rate=100).recording)
    >>> rhythm.episodes[["kind", "start_s", "stop_s"]].values.tolist()
    [['atrial_fibrillation', 0.0, 30.0]]
    """
    dataset = as_dataset(dataset, fs=fs, lead_names=lead_names, unit=unit)
    extractor = FeatureExtractor(lead_for_intervals, features=[], **options)
    batches = [batch for _, batch, _ in extractor.steps(dataset)]
    return Rhythm(Measurement.concatenate(batches), dataset.start_times)
