import datetime
from dataclasses import replace

import numpy as np
import pytest

from biocore.simulation import (
    add_artifact,
    simulate_ecg,
    simulate_eeg,
    simulate_ppg,
    simulate_respiration,
)
from biosqi import Recording, analyze
from biosqi.causes import CAUSES
from biosqi.result.masks import FrameTable


@pytest.fixture(scope="session")
def clean():
    """Make one clean channel of a signal type."""

    def clean(kind="ecg", seconds=60, rate=250, **options):
        if kind == "ecg":
            return simulate_ecg(seconds, rate, leads=["II"], **options).recording
        return {"ppg": simulate_ppg, "eeg": simulate_eeg, "resp": simulate_respiration}[kind](
            seconds, rate, **options
        )

    return clean


@pytest.fixture(scope="session")
def holter(clean):
    """Two minutes at 250 Hz. Lead I has muscle noise at 20-40 s; lead II is flat at 70-85 s."""
    lead = clean(seconds=120).data[0]
    data = [
        add_artifact(lead, 250, "muscle_noise", strength=5, start=20, stop=40),
        add_artifact(lead, 250, "flat_line", start=70, stop=85),
    ]
    return replace(
        clean(), data=data, channel_names=("I", "II"), units=("mV", "mV"), source="holter"
    )


@pytest.fixture(scope="session")
def result(holter):
    """The verdicts on `holter`, with frames that follow its damage exactly, whatever the model."""
    start_time = datetime.datetime(2024, 5, 6, 23, 59, 30)
    scored = analyze(replace(holter, metadata={"start_time": start_time}))
    scores = np.full((2, 120), 0.9, np.float32)
    scores[0, 20:40] = 0.1
    causes = np.full((2, 120), CAUSES.index("muscle_noise"), np.uint8)
    frames = FrameTable(np.arange(120) * 250, scores, causes)
    return replace(scored, groups=(replace(scored.groups[0], frames=frames),))


@pytest.fixture(scope="session")
def bedside(clean):
    """97 s of four types at 125 Hz. The breathing is flat at 40-60 s, the pulse lost at 20-23 s."""
    breathing = clean("resp", 97, 125).data[0]
    pulse = clean("ppg", 97, 125).data[0]
    data = [
        add_artifact(breathing, 125, "flat_line", start=40, stop=60),
        clean("ecg", 97, 125).data[0],
        np.full(97 * 125, 98.0),
        add_artifact(pulse, 125, "missing_data", start=20, stop=23),
        np.random.default_rng(0).normal(size=97 * 125),
    ]
    return Recording(data, 125, ["Resp", "II", "SpO2", "PLETH", "V5"])
