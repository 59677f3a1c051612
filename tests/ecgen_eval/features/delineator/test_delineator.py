"""The shipped delineator, on simulated ECGs whose waves are known."""

import json
from importlib.resources import files

import numpy as np
import pandas as pd
import pytest

from biocore.simulation import band_noise, simulate_ecg
from ecgen_eval import ECGDataset, extract_features, extract_files, validate
from ecgen_eval.features import NativeBackend

INTERVALS = ["pr_interval_ms", "qrs_duration_ms", "qt_interval_ms"]
RNG = np.random.default_rng(0)
delineate = NativeBackend().delineate


def measure(data, fs=500):
    names = [f"lead {k}" for k in range(len(data))]
    _, summary = extract_features(ECGDataset(data[None], names, fs))
    return summary.iloc[0]


def intervals(data, fs=500):
    return measure(data, fs)[INTERVALS].to_numpy(float)


def assert_beats(found, true, n_samples, tolerance):
    """Beats within a fifth of a second of either end may be cut off."""
    for these, those in ((found, true), (true, found)):
        inner = these[(these > 100) & (these < n_samples - 100)]
        assert np.abs(inner[:, None] - those).min(axis=1).max() <= tolerance


@pytest.mark.parametrize("fs", [100, 128, 360, 1000, 4000])
def test_intervals_at_any_rate(fs):
    np.testing.assert_allclose(
        intervals(simulate_ecg(10, fs).recording.data, fs), [160, 90, 380], atol=10
    )


@pytest.mark.parametrize("leads", [[1], [10], [0, 7], [11, 5, 2, 8]], ids=str)
def test_intervals_from_any_leads(ecg, leads):
    np.testing.assert_allclose(intervals(ecg.recording.data[leads]), [160, 90, 380], atol=15)


@pytest.mark.parametrize("seed", range(6))
def test_order_polarity_gain_and_offset_do_not_matter(ecg, seed):
    rng = np.random.default_rng(seed)
    gains = rng.choice([-1e3, -1, 1e-4, 7], (12, 1))
    changed = 40 + gains * rng.permutation(ecg.recording.data)
    np.testing.assert_allclose(intervals(changed), intervals(ecg.recording.data), atol=0.5)


def test_two_seconds_are_enough(ecg):
    np.testing.assert_allclose(intervals(ecg.recording.data[:, :1000]), [160, 90, 380], atol=12)


@pytest.mark.parametrize("leads", [slice(None), slice(1, 2)], ids=["12 leads", "lead II"])
@pytest.mark.parametrize(
    "options",
    [
        *({"heart_rate": rate} for rate in (25, 40, 150)),
        *({"heart_rate": rate, "pr_ms": 90, "p_ms": 60, "qrs_ms": 70} for rate in (210, 300)),
        *({"rhythm": rhythm} for rhythm in ("ectopic", "bigeminy", "paced", "af", "flutter")),
        {"rhythm": "vt", "heart_rate": 190},
        {"qrs_ms": 170},
        *({"t_mv": height} for height in (-0.5, 0.0, 1.4)),
    ],
    ids=str,
)
def test_every_beat_is_found_and_its_points_are_in_order(options, leads):
    ecg = simulate_ecg(20, **options)
    peaks, waves = delineate(ecg.recording.data[leads], 500, 0)
    assert_beats(peaks, ecg.rpeaks, 10000, 30)
    points = np.insert(np.array(list(waves.values())), 4, peaks, axis=0).T.ravel()
    assert (np.diff(points[np.isfinite(points)]) >= 0).all()


@pytest.mark.parametrize(
    ("options", "column", "expected"),
    [
        ({"heart_rate": 110, "qt_ms": 420, "pr_ms": 110, "p_ms": 80}, "qt_interval_ms", 420),
        ({"heart_rate": 55, "qt_ms": 600}, "qt_interval_ms", 600),
        *(({"t_mv": height}, "qt_interval_ms", 380) for height in (-0.4, 0.07, 1.3)),
        ({"qrs_ms": 160, "qt_ms": 440}, "qrs_duration_ms", 160),
        *(({"pr_ms": pr}, "pr_interval_ms", pr) for pr in (115, 320)),
    ],
    ids=str,
)
def test_unusual_intervals(options, column, expected):
    assert measure(simulate_ecg(**options).recording.data)[column] == pytest.approx(
        expected, abs=15
    )


@pytest.mark.parametrize("leads", [slice(None), slice(1, 2)], ids=["12 leads", "lead II"])
def test_no_pr_in_atrial_fibrillation(leads):
    rows = [
        measure(
            simulate_ecg(rhythm="af", heart_rate=55 + 5 * k, variety=0.7, seed=k).recording.data[
                leads
            ]
        )
        for k in range(20)
    ]
    assert [k for k, row in enumerate(rows) if "no P waves" not in row.reason] == []


def test_a_few_p_waves_in_a_long_spell_of_fibrillation_give_no_pr():
    sinus, fibrillation = (
        simulate_ecg(20).recording.data,
        simulate_ecg(300, rhythm="af").recording.data,
    )
    row = measure(np.hstack([sinus, fibrillation]))
    assert np.isnan(row.pr_interval_ms)
    assert "P waves" in row.reason


def test_a_paced_beat_starts_after_its_spike_and_has_no_pr():
    ecg = simulate_ecg(qrs_ms=160, qt_ms=440)
    data = ecg.recording.data.copy()
    assert np.isfinite(intervals(data)[0])
    data[:, ecg.waves["ECG_QRS_Onsets"].astype(int) - 6] += np.linspace(-6, 4, 12)[:, None]
    np.testing.assert_allclose(intervals(data), [np.nan, 160, 440], atol=15)


