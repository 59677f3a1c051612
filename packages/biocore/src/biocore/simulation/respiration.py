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
    """
    rng = np.random.default_rng(seed)
    time = np.arange(round(duration * sample_rate)) / sample_rate
    period = 60 / rate
    lengths = period * rng.lognormal(0, irregularity, int(3 * duration / period) + 8)
    starts = np.cumsum(lengths) - lengths[0] - lengths[1] * rng.random()
    breath = np.searchsorted(starts, time, side="right") - 1
    phase = (time - starts[breath]) / np.diff(starts)[breath]
    depth = rng.lognormal(0, irregularity * (0.25 if capnogram else 1), len(starts))[breath]
    duty, edge, tail = variety * rng.uniform(-1, 1, 3)
    if capnogram:
        expiry, steep = 0.6 + 0.2 * duty, max(0.25 / period, 0.03) * np.exp(0.7 * edge)
        upstroke = 1 - np.exp(-((phase / min(steep, 0.2)) ** 2))
        downstroke = np.exp(-((np.maximum(phase - expiry, 0) / min(steep, 0.1)) ** 2))
        signal = (
            depth
            * upstroke
            * downstroke
            * (1 - (0.12 + 0.11 * tail) * (1 - np.minimum(phase / expiry, 1)))
        )
    else:
        inspiry, expiry = 0.38 + 0.12 * duty, 0.42 + 0.09 * edge + 0.08 * tail
        signal = (
            depth
            * np.sin(
                np.pi / 2 * np.interp(phase, [0, inspiry, min(inspiry + expiry, 1)], [0, 1, 2])
            )
            ** 2
        )
        signal += 0.05 * band_noise(len(time), sample_rate, 0.01, 0.06, rng)
    signal += 0.002 * band_noise(len(time), sample_rate, 0.1, 4, rng)
    return Recording(signal, sample_rate, ("CO2" if capnogram else "Resp",), SignalType.RESP)
