"""Each recording's median beat."""

import numpy as np

from ecgen_eval.features.beats import QRS_ON, Beats
from ecgen_eval.features.engine.amplitudes import BASELINE_SECONDS
from ecgen_eval.features.per_recording import medians

# Around the QRS onset.
BEFORE_SECONDS = 0.3
AFTER_SECONDS = 0.54


def beat_times(rate: float) -> np.ndarray:
    """Return the median beat's time axis in seconds from the QRS onset, at `rate` Hz."""
    return np.arange(-round(BEFORE_SECONDS * rate), round(AFTER_SECONDS * rate)) / rate


def median_beats(
    recordings: np.ndarray, beats: Beats, fs: float, rate: float, times: np.ndarray | None = None
) -> np.ndarray:
    """Return the median of the `beats` of (N, leads, samples) at `fs` Hz, with the PR level at 0.

    Returns:
        (N, leads, `times`), by default `beat_times(rate)`; NaN where no beat is whole.
    """
    times = beat_times(rate) if times is None else times
    onsets = beats.points[QRS_ON]
    is_whole = (onsets + times[0] * fs >= 0) & (onsets + times[-1] * fs < recordings.shape[2] - 1)
    whole = beats.select(is_whole)
    positions = whole.points[QRS_ON][:, None] + times * fs
    below = positions.astype(np.int64)
    _, n_leads, n_samples = recordings.shape
    row_starts = (n_leads * whole.record[:, None] + np.arange(n_leads)) * n_samples
    places = row_starts[:, :, None] + below[:, None]  # (beats, leads, times)
    left = recordings.take(places)
    right = recordings.take(places + 1)
    cuts = left + (positions - below)[:, None] * (right - left)
    earliest, latest = BASELINE_SECONDS
    cuts -= cuts[..., (times >= earliest) & (times <= latest)].mean(axis=2, keepdims=True)
    return medians(cuts.astype(np.float32), whole.offsets)
