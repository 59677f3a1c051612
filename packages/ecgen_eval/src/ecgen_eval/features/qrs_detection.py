"""Beats and waves in one lead."""

import numpy as np
from numpy.typing import ArrayLike

from biocore.errors import InputError
from ecgen_eval.features import delineator, neurokit
from ecgen_eval.features.beats import Waves
from ecgen_eval.features.utils import find_r_peaks_scipy, is_blank, one_lead


def detect_rpeaks(signal: ArrayLike, fs: float, method: str = "neurokit") -> np.ndarray:
    """Return the R peaks as int64 samples; none if the signal is flat or very short.

    Args:
        signal: One lead.
        fs: Hz.
        method: `scipy`, `native`, or any detector of NeuroKit2.

    >>> from biocore.simulation import simulate_ecg
    >>> len(detect_rpeaks(simulate_ecg().recording.data[1], 500, "native"))
    12
    """
    lead = one_lead(signal, fs)
    method = check_rpeak_method(method)
    if is_blank(lead, fs):
        return np.empty(0, np.int64)
    if method == "native":
        return delineator.delineate_one(lead[None], fs, 0, with_waves=False).rpeaks
    if method == "scipy":
        return find_r_peaks_scipy(lead, fs)
    return neurokit.find_peaks(lead, fs, method)


def delineate_ecg(
    signal: ArrayLike, rpeaks: ArrayLike, fs: float, method: str = "prominence"
) -> Waves | None:
    """Return NeuroKit2's wave points, one per beat; `None` under two beats or if it finds none.

    Args:
        signal: One lead.
        rpeaks: Samples.
        fs: Hz.
        method: `prominence`, `dwt`, `cwt` or `peak`.

    >>> from biocore.simulation import simulate_ecg
    >>> ecg = simulate_ecg()
    >>> delineate_ecg(ecg.recording.data[1], ecg.rpeaks, 500)["ECG_T_Peaks"].shape
    (12,)
    """
    lead = one_lead(signal, fs)
    peaks = np.asarray(rpeaks, dtype=np.int64)
    method = neurokit.check_delineation_method(method)
    if len(peaks) < 2 or is_blank(lead, fs):
        return None
    return neurokit.delineate(lead, peaks, fs, method)


def check_rpeak_method(method: str) -> str:
    """Return the method in lower case, or raise if there is no detector of that name."""
    name = method.lower()
    if name not in ("scipy", "native") and not neurokit.has_detector(name):
        raise InputError(
            "the R-peak method must be scipy, native or NeuroKit2's, such as pantompkins1985; "
            f"got {method!r}"
        )
    return name
