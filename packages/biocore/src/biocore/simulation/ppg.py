"""A photoplethysmogram: a forward pulse, its reflection and a slow run-off for each heart beat."""

import numpy as np

from biocore.simulation.noise import Seed, band_noise
from biocore.simulation.rhythm import simulate_rhythm
from biocore.types import Recording, SignalType


def simulate_ppg(
    duration: float = 10.0,
    sample_rate: float = 100.0,
    *,
    heart_rate: float = 70.0,
    rhythm: str = "sinus",
    rr_variation: float = 0.03,
    variety: float = 0.0,
    seed: Seed = 0,
) -> Recording:
    """Simulate one PPG channel with pulses of about unit height. The arguments are those of `simulate_ecg`."""
    rng = np.random.default_rng(seed)
    time = np.arange(round(duration * sample_rate)) / sample_rate
    onsets, ventricular = simulate_rhythm(duration, heart_rate, rhythm, rr_variation, rng)
    rr = 60 / heart_rate
    filling = np.clip(
        np.diff(onsets, prepend=onsets[0] - rr) / rr, 0.3, 1.4
    )  # an early beat ejects less
    rise, delay, echo, run_off, stroke = np.exp(
        variety * rng.uniform(-1, 1, 5) * [0.25, 0.2, 0.8, 0.6, 0.6]
    )
    heights = filling**stroke * np.where(ventricular & (rhythm != "vt"), 0.7, 1)
    speed = min(rr / 0.85, 1.15) ** 0.75

    signal = np.zeros(len(time))
    latest = np.searchsorted(onsets, time, side="right") - 1
    for back in range(4):
        beat = np.maximum(latest - back, 0)
        age = (time - onsets[beat]) / speed
        forward = _surge(age / (0.135 * rise), 3.5) + 0.22 * echo * _surge(
            (age - 0.27 * delay) / 0.15, 3.0
        )
        signal += heights[beat] * (0.8 * forward + 0.3 * run_off * _surge(age / 0.3, 1.5))
    breath = np.sin(2 * np.pi * rng.uniform(0.15, 0.35) * time + rng.uniform(0, 2 * np.pi))
    signal = (
        signal * (1 + (0.04 + 0.15 * variety * rng.random()) * breath)
        + (0.04 + 0.2 * variety * rng.random()) * breath
    )
    signal += 0.003 * band_noise(len(time), sample_rate, 0.1, 15, rng)
    return Recording(signal, sample_rate, ("PPG",), SignalType.PPG)


def _surge(age: np.ndarray, sharpness: float) -> np.ndarray:
    """Rise from 0 to 1 at age 1, then decay."""
    age = np.maximum(age, 0)
    return (age * np.exp(1 - age)) ** sharpness
