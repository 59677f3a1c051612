"""Playing a source as one of many devices would have recorded it."""

from functools import lru_cache

import numpy as np
from corpus import Generator, Recipe, Source, Window, log_uniform
from scipy.fft import dct, idct, prev_fast_len
from scipy.signal import lfilter

from biocore.simulation import add_artifact, band_noise
from biosqi.causes import CAUSES
from biosqi.profiles import SignalProfile
from biosqi.profiles.traits import Band


def cut(source: Source, n_samples: int, rate: float, speed: float, rng: Generator) -> Window:
    """Cut `n_samples` at `rate` Hz from a source that is played `speed` times faster.

    A source that is too short for that is played more slowly.
    """
    length = min(max(round(n_samples / rate * source.rate * speed), 4), len(source.values))
    length = prev_fast_len(length)
    start = rng.integers(len(source.values) - length + 1)
    spectrum = dct(source.values[start : start + length], norm="forward")
    values = idct(spectrum, n=n_samples, norm="forward")
    harm = np.zeros((2, n_samples), np.float32)
    if source.harm is not None:
        harm += source.harm[:, start + np.arange(n_samples) * length // n_samples]
    return Window(values, rate, harm, np.full(n_samples, CAUSES.index(source.cause), np.uint8))


def band_pass(values: np.ndarray, rate: float, band: Band) -> np.ndarray:
    """Filter with no delay. A cosine transform is quicker here than designing a filter."""
    return idct(dct(values) * band_gain(len(values), rate, band))


def band_rms(spectrum: np.ndarray, rate: float, band: Band) -> float:
    """Return the RMS within `band`, given a signal's orthonormal cosine transform."""
    inside = spectrum * band_gain(len(spectrum), rate, band)
    return float(np.sqrt(inside @ inside / len(spectrum)))


@lru_cache(maxsize=64)
def band_gain(n_samples: int, rate: float, band: Band) -> np.ndarray:
    """Return the gain that keeps `band`, for each term of a cosine transform."""
    low, high = band
    squared = np.square(np.maximum(np.arange(n_samples) * (rate / 2 / n_samples), 1e-9))
    below = low * low / squared
    above = np.square(squared / (high * high))
    return 1 / ((1 + below * below * below) * (1 + above * above))


def as_recorded(window: Window, recipe: Recipe, profile: SignalProfile, rng: Generator) -> Window:
    """Pass a window through a device's filters, and add the harmless noise that devices add."""
    values, rate, _, _ = window
    n_samples = len(values)
    level = values.mean()
    values = values - level
    if rng.random() < 0.35:
        values = band_pass(values, rate, (0, log_uniform(*recipe.lowpass, rng)))
    if recipe.highpass and rng.random() < 0.35:
        pole = np.exp(-2 * np.pi * log_uniform(*recipe.highpass, rng) / rate)
        lead_in = np.concatenate([values[:0:-1], values])
        values = lfilter([1, -1], [1, -pole], lead_in - lead_in[0])[-n_samples:]

    size = band_rms(dct(values, norm="ortho"), rate, profile.filters.waveform)
    if rng.random() < 0.4:
        values = values + rng.normal(0, size * log_uniform(0.005, 0.15, rng), n_samples)
    if rng.random() < 0.3:
        slowest = min(profile.filters.waveform)
        drift = band_noise(n_samples, rate, 0.03 * slowest, rng.uniform(0.2, 0.5) * slowest, rng)
        values = values + size * log_uniform(0.1, 2 if recipe.highpass else 0.5, rng) * drift
    if rng.random() < 0.15 and rate > 120:
        strength = log_uniform(0.02, 0.3, rng) * size / (values.std() or 1)
        values = add_artifact(values, rate, "line_noise", strength=strength, seed=rng)
    return window._replace(values=values + level)


def digitised(values: np.ndarray, rng: Generator) -> np.ndarray:
    """Round to the steps of a coarse converter, now and then."""
    if rng.random() > 0.25 or np.isnan(values).any():
        return values
    step = (values.std() or 1) / log_uniform(10, 300, rng)
    return np.round(values / step) * step
