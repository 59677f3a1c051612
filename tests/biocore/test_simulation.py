import numpy as np
import pytest
from scipy import signal

from biocore.simulation import (
    ARTIFACTS,
    add_artifact,
    simulate_ecg,
    simulate_eeg,
    simulate_ppg,
    simulate_respiration,
)


def test_ecg_boundaries_are_the_requested_ones_and_the_signal_rests_between_waves():
    ecg = simulate_ecg(10, 1000, pr_ms=180, qrs_ms=100, qt_ms=390, noise_mv=0)
    waves = {key.removeprefix("ECG_"): points[1:-1] for key, points in ecg.waves.items()}
    np.testing.assert_allclose(waves["QRS_Onsets"] - waves["P_Onsets"], 180)
    np.testing.assert_allclose(waves["QRS_Offsets"] - waves["QRS_Onsets"], 100)
    np.testing.assert_allclose(waves["T_Offsets"] - waves["QRS_Onsets"], 390)
    for point, outwards in (
        ("P_Onsets", -1),
        ("QRS_Onsets", -1),
        ("QRS_Offsets", 1),
        ("T_Offsets", 1),
    ):
        outside, inside = (
            np.abs(ecg.recording.data[:, waves[point].round().astype(int) + k * outwards])
            for k in (2, -8)
        )
        assert outside.max() < 1e-9 < inside.max(axis=0).min()


def test_ecg_obeys_einthoven_and_is_seeded():
    data = simulate_ecg(variety=1, seed=3).recording.data
    np.testing.assert_allclose(data[0] + data[2], data[1], atol=1e-12)
    assert np.array_equal(data, simulate_ecg(variety=1, seed=3).recording.data)
    assert not np.array_equal(data, simulate_ecg(variety=1, seed=4).recording.data)


@pytest.mark.parametrize(
    ("recording", "hertz"),
    [
        (simulate_ppg(60, heart_rate=90), 1.5),
        (simulate_respiration(300, rate=12), 0.2),
        (simulate_eeg(60, state="alpha"), 10),
    ],
)
def test_the_strongest_frequency_is_the_requested_one(recording, hertz):
    frequency, power = signal.welch(recording.data[0], recording.sample_rate, nperseg=2048)
    power *= frequency**0.5  # against the 1/f background
    assert frequency[power.argmax()] == pytest.approx(hertz, rel=0.1)


@pytest.mark.parametrize("kind", ARTIFACTS)
def test_an_artifact_stays_in_its_span(kind):
    clean = simulate_ppg(10, 250).data[0]
    changed = np.flatnonzero(add_artifact(clean, 250, kind, start=2, stop=6) != clean)
    assert 500 <= changed.min() < changed.max() < 1500
