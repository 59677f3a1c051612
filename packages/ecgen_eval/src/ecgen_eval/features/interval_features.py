"""Rate and intervals of one recording, by the same arithmetic as the groups."""

from collections.abc import Mapping

import numpy as np
from numpy.typing import ArrayLike

from ecgen_eval.features.beats import WAVE_KEYS, Beats, Waves
from ecgen_eval.features.delineation import delineate_recording
from ecgen_eval.features.groups import RecordingContext
from ecgen_eval.features.groups.base import measure_context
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
    """Return the mean and SD of RR, and the heart rate; NaN under two beats.

    Args:
        rpeaks: Samples.
        fs: Hz.

    >>> extract_rr_hr([0, 400, 1000], 500)
    {'rr_mean_ms': 1000.0, 'rr_std_ms': 200.0, 'hr_bpm': 60.0}
    """
    rr_ms = samples_to_ms(np.diff(Beats.of_one(rpeaks, None).rpeaks), fs)
    measures = rate_measures(rr_ms, np.array([0, len(rr_ms)]))
    return {name: float(values[0]) for name, values in measures.items()}


def beat_intervals(waves: Mapping[str, ArrayLike] | None, fs: float) -> dict[str, np.ndarray]:
    """Return each interval per beat in ms: NaN where implausible, and empty without its points.

    Args:
        waves: As a backend returns them.
        fs: Hz.

    >>> waves = {"ECG_QRS_Onsets": [0, 500], "ECG_QRS_Offsets": [45, 505]}
    >>> beat_intervals(waves, 500)["qrs_duration_ms"]
    array([90., nan])
    """
    intervals = {}
    for name, points in INTERVAL_POINTS.items():
        keys = [WAVE_KEYS[point] for point in points]
        intervals[name] = np.empty(0)
        if waves and all(key in waves for key in keys):
            starts, stops = (np.asarray(waves[key], dtype=np.float64) for key in keys)
            intervals[name] = interval_ms(name, starts, stops, fs)
    return intervals


def extract_interval_features(
    signal: ArrayLike, fs: float, rpeaks: ArrayLike, waves: Waves | None = None
) -> dict[str, float]:
    """Return the columns of the `rhythm` and `intervals` groups.

    Args:
        signal: One lead.
        fs: Hz.
        rpeaks: Samples.
        waves: As a backend returns them; by default found by the hybrid method.

    >>> from biocore.simulation import simulate_ecg
    >>> ecg = simulate_ecg(qt_ms=400)
    >>> values = extract_interval_features(ecg.recording.data[1], 500, ecg.rpeaks, ecg.waves)
    >>> round(values["qt_interval_ms"])
    400
    """
    batch = measure_context(one_lead_context(signal, fs, rpeaks, waves))
    return Rhythm().values_of_one(batch) | Intervals().values_of_one(batch)


def one_lead_context(
    signal: ArrayLike, fs: float, rpeaks: ArrayLike, waves: Waves | None
) -> RecordingContext:
    """Wrap one lead for a group. The arguments are those of `extract_interval_features`."""
    lead = one_lead(signal, fs)
    peaks = np.asarray(rpeaks)
    if waves is None:
        waves = delineate_recording(lead, peaks, fs)
    return RecordingContext(lead[None], ["lead"], fs, 0, peaks, waves)
