"""Five simulated minutes of four signals, with damage at known times."""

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

SECONDS = 300
# Per signal type: the artifact, its start and its stop in seconds.
DAMAGE = {
    "ecg": [("muscle_noise", 40, 70), ("flat_line", 150, 165), ("line_noise", 230, 260)],
    "ppg": [("motion", 80, 125), ("missing_data", 200, 215)],
    "resp": [("flat_line", 120, 170)],
    "eeg": [("eye_movement", 20, 50), ("muscle_noise", 250, 280)],
}


def demo_recordings() -> list[Recording]:
    """Return an ECG, a PPG, a respiration and an EEG recording with the artifacts of `DAMAGE`."""
    clean = [
        simulate_ecg(SECONDS, 250, leads=["II"], rhythm="ectopic").recording,
        simulate_ppg(SECONDS, 64),
        simulate_respiration(SECONDS, 25),
        simulate_eeg(SECONDS, 128, state="alpha"),
    ]
    spoilt = []
    for recording in clean:
        signal = recording.data[0]
        for kind, start, stop in DAMAGE[recording.signal_type.value]:
            change = add_artifact(
                recording.data[0],
                recording.sample_rate,
                kind,
                strength=4,
                start=start,
                stop=stop,
                seed=start,
            )
            signal = np.where(change == recording.data[0], signal, change)
        spoilt.append(replace(recording, data=signal, source="simulated"))
    return spoilt
