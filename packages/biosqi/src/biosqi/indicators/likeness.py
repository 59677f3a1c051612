"""How much each beat, and each frame, looks like those of the neighbouring beats."""

import math
from typing import NamedTuple

import numpy as np

from biocore.compiled import kernel
from biosqi.indicators import detectors
from biosqi.indicators.batch import WindowBatch, even_edges, shared
from biosqi.indicators.copies import upright_copies

_POINTS = 32  # per beat
_NEIGHBOURS = 3  # beats on each side among which to look for a twin


class Likeness(NamedTuple):
    """Correlations of whole beats. A row with fewer than two has 0 throughout.

    Attributes:
        with_template: Of each beat with the row's mean beat, (rows, most peaks).
        with_twin: Of each beat with its most similar neighbour, which forgives ectopic beats.
        mean: Of `with_template` in each row.
    """

    with_template: np.ndarray
    with_twin: np.ndarray
    mean: np.ndarray


class Echoes(NamedTuple):
    """Each frame against the same part of the neighbouring beats; all are (rows, frames).

    Attributes:
        nearest_beat: The number of the beat that is nearest to the frame's middle.
        least_residual: The power left when the best-fitting beat's part is taken from the frame.
        next_residual: The same for the second best. Both are the frame's own power at most.
    """

    nearest_beat: np.ndarray
    least_residual: np.ndarray
    next_residual: np.ndarray


@shared
def beat_times(batch: WindowBatch) -> np.ndarray:
    """Return the sharpest point of each beat in samples of the copies, padded with -1."""
    if detectors.beat_settings(batch).are_spikes:
        return detectors.refine(detectors.detection_copy(batch), detectors.energy_peaks(batch))
    return detectors.refine(detectors.slope_energy(batch), detectors.slope_peaks(batch))


@shared
def beat_counts(batch: WindowBatch) -> np.ndarray:
    """Return how many beats each row has."""
    return (beat_times(batch) >= 0).sum(axis=1)


@shared
def mean_intervals(batch: WindowBatch) -> np.ndarray:
    """Return each row's length over its number of beats, in samples of the copies."""
    return upright_copies(batch).waveform.shape[1] / np.maximum(beat_counts(batch), 1)


@shared
def likeness(batch: WindowBatch) -> Likeness:
    """Correlate each beat with the template and with its neighbours."""
    settings = detectors.beat_settings(batch)
    copies = upright_copies(batch)
    times = beat_times(batch)
    interval = np.minimum(mean_intervals(batch), settings.longest_interval * copies.rate)
    before, after = settings.span
    found = Likeness(
        with_template=np.zeros(times.shape, np.float32),
        with_twin=np.zeros(times.shape, np.float32),
        mean=np.zeros(batch.n_rows),
    )
    starts = times - before * interval[:, None]
    steps = (before + after) * interval / (_POINTS - 1)
    room = np.empty((times.shape[1] + 1, _POINTS), np.float32)
    _correlate_beats(copies.waveform, starts, steps, beat_counts(batch), room, *found)
    return found


@shared
def echoes(batch: WindowBatch) -> Echoes:
    """Compare each frame with the same part of the neighbouring beats."""
    waveform = upright_copies(batch).waveform
    shape = (batch.n_rows, batch.n_frames)
    found = Echoes(
        nearest_beat=np.empty(shape, np.int64),
        least_residual=np.empty(shape, np.float32),
        next_residual=np.empty(shape, np.float32),
    )
    edges = even_edges(waveform.shape[1], batch.n_frames)
    _find_echoes(waveform, beat_times(batch), beat_counts(batch), edges, *found)
    return found


@kernel
def _correlate_beats(
    rows: np.ndarray,
    starts: np.ndarray,
    steps: np.ndarray,
    counts: np.ndarray,
    beats: np.ndarray,
    with_template: np.ndarray,
    with_twin: np.ndarray,
    mean: np.ndarray,
) -> None:
    """A beat is `_POINTS` values, a row's step apart, from its start. `beats` is room for them."""
    template = len(beats) - 1
    for row in range(len(rows)):
        first = 0
        stop = counts[row]
        while first < stop and starts[row, first] < 0:
            first += 1
        while first < stop and starts[row, stop - 1] + _POINTS * steps[row] + 1 >= rows.shape[1]:
            stop -= 1
        if stop - first < 2:
            continue

        for k in range(_POINTS):
            beats[template, k] = 0
        for beat in range(first, stop):
            total = squares = 0.0
            for k in range(_POINTS):
                position = starts[row, beat] + k * steps[row]
                i = np.uint64(position)
                value = rows[row, i] + (position - i) * (rows[row, i + np.uint64(1)] - rows[row, i])
                beats[beat, k] = value
                total += value
                squares += value * value
            scale = 1 / math.sqrt(abs(squares - total * total / _POINTS) + 1e-30)
            for k in range(_POINTS):
                beats[beat, k] = (beats[beat, k] - total / _POINTS) * scale
                beats[template, k] += beats[beat, k]

        template_length = math.sqrt(_dot(beats, template, template)) + 1e-20
        mean[row] = template_length / (stop - first)
        for beat in range(counts[row]):
            # A beat that an end of the row cuts takes the figures of the nearest whole one.
            whole = first if beat < first else beat if beat < stop else stop - 1
            with_template[row, beat] = _dot(beats, whole, template) / template_length
            for other in range(whole - _NEIGHBOURS, whole + _NEIGHBOURS + 1):
                if first <= other < stop and other != whole:
                    correlation = _dot(beats, whole, other)
                    if correlation > with_twin[row, beat]:
                        with_twin[row, beat] = correlation


@kernel
def _dot(beats: np.ndarray, one: int, other: int) -> np.floating:
    total = np.float32(0)
    for k in range(_POINTS):
        total += beats[one, k] * beats[other, k]
    return total


@kernel
def _find_echoes(
    rows: np.ndarray,
    times: np.ndarray,
    counts: np.ndarray,
    edges: np.ndarray,
    nearest_beat: np.ndarray,
    least_residual: np.ndarray,
    next_residual: np.ndarray,
) -> None:
    for row in range(len(rows)):
        x = rows[row]
        beat = 0
        for frame in range(len(edges) - 1):
            start = edges[frame]
            stop = edges[frame + 1]
            while beat + 1 < counts[row] and times[row, beat] + times[row, beat + 1] < start + stop:
                beat += 1

            least = np.float32(0)
            for i in range(np.uint64(start), np.uint64(stop)):
                least += x[i] * x[i]
            second = least
            for other in range(beat - _NEIGHBOURS, beat + _NEIGHBOURS + 1):
                if other < 0 or other >= counts[row] or other == beat:
                    continue
                position = start + times[row, other] - times[row, beat]
                if position < 0 or position + stop - start + 1 >= len(x):
                    continue
                echo = np.uint64(position)
                fraction = np.float32(position - echo)
                residual = np.float32(0)
                for i in range(np.uint64(stop - start)):
                    earlier = x[echo + i]
                    later = x[echo + i + np.uint64(1)]
                    difference = x[np.uint64(start) + i] - earlier - fraction * (later - earlier)
                    residual += difference * difference
                if residual < second:
                    second = least if residual < least else residual
                    least = residual if residual < least else least
            nearest_beat[row, frame] = beat
            least_residual[row, frame] = least / (stop - start + 1e-9)
            next_residual[row, frame] = second / (stop - start + 1e-9)
