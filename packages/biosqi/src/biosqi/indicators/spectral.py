"""Indicators read from the window's power spectrum."""

from typing import Any

import numpy as np

from biosqi.indicators.batch import TINY, WindowBatch, shared
from biosqi.indicators.indicator import Columns, Indicator, ramp

_ENTROPY_EDGES = tuple(
    np.arange(0.25, 40.5, 0.5)
)  # fixed in Hz, so that the file's rate does not matter
_MAINS_HZ = (50, 60)


def _power_ratio(batch: WindowBatch) -> Columns:
    low, high = batch.profile.physiological_band
    below, inside, above = batch.band_powers((0, low, high, np.inf)).T
    return {
        "value": inside / (below + inside + above + TINY),
        # What lies below the band is wander, which has its own indicator.
        "quality": ramp(inside / (inside + above + TINY), 0.25, 0.95),
        "band_low_hz": np.full(batch.n_rows, low),
        "band_high_hz": np.full(batch.n_rows, high),
    }


def _entropy(batch: WindowBatch) -> Columns:
    power = batch.band_powers(_ENTROPY_EDGES) + TINY * TINY
    share = power / power.sum(axis=1, keepdims=True)
    entropy = -(share * np.log(share)).sum(axis=1) / np.log(power.shape[1])
    return {"value": entropy, "quality": ramp(entropy, 1.0, 0.92)}


@shared
def mains_powers(batch: WindowBatch) -> np.ndarray:
    """Return (2, rows, 2): the power within 1 Hz of 50 and 60 Hz, and what their neighbourhoods predict there."""
    powers, nyquist = np.zeros((2, batch.n_rows, 2)), batch.sample_rate / 2
    for k, hertz in enumerate(_MAINS_HZ):
        if hertz + 1 <= nyquist:
            under, line, over = batch.band_powers((hertz - 5, hertz - 1, hertz + 1, hertz + 5)).T
            powers[0, :, k], powers[1, :, k] = (
                line,
                (under + over) * 2 / (min(hertz + 5, nyquist) - hertz + 3),
            )
    return powers


@shared
def mains_to_signal(batch: WindowBatch) -> np.ndarray:
    """Return the power of the mains over that of everything from the baseline up to it."""
    line, background = mains_powers(batch)
    return np.maximum(line - background, 0).sum(axis=1) / (batch.power(0.1, 45) + TINY)


def _line_noise(batch: WindowBatch) -> Columns | None:
    if batch.sample_rate / 2 < _MAINS_HZ[0] + 1:
        return None
    line, background = mains_powers(batch)
    ratios = line / (background + TINY)
    return {
        "value": ratios.max(axis=1),
        # A sharp line is harmless while it is small beside the signal.
        "quality": 1 / (1 + mains_to_signal(batch)),
        "dominant_mains_hz": np.array(_MAINS_HZ)[ratios.argmax(axis=1)],
        **{
            str(hertz): ratios[:, k]
            for k, hertz in enumerate(_MAINS_HZ)
            if hertz + 1 <= batch.sample_rate / 2
        },
    }


def _explain_line_noise(numbers: dict[str, Any]) -> dict[str, Any]:
    return {"dominant_mains_hz": numbers.pop("dominant_mains_hz"), "ratios": numbers}


def _wander(batch: WindowBatch) -> Columns:
    baseline, signal = (
        batch.power(*batch.profile.baseline_band),
        batch.power(*batch.profile.physiological_band),
    )
    return {
        "value": baseline / (baseline + signal + TINY),
        # A filter removes wander that is about the signal's size; several times more brings distortion with it.
        "quality": 1 / (1 + (baseline / (20 * signal + TINY)) ** 2),
        "baseline_power": baseline * batch.rms**2,
        "physiological_power": signal * batch.rms**2,
    }


SPECTRAL_POWER_RATIO = Indicator("spectral_power_ratio", "broadband_noise", _power_ratio)
SPECTRAL_ENTROPY = Indicator(
    "spectral_entropy",
    "spectral_disorder",
    _entropy,
    explain=lambda numbers: {"interpretation": "0 is a pure tone; 1 is white noise up to 40 Hz"},
)
LINE_NOISE_RATIO = Indicator(
    "line_noise_ratio",
    "line_noise",
    _line_noise,
    "the sample rate resolves neither 50 nor 60 Hz",
    _explain_line_noise,
)
BASELINE_WANDER_RATIO = Indicator("baseline_wander_ratio", "baseline_wander", _wander)
