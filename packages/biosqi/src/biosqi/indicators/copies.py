"""Filtered copies of the windows, and what they hold in each half of a frame."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from biocore.compiled import kernel
from biosqi.indicators.batch import TINY, WindowBatch, even_edges, shared

_LOCAL_CYCLES = 0.6  # the stretch over which a signal's local size is taken, in slowest cycles


class Copies(NamedTuple):
    """The bands of `Filters`, each float32 (rows, samples) at `rate` Hz, in one polarity."""

    waveform: np.ndarray
    events: np.ndarray
    noise: np.ndarray
    rate: float


class HalfFrames(NamedTuple):
    """What the copies hold in each half of each frame.

    Attributes:
        powers: Of the waveform, the events, the noise and the waveform's slope; (4, rows, halves).
        shape: The waveform's mean, highest and lowest value and its steepest rise and fall;
            (5, rows, halves). Slopes are per sample.
    """

    powers: np.ndarray
    shape: np.ndarray

    @property
    def waveform_power(self) -> np.ndarray:
        """The first of `powers`."""
        return self.powers[0]

    @property
    def events_power(self) -> np.ndarray:
        """The second of `powers`."""
        return self.powers[1]

    @property
    def noise_power(self) -> np.ndarray:
        """The third of `powers`."""
        return self.powers[2]

    @property
    def peaks(self) -> np.ndarray:
        """How far the waveform goes from zero, either way."""
        _, highest, lowest, _, _ = self.shape
        return np.maximum(highest, -lowest)


@shared
def upright_copies(batch: WindowBatch) -> Copies:
    """Return the copies, turned so that nothing which follows depends on the polarity."""
    filters = batch.profile.filters
    bands = (filters.waveform, filters.events, filters.noise)
    copies, rate = batch.filtered(bands, filters.rate)
    waveform, events, _ = copies
    cycle_starts = cycle_edges(batch, waveform.shape[1])[:-1]
    if batch.profile.beats and batch.profile.beats.are_spikes:
        asymmetry = _asymmetry(events, cycle_starts)
    else:  # a pulse or a breath rises faster than it falls
        slope = waveform[:, 1:] - waveform[:, :-1]
        asymmetry = _asymmetry(slope, cycle_starts) + 0.3 * _asymmetry(waveform, cycle_starts)
    sign = np.copysign(np.float32(1), asymmetry)
    waveform, events, noise = copies * sign[:, None]
    return Copies(waveform, events, noise, rate)


def cycle_edges(batch: WindowBatch, n_samples: int) -> np.ndarray:
    """Cut a copy's `n_samples` into equal parts, each with a cycle at the slowest usual rate."""
    n_parts = round(batch.seconds / batch.profile.filters.cycle_seconds)
    return even_edges(n_samples, max(n_parts, 1))


@shared
def half_frames(batch: WindowBatch) -> HalfFrames:
    """Summarise the copies in each half of each frame."""
    waveform, events, noise, _ = upright_copies(batch)
    n_halves = 2 * batch.n_frames
    powers = np.empty((4, batch.n_rows, n_halves), np.float32)
    shape = np.empty((5, batch.n_rows, n_halves), np.float32)
    _summarise(waveform, events, noise, even_edges(waveform.shape[1], n_halves), powers, shape)
    return HalfFrames(powers, shape)


@shared
def local_power(batch: WindowBatch) -> np.ndarray:
    """Return the waveform's power over about a beat around each half frame."""
    filters = batch.profile.filters
    reach = round(_LOCAL_CYCLES * filters.cycle_seconds / filters.frame_seconds)
    return running_mean(half_frames(batch).waveform_power, reach) + np.float32(TINY)


@shared
def typical_power(batch: WindowBatch) -> np.ndarray:
    """Return each row's median `local_power`, over the frames that are neither flat nor missing."""
    power = np.where(batch.frames_lost < 0.5, local_power(batch)[:, ::2], np.inf)
    power.sort(axis=1)
    n_live = (power < np.inf).sum(axis=1)
    median = power[np.arange(batch.n_rows), n_live // 2]
    return np.where(n_live > 0, median, np.float32(1))


def running_mean(rows: np.ndarray, reach: int) -> np.ndarray:
    """Average (rows, time) over `reach` steps on each side, or as many as there are; float32.

    SciPy has `uniform_filter1d`, but importing it would add a third of a second to each command.
    """
    n_rows, n_steps = rows.shape
    totals = np.zeros((n_rows, n_steps + 1))
    rows.cumsum(axis=1, dtype=np.float64, out=totals[:, 1:])
    start, stop = _reaches(n_steps, reach)
    means = (totals.take(stop, axis=1) - totals.take(start, axis=1)) / (stop - start)
    return means.astype(np.float32)


@lru_cache(maxsize=64)
def _reaches(n_steps: int, reach: int) -> tuple[np.ndarray, np.ndarray]:
    steps = np.arange(n_steps)
    return np.maximum(steps - reach, 0), np.minimum(steps + reach + 1, n_steps)


def _asymmetry(rows: np.ndarray, starts: np.ndarray) -> np.ndarray:
    """How much further each row reaches up than down. Each part has one vote, however large."""
    highest = np.maximum.reduceat(rows, starts, axis=1)
    lowest = np.minimum.reduceat(rows, starts, axis=1)
    return ((highest + lowest) / (highest - lowest + np.float32(TINY))).sum(axis=1)


@kernel
def _summarise(
    waveform: np.ndarray,
    events: np.ndarray,
    noise: np.ndarray,
    edges: np.ndarray,
    powers: np.ndarray,
    shape: np.ndarray,
) -> None:
    """Fill `powers` and `shape` as `HalfFrames` lists them. NumPy takes ten times as long."""
    zero = np.float32(0)
    for row in range(len(waveform)):
        previous = waveform[row, 0]
        for half in range(len(edges) - 1):
            waveform_power = events_power = noise_power = slope_power = total = zero
            highest = lowest = previous
            rise = fall = zero
            for i in range(np.uint64(edges[half]), np.uint64(edges[half + 1])):
                value = waveform[row, i]
                slope = value - previous
                previous = value
                waveform_power += value * value
                events_power += events[row, i] * events[row, i]
                noise_power += noise[row, i] * noise[row, i]
                slope_power += slope * slope
                total += value
                highest = value if value > highest else highest
                lowest = value if value < lowest else lowest
                rise = slope if slope > rise else rise
                fall = slope if slope < fall else fall
            per_sample = np.float32(1 / (edges[half + 1] - edges[half] + TINY))
            powers[0, row, half] = waveform_power * per_sample
            powers[1, row, half] = events_power * per_sample
            powers[2, row, half] = noise_power * per_sample
            powers[3, row, half] = slope_power * per_sample
            shape[0, row, half] = total * per_sample
            shape[1, row, half] = highest
            shape[2, row, half] = lowest
            shape[3, row, half] = rise
            shape[4, row, half] = fall
