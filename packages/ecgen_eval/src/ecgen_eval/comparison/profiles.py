"""One pass over a set, keeping what the comparison needs of each recording."""

from dataclasses import dataclass, replace

import numpy as np

from biocore import progress
from biocore.dsp import bridge_gaps, highpass, resample
from biocore.parallel import thread_map
from ecgen_eval.comparison.ground import Ground
from ecgen_eval.comparison.lead_checks import lead_checks
from ecgen_eval.comparison.measures import (
    BEAT_RATE,
    CLINICAL,
    PLAUSIBLE,
    Measure,
    amplitude_measures,
    spectrum_measures,
)
from ecgen_eval.data.dataset import ECGDataset
from ecgen_eval.features.engine.median_beat import median_beats
from ecgen_eval.features.extractor import FeatureExtractor

SKETCH_RATE = 50.0
_SKETCH_SECONDS = 12
_VALUES_PER_BATCH = 1 << 21


@dataclass(frozen=True, eq=False)
class Profile:
    """N recordings of one set.

    Attributes:
        columns: `record` (positions in the dataset), `values` (N, measures), `beats` (N, leads, samples), `size` (mean
            QRS height), `measurable`, `implausible`, the `lead_checks` and, to search for copies, `sketch`.
        gain: What the amplitudes have been multiplied by.
    """

    dataset: ECGDataset
    ground: Ground
    measures: tuple[Measure, ...]
    columns: dict[str, np.ndarray]
    gain: float = 1.0

    def __len__(self) -> int:
        return len(self["record"])

    def __getitem__(self, name: str) -> np.ndarray:
        return self.columns[name]

    def select(self, rows: np.ndarray) -> Profile:
        """Return some of the recordings, without their sketches."""
        return replace(
            self,
            columns={
                name: column[rows] for name, column in self.columns.items() if name != "sketch"
            },
        )

    def scaled(self, gain: float) -> Profile:
        """Return the profile of the same recordings at another gain."""
        values = self["values"] * [gain if measure.unit == "mV" else 1 for measure in self.measures]
        return replace(
            self,
            gain=gain,
            columns=self.columns
            | {
                "values": values,
                "beats": self["beats"] * np.float32(gain),
                "size": self["size"] * gain,
            },
        )

    def recording(self, row: int) -> np.ndarray:
        """Return one recording on the common ground, (leads, samples)."""
        return self.gain * self.ground.read(self.dataset, self["record"][[row]])[0]


def profile(
    dataset: ECGDataset, ground: Ground, with_sketches: bool, n_jobs: int | None
) -> Profile:
    """Measure every recording, a batch at a time."""
    size = max(1, int(_VALUES_PER_BATCH / (dataset.n_leads * ground.seconds * dataset.fs)))
    batches = np.split(np.arange(dataset.n_samples), range(size, dataset.n_samples, size))
    columns: dict[str, np.ndarray] = {}
    parts = thread_map(
        lambda records: _measure(ground.read(dataset, records), ground, with_sketches),
        batches,
        n_jobs,
    )
    for records in batches:
        measures, part = next(parts)
        for name, values in (part | {"record": records}).items():
            if name not in columns:
                columns[name] = np.empty((dataset.n_samples, *values.shape[1:]), values.dtype)
            columns[name][records] = values
        progress.report("measuring", records[-1] + 1, dataset.n_samples)
    return Profile(dataset, ground, measures, columns)


def _measure(
    block: np.ndarray, ground: Ground, with_sketches: bool
) -> tuple[tuple[Measure, ...], dict[str, np.ndarray]]:
    _, batch, features = next(
        FeatureExtractor(features=list(CLINICAL), n_jobs=1).steps(
            ECGDataset(block, ground.leads, ground.fs)
        )
    )
    summary, gapless = features.summary, bridge_gaps(block)
    slow = highpass(resample(gapless - gapless[:, :, :1], ground.fs, BEAT_RATE, 30), BEAT_RATE, 1.0)
    beats = median_beats(block, batch.beats, ground.fs, BEAT_RATE)
    measures = {measure: summary[column] for column, measure in CLINICAL.items()}
    measures |= dict(amplitude_measures(batch, beats)) | dict(spectrum_measures(gapless, ground))
    heights = batch.qrs_heights
    columns = {
        "values": np.array(list(measures.values())).T,
        "beats": beats.astype(np.float32),
        "size": np.nansum(heights, axis=1)
        / np.where(np.isfinite(heights).any(axis=1), np.isfinite(heights).sum(axis=1), np.nan),
        "measurable": np.isfinite([summary[column] for column in PLAUSIBLE]).all(axis=0),
        "implausible": np.any(
            [
                (summary[column] < low) | (summary[column] > high)
                for column, (low, high) in PLAUSIBLE.items()
            ],
            axis=0,
        ),
        **lead_checks(slow, ground.leads),
    }
    if with_sketches:
        sketch = resample(
            slow[:, :, : round(_SKETCH_SECONDS * BEAT_RATE)], BEAT_RATE, SKETCH_RATE, 18
        )
        columns["sketch"] = (sketch / (sketch.std(axis=2, keepdims=True) + 1e-12)).astype(
            np.float16
        )
    return tuple(measures), columns
