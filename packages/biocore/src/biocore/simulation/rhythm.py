"""When the heart beats."""

from typing import NamedTuple

import numpy as np

from biocore.errors import InputError

RHYTHMS = ("sinus", "ectopic", "bigeminy", "af", "flutter", "paced", "vt")
_MARGIN_SECONDS = 3.0


class Rhythm(NamedTuple):
    """Beats from before a recording's start to after its end."""

    times: np.ndarray  # of QRS onset, seconds
    ventricular: (
        np.ndarray
    )  # premature or sustained beats from the ventricles: wide, with no P wave


def simulate_rhythm(
    duration: float, rate: float, rhythm: str, variation: float, rng: np.random.Generator
) -> Rhythm:
    """Return beats at about `rate` per minute; `variation` is the relative SD of the normal intervals."""
    if rhythm not in RHYTHMS:
        raise InputError(f"rhythm must be one of {', '.join(RHYTHMS)}; got {rhythm!r}")
    rr = 60 / rate
    index = np.arange(int(1.5 * (duration + 2 * _MARGIN_SECONDS) / rr) + 6)
    breathing = np.sin(2 * np.pi * rng.uniform(0.15, 0.3) * rr * index + rng.uniform(0, 2 * np.pi))
    intervals = rr * (1 + variation * (1.2 * breathing + 0.5 * rng.normal(size=len(index))))
    if rhythm == "af":
        intervals = np.maximum(rr * rng.lognormal(-0.025, 0.22, len(index)), min(0.28, 0.8 * rr))
    early = np.zeros(len(index), bool)
    if rhythm in ("ectopic", "bigeminy"):
        early[1:-1:2] = rng.random(len(early[1:-1:2])) < (0.3 if rhythm == "ectopic" else 1)
    times = np.cumsum(intervals) - _MARGIN_SECONDS - rr * (1 + rng.random())
    times -= early * np.clip(rr * rng.uniform(0.25, 0.42), 0, max(rr - 0.33, 0))
    atrial = (rhythm == "ectopic") & (rng.random(len(index)) < 0.4)
    return Rhythm(times, (early & ~atrial) | (rhythm == "vt"))
