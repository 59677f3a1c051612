"""The measures that are compared one by one, and the least difference in each that matters."""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from scipy import fft

from ecgen_eval.comparison.sets.common_format import COARSE_RATE, CommonFormat
from ecgen_eval.comparison.topics import Topic
from ecgen_eval.features.engine import amplitudes
from ecgen_eval.features.engine.measurement import Measurement
from ecgen_eval.features.engine.median_beat import beat_times


class Measure(NamedTuple):
    """A number per recording. `more` and `less` word a difference in it."""

    section: str
    name: str
    unit: str
    margin: float
    topic: Topic
    more: str = "higher"
    less: str = "lower"
    lead: str | None = None
    lowest_hz: float = 0.0  # of a band of the spectrum


def _interval(name: str, margin: float, topic: Topic) -> Measure:
    return Measure("intervals", name, "ms", margin, topic, "longer", "shorter")


def _axis(wave: str, topic: Topic) -> Measure:
    return Measure("intervals", f"{wave} axis", "deg", 15, topic, "further right", "further left")


# By the extractor's column.
CLINICAL = {
    "hr_bpm": Measure("intervals", "heart rate", "bpm", 5, Topic.HEART_RATE, "faster", "slower"),
    "rr_std_ms": Measure("intervals", "SD of RR", "ms", 15, Topic.RR_SPREAD),
    "p_wave_duration_ms": _interval("P duration", 10, Topic.P_DURATION),
    "pr_interval_ms": _interval("PR", 10, Topic.PR),
    "qrs_duration_ms": _interval("QRS duration", 6, Topic.QRS_DURATION),
    "qt_interval_ms": _interval("QT", 10, Topic.QT),
    "qtc_fridericia_ms": _interval("QTc (Fridericia)", 10, Topic.QTC),
    "p_axis_deg": _axis("P", Topic.P_AXIS),
    "qrs_axis_deg": _axis("QRS", Topic.QRS_AXIS),
    "t_axis_deg": _axis("T", Topic.T_AXIS),
}
PLAUSIBLE = {"hr_bpm": (25, 250), "qrs_duration_ms": (55, 220), "qtc_fridericia_ms": (300, 650)}
_WAVE_MARGINS_MV = {
    "P": (0.04, Topic.P_AMPLITUDE),
    "R": (0.15, Topic.QRS_AMPLITUDE),
    "Q or S": (0.15, Topic.QRS_AMPLITUDE),
    "ST": (0.04, Topic.ST_LEVEL),
    "T": (0.08, Topic.T_AMPLITUDE),
}
_STRETCH_MARGINS_MV = {(-200, -60): 0.03, (0, 50): 0.1, (50, 100): 0.1, (150, 400): 0.05}
_BAND_EDGES_HZ = (0.1, 0.6, 3, 8, 15, 25, 40, 70, 150)
_ECG_BAND_HZ = (0.6, 25)
_QUIETEST_DB = -35.0  # a band this far under the ECG is inaudible, whatever else it holds


def wave_heights(measured: np.ndarray) -> dict[str, np.ndarray]:
    """Name the waves in the last axis of the engine's amplitudes.

    A trace of an R wave turns a Q into an S, so the deeper of the two stands for both.
    """
    return {
        "P": measured[..., amplitudes.P],
        "R": measured[..., amplitudes.R],
        "Q or S": np.minimum(measured[..., amplitudes.Q], measured[..., amplitudes.S]),
        "ST": measured[..., amplitudes.ST],
        "T": measured[..., amplitudes.T],
    }


def lead_measures(
    batch: Measurement, median_beats: np.ndarray
) -> Iterator[tuple[Measure, np.ndarray]]:
    """Yield, for each lead, each wave's amplitude and the median beat's level in four stretches."""
    heights = wave_heights(batch.typical_amplitudes)
    milliseconds = np.rint(1000 * beat_times(COARSE_RATE))
    for row, lead in enumerate(batch.lead_names):
        for wave, (margin, topic) in _WAVE_MARGINS_MV.items():
            name = f"{wave} amplitude in {lead}"
            yield Measure("amplitudes", name, "mV", margin, topic, lead=lead), heights[wave][:, row]
        for (start, stop), margin in _STRETCH_MARGINS_MV.items():
            name = f"{lead} at {start} to {stop} ms from QRS onset"
            measure = Measure("median beat", name, "mV", margin, Topic.MEDIAN_BEAT, lead=lead)
            is_inside = (milliseconds >= start) & (milliseconds < stop)
            yield measure, median_beats[:, row, is_inside].mean(axis=1)


def spectrum_measures(
    gapless: np.ndarray, common: CommonFormat
) -> Iterator[tuple[Measure, np.ndarray]]:
    """Yield the power in each band, over all leads, against that from 0.6 to 25 Hz."""
    n_samples = gapless.shape[2]
    tapered = (gapless - gapless.mean(axis=2, keepdims=True)).astype(np.float32)
    tapered *= np.hanning(n_samples).astype(np.float32)
    power = np.square(np.abs(fft.rfft(tapered)), dtype=np.float64).sum(axis=1)
    frequency = fft.rfftfreq(n_samples, 1 / common.fs)

    def power_between(low: float, high: float) -> np.ndarray:
        return power[:, (frequency >= low) & (frequency < high)].sum(axis=1)

    reference = power_between(*_ECG_BAND_HZ)
    reference[reference == 0] = np.nan
    for low, high in pairwise(_BAND_EDGES_HZ):
        if high <= common.bandwidth:
            margin = 3 if 0.6 <= low < 40 else 6  # wander and mains differ between real devices too
            topic = Topic.WANDER if high <= 0.6 else Topic.SPECTRUM
            name = f"power at {low:g}-{high:g} Hz"
            share = power_between(low, high) / reference
            decibels = 10 * np.log10(share + 10 ** (_QUIETEST_DB / 10))
            yield Measure("spectrum", name, "dB", margin, topic, lowest_hz=low), decibels
