"""Noticing a small animal's ECG that is being measured as a person's.

At 200 beats a minute or more it would pass for a human arrhythmia. But slowed down it is a plain
ECG, with a QRS that no human heart is quick enough for.
"""

import numpy as np

from ecgen_eval.features import delineator
from ecgen_eval.features.beats import P_ON, QRS_OFF, QRS_ON
from ecgen_eval.features.blocks import Block
from ecgen_eval.features.engine.measurement import Measurement
from ecgen_eval.features.per_recording import counts, deviations, means, medians

PROBE_SECONDS = 3.0
_PROBE_PACE = 4.0  # between a rabbit's and a mouse's
_CALM_BPM = 110
_LEAST_ANALYSED_SHARE = 0.75
_LEAST_BPM = 150
_WIDEST_QRS_MS = 45
_NARROWEST_HUMAN_QRS_MS = 33
_LEAST_INTERVALS = 5
_MOST_RR_VARIATION = 0.15


def readable_rates(batch: Measurement) -> np.ndarray:
    """Return each recording's heart rate; NaN if much of it is unreadable."""
    is_readable = batch.analysed_seconds > _LEAST_ANALYSED_SHARE * batch.seconds
    return np.where(is_readable, 60_000 / batch.mean_rr_ms, np.nan)


def is_in_doubt(batch: Measurement) -> np.ndarray:
    """Return which recordings are anything but a calm, readable sinus rhythm."""
    if batch.fs / _PROBE_PACE < delineator.LEAST_RATE:
        return np.zeros(len(batch), bool)
    is_calm = readable_rates(batch) < _CALM_BPM
    return ~(is_calm & (batch.prevailing_rhythm == "sinus"))


def animal_rates(excerpts: np.ndarray, fs: float, found_rates: np.ndarray) -> np.ndarray:
    """Return the heart rate of each recording that fits no human; NaN for the others.

    Args:
        excerpts: (N, 1, samples), a few seconds of each.
        fs: Hz.
        found_rates: Those measured as a person's. A baby's QRS can be as narrow as a rabbit's, so
            such a recording is left alone if its beats were found all the same.
    """
    beats = delineator.delineate_block(Block(excerpts, fs / _PROBE_PACE))
    offsets = beats.offsets
    rr_ms = np.where(beats.unbroken, np.diff(beats.rpeaks, append=0) * 1000 / fs, np.nan)
    rates = 60_000 / means(rr_ms, offsets)
    qrs_ms = medians(beats.points[QRS_OFF] - beats.points[QRS_ON], offsets) * 1000 / fs
    is_sinus = counts(beats.points[P_ON], offsets) > beats.counts / 2
    is_sinus &= counts(rr_ms, offsets) >= _LEAST_INTERVALS
    is_sinus &= deviations(rr_ms, offsets, ddof=0) < _MOST_RR_VARIATION * 60_000 / rates
    was_found = np.abs(found_rates / rates - 1) < _MOST_RR_VARIATION
    is_narrow = qrs_ms < np.where(was_found, _NARROWEST_HUMAN_QRS_MS, _WIDEST_QRS_MS)
    return np.where(is_sinus & is_narrow & (rates > _LEAST_BPM), rates, np.nan)


def advice(rate: float) -> str:
    """Return the reason for a recording with such a rate."""
    return (
        f"{rate:.0f} beats a minute with so narrow a QRS fits no human, "
        "so name the animal with species= (--species)"
    )