def test_points_lie_between_samples_and_cut_off_waves_are_nan(ecg):
    start, stop = (
        round(ecg.waves["ECG_P_Onsets"][1]) + 25,
        round(ecg.waves["ECG_T_Offsets"][-3]) - 30,
    )
    _, waves = delineate(ecg.recording.data[:, start:stop], 500, 1)
    assert np.isnan([waves["ECG_P_Onsets"][0], waves["ECG_T_Offsets"][-1]]).all()
    assert (waves["ECG_QRS_Onsets"] % 1 > 0).all()


def test_the_beat_sits_on_the_main_deflection_and_does_not_hop(ecg):
    assert_beats(delineate(-ecg.recording.data, 500, 1)[0], ecg.rpeaks, 5000, 1)
    lead = ecg.recording.data[1] - np.roll(ecg.recording.data[1], 18)  # an R and an S of equal size
    peaks = delineate(lead[None] + RNG.normal(0, 0.02, 5000), 500, 0)[0]
    assert np.ptp(peaks - ecg.rpeaks) <= 3


@pytest.mark.parametrize("damage", ["gap", "flat", "wild"])
def test_a_damaged_stretch_costs_only_itself(damage):
    ecg = simulate_ecg(30)
    data = ecg.recording.data.copy()
    data[:, 6000:8000] = {"gap": np.nan, "flat": 0, "wild": RNG.normal(0, 8, (12, 2000))}[damage]
    peaks = delineate(data, 500, 1)[0]
    assert not ((peaks > 6050) & (peaks < 7950)).any()
    assert_beats(*(x[(x < 5800) | (x > 8200)] for x in (peaks, ecg.rpeaks)), 15000, 2)
    assert measure(data).hr_bpm == pytest.approx(70, abs=1)


@pytest.mark.parametrize("n_bad", [1, 4, 9])
@pytest.mark.parametrize(
    "bad", [0, np.nan, RNG.normal(size=(9, 5000))], ids=["flat", "missing", "noise"]
)
def test_more_leads_never_make_it_worse(ecg, bad, n_bad):
    good = ecg.recording.data[[1, 7, 10]]
    row = measure(np.vstack([np.broadcast_to(bad, (9, 5000))[:n_bad], good]))
    np.testing.assert_allclose(row[INTERVALS].astype(float), intervals(good), atol=5)
    assert (row.n_beats, row.n_usable_leads) == (len(ecg.rpeaks), 3)


def test_mains_and_wander_are_harmless(ecg):
    time = np.arange(5000) / 500
    spoilt = (
        ecg.recording.data + np.sin(2 * np.pi * 0.3 * time) + 0.5 * np.sin(2 * np.pi * 50 * time)
    )
    np.testing.assert_allclose(intervals(spoilt), intervals(ecg.recording.data), atol=4)


@pytest.mark.parametrize("n_leads", [1, 12])
def test_no_beats_in_noise_or_flat_line(n_leads):
    white = RNG.normal(size=(n_leads, 30000))
    banded = np.array([band_noise(30000, 500, 1, 25, seed) for seed in range(n_leads)])
    signals = (
        white,
        white.cumsum(axis=1),
        banded,
        0 * white,
        0 * white + np.sin(np.arange(30000) * 0.2 * np.pi),
    )
    assert [len(delineate(x, 500, 0)[0]) for x in signals] == [0] * 5


def test_long_records_go_through_in_blocks_with_no_seam(monkeypatch):
    ecg = simulate_ecg(600, 250, leads=["II", "V2"], rhythm="ectopic")
    peaks, waves = delineate(ecg.recording.data, 250, 0)
    assert_beats(peaks, ecg.rpeaks, 150000, 15)
    monkeypatch.setattr("ecgen_eval.features.blocks.BLOCK_SECONDS", 1000)
    whole_peaks, whole = delineate(ecg.recording.data, 250, 0)
    np.testing.assert_allclose(peaks, whole_peaks, atol=1)
    np.testing.assert_allclose(list(waves.values()), list(whole.values()), atol=0.1)


def test_the_model_is_small_and_comes_with_its_record():
    assert len((files("ecgen_eval") / "models/delineator.onnx").read_bytes()) < 2e6
    card = json.loads((files("ecgen_eval") / "models/delineator.json").read_bytes())
    assert card["data"].keys() >= {"ludb", "qtdb", "mitdb", "nstdb"}
    assert card["cross_validation"]["figures"]


def test_no_pr_in_real_fibrillation_or_flutter(real_data):
    diagnoses = (
        pd.read_csv(real_data / "ptbxl/ptbxl_database.csv").set_index("filename_hr").scp_codes
    )
    paths = [
        real_data / "ptbxl" / f"{name}.hea"
        for name in diagnoses.index[diagnoses.str.contains("AFIB|AFLT")]
    ]
    assert extract_files(paths).pr_interval_ms.isna().tolist() == [True] * 3


def test_accuracy_floor_on_real_records_that_it_never_saw(real_data):
    names = (
        pd.read_csv(real_data / "splits.csv", dtype=str)
        .query("dataset == 'ludb' and split == 'check'")
        .record
    )
    table = validate([real_data / "ludb" / name for name in names]).set_index("point")
    assert table.f1_percent["Beats"] > 99.8
    assert table.mae_ms[["PR interval", "QRS duration", "QT interval"]].max() < 8
