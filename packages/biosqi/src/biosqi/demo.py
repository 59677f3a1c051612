"""Simulated recordings with damage at known times, for the `demo` command and the examples."""

from dataclasses import replace

import numpy as np

from biocore import Recording
from biocore.simulation import (
    add_artifact,
    simulate_ecg,
    simulate_eeg,
    simulate_ppg,
    simulate_respiration,
)
from biosqi.analysis import analyze
from biosqi.result import AnalysisResult

SECONDS = 300
# Per signal type: the artifact, its start and its stop in seconds.
DAMAGE = {
    "ecg": [("muscle_noise", 40, 70), ("flat_line", 150, 165), ("line_noise", 230, 260)],
    "ppg": [("motion", 80, 125), ("missing_data", 200, 215)],
    "resp": [("flat_line", 120, 170)],
    "eeg": [("eye_movement", 20, 50), ("muscle_noise", 250, 280)],
}


def demo_recordings() -> list[Recording]:
    """Return five minutes each of ECG, PPG, respiration and EEG, with the artifacts of `DAMAGE`.

    >>> [recording.signal_type.value for recording in demo_recordings()]
    ['ecg', 'ppg', 'resp', 'eeg']
    """
    clean = [
        simulate_ecg(SECONDS, 250, leads=["II"], rhythm="ectopic").recording,
        simulate_ppg(SECONDS, 64),
        simulate_respiration(SECONDS, 25),
        simulate_eeg(SECONDS, 128, state="alpha"),
    ]
    return [_damaged(recording) for recording in clean]


def demo_result() -> AnalysisResult:
    """Return the verdicts on 30 s of two ECG leads at 250 Hz; lead II is flat from 10 to 12 s.

    >>> demo_result().channel_names
    ('I', 'II')
    """
    recording = simulate_ecg(30, 250, leads=["I", "II"]).recording
    recording.data[1] = add_artifact(recording.data[1], 250, "flat_line", start=10, stop=12)
    return analyze(recording)


def _damaged(recording: Recording) -> Recording:
    """Each artifact is sized against the clean signal, not against the earlier artifacts."""
    (clean,) = recording.data
    signal = clean
    for kind, start, stop in DAMAGE[recording.signal_type.value]:
        spoilt = add_artifact(
            clean, recording.sample_rate, kind, strength=4, start=start, stop=stop, seed=start
        )
        signal = np.where(spoilt == clean, signal, spoilt)
    return replace(recording, data=signal, source="simulated")
