"""What a job makes of each dataset: the tables of features, or those of rhythm."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

import numpy as np

from ecgen_eval.data.dataset import ECGDataset
from ecgen_eval.features.extractor import FeatureExtractor
from ecgen_eval.features.extractor.tables import Columns, beat_columns, summary_columns
from ecgen_eval.features.supplied.marks import write_marks

type Tables = dict[str, Columns]


class Tabulator(Protocol):
    """Makes tables whose `sample_idx` is a position in the dataset. One is named `summary`."""

    @property
    def extractor(self) -> FeatureExtractor:
        """What does the measuring."""

    def tabulate(self, dataset: ECGDataset, annotate: Sequence[Path]) -> Iterator[Tables]:
        """Yield the tables in pieces. `annotate` is empty, or has a file for each recording."""

    def blank_summary(self) -> Columns:
        """Return any one row with the summary's columns and types."""


@dataclass(frozen=True)
class FeatureTables:
    """The `summary` of `extractor`, and its table of `beats` if asked `with_beats`."""

    extractor: FeatureExtractor
    with_beats: bool = False

    def tabulate(self, dataset: ECGDataset, annotate: Sequence[Path] = ()) -> Iterator[Tables]:
        """See `Tabulator`."""
        for records, batch, features in self.extractor.steps(dataset, with_beats=self.with_beats):
            tables = {"summary": summary_columns(batch, features, records)}
            if self.with_beats:
                beats = beat_columns(batch, features, records, with_points=True)
                beats["lead"] = np.array(dataset.lead_names, object)[beats["lead"]]
                tables["beats"] = beats
            if annotate:
                for position, record in enumerate(records):
                    write_marks(annotate[record], batch.beats, batch.classes, position, dataset.fs)
            yield tables

    def blank_summary(self) -> Columns:
        """See `Tabulator`."""
        blank = no_signal(self.extractor.lead_for_intervals)
        (tables,) = FeatureTables(self.extractor.without_supplied()).tabulate(blank)
        return tables["summary"]


def no_signal(lead: str = "II") -> ECGDataset:
    """Return a recording with every sample missing, which shows what columns a table has."""
    return ECGDataset(np.full((1, 1, 500), np.nan), [lead], fs=250)


def column_names(tabulator: Tabulator, table: str) -> list[str]:
    """Return the columns that one of a job's tables has."""
    (tables,) = tabulator.tabulate(no_signal(), [])
    return ["file", "record", *tables[table]]
