"""Artifacts to add to any signal, named as biosqi names their causes."""

from collections.abc import Callable

import numpy as np
from numpy.random import Generator

from biocore.errors import InputError
from biocore.simulation.noise import Seed, band_noise, sine

_FADE_SECONDS = 0.15


def _wander(time: np.ndarray, rate: float, rng: Generator) -> np.ndarray:
    frequency = rng.uniform(0.1, 0.45)
    if rng.random() < 0.5:
        return np.sqrt(2) * sine(time, frequency, rng)
    return band_noise(len(time), rate, 0.03, frequency, rng)


def _mains(time: np.ndarray, rate: float, rng: Generator) -> np.ndarray:
    frequency = rng.choice([50, 60]) + rng.normal(0, 0.05)
    return np.sqrt(2) * sine(time, frequency, rng)


def _muscle(time: np.ndarray, rate: float, rng: Generator) -> np.ndarray:
    waxing = rng.uniform(0, 0.6)
    envelope = np.exp(waxing * band_noise(len(time), rate, 0.1, 1.5, rng))
    low = min(rng.uniform(10, 30), 0.2 * rate)
    high = rng.uniform(60, 200)
    noise = envelope * band_noise(len(time), rate, low, high, rng)
    return noise / noise.std()


def _motion(time: np.ndarray, rate: float, rng: Generator) -> np.ndarray:
    waxing = rng.uniform(0, 0.7)
    envelope = np.exp(waxing * band_noise(len(time), rate, 0.1, 1.0, rng))
    low = rng.uniform(0.5, 1.5)
    high = rng.uniform(3, 12)
    slope = rng.uniform(0, 1.5)
    noise = envelope * band_noise(len(time), rate, low, high, rng, slope)
    if rng.random() < 0.25:
        noise = 0.4 * noise + envelope * _footsteps(len(time), rate, rng)
    return noise / noise.std()


def _footsteps(n_samples: int, rate: float, rng: Generator) -> np.ndarray:
    cadence = rng.uniform(0.8, 3) + 0.12 * band_noise(n_samples, rate, 0.05, 1, rng)
    phase = 2 * np.pi * np.cumsum(cadence) / rate
    harmonic_size = rng.random()
    harmonic = rng.choice([0.5, 2])
    return np.sin(phase) + harmonic_size * np.sin(phase * harmonic + 1)


def _pops(time: np.ndarray, rate: float, rng: Generator) -> np.ndarray:
    duration = time[-1]
    decay = _log_uniform(0.05, 1.5, rng)
    n_pops = 1 + rng.poisson(duration / 5)
    noise = np.zeros(len(time))
    for moment in rng.uniform(0.05, 0.95, n_pops) * duration:
        after = _samples_after(time, moment, 12 * decay)
        height = rng.choice([-3, 3]) * rng.uniform(0.7, 1.3)
        noise[after] += height * np.exp((moment - time[after]) / decay)
    return noise


def _eyes(time: np.ndarray, rate: float, rng: Generator) -> np.ndarray:
    """Blinks or glances, as seen through an amplifier's high-pass filter."""
    duration = time[-1]
    are_blinks = rng.random() < 0.65
    polarity = rng.choice([-1, 1])
    n_movements = 1 + rng.poisson(duration * rng.uniform(0.1, 0.9))
    noise = np.zeros(len(time))
    for moment in rng.uniform(0, 0.95, n_movements) * duration:
        after = _samples_after(time, moment, 5)
        age = time[after] - moment
        noise[after] += polarity * _blink(age, rng) if are_blinks else _glance(age, rng)
    return _ac_couple(noise, rate, cutoff=_log_uniform(0.05, 1.0, rng))


def _blink(age: np.ndarray, rng: Generator) -> np.ndarray:
    rise = age / rng.uniform(0.08, 0.18)
    height = 3 * rng.uniform(0.7, 1.3)
    return height * (rise * np.exp(1 - rise)) ** 3


def _glance(age: np.ndarray, rng: Generator) -> np.ndarray:
    hold = rng.uniform(0.3, 1.5)
    height = rng.choice([-2, 2])
    return height * np.interp(age, [0, 0.07, hold, hold + 0.07], [0, 1, 1, 0])


def _ac_couple(signal: np.ndarray, rate: float, cutoff: float) -> np.ndarray:
    padded_length = 2 * len(signal)
    frequency = np.fft.rfftfreq(padded_length, 1 / rate)
    response = 1j * frequency / (1j * frequency + cutoff)
    spectrum = np.fft.rfft(signal, padded_length)
    return np.fft.irfft(spectrum * response)[: len(signal)]


def _samples_after(time: np.ndarray, moment: float, seconds: float) -> slice:
    return slice(*np.searchsorted(time, [moment, moment + seconds]))


def _log_uniform(low: float, high: float, rng: Generator) -> float:
    return np.exp(rng.uniform(np.log(low), np.log(high)))


_ADDED: dict[str, Callable[[np.ndarray, float, Generator], np.ndarray]] = {
    "baseline_wander": _wander,
    "line_noise": _mains,
    "muscle_noise": _muscle,
    "motion": _motion,
    "electrode_pop": _pops,
    "eye_movement": _eyes,
}
ARTIFACTS = (*_ADDED, "clipping", "flat_line", "missing_data")


def add_artifact(
    signal: np.ndarray,
    sample_rate: float,
    kind: str,
    *,
    strength: float = 3.0,
    start: float = 0.0,
    stop: float | None = None,
    seed: Seed = 0,
) -> np.ndarray:
    """Return a copy of one channel with an artifact between `start` and `stop` seconds.

    Args:
        signal: 1-D samples.
        sample_rate: Hz.
        kind: One of `ARTIFACTS`.
        strength: The artifact's size in SDs of the signal. Clipping flattens
            strength / (strength + 5) of the samples.
        start: Seconds.
        stop: Seconds; by default the end.
        seed: An integer or a generator.

    Examples:
        >>> add_artifact(np.arange(5), 1, "flat_line", start=1, stop=4).tolist()
        [0.0, 1.0, 1.0, 1.0, 4.0]
    """
    if kind not in ARTIFACTS:
        raise InputError(f"kind must be one of {', '.join(ARTIFACTS)}; got {kind!r}")
    spoilt = np.array(signal, dtype=np.float64)
    first = round(start * sample_rate)
    last = None if stop is None else round(stop * sample_rate)
    span = spoilt[first:last]
    if len(span) < 2:
        return spoilt
    if kind == "missing_data":
        span[:] = np.nan
    elif kind == "flat_line":
        span[:] = span[0]
    elif kind == "clipping":
        share_per_rail = strength / (strength + 5) / 2
        low, high = np.nanquantile(span, [share_per_rail, 1 - share_per_rail])
        span[:] = np.clip(span, low, high)
    else:
        time = np.arange(len(span)) / sample_rate
        artifact = _ADDED[kind](time, sample_rate, np.random.default_rng(seed))
        fade = _fade(time) if len(span) < len(spoilt) else 1
        span += strength * np.nanstd(signal) * fade * artifact
    return spoilt


def _fade(time: np.ndarray) -> np.ndarray:
    """In and out, so that a burst does not also add a step."""
    to_nearer_end = np.minimum(time, time[-1] - time)
    return np.minimum(to_nearer_end / _FADE_SECONDS, 1)
