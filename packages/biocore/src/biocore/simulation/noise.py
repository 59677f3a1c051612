"""Random signals with a chosen spectrum."""

import numpy as np

type Seed = int | np.random.Generator


def band_noise(
    n: int, sample_rate: float, low: float, high: float, seed: Seed = 0, slope: float = 0.0
) -> np.ndarray:
    """Return Gaussian noise of unit SD within a band.

    Args:
        n: Samples.
        sample_rate: Hz.
        low: The band's lower edge, Hz.
        high: Its upper edge, Hz.
        seed: An integer or a generator.
        slope: Power falls as frequency ** -slope.

    Examples:
        >>> band_noise(1000, 250, 20, 60).shape
        (1000,)
    """
    length = 1 << (n + n // 4).bit_length()  # longer than needed, so that the ends do not meet
    frequency = np.fft.rfftfreq(length, 1 / sample_rate)[1:]
    below_band = 1 + (low / frequency) ** 8
    above_band = 1 + (frequency / high) ** 8
    gain = frequency ** (-slope / 2) / np.sqrt(below_band * above_band)
    phasors = np.random.default_rng(seed).normal(size=(len(frequency), 2)) @ [1, 1j]
    noise = np.fft.irfft(np.concatenate([[0], gain * phasors]))
    return noise[:n] / noise.std()


def sine(time: np.ndarray, frequency: float, rng: np.random.Generator) -> np.ndarray:
    """Return a sine of unit amplitude and random phase, at `time` in s and `frequency` in Hz."""
    return np.sin(2 * np.pi * frequency * time + rng.uniform(0, 2 * np.pi))
