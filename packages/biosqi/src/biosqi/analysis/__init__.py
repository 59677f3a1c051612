"""Scoring a whole recording."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from biocore import LazyRecording, Recording, progress
from biocore.intervals import covered, merge_spans
from biocore.parallel import count_jobs, read_ahead
from biosqi.analysis.windows import QualityStream
from biosqi.causes import CAUSES
from biosqi.fusion import FusionModel
from biosqi.indicators.samples import CLIPPED, CONSTANT_AT_EDGE, FLAT, MISSING
from biosqi.profiles import SignalProfile
from biosqi.result import AnalysisResult
from biosqi.window_table import WindowTable

_VALUES_PER_BLOCK = 1 << 21


def analyze(
    recording: Recording | LazyRecording,
    *,
    window_seconds: float | None = None,
    step_seconds: float | None = None,
    threshold: float = 0.5,
    model: FusionModel | None = None,
    include_partial: bool = True,
    profile: SignalProfile | None = None,
    aggregate: str = "median",
    n_jobs: int | None = None,
) -> AnalysisResult:
    """Score every channel in every window.

    Args:
        recording: In memory, or from `open_recordings` to read it in blocks.
        window_seconds: By default the profile's.
        step_seconds: By default the profile's, scaled with the window.
        threshold: The least calibrated score that is usable.
        model: By default the bundled model of the signal type.
        include_partial: Whether a shorter window covers the samples left at the end.
        profile: By default that of the recording's signal type.
        aggregate: How a window's score follows from its channels': `median`, `worst` or `best`.
        n_jobs: Cores to use; all by default. The result does not depend on it.
    """
    stream = QualityStream(
        recording.sample_rate,
        recording.signal_type,
        recording.channel_names,
        recording.units,
        window_seconds=window_seconds,
        step_seconds=step_seconds,
        threshold=threshold,
        model=model,
        include_partial=include_partial,
        profile=profile,
        aggregate=aggregate,
        n_jobs=n_jobs,
    )
    n_windows = stream.grid.n_full(recording.n_samples) + (
        include_partial and stream.grid.has_partial(recording.n_samples)
    )
    table, stretches = None, []
    for part in _parts(recording, stream, count_jobs(n_jobs)):
        if table is None or (len(part) and not table.columns.keys() >= part.columns.keys()):
            table = part if len(part) == n_windows else _with_room(part, n_windows)
        if table is not part and len(part):
            table.bounds[part.bounds[:, 0]] = part.bounds
            for key, column in part.columns.items():
                table.columns[key][part.bounds[:, 0]] = column
        stretches.append(stream.stretches)
    assert table is not None
    return AnalysisResult(
        recording.source,
        stream.profile.signal_type,
        recording.sample_rate,
        tuple(recording.channel_names),
        recording.n_samples,
        stream.window_seconds,
        stream.step_seconds,
        threshold,
        table,
        stream.model.name,
        (*recording.metadata.get("warnings", ()), *_warnings(table, recording, stream.profile)),
        _faults(np.concatenate(stretches)),
        recording.metadata.get("start_time"),
        tuple(recording.metadata.get("channel_numbers", range(recording.n_channels))),
    )


def _parts(
    recording: Recording | LazyRecording, stream: QualityStream, jobs: int
) -> Iterator[WindowTable]:
    n, size = (
        recording.n_samples,
        max(stream.grid.length, _VALUES_PER_BLOCK * max(1, jobs // 4) // recording.n_channels),
    )
    starts = range(0, n, size)
    for start, block in zip(
        starts,
        read_ahead(lambda at: recording.read(at, min(at + size, n)), starts, jobs),
        strict=True,
    ):
        yield stream.push(block)
        progress.report("scoring", start + block.shape[1], n)
    if not n or stream.grid.has_partial(n):
        yield stream.finish()


def _with_room(part: WindowTable, n_windows: int) -> WindowTable:
    """An unfilled table like `part`. Joining the parts at the end instead would hold every number twice."""
    columns = {key: np.empty((n_windows, column.shape[1])) for key, column in part.columns.items()}
    return replace(part, bounds=np.empty((n_windows, 3), np.int64), columns=columns)


def _faults(stretches: np.ndarray) -> np.ndarray:
    """Join what overlapping windows saw. A constant run at a window's edge counts if it continues a flat line."""
    faults = [stretches[:0]]
    faults_per_channel = np.bincount(stretches[:, 0], weights=stretches[:, 3] != CONSTANT_AT_EDGE)
    for channel in faults_per_channel.nonzero()[0]:
        own = stretches[stretches[:, 0] == channel]
        spans = {
            mark: merge_spans(own[own[:, 3] == mark, 1:3])
            for mark in (MISSING, FLAT, CLIPPED, CONSTANT_AT_EDGE)
        }
        edges = spans.pop(CONSTANT_AT_EDGE)
        touching = covered(edges[:, 0] - 1, spans[FLAT]) | covered(edges[:, 1], spans[FLAT])
        spans[FLAT] = merge_spans(np.concatenate([spans[FLAT], edges[touching]]))
        faults += [
            np.column_stack([np.full(len(s), channel), s, np.full(len(s), mark)])
            for mark, s in spans.items()
        ]
    return np.concatenate(faults)


def _warnings(
    table: WindowTable, recording: Recording | LazyRecording, profile: SignalProfile
) -> Iterator[str]:
    limits, kind = profile.limits, profile.signal_type.value
    if not len(table):
        yield (
            "the recording is shorter than one window"
            if recording.n_samples
            else "the recording is empty"
        )
    elif recording.sample_rate < limits.least_rate:
        yield f"{kind} cannot be judged at {recording.sample_rate:g} Hz; it needs {limits.least_rate:g} Hz"
    elif short := np.count_nonzero(table.columns["cause"][:, 0] == CAUSES.index("too_short")):
        yield f"{short} of {len(table)} windows are too short to judge; {kind} needs {limits.least_seconds:g} s"
    hidden = (table.columns["cause"] > 0) & (table.scores >= table.threshold)[:, None]
    for name, count in zip(table.channel_names, hidden.sum(axis=0), strict=True):
        if count:
            yield f"channel {name} is unusable in {count} of the windows that pass overall"
