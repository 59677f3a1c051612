"""Rate and intervals of one recording, by the same arithmetic as the groups."""

from collections.abc import Mapping

import numpy as np
from numpy.typing import ArrayLike

from ecgen_eval.features.beats import WAVE_KEYS, Beats, Waves
from ecgen_eval.features.delineation import delineate_recording
from ecgen_eval.features.groups import RecordingContext
from ecgen_eval.features.groups.timing import (
    INTERVAL_BOUNDS_MS,
    INTERVAL_POINTS,
    Intervals,
    Rhythm,
    interval_ms,
    rate_measures,
)
from ecgen_eval.features.utils import one_lead, samples_to_ms

__all__ = [
    "INTERVAL_BOUNDS_MS",
    "beat_intervals",
    "extract_interval_features",
    "extract_rr_hr",
    "one_lead_context",
]


def extract_rr_hr(rpeaks: ArrayLike, fs: float) -> dict[str, float]:
    """Return `rr_mean_ms`, `rr_std_ms` and `hr_bpm` from R peaks in samples; NaN under two beats."""
    rr_ms = samples_to_ms(np.diff(Beats.of_one(rpeaks, None).rpeaks), fs)
    measures = rate_measures(rr_ms, np.array([0, len(rr_ms)]))
    return {name: float(values[0]) for name, values in measures.items()}


def beat_intervals(waves: Mapping[str, ArrayLike] | None, fs: float) -> dict[str, np.ndarray]:
    """Return each interval per beat in ms: NaN where it is implausible, and empty where a point's key is absent."""
    points = [
        np.asarray(waves[key], dtype=np.float64) if waves and key in waves else None
        for key in WAVE_KEYS
    ]
    pairs = {
        column: (points[start], points[stop]) for column, (start, stop) in INTERVAL_POINTS.items()
    }
    return {
        column: np.empty(0) if a is None or b is None else interval_ms(column, a, b, fs)
        for column, (a, b) in pairs.items()
    }


def extract_interval_features(
    signal: ArrayLike, fs: float, rpeaks: ArrayLike, waves: Waves | None = None
) -> dict[str, float]:
    """Return the rhythm and interval columns of one lead, delineating it by the hybrid method if `waves` is `None`."""
    context = one_lead_context(signal, fs, rpeaks, waves)
    return Rhythm().compute(context) | Intervals().compute(context)


def one_lead_context(
    signal: ArrayLike, fs: float, rpeaks: ArrayLike, waves: Waves | None
) -> RecordingContext:
    """Wrap one lead for a group, delineating it by the hybrid method if `waves` is `None`."""
    values, peaks = one_lead(signal), np.asarray(rpeaks)
    return RecordingContext(
        values[None],
        ["lead"],
        fs,
        0,
        peaks,
        delineate_recording(values, peaks, fs) if waves is None else waves,
    )
