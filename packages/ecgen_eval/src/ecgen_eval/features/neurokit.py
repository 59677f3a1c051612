"""The only file that touches NeuroKit2. It is slow to import, and so loads on first use."""

import threading
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from typing import Any

import numpy as np

from biocore.dsp import bridge_gaps
from biocore.errors import InputError
from ecgen_eval.features.beats import QRS_ON, WAVE_KEYS, Waves

DELINEATION_METHODS = ("prominence", "dwt", "cwt", "peak")
_THEIR_KEYS = {"ECG_QRS_Onsets": "ECG_R_Onsets", "ECG_QRS_Offsets": "ECG_R_Offsets"}
_FURTHEST_SECONDS = 0.8
_quiet = threading.Lock()  # the warning filters belong to the whole process


@contextmanager
def _neurokit() -> Iterator[Any]:
    with _quiet, warnings.catch_warnings(action="ignore"):
        import neurokit2

        yield neurokit2


def check_delineation_method(method: str) -> str:
    """Return the method in lower case, or raise if NeuroKit2 has none of that name."""
    if method.lower() not in DELINEATION_METHODS:
        choices = ", ".join(DELINEATION_METHODS)
        raise InputError(f"the delineation method must be one of {choices}; got {method!r}")
    return method.lower()


@cache
def has_detector(method: str) -> bool:
    """Return whether NeuroKit2 knows a detector. It has no list, but refuses a name at once."""
    with _neurokit() as nk, suppress(Exception):
        try:
            nk.ecg_findpeaks(np.sin(np.arange(300.0)), sampling_rate=100, method=method)
        except ValueError as error:
            return "not implemented" not in str(error)
    return True


def clean(signal: np.ndarray, fs: float) -> np.ndarray:
    """Return NeuroKit2's cleaned lead."""
    with _neurokit() as nk:
        cleaned = nk.ecg_clean(bridge_gaps(signal), sampling_rate=round(fs))
    return np.asarray(cleaned, dtype=np.float64)


def find_peaks(signal: np.ndarray, fs: float, method: str) -> np.ndarray:
    """Return NeuroKit2's R peaks; none where it cannot cope with the signal."""
    try:
        cleaned = clean(signal, fs)
        with _neurokit() as nk:
            found = nk.ecg_findpeaks(cleaned, sampling_rate=round(fs), method=method)
    except IndexError, ValueError, ZeroDivisionError:
        return np.empty(0, np.int64)
    return np.unique(_inside(found["ECG_R_Peaks"], len(signal)).astype(np.int64))


def delineate(signal: np.ndarray, rpeaks: np.ndarray, fs: float, method: str) -> Waves | None:
    """Return NeuroKit2's points, one per beat, or `None` where it cannot cope with the signal."""
    reach = round(_FURTHEST_SECONDS * fs)
    try:
        # Unpadded, a beat near either end would make it give up on all of them.
        padded = np.pad(clean(signal, fs), reach, mode="edge")
        with _neurokit() as nk:
            _, found = nk.ecg_delineate(padded, rpeaks + reach, round(fs), method=method)
    except IndexError, KeyError, TypeError, ValueError, ZeroDivisionError:
        return None
    waves = {}
    for point, key in enumerate(WAVE_KEYS):
        samples = np.asarray(found.get(_THEIR_KEYS.get(key, key), ()), dtype=np.float64) - reach
        waves[key] = realign(_inside(samples, len(signal)), rpeaks, point <= QRS_ON, reach)
    return waves


def realign(points: Any, rpeaks: np.ndarray, before: bool, reach: float) -> np.ndarray:
    """Give each beat the nearest of `points` within `reach` samples, `before` it or else after.

    NeuroKit2 drops entries from its lists, so their order does not say whose they are.
    """
    samples = np.asarray(points, dtype=np.float64)
    samples = samples[np.isfinite(samples)]
    if before:
        owners = np.searchsorted(rpeaks, samples)
    else:
        owners = np.searchsorted(rpeaks, samples, side="right") - 1
    is_owned = (owners >= 0) & (owners < len(rpeaks))
    is_owned &= np.abs(rpeaks.take(owners, mode="clip") - samples) <= reach
    aligned = np.full(len(rpeaks), np.nan)
    keep_nearest = np.fmax if before else np.fmin
    keep_nearest.at(aligned, owners[is_owned], samples[is_owned])
    return aligned


def _inside(points: Any, n_samples: int) -> np.ndarray:
    samples = np.asarray(points, dtype=np.float64)
    return samples[(samples >= 0) & (samples < n_samples)]
