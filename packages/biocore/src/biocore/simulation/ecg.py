"""An ECG whose waves are zero outside their bounds, so that the true boundaries are exact."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from biocore.leads import STANDARD_LEADS
from biocore.simulation.dipole import (
    PeakVectors,
    Wave,
    direction,
    fibrillation_waves,
    flutter_waves,
    pacing_waves,
    peak_vectors,
    to_standard_leads,
)
from biocore.simulation.noise import Seed
from biocore.simulation.rhythm import simulate_rhythm
from biocore.types import Recording, SignalType

_R_PEAK = 0.44  # of the QRS


@dataclass(frozen=True)
class SimulatedECG:
    """A simulated ECG and the truth about each beat whose QRS lies wholly inside it.

    Attributes:
        recording: The leads, in mV.
        rpeaks: The sample of each beat's main deflection.
        waves: Fractional samples per beat under `ECG_P_Onsets`, `ECG_P_Offsets`, `ECG_QRS_Onsets`,
            `ECG_QRS_Offsets`, `ECG_T_Onsets` and `ECG_T_Offsets`. NaN where the wave is absent or
            cut off.
        ventricular: Whether each beat starts in the ventricles.

    Examples:
        >>> simulate_ecg(3, heart_rate=70, rhythm="bigeminy").ventricular.tolist()
        [True, False, True]
    """

    recording: Recording
    rpeaks: np.ndarray
    waves: dict[str, np.ndarray]
    ventricular: np.ndarray


class _Timing(NamedTuple):
    """Each beat's waves, in seconds."""

    has_p: np.ndarray
    p_onset: np.ndarray
    p_length: float
    qrs_onset: np.ndarray
    qrs_length: np.ndarray
    t_onset: np.ndarray
    t_length: np.ndarray


def simulate_ecg(
    duration: float = 10.0,
    sample_rate: float = 500.0,
    *,
    heart_rate: float = 70.0,
    rhythm: str = "sinus",
    leads: Sequence[str] = STANDARD_LEADS,
    pr_ms: float = 160.0,
    p_ms: float = 100.0,
    qrs_ms: float = 90.0,
    qt_ms: float | None = None,
    t_mv: float = 0.3,
    st_mv: float = 0.0,
    axis_deg: float = 50.0,
    rr_variation: float = 0.02,
    variety: float = 0.0,
    noise_mv: float = 0.004,
    seed: Seed = 0,
) -> SimulatedECG:
    """Simulate an ECG with known wave boundaries.

    Args:
        duration: Seconds.
        sample_rate: Hz.
        heart_rate: Beats per minute.
        rhythm: One of `RHYTHMS`.
        leads: Standard lead names.
        pr_ms: P onset to QRS onset.
        p_ms: Length of the P wave.
        qrs_ms: Length of a normal QRS; ventricular and paced beats are wider.
        qt_ms: QRS onset to T offset; by default that of a Fridericia QTc of 400 ms. It ends
            before the next QRS.
        t_mv: Height of the T wave along its axis; negative inverts it.
        st_mv: Level of the ST segment along the T wave's axis.
        axis_deg: Frontal direction of the main deflection and the T wave.
        rr_variation: Relative SD of the normal RR intervals.
        variety: 0 is the textbook heart; 1 draws waves as varied as a hospital's.
        noise_mv: SD of white noise.
        seed: An integer or a generator.

    Examples:
        >>> ecg = simulate_ecg(10, 500, heart_rate=60)
        >>> ecg.recording.data.shape, len(ecg.rpeaks)
        ((12, 5000), 10)
    """
    rng = np.random.default_rng(seed)
    time = np.arange(round(duration * sample_rate)) / sample_rate
    onsets, ventricular = simulate_rhythm(duration, heart_rate, rhythm, rr_variation, rng)
    is_wide = ventricular | (rhythm == "paced")
    qt_ms = qt_ms or 400 * (60 / heart_rate) ** (1 / 3)
    qrs, qt = _qrs_and_qt(onsets, is_wide, qrs_ms, qt_ms, rng)
    t_length = (qt - qrs) * (0.68 + 0.14 * variety * rng.uniform(-1, 1))
    timing = _Timing(
        has_p=~is_wide & (rhythm not in ("af", "flutter")),
        p_onset=onsets - pr_ms / 1000,
        p_length=p_ms / 1000,
        qrs_onset=onsets,
        qrs_length=qrs,
        t_onset=onsets + qt - t_length,
        t_length=t_length,
    )

    vectors = peak_vectors(onsets, is_wide, axis_deg, t_mv, variety, rng)
    waves = _waves(timing, vectors, variety, rng)
    if rhythm == "paced":
        waves += pacing_waves(onsets, sample_rate, vectors.right_atrium, variety, rng)
    dipole = np.zeros((len(time), 3))
    for wave in waves:
        dipole += wave.at(time)
    if rhythm == "af":
        dipole += fibrillation_waves(len(time), sample_rate, rng)
    if rhythm == "flutter":
        dipole += flutter_waves(time, rng)
    dipole += _st_level(time, timing, st_mv)[:, None] * direction(axis_deg, 20)

    all_leads = to_standard_leads(dipole, noise_mv, rng)
    data = all_leads[[STANDARD_LEADS.index(lead) for lead in leads]]
    is_inside = (onsets >= 0) & (onsets + qrs <= duration)
    r_times = (onsets + _R_PEAK * qrs)[is_inside]
    boundaries = _boundaries(timing, duration)
    return SimulatedECG(
        recording=Recording(data, sample_rate, leads, SignalType.ECG, units=("mV",) * len(data)),
        rpeaks=np.rint(r_times * sample_rate).astype(np.int64),
        waves={name: times[is_inside] * sample_rate for name, times in boundaries.items()},
        ventricular=ventricular[is_inside],
    )


