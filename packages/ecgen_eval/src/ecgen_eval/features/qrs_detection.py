"""Beats and waves in one lead."""

import numpy as np
from numpy.typing import ArrayLike

from biocore.errors import InputError
from ecgen_eval.features import neurokit
from ecgen_eval.features.beats import Waves
from ecgen_eval.features.delineator import delineate_one
from ecgen_eval.features.utils import find_r_peaks_scipy, is_blank, one_lead


def detect_rpeaks(signal: ArrayLike, fs: float, method: str = "neurokit") -> np.ndarray:
    """Return the int64 samples of a 1-D signal's R peaks; none if it is flat or very short.

    `method` is `scipy`, `native`, or any detector of NeuroKit2.
    """
    values, method = one_lead(signal), check_rpeak_method(method)
    if is_blank(values, fs):
        return np.empty(0, np.int64)
    if method == "native":
        return delineate_one(values[None], fs, 0).rpeaks
    return (
        find_r_peaks_scipy(values, fs)
        if method == "scipy"
        else neurokit.find_peaks(values, fs, method)
    )


def delineate_ecg(
    signal: ArrayLike, rpeaks: ArrayLike, fs: float, method: str = "prominence"
) -> Waves | None:
    """Return NeuroKit2's wave points in a 1-D signal, one per beat; `None` under two beats or if it finds none."""
    values, peaks, method = (
        one_lead(signal),
        np.asarray(rpeaks, dtype=np.int64),
        neurokit.check_delineation_method(method),
    )
    return (
        None
        if len(peaks) < 2 or is_blank(values, fs)
        else neurokit.delineate(values, peaks, fs, method)
    )


def check_rpeak_method(method: str) -> str:
    """Return the method in lower case, or raise if there is no detector of that name."""
    if method.lower() not in ("scipy", "native") and not neurokit.has_detector(method.lower()):
        raise InputError(
            f"the R-peak method must be scipy, native or NeuroKit2's, such as pantompkins1985; got {method!r}"
        )
    return method.lower()
