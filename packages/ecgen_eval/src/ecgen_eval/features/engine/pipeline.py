"""From samples to a `Measurement`, in bounded blocks and on all cores.

Each block goes through the backend, `describe` and `measure_amplitudes`. Only their small results
are kept, and `classify` then sees each recording whole.
"""

import math
from dataclasses import dataclass, replace
from functools import partial
from itertools import batched, groupby
from typing import NamedTuple

import numpy as np

from biocore.errors import InputError
from biocore.errors import describe as describe_error
from biocore.intervals import Spans, make_spans, to_mask
from biocore.parallel import count_jobs, thread_map
from ecgen_eval.data.dataset import ECGDataset
from ecgen_eval.features.backends import DelineationBackend
from ecgen_eval.features.beats import Beats
from ecgen_eval.features.blocks import Block, Bounds, in_blocks, plan_blocks
from ecgen_eval.features.classification import classify, describe
from ecgen_eval.features.classification.labels import (
    SHAPE_SIZE,
    UNKNOWN_CLASS,
    EpisodeKind,
    Episodes,
)
from ecgen_eval.features.delineator import bounded_if_possible
from ecgen_eval.features.engine import wrong_species
from ecgen_eval.features.engine.amplitudes import N_MEASURES, clear_absent_waves, measure_amplitudes
from ecgen_eval.features.engine.findings import Findings, join_findings
from ecgen_eval.features.engine.global_bounds import widen
from ecgen_eval.features.engine.measurement import Measurement
from ecgen_eval.features.engine.reasons import (
    REASONS,
    SILENCES,
    Silence,
    Why,
    why_no_beats,
)
from ecgen_eval.features.engine.settings import Settings
from ecgen_eval.features.engine.timeline import respect_episodes
from ecgen_eval.features.gaps import blank_wild_samples, find_gaps, long_gaps, respect_gaps
from ecgen_eval.features.supplied.annotation import Annotation, with_waves_of

_VALUES_PER_BATCH = 1 << 21
_LEAST_SECONDS = 0.25  # under it there is no whole beat, and nothing to filter


class _BackendError(Exception):
    """Tells a backend's failure on a recording from a failure to read the file."""


class _Supplied(NamedTuple):
    """What the user gave for one recording: the spans to leave out of each lead, and its beats."""

    left_out: list[Spans]
    annotation: Annotation | None


