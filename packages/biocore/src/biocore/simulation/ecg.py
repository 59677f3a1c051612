"""An ECG from a moving dipole. Each wave is zero outside its bounds, so the true boundaries are exact."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from biocore.leads import LIMB_LEADS, STANDARD_LEADS
from biocore.simulation.noise import Seed, band_noise
from biocore.simulation.rhythm import simulate_rhythm
from biocore.types import Recording, SignalType

# Axes: to the left, to the feet, to the front.
_LIMBS = np.array(list(LIMB_LEADS.values())) @ [[1, 0, 0], [0.5, np.sqrt(0.75), 0]]
_CHEST_ANGLES = np.radians([115, 94, 70, 47, 22, 0])
_CHEST = np.stack([np.cos(_CHEST_ANGLES), np.linspace(-0.1, 0.3, 6), np.sin(_CHEST_ANGLES)], axis=1)
_LEAD_VECTORS = np.concatenate([_LIMBS, _CHEST * np.array([1.1, 1.6, 1.6, 1.5, 1.3, 1.1])[:, None]])
# Septum, main wall and base: start and length as shares of the QRS.
_QRS_PARTS = ((0.0, 0.32), (0.16, 0.56), (0.52, 0.48))


@dataclass(frozen=True)
class SimulatedECG:
    """A simulated ECG and the truth about each beat whose QRS lies wholly inside it.

    Attributes:
        recording: The leads, in mV.
        rpeaks: The sample of each beat's main deflection.
        waves: Fractional samples per beat under `ECG_P_Onsets`, `ECG_P_Offsets`, `ECG_QRS_Onsets`, `ECG_QRS_Offsets`,
            `ECG_T_Onsets` and `ECG_T_Offsets`. NaN where the wave is absent or cut off.
        ventricular: Whether each beat starts in the ventricles.
    """

    recording: Recording
    rpeaks: np.ndarray
    waves: dict[str, np.ndarray]
    ventricular: np.ndarray


class _Wave(NamedTuple):
    start: np.ndarray  # per beat, seconds
    length: np.ndarray | float
    vector: np.ndarray  # per beat, (beats, 3) mV at the peak
    skew: float = 1.0  # above 1 the peak comes late
    power: float = 1.3  # the higher, the gentler the wave leaves the baseline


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
        qt_ms: QRS onset to T offset; by default that of a Fridericia QTc of 400 ms. It ends before the next QRS.
        t_mv: Height of the T wave along its axis; negative inverts it.
        st_mv: Level of the ST segment along the T wave's axis.
        axis_deg: Frontal direction of the main deflection and the T wave.
        rr_variation: Relative SD of the normal RR intervals.
        variety: 0 is the textbook heart; 1 draws wave shapes and directions as varied as a hospital's.
        noise_mv: SD of white noise.
        seed: An integer or a generator.
    """
    rng = np.random.default_rng(seed)
    time = np.arange(round(duration * sample_rate)) / sample_rate
    onset, ventricular = simulate_rhythm(duration, heart_rate, rhythm, rr_variation, rng)
    wide = ventricular | (rhythm == "paced")
    room = np.diff(onset, append=np.inf)
    qrs = np.minimum(np.where(wide, max(qrs_ms, rng.uniform(130, 175)), qrs_ms) / 1000, 0.55 * room)
    qt = (qt_ms or 400 * (60 / heart_rate) ** (1 / 3)) / 1000 + 0.04 * wide
    qt = np.minimum(np.maximum(qt, qrs + 0.07), room - 0.012)
    t_length = (qt - qrs) * (0.68 + 0.14 * variety * rng.uniform(-1, 1))
    has_p = ~wide & (rhythm not in ("af", "flutter"))

    vectors = _wave_vectors(axis_deg, t_mv, wide, variety, rng)
    vectors *= (
        1 + 0.06 * variety * np.sin(2 * np.pi * rng.uniform(0.15, 0.35) * onset)[:, None]
    )  # breathing
    p_onset, p_length, t_onset = onset - pr_ms / 1000, p_ms / 1000, onset + qt - t_length
    shape = 1 + 0.25 * variety * rng.uniform(-1, 1, 4)
    waves = [
        _Wave(p_onset, 0.75 * p_length, vectors[0] * has_p[:, None], power=1.15 * shape[0]),
        _Wave(
            p_onset + 0.3 * p_length,
            0.7 * p_length,
            vectors[1] * has_p[:, None],
            power=1.15 * shape[0],
        ),
        *(
            _Wave(onset + start * qrs, length * qrs, vector, power=power * shape[1])
            for (start, length), vector, power in zip(
                _QRS_PARTS, vectors[2:5], (1.5, 2.2, 1.6), strict=True
            )
        ),
        _Wave(t_onset, t_length, vectors[5], skew=1.3 * shape[2], power=1.55 * shape[3]),
    ]
    if rhythm == "paced":
        waves += _pacing(onset, sample_rate, vectors[0], variety, rng)
    dipole = sum(_draw(time, wave) for wave in waves) + _atrial_activity(
        time, sample_rate, rhythm, rng
    )
    st_corners = np.stack(
        [onset + 0.6 * qrs, onset + qrs, t_onset + 0.3 * t_length, t_onset + 0.9 * t_length], axis=1
    )
    st_level = np.interp(time, st_corners.ravel(), np.tile([0, st_mv, st_mv, 0], len(onset)))
    dipole += st_level[:, None] * _direction(axis_deg, 20)

    data = _LEAD_VECTORS @ dipole.T
    noise = rng.normal(0, noise_mv, (8, len(time)))
    data += np.concatenate([np.array(list(LIMB_LEADS.values())) @ noise[:2], noise[2:]])
    data = data[[STANDARD_LEADS.index(lead) for lead in leads]]
    recording = Recording(data, sample_rate, leads, SignalType.ECG, units=("mV",) * len(data))

    inside = (onset >= 0) & (onset + qrs <= duration)
    p_onset[~has_p | (p_onset < 0)] = np.nan
    t_onset[onset + qt > duration] = np.nan
    bounds = {"P": (p_onset, p_length), "QRS": (onset, qrs), "T": (t_onset, t_length)}
    truth = {}
    for name, (start, length) in bounds.items():
        truth[f"ECG_{name}_Onsets"] = start[inside] * sample_rate
        truth[f"ECG_{name}_Offsets"] = (start + length)[inside] * sample_rate
    rpeaks = np.rint((onset + 0.44 * qrs)[inside] * sample_rate).astype(np.int64)
    return SimulatedECG(recording, rpeaks, truth, ventricular[inside])


