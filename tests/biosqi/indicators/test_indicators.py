import numpy as np
import pytest
from scipy import stats

from biocore.simulation import add_artifact, simulate_ecg
from biosqi import analyze
from biosqi import indicators as sqi
from biosqi.profiles import get_profile
from biosqi.types import IndicatorResult

RATE = 250
NOISE = np.random.default_rng(0).normal(size=2500)
ECG = simulate_ecg(10, RATE, leads=["II"], heart_rate=75, rr_variation=0.005)
LEAD = ECG.recording.data[0]
EIGHT = {
    "spectral_power_ratio": ("broadband_noise", {"band_low_hz", "band_high_hz"}),
    "spectral_entropy": ("spectral_disorder", {"interpretation"}),
    "line_noise_ratio": ("line_noise", {"dominant_mains_hz", "ratios"}),
    "clipping_flatline_rms": (
        "amplitude_failure",
        {"clipping_fraction", "flatline_fraction", "rms"},
    ),
    "baseline_wander_ratio": ("baseline_wander", {"baseline_power", "physiological_power"}),
    "distribution_shape": ("morphology_outlier", {"skewness", "pearson_kurtosis"}),
    "periodicity_autocorrelation": ("aperiodicity", {"lag_samples", "rate_bpm"}),
    "beat_agreement_template": (
        "beat_inconsistency",
        {
            "prominence_peak_count",
            "energy_peak_count",
            "agreement_f1",
            "template_correlation",
            "tolerance_ms",
        },
    ),
}


def tone(hertz, seconds=10):
    return np.sin(2 * np.pi * hertz * np.arange(seconds * RATE) / RATE)


def test_names_order_artifacts_and_evidence():
    results = sqi.compute_indicators(LEAD, RATE, get_profile("ecg"))[:8]
    assert [(r.name, (r.artifact, set(r.evidence))) for r in results] == list(EIGHT.items())
    assert all(r.valid and r.reason is None for r in results)


def test_compute_indicators_gives_the_numbers_of_analyze(holter):
    window = analyze(holter).windows[4]
    own = sqi.compute_indicators(
        holter.data[0, window.start : window.stop], RATE, get_profile("ecg"), unit="mV"
    )
    assert own == window.channels[0].indicators


def test_a_quality_outside_the_unit_interval_raises():
    with pytest.raises(ValueError, match="quality"):
        IndicatorResult("x", 0, 1.1, "y")


def test_band_power_share_of_two_tones():
    assert sqi.spectral_band_power_ratio(
        2 * tone(10) + tone(80), RATE, (0.5, 40)
    ).value == pytest.approx(0.8, abs=0.02)


def test_entropy_runs_from_a_tone_to_white_noise():
    assert sqi.spectral_entropy(tone(10), RATE).value < 0.2
    assert 0.95 < sqi.spectral_entropy(NOISE, RATE).value <= 1


@pytest.mark.parametrize("hertz", [50, 60])
def test_mains_is_judged_against_the_size_of_the_signal(hertz):
    strong, slight = (sqi.line_noise_ratio(LEAD + size * tone(hertz), RATE) for size in (1, 0.001))
    assert strong.evidence["dominant_mains_hz"] == hertz
    assert strong.quality < 0.2
    assert slight.quality > 0.99


def test_white_noise_is_not_mains():
    assert sqi.line_noise_ratio(NOISE, RATE).quality > 0.9


def test_rms_and_fractions():
    assert sqi.clipping_flatline_rms(NOISE + 7).value == pytest.approx(NOISE.std())
    assert sqi.clipping_flatline_rms(NOISE.clip(-1, 1)).evidence["clipping_fraction"] == np.mean(
        abs(NOISE) >= 1
    )
    assert (
        sqi.clipping_flatline_rms(np.r_[np.zeros(500), NOISE[500:]]).evidence["flatline_fraction"]
        == 0.2
    )


