"""Random signals with a chosen spectrum."""

import numpy as np

Seed = int | np.random.Generator


def band_noise(
    n: int, sample_rate: float, low: float, high: float, seed: Seed = 0, slope: float = 0.0
) -> np.ndarray:
    """Return `n` samples of Gaussian noise of unit SD between `low` and `high` Hz, whose power falls as f ** -slope."""
    length = 1 << (n + n // 4).bit_length()  # longer than needed, so that the ends do not meet
    frequency = np.fft.rfftfreq(length, 1 / sample_rate)[1:]
    gain = frequency ** (-slope / 2) / np.sqrt(
        (1 + (low / frequency) ** 8) * (1 + (frequency / high) ** 8)
    )
    phasors = np.random.default_rng(seed).normal(size=(len(frequency), 2)) @ [1, 1j]
    noise = np.fft.irfft(np.concatenate([[0], gain * phasors]))
    return noise[:n] / noise.std()