def _direction(frontal_deg: float, forward_deg: float) -> np.ndarray:
    frontal, forward = np.radians([frontal_deg, forward_deg])
    return np.array(
        [np.cos(frontal) * np.cos(forward), np.sin(frontal) * np.cos(forward), np.sin(forward)]
    )


def _wave_vectors(
    axis: float, t_mv: float, wide: np.ndarray, variety: float, rng: np.random.Generator
) -> np.ndarray:
    """Peak dipoles of the two atria, the three QRS parts and the T wave: (6, beats, 3)."""

    def draw(parts: list[tuple[float, float, float]], spread: float) -> np.ndarray:
        return np.array(
            [
                size
                * np.exp(0.35 * spread * rng.normal())
                * _direction(*rng.normal((frontal, forward), 22 * spread))
                for size, frontal, forward in parts
            ]
        )

    atria = [(0.1, 70, 25), (0.085, 35, -25)]
    normal = draw(
        [
            *atria,
            (0.2, axis + 180, 50),
            (1.25, axis, -15),
            (0.45, axis + 180, -55),
            (t_mv, axis, 20),
        ],
        variety,
    )
    focus, tilt = rng.uniform(-180, 180), rng.uniform(-50, 50)
    slow = [(0.4, focus, tilt), (1.3, focus, tilt), (0.7, focus + 30, tilt), (-0.5, focus, tilt)]
    return np.where(wide[:, None], draw([*atria, *slow], variety)[:, None], normal[:, None])


def _pacing(
    onset: np.ndarray,
    sample_rate: float,
    atria: np.ndarray,
    variety: float,
    rng: np.random.Generator,
) -> list[_Wave]:
    """A spike just before each QRS, and atria that may beat on, tracked or not, without being conducted."""
    spike = np.tile(
        _direction(*rng.normal((-60, 0), 50 * variety)) * rng.uniform(0, 1.8) ** 2, (len(onset), 1)
    )
    length = max(0.004, 1.5 / sample_rate)
    atrial_lead = rng.uniform(0.17, 0.3) + rng.choice([0, 0.25]) * rng.uniform(-1, 1, len(onset))
    return [
        _Wave(onset - length - rng.uniform(0.004, 0.018), length, spike),
        _Wave(np.sort(onset - atrial_lead), 0.11, atria * rng.uniform(0, 2) * variety),
    ]


def _draw(time: np.ndarray, wave: _Wave) -> np.ndarray:
    beat = np.maximum(np.searchsorted(wave.start, time, side="right") - 1, 0)
    phase = np.clip(
        (time - wave.start[beat]) / np.broadcast_to(wave.length, wave.start.shape)[beat], 0, 1
    )
    return (np.abs(np.sin(np.pi * phase**wave.skew)) ** wave.power)[:, None] * wave.vector[beat]


def _atrial_activity(
    time: np.ndarray, sample_rate: float, rhythm: str, rng: np.random.Generator
) -> np.ndarray | float:
    if rhythm == "af":
        waves = [band_noise(len(time), sample_rate, 4.5, 8.5, rng) for _ in range(3)]
        return rng.uniform(0.005, 0.045) * np.stack(waves, axis=1)
    if rhythm == "flutter":
        phase = 2 * np.pi * rng.uniform(3.8, 5.5) * time
        sawtooth = (np.sin(phase) + 0.35 * np.sin(2 * phase + rng.uniform(0, 2 * np.pi)))[
            :, None
        ] * _direction(-90, 25)
        return rng.uniform(0.04, 0.15) * (
            sawtooth + 0.4 * np.cos(phase)[:, None] * _direction(0, rng.uniform(-90, 90))
        )
    return 0.0
