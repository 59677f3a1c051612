"""A photoplethysmogram: a forward pulse, its reflection and a slow run-off for each heart beat."""

import numpy as np

from biocore.simulation.noise import Seed, band_noise, sine
from biocore.simulation.rhythm import simulate_rhythm
from biocore.types import Recording, SignalType

_OVERLAPPING_PULSES = 4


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
    """Simulate one PPG channel with pulses of about unit height.

    Args:
        duration: Seconds.
        sample_rate: Hz.
        heart_rate: Beats per minute.
        rhythm: One of `RHYTHMS`.
        rr_variation: Relative SD of the normal intervals.
        variety: 0 is the textbook shape; 1 draws widely different ones.
        seed: An integer or a generator.

    Examples:
        >>> simulate_ppg(10, 64, rhythm="af").data.shape
        (1, 640)
    """
    rng = np.random.default_rng(seed)
    time = np.arange(round(duration * sample_rate)) / sample_rate
    onsets, ventricular = simulate_rhythm(duration, heart_rate, rhythm, rr_variation, rng)
    rr = 60 / heart_rate
    intervals = np.diff(onsets, prepend=onsets[0] - rr)
    filling = np.clip(intervals / rr, 0.3, 1.4)  # an early beat ejects less
    log_factors = variety * rng.uniform(-1, 1, 5) * [0.25, 0.2, 0.8, 0.6, 0.6]
    rise, delay, echo, run_off, stroke = np.exp(log_factors)
    is_premature = ventricular & (rhythm != "vt")
    heights = filling**stroke * np.where(is_premature, 0.7, 1)
    pulse_width = min(rr / 0.85, 1.15) ** 0.75

    signal = np.zeros(len(time))
    latest_beat = np.searchsorted(onsets, time, side="right") - 1
    for beats_back in range(_OVERLAPPING_PULSES):
        beat = np.maximum(latest_beat - beats_back, 0)
        age = (time - onsets[beat]) / pulse_width
        forward = _surge(age / (0.135 * rise), 3.5)
        reflected = 0.22 * echo * _surge((age - 0.27 * delay) / 0.15, 3.0)
        running_off = 0.3 * run_off * _surge(age / 0.3, 1.5)
        signal += heights[beat] * (0.8 * (forward + reflected) + running_off)

    breathing = sine(time, rng.uniform(0.15, 0.35), rng)
    height_swing = 0.04 + 0.15 * variety * rng.random()
    baseline_swing = 0.04 + 0.2 * variety * rng.random()
    signal = signal * (1 + height_swing * breathing) + baseline_swing * breathing
    signal += 0.003 * band_noise(len(time), sample_rate, 0.1, 15, rng)
    return Recording(signal, sample_rate, ("PPG",), SignalType.PPG)


def _surge(age: np.ndarray, sharpness: float) -> np.ndarray:
    """Rise from 0 to 1 at age 1, then decay."""
    age = np.maximum(age, 0)
    return (age * np.exp(1 - age)) ** sharpness
