"""How much a disturbance harms a window: its size over what the signal's use tolerates, so that 1 is the limit."""

from typing import NamedTuple

import numpy as np
from scipy.ndimage import uniform_filter1d


class Tolerance(NamedTuple):
    """The noise RMS, against the signal's, at which half of the windows count as unusable."""

    band: tuple[float, float]  # what ordinary filtering keeps, Hz
    in_band: float
    wander: float
    mains: float
    any_band: float
    span: float = np.inf  # seconds that one disturbance spoils, however short it is
    cycles: tuple[float, float] | None = (
        None  # where the fundamental lies, Hz, if filtering can follow it
    )


TOLERANCES = {
    "ecg": Tolerance((0.7, 35), 0.7, 3.6, 2.0, 3.0, 1.5),
    "ppg": Tolerance((0.5, 8), 0.6, 5.0, 2.5, 3.0, 1.2, (0.55, 4)),
    "resp": Tolerance((0.06, 1.0), 0.31, 3.6, 3.0, 2.5, 4.0, (0.07, 1)),
    "eeg": Tolerance((0.7, 45), 0.65, 3.6, 3.0, 1.5),
    "generic": Tolerance((0, np.inf), np.inf, np.inf, 0.9, 1.3),
}
_RUINED = 8  # a beat or breath cannot be lost twice, so beyond this only the share of them that is lost counts
_UNDER_THE_FUNDAMENTAL = 0.55


def local_harm(
    values: np.ndarray, noise: np.ndarray, rate: float, cause: str, tolerance: Tolerance
) -> np.ndarray:
    """Return the harm at each moment, in proportion to the noise's size."""
    low, high = tolerance.band
    if tolerance.cycles:
        low = max(low, _UNDER_THE_FUNDAMENTAL * _fundamental(values, rate, *tolerance.cycles))
    signal = _filtered(values, rate, low, high).std() + 1e-9
    if cause in ("baseline_wander", "line_noise"):
        return np.array(
            [
                noise.std()
                / signal
                / (tolerance.mains if cause == "line_noise" else tolerance.wander)
            ]
        )
    power = np.maximum(
        np.square(_filtered(noise, rate, low, high) / tolerance.in_band),
        np.square(
            (noise - np.median(noise))
            / (tolerance.any_band if cause == "muscle_noise" else tolerance.wander)
        ),
    )
    width = tolerance.span * rate
    smooth = (
        uniform_filter1d(power, round(width)) if width < len(power) else power.mean(keepdims=True)
    )
    return np.sqrt(np.maximum(smooth, 0)) / signal


def window_harm(local: np.ndarray) -> float:
    """Return the harm to the whole window."""
    return float(np.minimum(local, _RUINED).mean() if len(local) > 1 else local[0])


def _filtered(values: np.ndarray, rate: float, low: float, high: float) -> np.ndarray:
    mirrored = np.concatenate([values, values[::-1]])
    frequency = np.maximum(np.fft.rfftfreq(len(mirrored), 1 / rate), 1e-9)
    gain = 1 / ((1 + (0.85 * low / frequency) ** 6) * (1 + (frequency / (1.1 * high)) ** 8))
    return np.fft.irfft(np.fft.rfft(mirrored) * gain)[: len(values)]


def _fundamental(values: np.ndarray, rate: float, low: float, high: float) -> float:
    frequency = np.fft.rfftfreq(len(values), 1 / rate)
    size = (
        np.abs(np.fft.rfft(values * np.hanning(len(values))))
        * (frequency >= low)
        * (frequency <= high)
    )
    return float(frequency[size.argmax()])
