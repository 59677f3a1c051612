"""Each recording's median beat."""

import numpy as np

from ecgen_eval.features.beats import QRS_ON, Beats
from ecgen_eval.features.per_recording import medians

BEFORE_SECONDS, AFTER_SECONDS = 0.3, 0.54  # around the QRS onset
_BASELINE_SECONDS = (-0.04, -0.01)


def beat_times(rate: float) -> np.ndarray:
    """Return the median beat's time axis in seconds from the QRS onset."""
    return np.arange(-round(BEFORE_SECONDS * rate), round(AFTER_SECONDS * rate)) / rate


def median_beats(recordings: np.ndarray, beats: Beats, fs: float, rate: float) -> np.ndarray:
    """Return (N, leads, samples of `beat_times(rate)`) with each beat's PR level at 0; NaN where no beat is whole."""
    times, length = beat_times(rate), recordings.shape[2]
    onsets = beats.points[QRS_ON]
    whole = beats.select((onsets + times[0] * fs >= 0) & (onsets + times[-1] * fs < length - 1))
    positions = whole.points[QRS_ON][:, None] + times * fs
    below, record = positions.astype(np.int64), whole.record[:, None]
    left = recordings[record, :, below]  # (beats, samples, leads)
    cuts = left + (positions - below)[:, :, None] * (recordings[record, :, below + 1] - left)
    cuts -= cuts[:, (times >= _BASELINE_SECONDS[0]) & (times <= _BASELINE_SECONDS[1])].mean(
        axis=1, keepdims=True
    )
    return medians(cuts, whole.offsets).swapaxes(1, 2)