def _qrs_and_qt(
    onsets: np.ndarray, is_wide: np.ndarray, qrs_ms: float, qt_ms: float, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """Each beat's lengths in seconds, shortened where the next beat comes too soon."""
    room = np.diff(onsets, append=np.inf)
    wide_qrs_ms = max(qrs_ms, rng.uniform(130, 175))
    qrs = np.where(is_wide, wide_qrs_ms, qrs_ms) / 1000
    qrs = np.minimum(qrs, 0.55 * room)
    qt = qt_ms / 1000 + 0.04 * is_wide
    return qrs, np.clip(qt, qrs + 0.07, room - 0.012)


def _waves(
    timing: _Timing, vectors: PeakVectors, variety: float, rng: np.random.Generator
) -> list[Wave]:
    p_shape, qrs_shape, t_skew, t_shape = 1 + 0.25 * variety * rng.uniform(-1, 1, 4)

    def part_of_p(start: float, length: float, vector: np.ndarray) -> Wave:
        onset = timing.p_onset + start * timing.p_length
        conducted = vector * timing.has_p[:, None]
        return Wave(onset, length * timing.p_length, conducted, power=1.15 * p_shape)

    def part_of_qrs(start: float, length: float, vector: np.ndarray, power: float) -> Wave:
        onset = timing.qrs_onset + start * timing.qrs_length
        return Wave(onset, length * timing.qrs_length, vector, power=power * qrs_shape)

    return [
        part_of_p(0.0, 0.75, vectors.right_atrium),
        part_of_p(0.3, 0.7, vectors.left_atrium),
        part_of_qrs(0.0, 0.32, vectors.septum, power=1.5),
        part_of_qrs(0.16, 0.56, vectors.main_wall, power=2.2),
        part_of_qrs(0.52, 0.48, vectors.base, power=1.6),
        Wave(timing.t_onset, timing.t_length, vectors.t_wave, 1.3 * t_skew, 1.55 * t_shape),
    ]


def _st_level(time: np.ndarray, timing: _Timing, st_mv: float) -> np.ndarray:
    """A trapezoid that rises late in the QRS and falls with the T wave."""
    corners = np.column_stack(
        [
            timing.qrs_onset + 0.6 * timing.qrs_length,
            timing.qrs_onset + timing.qrs_length,
            timing.t_onset + 0.3 * timing.t_length,
            timing.t_onset + 0.9 * timing.t_length,
        ]
    )
    levels = np.tile([0, st_mv, st_mv, 0], len(corners))
    return np.interp(time, corners.ravel(), levels)


def _boundaries(timing: _Timing, duration: float) -> dict[str, np.ndarray]:
    shows_p = timing.has_p & (timing.p_onset >= 0)
    shows_t = timing.t_onset + timing.t_length <= duration
    p_onset = np.where(shows_p, timing.p_onset, np.nan)
    t_onset = np.where(shows_t, timing.t_onset, np.nan)
    return {
        "ECG_P_Onsets": p_onset,
        "ECG_P_Offsets": p_onset + timing.p_length,
        "ECG_QRS_Onsets": timing.qrs_onset,
        "ECG_QRS_Offsets": timing.qrs_onset + timing.qrs_length,
        "ECG_T_Onsets": t_onset,
        "ECG_T_Offsets": t_onset + timing.t_length,
    }
