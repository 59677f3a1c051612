"""Each group's arithmetic, on beats and boundaries that are given."""

import numpy as np
import pytest

from biocore.leads import STANDARD_LEADS
from biocore.simulation import simulate_ecg
from ecgen_eval.features import AVAILABLE_FEATURE_GROUPS, RecordingContext

NAN = np.nan


def compute(group, rpeaks, recording=None, classes=None, **offsets):
    """At 1000 Hz; each keyword gives a point's distance from the R peaks."""
    rpeaks = np.array(rpeaks, int)
    recording = np.zeros((1, rpeaks.max(initial=0) + 1000)) if recording is None else recording
    waves = {
        f"ECG_{key}": rpeaks + np.array(offset, float) for key, offset in offsets.items()
    } or None
    leads = ["II", "V2"][: len(recording)]
    classes = classes and list(classes)
    context = RecordingContext(recording, leads, 1000, 0, rpeaks, waves, beat_classes=classes)
    return AVAILABLE_FEATURE_GROUPS[group].compute(context)


def from_rr(intervals):
    return np.cumsum([500, *intervals])


def test_rhythm():
    assert compute("rhythm", from_rr([800, 1200])) == {
        "rr_mean_ms": 1000,
        "rr_std_ms": 200,
        "hr_bpm": 60,
    }
    assert np.isnan(list(compute("rhythm", [500]).values())).all()


def test_an_interval_that_spans_missing_signal_is_no_rr_interval():
    recording = np.zeros((1, 6000))
    recording[0, 2000:3000] = NAN
    assert compute("rhythm", from_rr([1000, 2000, 1000]), recording)["rr_mean_ms"] == 1000


def test_intervals_are_medians_of_the_plausible_beats():
    points = {
        "P_Onsets": [-200, -220, -450],
        "P_Offsets": -100,
        "QRS_Onsets": -40,
        "QRS_Offsets": [50, 60, 240],
        "T_Offsets": [360, NAN, 380],
    }
    assert compute("intervals", from_rr([640, 640]), **points) == {
        "pr_interval_ms": 170,
        "qrs_duration_ms": 95,
        "qt_interval_ms": 410,
        "qtc_bazett_ms": pytest.approx(410 / 0.8),
        "p_wave_duration_ms": 110,
    }


def test_qtc_formulae():
    values = compute("qtc", from_rr([512, 512]), QRS_Onsets=-40, T_Offsets=260)
    assert list(values.values()) == pytest.approx(
        [300 / 0.8, 300 + 154 * 0.488, 300 + 1.75 * (117.1875 - 60)]
    )


def test_hrv():
    rr = [800, 860, 820, 800, 830]
    assert compute("hrv", from_rr(rr)) == pytest.approx(
        {
            "hrv_sdnn_ms": np.std(rr, ddof=1),
            "hrv_rmssd_ms": np.sqrt((3600 + 1600 + 400 + 900) / 4),
            "hrv_pnn50": 25,
            "hrv_n_intervals": 5,
        }
    )
    assert np.isnan(compute("hrv", from_rr([800]))["hrv_sdnn_ms"])


@pytest.mark.parametrize(
    ("fault", "classes"),
    [([500, 1100], "VN"), ([600, 850], "SN"), ([1600], None), ([350, 450], None)],
    ids=["ventricular", "atrial", "missed", "extra"],
)
def test_one_ectopic_or_missed_beat_leaves_rmssd_at_zero(fault, classes):
    rpeaks = from_rr([800] * 5 + fault + [800] * 5)
    values = compute("hrv", rpeaks, classes=classes and "N" * 6 + classes + "N" * 5)
    assert (values["hrv_rmssd_ms"], values["hrv_sdnn_ms"]) == (0, 0)
    assert 8 <= values["hrv_n_intervals"] <= 10


def test_a_blocked_beat_between_labelled_ones_counts():
    rpeaks = from_rr([800] * 5 + [1600] + [800] * 5)
    assert compute("hrv", rpeaks, classes="N" * 12)["hrv_n_intervals"] == 11


@pytest.mark.parametrize("t_offset", [{"T_Offsets": 400}, {}])
def test_st_and_t_by_hand(t_offset):
    beat = np.interp(
        np.arange(1000), [0, 260, 300, 340, 450, 520, 580, 650], [0, 0, 1, 0.1, 0.1, -0.4, -0.4, 0]
    )
    recording, bounds = (
        2 + np.tile(beat, 3) * [[1], [3]],
        {"QRS_Onsets": -40, "QRS_Offsets": 40, **t_offset},
    )
    assert compute("amplitude", [300, 1300, 2300], recording, **bounds) == pytest.approx(
        {"st_deviation_mv": 0.2, "t_amplitude_mv": -0.8}
    )
    assert compute("st_extremes", [300, 1300, 2300], recording, **bounds) == pytest.approx(
        {"st_max_elevation_mv": 0.3, "st_max_depression_mv": 0}
    )
    assert np.isnan(compute("amplitude", [300], recording, **bounds)["st_deviation_mv"])


def test_q_r_s_and_p_by_hand():
    beat = np.interp(
        np.arange(1000),
        [100, 130, 170, 200, 260, 275, 300, 325, 340],
        [0, 0.15, 0.15, 0, 0, -0.1, 1.2, -0.3, 0],
    )
    values = compute(
        "lead_amplitudes",
        [300, 1300],
        np.tile(beat, 2)[None],
        P_Onsets=-200,
        P_Offsets=-100,
        QRS_Onsets=-40,
        QRS_Offsets=40,
    )
    assert [values[f"{wave}_amplitude_mv_II"] for wave in "pqrs"] == pytest.approx(
        [0.15, -0.1, 1.2, -0.3]
    )
    assert np.isnan(values["r_amplitude_mv_V6"])


@pytest.mark.parametrize("axis", [-60, 0, 45, 120])
def test_axes_point_where_the_simulated_heart_does(axis):
    ecg = simulate_ecg(axis_deg=axis)
    values = AVAILABLE_FEATURE_GROUPS["axes"].compute(
        RecordingContext(ecg.recording.data, STANDARD_LEADS, 500, 1, ecg.rpeaks, ecg.waves)
    )
    assert list(values.values()) == pytest.approx([55, axis, axis], abs=3)