@dataclass(frozen=True)
class Pipeline:
    """A backend at work on one dataset.

    Attributes:
        dataset: The recordings.
        backend: Finds their beats and waves.
        primary: The position of the lead for intervals.
        settings: The user's other choices.
        n_jobs: Cores to use.
    """

    dataset: ECGDataset
    backend: DelineationBackend
    primary: int
    settings: Settings
    n_jobs: int | None = None

    def __post_init__(self) -> None:
        for source in self.settings.sources.values():
            source.check(self.dataset)

    @property
    def human_fs(self) -> float:
        """The sampling rate at which the recordings look like a person's."""
        return self.dataset.fs / self.settings.pace

    def measure(self, records: np.ndarray) -> Measurement:
        """Measure the recordings at these positions. One that fails stops no other."""
        jobs = count_jobs(self.n_jobs) if self.backend.works_in_blocks else 1
        parts = thread_map(self._measure_batch, self._batches(records, jobs), jobs)
        return Measurement.concatenate(list(parts))

    def recording(self, record: int) -> np.ndarray:
        """Return one whole recording as it is measured, with NaN for what is left out."""
        length = int(self.dataset.lengths[record])
        left_out = self._supplied_for(record).left_out
        return self._read(np.array([record]), left_out, 0, length)[0]

    def _batches(self, records: np.ndarray, jobs: int) -> list[np.ndarray]:
        """Runs of equally long recordings, shared evenly among the cores.

        A long recording goes alone, as does each one with a mask or annotations.
        """
        batches: list[np.ndarray] = []
        for length, run in groupby(records.tolist(), key=self.dataset.lengths.__getitem__):
            members = list(run)
            n_values = len(members) * length * self.dataset.n_leads
            n_batches = jobs * max(1, math.ceil(n_values / _VALUES_PER_BATCH / jobs))
            size = math.ceil(len(members) / n_batches)
            if self.settings.sources or len(plan_blocks(length, self.human_fs)) > 1:
                size = 1
            batches += map(np.array, batched(members, size, strict=False))
        return batches

    def _measure_batch(self, records: np.ndarray) -> Measurement:
        fs = self.human_fs
        length = int(self.dataset.lengths[records[0]])
        blocks = [Bounds(0, 0, length, length)]
        if self.backend.works_in_blocks:
            blocks = plan_blocks(length, fs)
        try:
            supplied = self._supplied_for(int(records[0]))
        except InputError as error:
            if self.dataset.n_samples == 1:
                raise
            return self._failed(records, str(error))
        if length < _LEAST_SECONDS * fs:
            too_short = (
                self._failed(record, SILENCES[Silence.TOO_SHORT]) for record in records[:, None]
            )
            return Measurement.concatenate(list(too_short))
        examine = partial(self._examine, records, supplied)
        try:
            findings = join_findings(in_blocks(examine, blocks, fs, self.n_jobs), fs)
        except _BackendError as error:
            if len(records) == 1:
                return self._failed(records, f"the backend failed: {error}")
            return self._one_by_one(records)
        measurement = self._conclude(records, supplied.annotation, findings)
        if self.settings.species != "human" or supplied.annotation:
            return measurement
        return self._declining_animals(records, measurement)

    def _declining_animals(self, records: np.ndarray, measurement: Measurement) -> Measurement:
        """Put a reason in place of what was measured of an animal as if it were a person."""
        in_doubt = wrong_species.is_in_doubt(measurement)
        if not in_doubt.any():
            return measurement
        length = int(self.dataset.lengths[records[0]])
        size = min(length, round(wrong_species.PROBE_SECONDS * self.dataset.fs))
        first = (length - size) // 2
        excerpts = self._read(records[in_doubt], [], first, first + size)[:, [self.primary]]
        found_rates = wrong_species.readable_rates(measurement)[in_doubt]
        rates = wrong_species.animal_rates(excerpts, self.dataset.fs, found_rates)
        if np.isnan(rates).all():
            return measurement
        if len(records) == 1:
            return self._failed(records, wrong_species.advice(rates[0]))
        return self._one_by_one(records)

    def _one_by_one(self, records: np.ndarray) -> Measurement:
        return Measurement.concatenate([self._measure_batch(one) for one in records[:, None]])

    def _supplied_for(self, record: int) -> _Supplied:
        mask = self.settings.mask
        annotations = self.settings.annotations
        return _Supplied(
            left_out=mask.of(self.dataset, record) if mask else [],
            annotation=annotations.of(self.dataset, record) if annotations else None,
        )

    def _read(
        self, records: np.ndarray, left_out: list[Spans], first: int, last: int
    ) -> np.ndarray:
        signal = self.dataset.read(records, first, last)
        if left_out:
            is_left_out = np.array([to_mask(spans, first, last) for spans in left_out])
            signal = np.where(is_left_out, np.nan, signal)
        return blank_wild_samples(signal, self.human_fs)

    def _examine(
        self, records: np.ndarray, supplied: _Supplied, bounds: Bounds
    ) -> tuple[Beats, Findings]:
        """All the work that needs the samples."""
        fs = self.human_fs
        left_out, annotation = supplied
        signal = self._read(records, left_out, bounds.first, bounds.last)
        block = Block(signal, fs, self.primary, self.dataset.lead_names)
        if annotation is None:
            beats = self._delineate(block)
        else:
            beats = annotation.between(bounds.first, bounds.last, self.dataset.n_leads)
            if annotation.needs_waves:
                beats = with_waves_of(self._delineate(block), beats, fs)
        gaps = find_gaps(signal if self.backend.judges_signal else signal[:, [self.primary]])
        descriptors = describe(block, respect_gaps(beats, gaps, fs), self._trusts_beats(annotation))
        if self.settings.boundaries == "global" and (not annotation or annotation.needs_waves):
            descriptors = replace(descriptors, beats=widen(block, descriptors.beats))
        beats = descriptors.beats
        silences = [
            Silence.NO_ECG if n_beats else why_no_beats(recording, fs)
            for recording, n_beats in zip(signal, beats.counts, strict=True)
        ]
        return beats, Findings(descriptors, measure_amplitudes(signal, beats, fs), gaps, silences)

    def _trusts_beats(self, annotation: Annotation | None) -> bool:
        return annotation is not None or not self.backend.judges_signal

    def _delineate(self, block: Block) -> Beats:
        try:
            return self.backend.delineate_block(block)
        except ImportError, MemoryError:  # no fault of this recording
            raise
        except Exception as error:
            raise _BackendError(describe_error(error)) from error

    def _conclude(
        self, records: np.ndarray, annotation: Annotation | None, findings: Findings
    ) -> Measurement:
        """Classify whole recordings, and keep the beats and waves that their rhythm allows."""
        fs = self.human_fs
        beats = findings.descriptors.beats
        lengths = self.dataset.lengths[records]
        known_classes = np.full(len(beats.rpeaks), UNKNOWN_CLASS, np.uint8)
        if annotation:
            known_classes = annotation.classes_at(beats.rpeaks)
        verdict = classify(
            findings.descriptors,
            fs,
            int(lengths[0]),
            [long_gaps(spans, fs) for spans in findings.gaps],
            self._trusts_beats(annotation),
            known_classes,
        )
        findings.descriptors.per_beat.clear()  # for days of signal, room for the copies below
        findings.descriptors.per_frame.clear()
        beats = respect_episodes(beats.select(verdict.kept), verdict.episodes, findings.gaps, fs)
        if annotation is None or annotation.needs_waves:
            beats = bounded_if_possible(beats, fs)
        is_unchecked = self._trusts_beats(annotation) & (known_classes == UNKNOWN_CLASS)
        measurement = Measurement(
            beats=beats,
            classes=verdict.beat_class[verdict.kept],
            confidence=verdict.confidence[verdict.kept],
            is_unchecked=is_unchecked[verdict.kept],
            shapes=verdict.shapes[verdict.kept],
            amplitudes=clear_absent_waves(findings.amplitudes[verdict.kept], beats),
            episodes=verdict.episodes,
            extents=make_spans(np.zeros_like(lengths), lengths),
            in_mv=self.dataset.in_mv[records],
            lead_names=self.dataset.lead_names,
            fs=self.dataset.fs,
            pace=self.settings.pace,
        )
        for record in np.flatnonzero(beats.counts == 0).tolist():
            problem = SILENCES[findings.silences[record]]
            if measurement.episode_seconds[record, EpisodeKind.VENTRICULAR_FIBRILLATION]:
                problem = REASONS[Why.VENTRICULAR_FIBRILLATION]
            measurement.problems[record] = problem
        return measurement

    def _failed(self, records: np.ndarray, problem: str) -> Measurement:
        """One recording that is unreadable throughout."""
        extents = make_spans([0], self.dataset.lengths[records])
        kind = np.array([EpisodeKind.UNREADABLE], np.uint8)
        return Measurement(
            beats=Beats.empty(1, self.dataset.n_leads),
            classes=np.empty(0, np.uint8),
            confidence=np.empty(0, np.float32),
            is_unchecked=np.empty(0, bool),
            shapes=np.empty((0, SHAPE_SIZE), np.float16),
            amplitudes=np.empty((0, self.dataset.n_leads, N_MEASURES), np.float32),
            episodes=Episodes(np.zeros(1, np.int64), kind, extents, np.ones(1, np.float32)),
            extents=extents,
            in_mv=self.dataset.in_mv[records],
            lead_names=self.dataset.lead_names,
            fs=self.dataset.fs,
            pace=self.settings.pace,
            problems={0: problem},
        )
