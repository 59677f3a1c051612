"""HRV against NeuroKit2 on the same clean intervals, and against series with known answers."""

import warnings

import numpy as np
import pytest

from biocore.simulation import simulate_ecg
from ecgen_eval import extract_features
from ecgen_eval.features.groups.hrv_frequency import band_powers
from ecgen_eval.features.groups.hrv_nonlinear import (
    dfa_alpha1,
    poincare_sd,
    sample_entropy,
    triangular_index,
)

GROUPS = ["hrv", "hrv_frequency", "hrv_nonlinear"]
NOISE = np.random.default_rng(0).normal(size=20_000)


def waves_of_rate(seconds, sizes_by_hz, noise_ms=0.0):
    """Beat times in seconds and intervals in ms, which swing around 800 as sine waves."""
    times = [0.0]
    while times[-1] < seconds:
        swing = sum(size * np.sin(2 * np.pi * hz * times[-1]) for hz, size in sizes_by_hz.items())
        times.append(times[-1] + (800 + swing + noise_ms * NOISE[len(times)]) / 1000)
    return np.array(times[:-1]), 1000 * np.diff(times)


@pytest.fixture(scope="module")
def neurokit():
    with warnings.catch_warnings(action="ignore"):
        yield pytest.importorskip("neurokit2")


def test_a_sine_wave_has_half_its_squared_height_in_its_own_band():
    powers = band_powers(*waves_of_rate(900, {0.02: 40, 0.1: 30, 0.25: 20}))
    assert list(powers.values()) == pytest.approx([800, 450, 200], rel=0.03)


def test_an_ectopic_beat_hardly_moves_the_spectrum():
    times, nn = waves_of_rate(300, {0.1: 30, 0.25: 20})
    kept = np.arange(len(nn)) % 60 > 1
    powers = band_powers(times[kept], nn[kept])
    assert [powers["hrv_lf_ms2"], powers["hrv_hf_ms2"]] == pytest.approx([450, 200], rel=0.08)


def test_broken_segments_are_left_out_of_the_spectrum():
    times, nn = waves_of_rate(1500, {0.1: 30})
    outside_gap = (times < 500) | (times > 1000)
    assert band_powers(times[outside_gap], nn[outside_gap])["hrv_lf_ms2"] == pytest.approx(
        450, rel=0.05
    )
    assert np.isnan(list(band_powers(times[::2], nn[::2]).values())).all()


def test_the_bands_rise_with_the_pace_of_the_species():
    times, nn = waves_of_rate(300, {0.1: 35})
    assert band_powers(times / 7, nn / 7, pace=7)["hrv_lf_ms2"] == pytest.approx(12.5, rel=0.03)


def test_white_noise_has_its_known_answers():
    nn = 800 + 30 * NOISE
    assert [poincare_sd(nn, -1), poincare_sd(nn, 1)] == pytest.approx([30, 30], rel=0.02)
    assert sample_entropy(nn) == pytest.approx(2.185, abs=0.04)  # -ln(erf(0.1))
    assert dfa_alpha1(nn) == pytest.approx(0.58, abs=0.02)  # 0.5, but for the bias of small boxes
    assert triangular_index(nn) == pytest.approx(30 * np.sqrt(2 * np.pi) * 0.128, rel=0.04)


def test_no_pair_spans_a_removed_interval():
    assert poincare_sd(np.array([800.0] * 40 + [np.nan] + [900.0] * 40), -1) == 0


def test_nonlinear_measures_are_neurokits(neurokit):
    nn = waves_of_rate(600, {0.02: 30, 0.1: 30, 0.25: 15}, noise_ms=12)[1].round()
    tolerance = 0.2 * nn.std(ddof=1)
    entropy, _ = neurokit.entropy_sample(nn, dimension=2, delay=1, tolerance=tolerance)
    alpha, _ = neurokit.fractal_dfa(nn, scale=np.arange(4, 17), overlap=False)
    index = neurokit.hrv_time(np.cumsum([0, *nn]).astype(int), 1000).HRV_HTI[0]
    assert sample_entropy(nn) == pytest.approx(entropy, rel=1e-6)
    assert dfa_alpha1(nn) == pytest.approx(alpha, rel=1e-6)
    assert triangular_index(nn) == pytest.approx(index, rel=1e-6)


def test_the_spectrum_is_neurokits(neurokit):
    times, nn = waves_of_rate(900, {0.1: 30, 0.25: 20}, noise_ms=5)
    peaks = np.rint(1000 * times).astype(int)
    theirs = neurokit.hrv_frequency(peaks, 1000, normalize=False, interpolation_rate=4).iloc[0]
    ours = band_powers(times, nn)
    assert ours["hrv_lf_ms2"] == pytest.approx(theirs.HRV_LF, rel=0.05)
    assert ours["hrv_hf_ms2"] == pytest.approx(theirs.HRV_HF, rel=0.05)


@pytest.mark.parametrize(
    ("seconds", "n_missing"), [(10, 9), (70, 6), (130, 2), (300, 0)], ids=lambda value: str(value)
)
def test_each_measure_waits_for_the_duration_that_it_needs(seconds, n_missing):
    ecg = simulate_ecg(seconds, 125, leads=["II"], rr_variation=0.03)
    row = extract_features(ecg.recording, features=GROUPS)[1].iloc[0]
    assert row.filter(like="hrv_").isna().sum() == n_missing
    assert ("too short" in row.reason) == bool(n_missing)


def test_fibrillation_has_no_hrv_and_says_so():
    ecg = simulate_ecg(130, 125, leads=["II", "V1"], rhythm="af", heart_rate=90)
    row = extract_features(ecg.recording, features=GROUPS)[1].iloc[0]
    assert row.filter(like="hrv_").drop("hrv_n_intervals").isna().all()
    assert row.reason.startswith("atrial fibrillation")
    assert row.prevailing_rhythm == "atrial_fibrillation"
