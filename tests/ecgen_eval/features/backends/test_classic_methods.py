"""The hybrid, neurokit2 and scipy backends, and the single-purpose functions."""

import numpy as np
import pytest
from scipy import signal

from biocore.simulation import simulate_ecg
from ecgen_eval import extract_features
from ecgen_eval.features import NeuroKitBackend
from ecgen_eval.features.amplitude_features import extract_amplitude_features
from ecgen_eval.features.delineation import delineate_recording
from ecgen_eval.features.hrv_features import extract_hrv_features
from ecgen_eval.features.interval_features import (
    beat_intervals,
    extract_interval_features,
    extract_rr_hr,
)
from ecgen_eval.features.neurokit import realign
from ecgen_eval.features.qrs_detection import delineate_ecg, detect_rpeaks
from ecgen_eval.features.utils import bandpass_filter, ms_to_samples, samples_to_ms

INTERVALS = ["pr_interval_ms", "qrs_duration_ms", "qt_interval_ms"]


@pytest.mark.parametrize(
    ("backend", "expected"),
    [
        ("hybrid", [160, 90, 380]),
        ("scipy", [np.nan, 90, np.nan]),
        (NeuroKitBackend(method="peak"), [np.nan] * 3),
    ],
)
def test_intervals_of_a_textbook_ecg(ecg, twelve, backend, expected):
    summary = extract_features(twelve(ecg.recording.data), backend=backend)[1]
    np.testing.assert_allclose(summary.loc[0, INTERVALS].astype(float), expected, atol=22)


def test_neurokit_over_all_leads_keeps_the_primary_leads_beats(ecg):
    (peaks, one), (same, all_leads) = (
        NeuroKitBackend(leads=leads).delineate(ecg.recording.data, 500, 1)
        for leads in ("primary", "all")
    )
    np.testing.assert_equal(peaks, same)
    assert not np.array_equal(one["ECG_T_Offsets"], all_leads["ECG_T_Offsets"], equal_nan=True)


def test_short_lists_are_realigned_by_time():
    np.testing.assert_equal(
        realign([80, 290], np.array([100, 200, 300]), True, 50), [80, np.nan, 290]
    )
    np.testing.assert_equal(
        realign([230, np.nan], np.array([100, 200, 300]), False, 50), [np.nan, 230, np.nan]
    )


@pytest.mark.parametrize("method", ["neurokit", "scipy", "native"])
@pytest.mark.parametrize("fault", [np.nan, 50.0])
def test_one_bad_sample_affects_only_its_neighbourhood(method, fault):
    ecg = simulate_ecg(30, leads=["II"])
    lead = ecg.recording.data[0].copy()
    lead[7400] = fault
    peaks, true = (
        (x[(abs(x - 7400) > 1000) & (x > 200) & (x < 14800)])
        for x in (detect_rpeaks(lead, 500, method), ecg.rpeaks)
    )
    np.testing.assert_allclose(peaks, true, atol=3)


@pytest.mark.parametrize("method", ["neurokit", "pantompkins1985", "scipy", "native"])
def test_flat_and_very_short_signals_have_no_peaks(method):
    assert [len(detect_rpeaks(x, 500, method)) for x in (np.ones(5000), [0, 1, 0], [])] == [0, 0, 0]
    with pytest.raises(ValueError, match="1-D"):
        detect_rpeaks(np.ones((2, 5000)), 500, method)


@pytest.mark.parametrize("method", ["prominence", "dwt", "cwt", "peak"])
def test_delineating_one_lead(ecg, method):
    lead = ecg.recording.data[1]
    t_peaks = delineate_ecg(lead, ecg.rpeaks, 500, method)["ECG_T_Peaks"]
    assert ((ecg.waves["ECG_T_Onsets"] < t_peaks) & (t_peaks < ecg.waves["ECG_T_Offsets"]))[
        1:-2
    ].all()
    assert delineate_ecg(lead, ecg.rpeaks[:1], 500, method) is None
    assert delineate_ecg(0 * lead, ecg.rpeaks, 500, method) is None


def test_delineating_a_recording_of_one_or_many_leads(ecg):
    for data in (ecg.recording.data, ecg.recording.data[1]):
        waves = delineate_recording(data, ecg.rpeaks, 500, pt_waves=False)
        assert np.nanmedian(waves["ECG_QRS_Onsets"] - ecg.waves["ECG_QRS_Onsets"]) == pytest.approx(
            0, abs=8
        )
        assert np.isnan(waves["ECG_P_Onsets"]).all()


def test_interval_functions(ecg):
    assert extract_rr_hr([0, 400, 1000], 500) == {
        "rr_mean_ms": 1000,
        "rr_std_ms": 200,
        "hr_bpm": 60,
    }
    per_beat = beat_intervals({"ECG_QRS_Onsets": [0, 500], "ECG_QRS_Offsets": [45, 505]}, 500)
    np.testing.assert_equal(
        (per_beat["qrs_duration_ms"], per_beat["pr_interval_ms"]), ([90, np.nan], [])
    )
    given, found = (
        extract_interval_features(ecg.recording.data[1], 500, ecg.rpeaks, waves)
        for waves in (ecg.waves, None)
    )
    assert [given[column] for column in INTERVALS] == pytest.approx([160, 90, 380], abs=0.1)
    assert [found[column] for column in INTERVALS] == pytest.approx([160, 90, 380], abs=25)


def test_amplitude_function(ecg):
    values = extract_amplitude_features(ecg.recording.data[1], 500, ecg.rpeaks, ecg.waves)
    assert values == pytest.approx(
        {
            "st_deviation_mv": 0,
            "t_amplitude_mv": 0.3 * np.cos(np.radians(20)) * np.cos(np.radians(10)),
        },
        abs=0.01,
    )


def test_hrv_function_applies_the_range_rule_only_and_takes_no_difference_across_it():
    values = extract_hrv_features(np.cumsum([0, 800, 500, 2500, 1000, 960]), 1000)
    assert values == pytest.approx(
        {
            "hrv_sdnn_ms": np.std([800, 500, 1000, 960], ddof=1),
            "hrv_rmssd_ms": np.sqrt((300**2 + 40**2) / 2),
            "hrv_pnn50": 50,
        }
    )


def test_the_filter_is_stable_at_2_khz_and_returns_floats():
    x = np.rint(1000 * np.sin(2 * np.pi * 10 * np.arange(20000) / 2000)).astype(int)
    np.testing.assert_allclose(
        bandpass_filter(x, 2000),
        signal.sosfiltfilt(signal.butter(4, (0.5, 40), "band", fs=2000, output="sos"), x),
        atol=1e-6,
    )
    assert np.abs(bandpass_filter(x, 2000)[8000:12000]).max() == pytest.approx(1000, rel=0.02)
    assert (samples_to_ms(50, 500), ms_to_samples(101, 360)) == (100, 36)
