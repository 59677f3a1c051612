"""Artifacts to add to any signal, named as biosqi names their causes."""

from collections.abc import Callable

import numpy as np

from biocore.errors import InputError
from biocore.simulation.noise import Seed, band_noise

Generator = np.random.Generator


def _wander(time: np.ndarray, rate: float, rng: Generator) -> np.ndarray:
    frequency = rng.uniform(0.1, 0.45)
    if rng.random() < 0.5:
        return np.sqrt(2) * np.sin(2 * np.pi * frequency * time + rng.uniform(0, 2 * np.pi))
    return band_noise(len(time), rate, 0.03, frequency, rng)


def _mains(time: np.ndarray, rate: float, rng: Generator) -> np.ndarray:
    frequency = rng.choice([50, 60]) + rng.normal(0, 0.05)
    return np.sqrt(2) * np.sin(2 * np.pi * frequency * time + rng.uniform(0, 2 * np.pi))


def _muscle(time: np.ndarray, rate: float, rng: Generator) -> np.ndarray:
    envelope = np.exp(rng.uniform(0, 0.6) * band_noise(len(time), rate, 0.1, 1.5, rng))
    noise = envelope * band_noise(
        len(time), rate, min(rng.uniform(10, 30), 0.2 * rate), rng.uniform(60, 200), rng
    )
    return noise / noise.std()


def _motion(time: np.ndarray, rate: float, rng: Generator) -> np.ndarray:
    envelope = np.exp(rng.uniform(0, 0.7) * band_noise(len(time), rate, 0.1, 1.0, rng))
    noise = envelope * band_noise(
        len(time), rate, rng.uniform(0.5, 1.5), rng.uniform(3, 12), rng, rng.uniform(0, 1.5)
    )
    if rng.random() < 0.25:  # walking or running
        phase = (
            2
            * np.pi
            * np.cumsum(rng.uniform(0.8, 3) + 0.12 * band_noise(len(time), rate, 0.05, 1, rng))
            / rate
        )
        noise = 0.4 * noise + envelope * (
            np.sin(phase) + rng.random() * np.sin(phase * rng.choice([0.5, 2]) + 1)
        )
    return noise / noise.std()


def _pops(time: np.ndarray, rate: float, rng: Generator) -> np.ndarray:
    noise, decay = np.zeros(len(time)), np.exp(rng.uniform(np.log(0.05), np.log(1.5)))
    for moment in rng.uniform(0.05, 0.95, 1 + rng.poisson(time[-1] / 5)) * time[-1]:
        after = slice(*np.searchsorted(time, [moment, moment + 12 * decay]))
        noise[after] += (
            rng.choice([-3, 3]) * rng.uniform(0.7, 1.3) * np.exp((moment - time[after]) / decay)
        )
    return noise


def _eyes(time: np.ndarray, rate: float, rng: Generator) -> np.ndarray:
    """Blinks or glances, as seen through an amplifier's high-pass filter."""
    noise, blinks, sign = np.zeros(len(time)), rng.random() < 0.65, rng.choice([-1, 1])
    for moment in (
        rng.uniform(0, 0.95, 1 + rng.poisson(time[-1] * rng.uniform(0.1, 0.9))) * time[-1]
    ):
        after = slice(*np.searchsorted(time, [moment, moment + 5]))
        age = time[after] - moment
        if blinks:
            rise = age / rng.uniform(0.08, 0.18)
            noise[after] += 3 * sign * rng.uniform(0.7, 1.3) * (rise * np.exp(1 - rise)) ** 3
        else:
            hold = rng.uniform(0.3, 1.5)
            noise[after] += rng.choice([-2, 2]) * np.interp(
                age, [0, 0.07, hold, hold + 0.07], [0, 1, 1, 0]
            )
    frequency = np.fft.rfftfreq(2 * len(time), 1 / rate)
    coupling = 1j * frequency / (1j * frequency + np.exp(rng.uniform(np.log(0.05), np.log(1.0))))
    return np.fft.irfft(np.fft.rfft(noise, 2 * len(time)) * coupling)[: len(time)]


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
        strength: The artifact's size in SDs of the signal. Clipping flattens strength / (strength + 5) of the samples.
        start: Seconds.
        stop: Seconds; by default the end.
        seed: An integer or a generator.
    """
    if kind not in ARTIFACTS:
        raise InputError(f"kind must be one of {', '.join(ARTIFACTS)}; got {kind!r}")
    spoilt = np.array(signal, dtype=np.float64)
    span = spoilt[round(start * sample_rate) : None if stop is None else round(stop * sample_rate)]
    if len(span) < 2:
        return spoilt
    if kind == "missing_data":
        span[:] = np.nan
    elif kind == "flat_line":
        span[:] = span[0]
    elif kind == "clipping":
        share = strength / (strength + 5) / 2
        span[:] = np.clip(span, *np.nanquantile(span, [share, 1 - share]))
    else:
        time = np.arange(len(span)) / sample_rate
        # Faded in and out, so that a burst does not also add a step.
        fade = (
            np.minimum(np.minimum(time, time[-1] - time) / 0.15, 1)
            if len(span) < len(spoilt)
            else 1
        )
        span += (
            strength
            * np.nanstd(signal)
            * fade
            * _ADDED[kind](time, sample_rate, np.random.default_rng(seed))
        )
    return spoilt
