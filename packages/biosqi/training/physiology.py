"""Events that look like artifacts but are what the user came to record. None does any harm."""

from collections.abc import Callable, Sequence

import numpy as np
from corpus import Change, Generator, Source, Window, log_uniform, pick
from scipy.ndimage import gaussian_filter1d, uniform_filter1d
from scipy.signal.windows import tukey

from biocore.simulation import band_noise
from biosqi.profiles.traits import Band

type Wave = Callable[[np.ndarray, Generator], np.ndarray]  # of the seconds from its start

_TALLEST_WAVE_UV = 220


def pause(seconds: Band, between_spikes: bool = False) -> Change:
    """Stop the heart or the breath for a time, at a trough or on the baseline between spikes."""

    def change(window: Window, rng: Generator) -> Window:
        values, rate, harm, _ = window
        n_samples = len(values)
        length = min(round(log_uniform(*seconds, rng) * rate), int(0.8 * n_samples))
        unrest = values
        if between_spikes:
            unrest = uniform_filter1d(np.abs(values - np.median(values)), round(0.2 * rate))
        first = rng.integers(n_samples)
        start = first + np.argmin(unrest[first : first + round(min(seconds) * rate)])
        size = values.std()
        still = size * log_uniform(0.003, 0.06, rng) * _murmur(length, rate / min(seconds), rng)
        if not between_spikes:  # pressure runs off, and a high-pass filter recovers
            settling = 1 - np.exp(-np.arange(length) / (rate * min(seconds) * rng.uniform(0.2, 1)))
            still += size * rng.uniform(-1, 1) * settling
        rest = values[start:]
        if not between_spikes:
            rest = rest + (still[-1] - still[0]) * np.exp(-np.arange(len(rest)) / (0.5 * length))
        joined = np.concatenate([values[:start], values[start] + still - still[0], rest])
        offset = rng.integers(length + 1)
        harm = np.insert(harm, [start] * length, 0, axis=1)
        kept = slice(offset, offset + n_samples)
        return window._replace(values=joined[kept], harm=harm[:, kept])

    return change


def _murmur(n_samples: int, rate: float, rng: Generator) -> np.ndarray:
    return band_noise(n_samples, rate, 0.2, log_uniform(2, 60, rng), rng, rng.uniform(0, 2))


def shallow_breaths(window: Window, rng: Generator) -> Window:
    """Let the breaths fade for 8 to 40 s, as in an apnoea, and end in deep ones."""
    values, rate, _, _ = window
    time = np.arange(len(values)) / rate
    length = rng.uniform(8, 40)
    start = rng.uniform(3 - length, time[-1] - 3)
    is_shallow = (time > start) & (time < start + length)
    depth = np.where(is_shallow, log_uniform(0.01, 0.4, rng), 1.0)
    depth = gaussian_filter1d(depth, rate * log_uniform(0.3, 2.5, rng))
    rest = np.quantile(values, rng.uniform(0.1, 0.5))
    heart = np.sin(2 * np.pi * rng.uniform(0.8, 1.6) * time) * log_uniform(0.003, 0.1, rng)
    return window._replace(values=rest + depth * (values - rest) + values.std() * heart)


def transients(wave: Wave, sizes: Band, most: int = 3) -> Change:
    """Add up to `most` waves to an EEG, with peaks in the range `sizes`, in its own SDs."""

    def change(window: Window, rng: Generator) -> Window:
        values, rate, _, _ = window
        time = np.arange(len(values)) / rate
        sign = pick((-1, 1), rng)
        background = values.std()
        for start in rng.uniform(-0.5, time[-1], rng.integers(1, most + 1)):
            peak = min(background * log_uniform(*sizes, rng), _TALLEST_WAVE_UV)
            values = values + sign * peak * wave(time - start, rng)
        return window._replace(values=values)

    return change


def _bump(time: np.ndarray, middle: float, width: float) -> np.ndarray:
    return np.exp(-0.5 * np.square((time - middle) / width))


def k_complex(time: np.ndarray, rng: Generator) -> np.ndarray:
    """A sharp wave, then a slower one of the other sign; about a second in all."""
    sharp = rng.uniform(0.06, 0.16)
    slow = rng.uniform(0.1, 0.25)
    wave = _bump(time, 0.4, sharp) - rng.uniform(0, 0.5) * _bump(time, 0.4 - 2 * sharp, sharp)
    wave -= rng.uniform(0.3, 1.3) * _bump(time, 0.4 + 1.4 * (sharp + slow), slow)
    return wave + rng.uniform(0, 0.4) * _bump(time, 0.4 + 3 * (sharp + slow), 1.3 * slow)


def recorded_wave(waves: Sequence[Source]) -> Wave:
    """Draw one of some real `waves` of unit height, a little faster or slower."""

    def wave(time: np.ndarray, rng: Generator) -> np.ndarray:
        source = pick(waves, rng)
        positions = time * source.rate * log_uniform(0.8, 1.3, rng)
        return np.interp(positions, np.arange(len(source.values)), source.values)

    return wave


def spindle(time: np.ndarray, rng: Generator) -> np.ndarray:
    """A burst at 11 to 16 Hz that waxes and wanes."""
    envelope = _bump(time, 0.8, rng.uniform(0.12, 0.5))
    return envelope * np.sin(2 * np.pi * rng.uniform(11, 16) * time)


def spike_and_wave(time: np.ndarray, rng: Generator) -> np.ndarray:
    """An epileptiform discharge."""
    sharp = rng.uniform(0.012, 0.04)
    spike = _bump(time, 0.2, sharp) - rng.uniform(0.1, 0.7) * _bump(time, 0.2 + 2.5 * sharp, sharp)
    return spike + rng.uniform(0.1, 0.7) * _bump(time, 0.42, rng.uniform(0.05, 0.1))


def seizure(window: Window, rng: Generator) -> Window:
    """Add a train of discharges, smooth or spiky, that lasts five seconds or more."""
    values, rate, _, _ = window
    n_samples = len(values)
    frequency = log_uniform(1.5, 14, rng)
    wobble = log_uniform(0.03, 0.35, rng) * band_noise(n_samples, rate, 0.1, frequency / 2, rng)
    phase = 2 * np.pi * np.cumsum(frequency * np.exp(wobble)) / rate
    decay = rng.uniform(0.4, 1.6)
    lag = rng.uniform(0, 2 * np.pi)
    train = np.zeros(n_samples)
    for harmonic in range(1, max(2, int(rng.uniform(12, 36) / frequency))):
        train += np.cos(harmonic * phase + lag + 0.3 * rng.normal()) / harmonic**decay
    train *= np.exp(rng.uniform(0.1, 0.5) * band_noise(n_samples, rate, 0.1, frequency / 2, rng))

    length = round(rng.uniform(5, 40) * rate)
    envelope = np.pad(tukey(length, min(rng.uniform(0.5, 4) * rate / length, 1)), n_samples)
    start = n_samples // 3 + rng.integers(length + n_samples // 3)
    train *= envelope[start : start + n_samples] / train.std()
    return window._replace(values=values + values.std() * log_uniform(1, 10, rng) * train)
