"""An EEG: a 1/f background with the rhythms of a state of wakefulness or sleep."""

import numpy as np

from biocore.errors import InputError
from biocore.simulation.noise import Seed, band_noise
from biocore.types import Recording, SignalType

# Each rhythm: low Hz, high Hz, RMS in uV, and how strongly it waxes and wanes.
_RHYTHMS: dict[str, list[tuple[float, float, float, float]]] = {
    "awake": [(8, 12, 4, 0.3), (15, 28, 3, 0.2)],
    "alpha": [(9.3, 10.7, 18, 0.35), (18, 22, 2.5, 0.2)],
    "spindles": [(4, 7, 9, 0.2), (12.3, 13.7, 5, 0.8), (0.7, 3, 12, 0.2)],
    "slow_wave": [(0.6, 1.8, 40, 0.15), (2, 5, 12, 0.2)],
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
    """Simulate one EEG channel in uV, in one of `EEG_STATES`. `variety`, 0 to 1, varies the spectrum between seeds."""
    if state not in _RHYTHMS:
        raise InputError(f"state must be one of {', '.join(EEG_STATES)}; got {state!r}")
    rng, n = np.random.default_rng(seed), round(duration * sample_rate)
    low, high, slope = np.array([0.5, 50, 1.4]) * np.exp(
        variety * rng.uniform(-1, 1, 3) * [0.9, 0.5, 0.35]
    )
    signal = 10 * band_noise(n, sample_rate, low, high, rng, slope)
    for low, high, rms, waxing in _RHYTHMS[state]:
        shift, gain = np.exp(variety * rng.uniform(-1, 1, 2) * [0.15, 0.6])
        envelope = np.exp(waxing * band_noise(n, sample_rate, 0.05, 0.5, rng) - waxing**2)
        signal += rms * gain * envelope * band_noise(n, sample_rate, low * shift, high * shift, rng)
    return Recording(signal, sample_rate, ("EEG",), SignalType.EEG, units=("uV",))
