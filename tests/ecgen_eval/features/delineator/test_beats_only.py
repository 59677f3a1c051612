"""The quick path for beats alone agrees with the delineator."""

import numpy as np
import pytest

from biocore.simulation import band_noise, simulate_ecg
from ecgen_eval.features import NativeBackend
from ecgen_eval.features.qrs_detection import detect_rpeaks


@pytest.mark.parametrize(
    "options",
    [
        {"heart_rate": 30},
        {"heart_rate": 180},
        {"t_mv": 1.4},
        {"noise_mv": 0.1},
        *({"rhythm": rhythm} for rhythm in ("ectopic", "bigeminy", "af", "flutter", "vt")),
    ],
    ids=str,
)
def test_it_finds_the_delineators_beats(options):
    lead = simulate_ecg(30, 250, leads=["II"], **options).recording.data[0]
    expected, found = (
        peaks[(peaks > 100) & (peaks < 7400)]
        for peaks in (NativeBackend().delineate(lead, 250)[0], detect_rpeaks(lead, 250, "native"))
    )
    np.testing.assert_allclose(found, expected, atol=2)


def test_noise_has_no_beats():
    white = np.random.default_rng(0).normal(size=30000)
    signals = (white, white.cumsum(), band_noise(30000, 500, 1, 25, 0))
    assert [len(detect_rpeaks(signal, 500, "native")) for signal in signals] == [0, 0, 0]
