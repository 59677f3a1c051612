"""When the heart beats."""

from typing import NamedTuple

import numpy as np

from biocore.errors import InputError

RHYTHMS = ("sinus", "ectopic", "bigeminy", "af", "flutter", "paced", "vt")
_MARGIN_SECONDS = 3.0
_SHORTEST_COUPLING_SECONDS = 0.33
_EARLY_SHARE = {"ectopic": 0.3, "bigeminy": 1.0}  # of every second beat
_ATRIAL_SHARE = 0.4  # of the early beats of the "ectopic" rhythm


class Heartbeats(NamedTuple):
    """Beats from before a recording's start to after its end."""

    times: np.ndarray  # of QRS onset, seconds
    ventricular: np.ndarray  # which beats start in the ventricles: wide, with no P wave


def simulate_rhythm(
    duration: float, rate: float, rhythm: str, variation: float, rng: np.random.Generator
) -> Heartbeats:
    """Return beats that cover `duration` seconds at about `rate` per minute.

    `rhythm` is one of `RHYTHMS`, and `variation` is the relative SD of the normal intervals.
    """
    if rhythm not in RHYTHMS:
        raise InputError(f"rhythm must be one of {', '.join(RHYTHMS)}; got {rhythm!r}")
    rr = 60 / rate
    n_beats = int(1.5 * (duration + 2 * _MARGIN_SECONDS) / rr) + 6
    intervals = _sinus_intervals(n_beats, rr, variation, rng)
    if rhythm == "af":
        refractory = min(0.28, 0.8 * rr)
        intervals = np.maximum(rr * rng.lognormal(-0.025, 0.22, n_beats), refractory)

    is_early = np.zeros(n_beats, bool)
    if rhythm in _EARLY_SHARE:
        every_second = is_early[1:-1:2]
        every_second[:] = rng.random(len(every_second)) < _EARLY_SHARE[rhythm]
    times = np.cumsum(intervals) - _MARGIN_SECONDS - rr * (1 + rng.random())
    earliest = max(rr - _SHORTEST_COUPLING_SECONDS, 0)
    times -= is_early * min(rr * rng.uniform(0.25, 0.42), earliest)

    is_atrial = (rhythm == "ectopic") & (rng.random(n_beats) < _ATRIAL_SHARE)
    return Heartbeats(times, ventricular=(is_early & ~is_atrial) | (rhythm == "vt"))


def _sinus_intervals(
    n_beats: int, rr: float, variation: float, rng: np.random.Generator
) -> np.ndarray:
    radians_per_beat = 2 * np.pi * rng.uniform(0.15, 0.3) * rr
    breathing = np.sin(radians_per_beat * np.arange(n_beats) + rng.uniform(0, 2 * np.pi))
    jitter = rng.normal(size=n_beats)
    return rr * (1 + variation * (1.2 * breathing + 0.5 * jitter))
