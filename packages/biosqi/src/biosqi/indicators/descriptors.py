"""What the network is shown: descriptors of each frame, and of the window as a whole.

None depends on gain, offset or polarity, except those of a type whose size is absolute.
"""

from functools import cache
from typing import NamedTuple

import numpy as np

from biosqi.indicators import likeness
from biosqi.indicators.batch import TINY, WindowBatch, shared
from biosqi.indicators.copies import half_frames, local_power, typical_power, upright_copies
from biosqi.indicators.periodicity import best_repeat, strongest_line
from biosqi.indicators.spectral import mains_to_signal
from biosqi.profiles.traits import Filters

_FLOOR = 1e-4  # of the typical power; below it lie only ADC steps and the file's rate
_N_BANDS = 12
_LARGEST = 12  # no descriptor goes further from 0, so that no freak value overwhelms the rest


class Descriptors(NamedTuple):
    """float32 `of_frames` (rows, frames, descriptors) and `of_window` (rows, descriptors)."""

    of_frames: np.ndarray
    of_window: np.ndarray


@shared
def describe(batch: WindowBatch) -> Descriptors:
    """Return the network's inputs."""
    per_frame = [*_texture(batch), *_baseline(batch)]
    per_window = [*_spectrum(batch), best_repeat(batch).height]
    if batch.profile.beats:
        per_frame += _beats(batch)
        per_window.append(_distance(likeness.likeness(batch).mean))
        if not batch.profile.beats.are_spikes:
            per_window += strongest_line(batch)
    if batch.profile.traits.usual_size:
        per_frame += _absolute_size(batch, batch.profile.traits.usual_size)
    if batch.profile.traits.has_absolute_level:
        per_frame += _absolute_level(batch)

    of_frames = np.array([*per_frame, batch.frames_clipped, batch.frames_lost], np.float32)
    if batch.frames_lost.any():
        of_frames[:-1] *= batch.frames_lost < 1
    of_window = np.array(per_window, np.float32)
    for descriptors in (of_frames, of_window):
        descriptors.clip(-_LARGEST, _LARGEST, out=descriptors)
    return Descriptors(of_frames.transpose(1, 2, 0), np.ascontiguousarray(of_window.T))


def _log_power(batch: WindowBatch, power: np.ndarray) -> np.ndarray:
    """The log of (..., rows, time) powers against each row's typical one."""
    return np.log(power / typical_power(batch)[:, None] + _FLOOR)


def _distance(correlation: np.ndarray) -> np.ndarray:
    """Spread out the correlations that lie near 1."""
    return np.log(1.003 - correlation)


def _texture(batch: WindowBatch) -> list[np.ndarray]:
    """Each half frame's powers against the window's, and its shape against the local size."""
    halves = half_frames(batch)
    powers = _log_power(batch, halves.powers)
    shape = halves.shape / np.sqrt(local_power(batch))
    return [*powers[..., ::2], *powers[..., 1::2], *shape[..., ::2], *shape[..., 1::2]]


def _baseline(batch: WindowBatch) -> list[np.ndarray]:
    """What the filters hide: the baseline's level and steps, and the noise above the bands."""
    size = local_power(batch)[:, ::2]
    level = batch.samples.frame_level / np.sqrt(typical_power(batch)[:, None])
    step = np.zeros_like(level)
    step[:, 1:] = level[:, 1:] - level[:, :-1]
    return [
        _log_power(batch, size),
        np.log1p(np.abs(level)),
        np.log1p(np.abs(step)),
        np.log1p(batch.samples.frame_variance / size),
    ]


def _beats(batch: WindowBatch) -> list[np.ndarray]:
    """How well each frame and its nearest beat repeat, and when that beat comes."""
    echoes = likeness.echoes(batch)
    correlations = likeness.likeness(batch)
    times = likeness.beat_times(batch)
    counts = likeness.beat_counts(batch)[:, None]
    usual_interval = likeness.mean_intervals(batch)[:, None]

    first_beat = np.arange(0, times.size, times.shape[1])[:, None]
    beat = first_beat + echoes.nearest_beat
    time = times.take(beat)
    has_previous = echoes.nearest_beat > 0
    has_next = echoes.nearest_beat < counts - 1
    since_previous = np.where(has_previous, time - times.take(beat - has_previous), usual_interval)
    until_next = np.where(has_next, times.take(beat + has_next) - time, usual_interval)

    copies = upright_copies(batch)
    frame_length = copies.waveform.shape[1] / batch.n_frames
    frame_middles = (np.arange(batch.n_frames) + 0.5) * frame_length
    cycle = batch.profile.filters.cycle_seconds * copies.rate
    return [
        _log_power(batch, echoes.least_residual),
        _log_power(batch, echoes.next_residual),
        _distance(correlations.with_template.take(beat)),
        _distance(correlations.with_twin.take(beat)),
        np.log(np.maximum(since_previous, 1) / cycle),
        np.sqrt(np.abs(until_next - since_previous) / usual_interval),
        np.minimum(np.abs(frame_middles - time) / usual_interval, 2),
    ]


def _absolute_size(batch: WindowBatch, usual_size: float) -> list[np.ndarray]:
    """Whether the unit is known; if so the local RMS and the frame's peak against `usual_size`."""
    is_known = ~np.isnan(batch.unit_sizes)[:, None]
    scale = (batch.samples.rms * batch.unit_sizes / usual_size)[:, None]
    halves = half_frames(batch).peaks
    sizes = [np.sqrt(local_power(batch)[:, ::2]), np.maximum(halves[:, ::2], halves[:, 1::2])]
    return [
        np.broadcast_to(is_known, (batch.n_rows, batch.n_frames)),
        *np.where(is_known, np.log(scale * sizes + 0.01), 0),
    ]


def _absolute_level(batch: WindowBatch) -> list[np.ndarray]:
    """The level in hundreds of a known unit, and the share of the samples that stand still.

    Those above the mean show a rail that is not the window's extreme.
    """
    samples = batch.samples
    level = samples.mean[:, None] + samples.rms[:, None] * samples.frame_level
    rows = batch.rows
    is_held = np.zeros(rows.shape, bool)
    is_held[:, 1:] = (rows[:, 1:] == rows[:, :-1]) & (rows[:, 1:] > samples.mean[:, None])
    _, frames_held = batch.shares(is_held)
    return [np.nan_to_num(level * batch.unit_sizes[:, None] / 100 - 0.8), frames_held]


@cache
def _band_edges(filters: Filters) -> tuple[float, ...]:
    """Up to the baseline's top, then evenly on a log scale up to the noise band's, then beyond."""
    edges = np.geomspace(0.7 * min(filters.waveform), max(filters.noise), _N_BANDS)
    return (0, *edges.tolist(), np.inf)


def _spectrum(batch: WindowBatch) -> list[np.ndarray]:
    powers = batch.band_powers(_band_edges(batch.profile.filters))
    shares = (powers / (powers[:, 1:-1].sum(axis=1, keepdims=True) + TINY)).T
    # Noise beyond the bands matters once it rivals the signal; less just tells the file's rate.
    found = [*np.log(shares[:-1] + _FLOOR), np.log1p(shares[-1]), np.log1p(mains_to_signal(batch))]
    if batch.profile.filters.reaches_nyquist:
        eighths = batch.band_powers(tuple(k * batch.sample_rate / 16 for k in range(9)))
        found += [*np.log(eighths / (eighths.sum(axis=1, keepdims=True) + TINY) + _FLOOR).T]
    return found
