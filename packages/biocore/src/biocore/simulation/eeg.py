"""An EEG: a 1/f background with the rhythms of a state of wakefulness or sleep."""

from typing import NamedTuple

import numpy as np

from biocore.errors import InputError
from biocore.simulation.noise import Seed, band_noise
from biocore.types import Recording, SignalType


class _Band(NamedTuple):
    low_hz: float
    high_hz: float
    rms_uv: float
    waxing: float  # how strongly it waxes and wanes


_RHYTHMS = {
    "awake": [_Band(8, 12, 4, 0.3), _Band(15, 28, 3, 0.2)],
    "alpha": [_Band(9.3, 10.7, 18, 0.35), _Band(18, 22, 2.5, 0.2)],
    "spindles": [_Band(4, 7, 9, 0.2), _Band(12.3, 13.7, 5, 0.8), _Band(0.7, 3, 12, 0.2)],
    "slow_wave": [_Band(0.6, 1.8, 40, 0.15), _Band(2, 5, 12, 0.2)],
}
EEG_STATES = tuple(_RHYTHMS)


def simulate_eeg(
    duration: float = 10.0,
    sample_rate: float = 256.0,
    *,
    state: str = "awake",
    variety: float = 0.0,
    seed: Seed = 0,
) -> Recording:
    """Simulate one EEG channel in uV.

    Args:
        duration: Seconds.
        sample_rate: Hz.
        state: One of `EEG_STATES`.
        variety: 0 is the textbook spectrum; 1 draws widely different ones.
        seed: An integer or a generator.

    Examples:
        >>> simulate_eeg(30, 100, state="slow_wave").data.shape
        (1, 3000)
    """
    if state not in _RHYTHMS:
        raise InputError(f"state must be one of {', '.join(EEG_STATES)}; got {state!r}")
    rng = np.random.default_rng(seed)
    n_samples = round(duration * sample_rate)

    def vary(*log_spreads: float) -> np.ndarray:
        return np.exp(variety * rng.uniform(-1, 1, len(log_spreads)) * log_spreads)

    low, high, slope = np.array([0.5, 50, 1.4]) * vary(0.9, 0.5, 0.35)
    signal = 10 * band_noise(n_samples, sample_rate, low, high, rng, slope)
    for band in _RHYTHMS[state]:
        shift, gain = vary(0.15, 0.6)
        swell = band_noise(n_samples, sample_rate, 0.05, 0.5, rng)
        envelope = np.exp(band.waxing * swell - band.waxing**2)
        rhythm = band_noise(n_samples, sample_rate, band.low_hz * shift, band.high_hz * shift, rng)
        signal += band.rms_uv * gain * envelope * rhythm
    return Recording(signal, sample_rate, ("EEG",), SignalType.EEG, units=("uV",))
