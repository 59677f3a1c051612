"""The learned delineator: `conditioning` prepares the leads, a network marks them, `decoding` and `peaks` read it."""

from functools import cache
from importlib.resources import files
from typing import Any

import numpy as np

from biocore.errors import InputError
from ecgen_eval.features.beats import Beats
from ecgen_eval.features.blocks import in_blocks

LEAST_RATE = 50.0
_LEAST_SECONDS = 1.0


def delineate_batch(recordings: np.ndarray, fs: float, primary: int) -> Beats:
    """Return the beats of (N, leads, samples), on this thread."""
    from ecgen_eval.features.delineator.inference import find_beats

    if not LEAST_RATE <= fs < np.inf:
        raise InputError(f"an ECG needs at least {LEAST_RATE:g} Hz; got {fs:g}")
    if recordings.shape[2] < _LEAST_SECONDS * fs:
        return Beats.concatenate([Beats.of_one([], None, recordings.shape[1])] * len(recordings))
    return find_beats(_shipped_network(), recordings, fs, primary).respecting_gaps(recordings, fs)


def delineate_one(recording: np.ndarray, fs: float, primary: int) -> Beats:
    """Return the beats of (leads, samples) of any length, on all cores."""

    def measure(start: int, stop: int) -> tuple[Beats, np.ndarray]:
        beats = delineate_batch(
            np.asarray(recording[None, :, start:stop], dtype=np.float64), fs, primary
        )
        return beats, beats.rpeaks

    return in_blocks(measure, recording.shape[1], fs, None)[0]


@cache
def _shipped_network() -> Any:
    from ecgen_eval.features.delineator.inference import open_network

    return open_network((files("ecgen_eval") / "models" / "delineator.onnx").read_bytes())