def test_repeated_adc_codes_are_not_a_flat_line():
    assert sqi.clipping_flatline_rms(np.round(LEAD * 50)).quality > 0.95


@pytest.mark.parametrize(
    ("kind", "slow", "fast"),
    [("ecg", 0.25, 5), ("ppg", 0.2, 2), ("resp", 0.025, 0.5), ("generic", 0.04, 5)],
)
def test_the_baseline_band_is_resolved_for_every_type(kind, slow, fast):
    profile = get_profile(kind)
    seconds = int(profile.window_seconds)
    drift = np.cos(2 * np.pi * slow * np.arange(seconds * RATE) / RATE)
    ratios = [
        sqi.baseline_wander_ratio(
            tone(fast, seconds) + size * drift,
            RATE,
            profile.baseline_band,
            profile.physiological_band,
        ).value
        for size in (0, 3)
    ]
    assert ratios[0] < 0.05
    assert ratios[1] > 0.5


def test_kurtosis_and_skewness_equal_scipy_and_clean_ecg_is_no_outlier():
    shape = sqi.distribution_shape(LEAD)
    assert shape.value == pytest.approx(stats.kurtosis(LEAD, fisher=False, bias=False))
    assert shape.evidence["skewness"] == pytest.approx(stats.skew(LEAD, bias=False))
    assert shape.value > 12
    assert shape.quality == 1


def test_periodicity_is_a_peak_so_a_random_walk_has_little():
    ecg, walk = (
        sqi.periodicity_autocorrelation(x, RATE, (30, 220)) for x in (LEAD, NOISE.cumsum())
    )
    assert ecg.evidence["rate_bpm"] == pytest.approx(75, abs=2)
    assert ecg.evidence["lag_samples"] == pytest.approx(200, abs=4)
    assert ecg.value > 0.8 > 0.4 > walk.value
    assert sqi.periodicity_autocorrelation(tone(1), RATE, None).evidence[
        "rate_bpm"
    ] == pytest.approx(60, abs=1)


def test_beat_agreement_tells_ecg_from_noise():
    ecg, noise = (sqi.beat_agreement_template(x, RATE, "ecg", (30, 220)) for x in (LEAD, NOISE))
    assert (ecg.value, ecg.quality) == (1, 1)
    assert noise.value < 0.5


@pytest.mark.parametrize("detect", [sqi.detect_peaks_prominence, sqi.detect_peaks_energy])
@pytest.mark.parametrize("sign", [1, -1])
def test_both_detectors_find_each_beat_in_either_polarity(detect, sign, clean):
    peaks = detect(sign * LEAD, RATE, "ecg", (30, 220))
    assert peaks.dtype == np.int64
    np.testing.assert_allclose(peaks, ECG.rpeaks, atol=3)
    pulses = detect(
        sign * clean("ppg", 10, heart_rate=60, rr_variation=0).data[0], RATE, "ppg", (30, 220)
    )
    np.testing.assert_allclose(np.diff(pulses)[1:-1], RATE, atol=8)


def test_what_does_not_apply_is_invalid_with_a_reason():
    results = {
        "line_noise_ratio": sqi.line_noise_ratio(NOISE, 64),
        "distribution_shape": sqi.distribution_shape(np.ones(100)),
        "beat_agreement_template": sqi.beat_agreement_template(NOISE, RATE, "eeg", None),
        "spectral_entropy": sqi.spectral_entropy([], RATE),
    }
    for name, result in results.items():
        assert (result.name, result.valid, result.value, result.quality) == (
            name,
            False,
            None,
            None,
        )
        assert result.reason


def test_missing_samples_lower_every_quality():
    gappy = add_artifact(LEAD, RATE, "missing_data", start=3, stop=5)
    whole, holed = (
        sqi.compute_indicators(x, RATE, get_profile("ecg"), unit="mV") for x in (LEAD, gappy)
    )
    assert all(after.quality < before.quality for before, after in zip(whole, holed, strict=True))
