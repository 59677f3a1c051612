"""The measures that are compared one by one, and the least difference in each that matters."""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from ecgen_eval.comparison.ground import Ground
from ecgen_eval.features.engine import amplitudes
from ecgen_eval.features.engine.measurement import Measurement
from ecgen_eval.features.engine.median_beat import beat_times

BEAT_RATE = 100.0


class Measure(NamedTuple):
    """A number per recording. `more` and `less` word a difference in it."""

    section: str
    name: str
    unit: str
    margin: float
    more: str = "higher"
    less: str = "lower"


def _interval(name: str, margin: float) -> Measure:
    return Measure("intervals", name, "ms", margin, "longer", "shorter")


# By the extractor's column.
CLINICAL = {
    "hr_bpm": Measure("intervals", "heart rate", "bpm", 5, "faster", "slower"),
    "rr_std_ms": Measure("intervals", "SD of RR", "ms", 15),
    "p_wave_duration_ms": _interval("P duration", 10),
    "pr_interval_ms": _interval("PR", 10),
    "qrs_duration_ms": _interval("QRS duration", 6),
    "qt_interval_ms": _interval("QT", 10),
    "qtc_fridericia_ms": _interval("QTc (Fridericia)", 10),
    **{
        f"{wave.lower()}_axis_deg": Measure(
            "intervals", f"{wave} axis", "deg", 15, "further right", "further left"
        )
        for wave in ("P", "QRS", "T")
    },
}
PLAUSIBLE = {"hr_bpm": (25, 250), "qrs_duration_ms": (55, 220), "qtc_fridericia_ms": (300, 650)}
# The lowest of these rows counts. A trace of an R wave turns a Q into an S, so the two are taken together.
_AMPLITUDES = {
    "P": ([amplitudes.P], 0.04),
    "R": ([amplitudes.R], 0.15),
    "Q or S": ([amplitudes.Q, amplitudes.S], 0.15),
    "ST": ([amplitudes.ST], 0.04),
    "T": ([amplitudes.T], 0.08),
}
_BEAT_PARTS_MS = {(-200, -60): 0.03, (0, 50): 0.1, (50, 100): 0.1, (150, 400): 0.05}
_BAND_EDGES_HZ = (0.1, 0.6, 3, 8, 15, 25, 40, 70, 150)
_QUIETEST_DB = -35.0  # a band this far under the ECG is inaudible, whatever else it holds


def amplitude_measures(
    batch: Measurement, beats: np.ndarray
) -> Iterator[tuple[Measure, np.ndarray]]:
    """Yield each wave's amplitude, and the median beat's mean level in four stretches, for each lead."""
    milliseconds = np.rint(1000 * beat_times(BEAT_RATE))
    for k, lead in enumerate(batch.lead_names):
        for wave, (rows, margin) in _AMPLITUDES.items():
            amplitude = batch.typical_amplitudes[:, k, rows].min(axis=1)
            yield Measure("amplitudes", f"{wave} amplitude in {lead}", "mV", margin), amplitude
        for (start, stop), margin in _BEAT_PARTS_MS.items():
            part = beats[:, k, (milliseconds >= start) & (milliseconds < stop)]
            yield (
                Measure(
                    "median beat", f"{lead} at {start} to {stop} ms from QRS onset", "mV", margin
                ),
                part.mean(axis=1),
            )


def spectrum_measures(gapless: np.ndarray, ground: Ground) -> Iterator[tuple[Measure, np.ndarray]]:
    """Yield the power in each band, over all leads, against that from 0.6 to 25 Hz."""
    n = gapless.shape[2]
    tapered = (gapless - gapless.mean(axis=2, keepdims=True)) * np.hanning(n)
    power, frequency = (
        np.square(np.abs(np.fft.rfft(tapered))).sum(axis=1),
        np.fft.rfftfreq(n, 1 / ground.fs),
    )
    reference = power[:, (frequency >= 0.6) & (frequency < 25)].sum(axis=1)
    for low, high in pairwise(_BAND_EDGES_HZ):
        if high <= ground.bandwidth:
            share = power[:, (frequency >= low) & (frequency < high)].sum(axis=1) / np.where(
                reference > 0, reference, np.nan
            )
            margin = 3 if 0.6 <= low < 40 else 6  # wander and mains differ between real devices too
            yield (
                Measure("spectrum", f"power at {low:g}-{high:g} Hz", "dB", margin),
                10 * np.log10(share + 10 ** (_QUIETEST_DB / 10)),
            )
