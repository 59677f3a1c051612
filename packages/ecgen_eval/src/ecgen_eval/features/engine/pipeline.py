"""Running a backend over a dataset in bounded pieces, on all cores."""

from collections import ChainMap
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby

import numpy as np

from biocore.errors import describe
from biocore.parallel import count_jobs, thread_map
from ecgen_eval.data.dataset import ECGDataset
from ecgen_eval.features.backends import DelineationBackend
from ecgen_eval.features.beats import Beats
from ecgen_eval.features.blocks import BLOCK_SECONDS, in_blocks
from ecgen_eval.features.engine.amplitudes import measure_levels
from ecgen_eval.features.engine.measurement import Measurement

_VALUES_PER_BATCH = 1 << 20
_LEAST_SECONDS = 2.0
Part = tuple[Beats, np.ndarray, dict[int, str]]


@dataclass(frozen=True)
class Measurer:
    """A backend at work on one dataset."""

    dataset: ECGDataset
    backend: DelineationBackend
    primary: int
    with_levels: bool
    n_jobs: int | None

    def __call__(self, records: np.ndarray) -> Measurement:
        """Measure these recordings. One on which the backend fails gets a problem, and stops no other."""
        jobs = count_jobs(self.n_jobs) if self.backend.works_in_blocks else 1
        batches = self._batches(records, jobs)
        beats, levels, problems = _joined(list(thread_map(self._measure, batches, jobs)))
        by_position = {
            k: problems[record] for k, record in enumerate(records.tolist()) if record in problems
        }
        return Measurement(
            beats,
            levels,
            self.dataset.lead_names,
            self.dataset.fs,
            self.dataset.in_mv[records],
            by_position,
        )

    def _batches(self, records: np.ndarray, jobs: int) -> list[np.ndarray]:
        """Runs of equally long recordings; a long recording is a batch of its own."""
        batches = []
        for length, run in groupby(records.tolist(), key=self.dataset.lengths.__getitem__):
            own, is_long = list(run), length > BLOCK_SECONDS * self.dataset.fs
            size = (
                1
                if is_long
                else max(
                    1,
                    min(
                        _VALUES_PER_BATCH // max(1, length * self.dataset.n_leads),
                        -(-len(own) // jobs),
                    ),
                )
            )
            batches += [np.array(own[start : start + size]) for start in range(0, len(own), size)]
        return batches

    def _measure(self, records: np.ndarray) -> Part:
        length, fs, silent = (
            int(self.dataset.lengths[records[0]]),
            self.dataset.fs,
            dict[int, list[str]](),
        )

        def block(start: int, stop: int) -> tuple[Beats, np.ndarray]:
            recordings = self.dataset.read(records, start, stop)
            try:
                beats = self.backend.delineate_batch(recordings, fs, self.primary)
            except ImportError, MemoryError:  # no fault of this recording
                raise
            except Exception as error:
                raise _BackendError(describe(error)) from error
            for k in np.flatnonzero(beats.counts == 0).tolist():
                silent.setdefault(k, []).append(_why_no_beats(recordings[k], fs))
            no_levels = np.empty((len(beats.rpeaks), 0, 9), np.float32)
            return beats, measure_levels(recordings, beats, fs) if self.with_levels else no_levels

        try:
            beats, levels = (
                in_blocks(block, length, fs, self.n_jobs)
                if self.backend.works_in_blocks
                else block(0, length)
            )
        except _BackendError as error:
            if len(records) > 1:
                return _joined([self._measure(records[k : k + 1]) for k in range(len(records))])
            levels = np.empty((0, self.dataset.n_leads * self.with_levels, 9), np.float32)
            return (
                Beats.of_one([], None, self.dataset.n_leads),
                levels,
                {int(records[0]): f"the backend failed: {error}"},
            )
        without_beats = np.flatnonzero(beats.counts == 0).tolist()
        return (
            beats,
            levels,
            {int(records[k]): min(silent.get(k, ["no beats"])) for k in without_beats},
        )


class _BackendError(Exception):
    """Tells a backend's failure on a recording from a failure to read the file."""


def _joined(parts: Sequence[Part]) -> Part:
    if len(parts) == 1:
        return parts[0]
    beats, levels, problems = zip(*parts, strict=True)
    return Beats.concatenate(beats), np.concatenate(levels), dict(ChainMap(*problems))


def _why_no_beats(recording: np.ndarray, fs: float) -> str:
    present = np.isfinite(recording)
    if present.size and not present.any():
        return "the signal is missing"
    if present.any(axis=0).sum() < _LEAST_SECONDS * fs:
        return "too short"
    is_flat = (
        np.fmin.reduce(recording, axis=1) == np.fmax.reduce(recording, axis=1)
    ) | ~present.any(axis=1)
    return "the signal is flat" if is_flat.all() else "no beats found: too noisy, or not an ECG"
