"""Indicators read from the window's power spectrum."""

from functools import cache
from typing import Any, NamedTuple

import numpy as np

from biosqi.indicators.batch import TINY, WindowBatch, shared
from biosqi.indicators.indicator import Columns, Indicator, follow

_MAINS_HZ = (50, 60)
_HARMLESS_WANDER = 10  # times the signal's power: a filter removes less with no distortion


class Mains(NamedTuple):
    """The power within 1 Hz of a mains frequency, and what its neighbourhood predicts there."""

    line: np.ndarray
    background: np.ndarray


def _power_ratio(batch: WindowBatch) -> Columns:
    low, high = batch.profile.physiological_band
    below, inside, above = batch.band_powers((0, low, high, np.inf)).T
    share = inside / (below + inside + above + TINY)
    return {
        "value": share,
        "quality": 1 - np.sqrt(np.abs(1 - share)),  # less the amplitude outside the band
        "band_low_hz": np.full(batch.n_rows, low),
        "band_high_hz": np.full(batch.n_rows, high),
    }


@cache
def _entropy_edges(pace: float) -> tuple[float, ...]:
    """Fixed in Hz, so that the file's rate does not matter."""
    return tuple((pace * np.arange(0.25, 40.5, 0.5)).tolist())


def _entropy(batch: WindowBatch) -> Columns:
    power = batch.band_powers(_entropy_edges(batch.profile.pace)) + TINY * TINY
    share = power / power.sum(axis=1, keepdims=True)
    entropy = (share * np.log(share)).sum(axis=1) / -np.log(power.shape[1])
    return {"value": entropy, "quality": follow(entropy, batch.profile.traits.entropy_quality)}


@shared
def _mains(batch: WindowBatch) -> dict[int, Mains]:
    """The powers at those mains frequencies that the sample rate resolves."""
    nyquist = batch.sample_rate / 2
    found = {}
    for hertz in _MAINS_HZ:
        if hertz + 1 <= nyquist:
            under, line, over = batch.band_powers((hertz - 5, hertz - 1, hertz + 1, hertz + 5)).T
            neighbourhood_hz = 4 + min(4, nyquist - hertz - 1)
            found[hertz] = Mains(line, (under + over) * (2 / neighbourhood_hz))
    return found


@shared
def mains_to_signal(batch: WindowBatch) -> np.ndarray:
    """Return the power of the mains over that of the signal."""
    excess = np.zeros(batch.n_rows)
    for line, background in _mains(batch).values():
        excess += np.maximum(line - background, 0)
    top = max(45, *batch.profile.physiological_band)
    signal = batch.power(0.1, top)
    if top > max(_MAINS_HZ):  # the signal's own band holds the mains
        signal = np.maximum(signal - excess, 0)
    return excess / (signal + TINY)


def _line_noise(batch: WindowBatch) -> Columns | None:
    mains = _mains(batch)
    if not mains:
        return None
    ratios = np.array([line / (background + TINY) for line, background in mains.values()])
    return {
        "value": ratios.max(axis=0),
        # A sharp line is harmless while it is small beside the signal.
        "quality": 1 / (1 + mains_to_signal(batch)),
        "dominant_mains_hz": np.take(_MAINS_HZ, ratios.argmax(axis=0)),
        **dict(zip(map(str, mains), ratios, strict=True)),
    }


def _explain_line_noise(numbers: dict[str, Any]) -> dict[str, Any]:
    return {"dominant_mains_hz": numbers.pop("dominant_mains_hz"), "ratios": numbers}


def _explain_entropy(_: dict[str, Any]) -> dict[str, Any]:
    return {"interpretation": "0 is a pure tone; 1 is white noise up to 40 Hz"}


def _wander(batch: WindowBatch) -> Columns:
    baseline = batch.power(*batch.profile.baseline_band)
    signal = batch.power(*batch.profile.physiological_band)
    variance = np.square(batch.samples.rms)
    return {
        "value": baseline / (baseline + signal + TINY),
        "quality": 1 / (1 + baseline / (_HARMLESS_WANDER * signal + TINY)),
        "baseline_power": baseline * variance,
        "physiological_power": signal * variance,
    }


SPECTRAL_POWER_RATIO = Indicator("spectral_power_ratio", "broadband_noise", _power_ratio)
SPECTRAL_ENTROPY = Indicator(
    "spectral_entropy", "spectral_disorder", _entropy, explain=_explain_entropy
)
LINE_NOISE_RATIO = Indicator(
    "line_noise_ratio",
    "line_noise",
    _line_noise,
    needs="the sample rate resolves neither 50 nor 60 Hz",
    explain=_explain_line_noise,
)
BASELINE_WANDER_RATIO = Indicator("baseline_wander_ratio", "baseline_wander", _wander)
