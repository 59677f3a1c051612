"""Breathing, as a belt or impedance trace or as a capnogram."""

import numpy as np

from biocore.simulation.noise import Seed, band_noise
from biocore.types import Recording, SignalType


def simulate_respiration(
    duration: float = 60.0,
    sample_rate: float = 25.0,
    *,
    rate: float = 15.0,
    irregularity: float = 0.05,
    capnogram: bool = False,
    variety: float = 0.0,
    seed: Seed = 0,
) -> Recording:
    """Simulate one respiration channel with breaths of about unit height.

    Args:
        duration: Seconds.
        sample_rate: Hz.
        rate: Breaths per minute.
        irregularity: Relative SD of the breaths' length and depth.
        capnogram: Expired CO2, with its plateaus and level baseline, instead of chest volume.
        variety: 0 is the textbook shape; 1 draws widely different ones.
        seed: An integer or a generator.

    Examples:
        >>> simulate_respiration(60, 25, capnogram=True).channel_names
        ('CO2',)
    """
    rng = np.random.default_rng(seed)
    time = np.arange(round(duration * sample_rate)) / sample_rate
    period = 60 / rate
    n_breaths = int(3 * duration / period) + 8
    lengths = period * rng.lognormal(0, irregularity, n_breaths)
    starts = np.cumsum(lengths) - lengths[0] - lengths[1] * rng.random()
    breath = np.searchsorted(starts, time, side="right") - 1
    phase = (time - starts[breath]) / np.diff(starts)[breath]
    depth_variation = irregularity * (0.25 if capnogram else 1)
    depth = rng.lognormal(0, depth_variation, n_breaths)[breath]
    duty, edge, tail = variety * rng.uniform(-1, 1, 3)
    if capnogram:
        signal = depth * _expired_co2(phase, period, duty, edge, tail)
    else:
        signal = depth * _chest_volume(phase, duty, edge, tail)
        signal += 0.05 * band_noise(len(time), sample_rate, 0.01, 0.06, rng)
    signal += 0.002 * band_noise(len(time), sample_rate, 0.1, 4, rng)
    return Recording(signal, sample_rate, ("CO2" if capnogram else "Resp",), SignalType.RESP)


def _expired_co2(
    phase: np.ndarray, period: float, duty: float, edge: float, tail: float
) -> np.ndarray:
    expiration = 0.6 + 0.2 * duty
    rise = max(0.25 / period, 0.03) * np.exp(0.7 * edge)
    upstroke = 1 - np.exp(-((phase / min(rise, 0.2)) ** 2))
    since_expiration = np.maximum(phase - expiration, 0)
    downstroke = np.exp(-((since_expiration / min(rise, 0.1)) ** 2))
    expiration_left = 1 - np.minimum(phase / expiration, 1)
    plateau = 1 - (0.12 + 0.11 * tail) * expiration_left
    return upstroke * downstroke * plateau


def _chest_volume(phase: np.ndarray, duty: float, edge: float, tail: float) -> np.ndarray:
    inspiration = 0.38 + 0.12 * duty
    expiration = 0.42 + 0.09 * edge + 0.08 * tail
    corners = [0, inspiration, min(inspiration + expiration, 1)]
    return np.sin(np.pi / 2 * np.interp(phase, corners, [0, 1, 2])) ** 2
