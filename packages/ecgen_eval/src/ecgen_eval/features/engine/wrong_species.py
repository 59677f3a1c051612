"""Noticing a small animal's ECG that is being measured as a person's.

At 200 beats a minute or more it would pass for a human arrhythmia. But slowed down it is a plain
ECG, with a QRS that no human heart is quick enough for.
"""

import numpy as np

from ecgen_eval.features import delineator
from ecgen_eval.features.beats import QRS_OFF, QRS_ON
from ecgen_eval.features.blocks import Block
from ecgen_eval.features.engine.measurement import Measurement
from ecgen_eval.features.per_recording import counts, deviations, means, medians

PROBE_SECONDS = 3.0
_PROBE_PACE = 4.0  # between a rabbit's and a mouse's
_CALM_BPM = 110
_LEAST_ANALYSED_SHARE = 0.75
_LEAST_BPM = 150
_WIDEST_QRS_MS = 45
_LEAST_INTERVALS = 5
_MOST_RR_VARIATION = 0.15


def is_in_doubt(batch: Measurement) -> np.ndarray:
    """Return which recordings are anything but a calm, readable sinus rhythm."""
    if batch.fs / _PROBE_PACE < delineator.LEAST_RATE:
        return np.zeros(len(batch), bool)
    is_calm = means(batch.rr_ms, batch.beats.offsets) > 60_000 / _CALM_BPM
    is_readable = batch.analysed_seconds > _LEAST_ANALYSED_SHARE * batch.seconds
    return ~(is_calm & is_readable & (batch.prevailing_rhythm == "sinus"))


def animal_rates(excerpts: np.ndarray, fs: float) -> np.ndarray:
    """Return the heart rate of each of (N, 1, samples) that fits no human; NaN for the others."""
    beats = delineator.delineate_block(Block(excerpts, fs / _PROBE_PACE))
    rr_ms = np.where(beats.unbroken, np.diff(beats.rpeaks, append=0) * 1000 / fs, np.nan)
    mean_ms = means(rr_ms, beats.offsets)
    qrs_ms = medians(beats.points[QRS_OFF] - beats.points[QRS_ON], beats.offsets) * 1000 / fs
    is_animal = (mean_ms < 60_000 / _LEAST_BPM) & (qrs_ms < _WIDEST_QRS_MS)
    is_animal &= counts(rr_ms, beats.offsets) >= _LEAST_INTERVALS
    is_animal &= deviations(rr_ms, beats.offsets, ddof=0) < _MOST_RR_VARIATION * mean_ms
    return np.where(is_animal, 60_000 / mean_ms, np.nan)


def advice(rate: float) -> str:
    """Return the reason for a recording with such a rate."""
    return (
        f"{rate:.0f} beats a minute with so narrow a QRS fits no human, "
        "so name the animal with species= (--species)"
    )
