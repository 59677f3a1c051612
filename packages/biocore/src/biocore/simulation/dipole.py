"""The heart as a moving dipole, whose axes point to the left, to the feet and to the front."""

from typing import NamedTuple

import numpy as np

from biocore.leads import LIMB_LEADS
from biocore.simulation.noise import band_noise

_LIMBS_FROM_I_AND_II = np.array(list(LIMB_LEADS.values()))
_LIMB_VECTORS = _LIMBS_FROM_I_AND_II @ [[1, 0, 0], [0.5, np.sqrt(0.75), 0]]
_CHEST_ANGLES = np.radians([115, 94, 70, 47, 22, 0])
_CHEST_GAINS = np.array([1.1, 1.6, 1.6, 1.5, 1.3, 1.1])
_CHEST_DIRECTIONS = np.column_stack(
    [np.cos(_CHEST_ANGLES), np.linspace(-0.1, 0.3, 6), np.sin(_CHEST_ANGLES)]
)
_LEAD_VECTORS = np.concatenate([_LIMB_VECTORS, _CHEST_DIRECTIONS * _CHEST_GAINS[:, None]])


class Wave(NamedTuple):
    """One bump of the dipole in every beat. It is zero outside its bounds."""

    start: np.ndarray  # per beat, seconds
    length: np.ndarray | float
    vector: np.ndarray  # (beats, 3), mV at the peak
    skew: float = 1.0  # above 1 the peak comes late
    power: float = 1.3  # the higher, the gentler the wave leaves the baseline

    def at(self, time: np.ndarray) -> np.ndarray:
        """Return the dipole at each `time` in seconds, as (samples, 3) in mV."""
        beat = np.maximum(np.searchsorted(self.start, time, side="right") - 1, 0)
        length = np.broadcast_to(self.length, self.start.shape)
        phase = np.clip((time - self.start[beat]) / length[beat], 0, 1)
        height = np.abs(np.sin(np.pi * phase**self.skew)) ** self.power
        return height[:, None] * self.vector[beat]


class PeakVectors(NamedTuple):
    """The dipole at the peak of each part of a beat, each (beats, 3) in mV."""

    right_atrium: np.ndarray
    left_atrium: np.ndarray
    septum: np.ndarray
    main_wall: np.ndarray
    base: np.ndarray
    t_wave: np.ndarray


def direction(frontal_deg: float, forward_deg: float) -> np.ndarray:
    """Return the unit vector at an angle in the frontal plane, tilted towards the front."""
    frontal, forward = np.radians([frontal_deg, forward_deg])
    in_plane = np.cos(forward)
    return np.array([np.cos(frontal) * in_plane, np.sin(frontal) * in_plane, np.sin(forward)])


def peak_vectors(
    onsets: np.ndarray,
    is_wide: np.ndarray,
    axis_deg: float,
    t_mv: float,
    variety: float,
    rng: np.random.Generator,
) -> PeakVectors:
    """Draw one heart's normal and wide beats, and swell them with its breathing."""

    def draw(mv: float, frontal_deg: float, forward_deg: float) -> np.ndarray:
        size = mv * np.exp(0.35 * variety * rng.normal())
        angles = rng.normal((frontal_deg, forward_deg), 22 * variety)
        return size * direction(*angles)

    normal = PeakVectors(
        right_atrium=draw(0.1, 70, 25),
        left_atrium=draw(0.085, 35, -25),
        septum=draw(0.2, axis_deg + 180, 50),
        main_wall=draw(1.25, axis_deg, -15),
        base=draw(0.45, axis_deg + 180, -55),
        t_wave=draw(t_mv, axis_deg, 20),
    )
    focus = rng.uniform(-180, 180)
    tilt = rng.uniform(-50, 50)
    wide = PeakVectors(
        right_atrium=draw(0.1, 70, 25),
        left_atrium=draw(0.085, 35, -25),
        septum=draw(0.4, focus, tilt),
        main_wall=draw(1.3, focus, tilt),
        base=draw(0.7, focus + 30, tilt),
        t_wave=draw(-0.5, focus, tilt),
    )
    per_beat = np.where(is_wide[:, None], np.array(wide)[:, None], np.array(normal)[:, None])
    breathing = np.sin(2 * np.pi * rng.uniform(0.15, 0.35) * onsets)
    return PeakVectors(*per_beat * (1 + 0.06 * variety * breathing[:, None]))


def pacing_waves(
    onsets: np.ndarray,
    sample_rate: float,
    atrium: np.ndarray,
    variety: float,
    rng: np.random.Generator,
) -> list[Wave]:
    """Return a spike before each QRS, and atria that may beat on without being conducted."""
    spike_direction = direction(*rng.normal((-60, 0), 50 * variety))
    spike = spike_direction * rng.uniform(0, 1.8) ** 2
    spike_length = max(0.004, 1.5 / sample_rate)
    av_delay = rng.uniform(0.17, 0.3)
    av_scatter = rng.choice([0, 0.25])  # none if the pacemaker tracks the atria
    av_delays = av_delay + av_scatter * rng.uniform(-1, 1, len(onsets))
    spike_starts = onsets - spike_length - rng.uniform(0.004, 0.018)
    return [
        Wave(spike_starts, spike_length, np.tile(spike, (len(onsets), 1))),
        Wave(np.sort(onsets - av_delays), 0.11, atrium * rng.uniform(0, 2) * variety),
    ]


def fibrillation_waves(n_samples: int, sample_rate: float, rng: np.random.Generator) -> np.ndarray:
    """Return the atria's dipole in fibrillation, as (samples, 3) in mV."""
    axes = [band_noise(n_samples, sample_rate, 4.5, 8.5, rng) for _ in range(3)]
    return rng.uniform(0.005, 0.045) * np.column_stack(axes)


def flutter_waves(time: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Return the atria's dipole in flutter at each `time` in seconds, as (samples, 3) in mV."""
    phase = 2 * np.pi * rng.uniform(3.8, 5.5) * time
    sawtooth = np.sin(phase) + 0.35 * np.sin(2 * phase + rng.uniform(0, 2 * np.pi))
    size = rng.uniform(0.04, 0.15)
    upwards = sawtooth[:, None] * direction(-90, 25)
    sideways = 0.4 * np.cos(phase)[:, None] * direction(0, rng.uniform(-90, 90))
    return size * (upwards + sideways)


def to_standard_leads(dipole: np.ndarray, noise_mv: float, rng: np.random.Generator) -> np.ndarray:
    """Project (samples, 3) onto the 12 leads, adding white noise that obeys Einthoven's law."""
    noise = rng.normal(0, noise_mv, (8, len(dipole)))
    noise_of_i_and_ii, chest_noise = np.split(noise, [2])
    limb_noise = _LIMBS_FROM_I_AND_II @ noise_of_i_and_ii
    return _LEAD_VECTORS @ dipole.T + np.concatenate([limb_noise, chest_noise])
