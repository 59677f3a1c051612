from dataclasses import replace

import pytest

from biocore.simulation import (
    add_artifact,
    simulate_ecg,
    simulate_eeg,
    simulate_ppg,
    simulate_respiration,
)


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
