"""Why a value is missing."""

from enum import IntEnum, auto

import numpy as np

_LEAST_SECONDS = 2.0


class Why(IntEnum):
    """Why a feature is NaN; `REASONS` has the words."""

    MEASURED = 0
    FEW_BEATS = auto()
    NO_P = auto()
    FEW_P = auto()
    NO_BOUNDS = auto()
    LOW_RATE = auto()
    IMPLAUSIBLE = auto()
    FEW_NORMAL = auto()
    FIBRILLATION = auto()
    FLUTTER = auto()
    VENTRICULAR_FIBRILLATION = auto()
    TOO_SHORT = auto()
    TOO_BROKEN = auto()
    UNDEFINED = auto()
    UNIT = auto()
    NO_LEAD = auto()
    BAD_LEAD = auto()
    NO_LIMB_LEADS = auto()


REASONS = {
    Why.FEW_BEATS: "too few consecutive beats",
    Why.NO_P: "no P waves",
    Why.FEW_P: "P waves at too few beats",
    Why.NO_BOUNDS: "the wave's bounds were not found",
    Why.LOW_RATE: "the sampling rate is too low to bound the waves",
    Why.IMPLAUSIBLE: "outside the plausible range",
    Why.FEW_NORMAL: "too few normal-to-normal intervals",
    Why.FIBRILLATION: "atrial fibrillation",
    Why.FLUTTER: "atrial flutter",
    Why.VENTRICULAR_FIBRILLATION: "ventricular fibrillation",
    Why.TOO_SHORT: "the recording is too short",
    Why.TOO_BROKEN: "the normal-to-normal intervals are too broken",
    Why.UNDEFINED: "undefined for these intervals",
    Why.UNIT: "the values cannot be mV, so give their unit with --unit",
    Why.NO_LEAD: "lead not recorded",
    Why.BAD_LEAD: "lead flat, missing or too noisy",
    Why.NO_LIMB_LEADS: "it needs two usable named limb leads",
}


class Silence(IntEnum):
    """Why a block has no beats. Of a recording's blocks, the one with most signal speaks."""

    MISSING = auto()
    TOO_SHORT = auto()
    FLAT = auto()
    NO_ECG = auto()


SILENCES = {
    Silence.MISSING: "the signal is missing",
    Silence.TOO_SHORT: "too short",
    Silence.FLAT: "the signal is flat",
    Silence.NO_ECG: "no beats found: too noisy, or not an ECG",
}


def why_no_beats(recording: np.ndarray, fs: float) -> Silence:
    """Say why (leads, samples) may have given no beats."""
    is_present = np.isfinite(recording)
    if is_present.size and not is_present.any():
        return Silence.MISSING
    if is_present.any(axis=0).sum() < _LEAST_SECONDS * fs:
        return Silence.TOO_SHORT
    varies = np.fmax.reduce(recording, axis=1) > np.fmin.reduce(recording, axis=1)
    return Silence.NO_ECG if varies.any() else Silence.FLAT
