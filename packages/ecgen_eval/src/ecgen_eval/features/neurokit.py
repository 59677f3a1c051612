"""The only file that touches NeuroKit2, which takes over a second to import and so loads on first use."""

import threading
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from typing import Any

import numpy as np

from biocore.dsp import bridge_gaps
from biocore.errors import InputError
from ecgen_eval.features.beats import WAVE_KEYS, Waves

DELINEATION_METHODS = ("prominence", "dwt", "cwt", "peak")
_THEIR_KEYS = {"ECG_QRS_Onsets": "ECG_R_Onsets", "ECG_QRS_Offsets": "ECG_R_Offsets"}
_BEFORE_R = 4  # so many of WAVE_KEYS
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
        raise InputError(
            f"the delineation method must be one of {', '.join(DELINEATION_METHODS)}; got {method!r}"
        )
    return method.lower()


@cache
def has_detector(method: str) -> bool:
    """Return whether NeuroKit2 knows a detector. It has no list, but refuses a name before it reads a signal."""
    with _neurokit() as nk, suppress(Exception):
        try:
            nk.ecg_findpeaks(np.sin(np.arange(300.0)), sampling_rate=100, method=method)
        except ValueError as error:
            return "not implemented" not in str(error)
    return True


def clean(signal: np.ndarray, fs: float) -> np.ndarray:
    """Return NeuroKit2's cleaned lead."""
    with _neurokit() as nk:
        return np.asarray(
            nk.ecg_clean(bridge_gaps(signal), sampling_rate=round(fs)), dtype=np.float64
        )


def find_peaks(signal: np.ndarray, fs: float, method: str) -> np.ndarray:
    """Return NeuroKit2's R peaks; none where it cannot cope with the signal."""
    with suppress(IndexError, ValueError, ZeroDivisionError):
        cleaned = clean(signal, fs)
        with _neurokit() as nk:
            peaks = np.asarray(
                nk.ecg_findpeaks(cleaned, sampling_rate=round(fs), method=method)["ECG_R_Peaks"],
                dtype=np.float64,
            )
        return np.unique(peaks[(peaks >= 0) & (peaks < len(signal))].astype(np.int64))
    return np.empty(0, np.int64)


def delineate(signal: np.ndarray, rpeaks: np.ndarray, fs: float, method: str) -> Waves | None:
    """Return NeuroKit2's points with one element per beat, or `None` where it cannot cope with the signal."""
    with suppress(IndexError, KeyError, TypeError, ValueError, ZeroDivisionError):
        reach = round(_FURTHEST_SECONDS * fs)
        padded = np.pad(
            clean(signal, fs), reach, mode="edge"
        )  # a beat near either end would make it give up on all
        with _neurokit() as nk:
            found = nk.ecg_delineate(
                padded, rpeaks + reach, sampling_rate=round(fs), method=method
            )[1]
        waves = {}
        for k, key in enumerate(WAVE_KEYS):
            points = np.asarray(found.get(_THEIR_KEYS.get(key, key), ()), dtype=np.float64) - reach
            waves[key] = realign(
                points[(points >= 0) & (points < len(signal))], rpeaks, k < _BEFORE_R, reach
            )
        return waves
    return None


def realign(points: Any, rpeaks: np.ndarray, before: bool, reach: float) -> np.ndarray:
    """Give each beat the nearest of `points` on the right side of it: NeuroKit2 drops entries from its lists."""
    found, aligned = np.asarray(points, dtype=np.float64), np.full(len(rpeaks), np.nan)
    found = np.sort(found[np.isfinite(found)])
    beat = (
        np.searchsorted(rpeaks, found)
        if before
        else np.searchsorted(rpeaks, found, side="right") - 1
    )
    owned = (
        (beat >= 0)
        & (beat < len(rpeaks))
        & (np.abs(rpeaks.take(beat, mode="clip") - found) <= reach)
    )
    (np.fmax if before else np.fmin).at(aligned, beat[owned], found[owned])
    return aligned
