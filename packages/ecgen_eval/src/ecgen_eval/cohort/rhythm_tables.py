"""What `ecgen-eval rhythm` makes of each dataset."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from ecgen_eval.cohort.tables import Tables, no_signal
from ecgen_eval.data.dataset import ECGDataset
from ecgen_eval.features.extractor import FeatureExtractor
from ecgen_eval.features.extractor.tables import Columns
from ecgen_eval.rhythm import Rhythm
from ecgen_eval.rhythm.annotations import write_rhythm_annotations


@dataclass(frozen=True)
class RhythmTables:
    """The `summary` of `Rhythm`, and those of its other tables that are wanted.

    Attributes:
        extractor: What does the measuring; it needs no features.
        with_beats: Make the table `beats`.
        with_episodes: Make the table `episodes`.
        trend_seconds: Make the table `trends`, with stretches this long.
        with_report: Add each recording's `section` of the Holter report to the summary.
    """

    extractor: FeatureExtractor
    with_beats: bool = False
    with_episodes: bool = False
    trend_seconds: float | None = None
    with_report: bool = False

    def tabulate(self, dataset: ECGDataset, annotate: Sequence[Path] = ()) -> Iterator[Tables]:
        """See `Tabulator`."""
        for records, batch, _ in self.extractor.steps(dataset):
            rhythm = Rhythm(batch, [dataset.start_times[record] for record in records])
            frames = {"summary": rhythm.summary}
            if self.with_beats:
                frames["beats"] = rhythm.beats
            if self.with_episodes:
                frames["episodes"] = _with_clock_text(rhythm.episodes)
            if self.trend_seconds is not None:
                frames["trends"] = _with_clock_text(rhythm.trends(self.trend_seconds))
            if self.with_report:
                sections = _sections(dataset.take(records), rhythm)
                frames["summary"] = rhythm.summary.assign(section=sections)
            if annotate:
                _write_annotations(rhythm, [annotate[record] for record in records])
            yield {name: _as_columns(frame, records) for name, frame in frames.items()}

    def blank_summary(self) -> Columns:
        """See `Tabulator`."""
        (tables,) = RhythmTables(FeatureExtractor(features=[])).tabulate(no_signal())
        section = {"section": np.full(1, None)} if self.with_report else {}
        return tables["summary"] | section


def _with_clock_text(table: pd.DataFrame) -> pd.DataFrame:
    """ISO 8601 text: in one column, a cohort mixes dates, times of day, time zones and none."""
    table = table.copy()
    for column in ("start_time", "stop_time"):
        moments = table.get(column, [None] * len(table))
        texts = [None if pd.isna(at) else at.isoformat(timespec="milliseconds") for at in moments]
        table[column] = pd.Series(texts, table.index, dtype=object)
    return table


def _sections(dataset: ECGDataset, rhythm: Rhythm) -> list[str]:
    from ecgen_eval.plots.holter import check_report_size, render_section  # matplotlib is slow

    check_report_size(dataset.n_samples)
    return [render_section(dataset, rhythm, index) for index in range(dataset.n_samples)]


def _write_annotations(rhythm: Rhythm, paths: Sequence[Path]) -> None:
    for index, path in enumerate(paths):
        beats = rhythm.beats[rhythm.beats.sample_idx == index]
        episodes = rhythm.episodes[rhythm.episodes.sample_idx == index]
        write_rhythm_annotations(path, beats, episodes, rhythm.fs)


def _as_columns(table: pd.DataFrame, records: np.ndarray) -> Columns:
    columns = {str(name): column.to_numpy() for name, column in table.items()}
    return columns | {"sample_idx": records[columns["sample_idx"]]}
