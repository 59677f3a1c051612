"""What is measured in recordings that are not ten clean seconds of sinus rhythm."""

import numpy as np
import pytest

from biocore.errors import InputError
from biocore.simulation import simulate_ecg
from ecgen_eval import ECGDataset, FeatureExtractor, extract_features
from ecgen_eval.features import AVAILABLE_FEATURE_GROUPS
from ecgen_eval.features.qrs_detection import detect_rpeaks

INTERVALS = ["pr_interval_ms", "qrs_duration_ms", "qt_interval_ms"]


def faint_noise(*shape):
    return np.random.default_rng(0).normal(0, 0.005, shape)


def tables(data, fs=500, **options):
    names = [f"lead {k}" for k in range(len(data))]
    beats, summary = extract_features(ECGDataset(data[None], names, fs), "lead 0", **options)
    return beats[beats.lead == "lead 0"].reset_index(), summary.iloc[0]


@pytest.mark.parametrize("value", [1e39, -1e300, np.inf, 1e9])
def test_one_wild_sample_costs_no_beat(value):
    ecg = simulate_ecg(60, 250, leads=["II", "V2"])
    data = ecg.recording.data.copy()
    data[0, [0, 7000]] = value
    assert tables(data, 250)[1].n_beats == len(ecg.rpeaks)
    assert len(detect_rpeaks(data[0], 250, "native")) == len(ecg.rpeaks)


def test_a_masked_arrays_mask_is_respected():
    ecg = simulate_ecg(30, leads=["II"])
    data = np.ma.masked_array(ecg.recording.data)
    data[:, 5000:8000] = np.ma.masked
    found = [
        tables(data)[0].r_sample,
        *(detect_rpeaks(data[0], 500, m) for m in ("native", "scipy")),
    ]
    for peaks in found:
        assert len(peaks) > 20
        assert not ((peaks > 5050) & (peaks < 7950)).any()


@pytest.mark.parametrize("backend", ["native", "scipy"])
def test_at_50_hz_there_is_a_rate_but_no_qrs(backend):
    row = tables(simulate_ecg(20, 50).recording.data, 50, backend=backend)[1]
    assert row.hr_bpm == pytest.approx(70, abs=1)
    assert row[INTERVALS].isna().all()
    assert "sampling rate is too low" in row.reason


@pytest.mark.parametrize("length", [0, 1, 2, 10, 130])
def test_a_scrap_of_signal_is_too_short_and_stops_no_other(ecg, length):
    data = np.array([ecg.recording.data[:1]] * 2)
    summary = extract_features(ECGDataset(data, ["II"], 500, lengths=[5000, length]))[1]
    assert summary.n_beats.tolist() == [len(ecg.rpeaks), 0]
    assert summary.reason[1] == "too short"


def test_a_pause_is_an_rr_interval_but_no_normal_one():
    ecg = simulate_ecg(30, leads=["II", "V2"], heart_rate=60, rr_variation=0.01)
    cut = ecg.rpeaks[14] + 270
    level = ecg.recording.data[:, [cut]]
    before, after = np.split(ecg.recording.data, [cut], axis=1)
    beats, row = tables(np.hstack([before, level + faint_noise(2, 1500), after]))
    assert beats.rr_ms.max() == pytest.approx(4000, abs=60)
    assert row.hr_bpm == pytest.approx(60 * 29 / 32, abs=0.7)
    assert row.hrv_rmssd_ms < 30


def test_quiet_seconds_at_the_end_leave_the_good_ones_alone(ecg):
    data = ecg.recording.data.copy()
    data[:, 3000:] = data[:, [2999]] + faint_noise(12, 2000)
    row = tables(data)[1]
    assert (row.hr_bpm, row.qt_interval_ms) == pytest.approx((70, 380), abs=8)
    assert row.prevailing_rhythm == "sinus"


def test_a_beat_whose_p_wave_is_erased_has_no_pr(ecg):
    data = ecg.recording.data.copy()
    erased = [3, 7]
    for r in ecg.rpeaks[erased]:
        data[:, r - 130 : r - 30] = np.linspace(data[:, r - 130], data[:, r - 30], 100).T
    beats = tables(data)[0]
    assert np.flatnonzero(beats.pr_interval_ms[1:].isna()).tolist() == [2, 6]
    assert beats.p_amplitude_mv[erased].isna().all()


def test_the_beat_table_has_each_beats_own_height(ecg):
    gains = np.resize([1.0, 1.4, 0.7], len(ecg.rpeaks))
    knots = np.column_stack([ecg.rpeaks - 110, ecg.rpeaks + 60]).ravel()
    data = ecg.recording.data[[1, 10]]
    scaled = data * np.interp(np.arange(5000), knots, gains.repeat(2))
    ratios = tables(scaled)[0].r_amplitude_mv / tables(data)[0].r_amplitude_mv
    np.testing.assert_allclose(ratios[1:], gains[1:], rtol=0.03)  # the first has no baseline


def test_in_bigeminy_the_summary_is_of_the_normal_beats():
    row = tables(simulate_ecg(20, rhythm="bigeminy").recording.data[[1, 6]])[1]
    assert row.qrs_duration_ms == pytest.approx(90, abs=10)
    assert row.v_beat_percent == pytest.approx(50, abs=5)
    assert np.isnan(row.hrv_rmssd_ms)


def test_ectopic_beats_do_not_inflate_rmssd():
    options = {"leads": ["II", "V1"], "rr_variation": 0.02}
    sinus, ectopic = (
        tables(simulate_ecg(120, 250, rhythm=rhythm, **options).recording.data, 250)[1]
        for rhythm in ("sinus", "ectopic")
    )
    assert ectopic.s_beat_count + ectopic.v_beat_count > 5
    assert ectopic.hrv_rmssd_ms == pytest.approx(sinus.hrv_rmssd_ms, rel=0.25)


def test_small_ventricular_beats_are_not_dropped_as_artifacts():
    truth = simulate_ecg(120, 250, rhythm="ectopic", leads=["II", "V1"], rr_variation=0.02)
    row = tables(truth.recording.data, 250)[1]
    assert row.v_beat_count == pytest.approx(truth.ventricular.sum(), abs=1)


def test_stretches_share_out_the_beats_and_the_unreadable_time():
    data = simulate_ecg(50, 250, leads=["II"], heart_rate=60).recording.data.copy()
    data[:, 4500:5500] = np.nan
    _, batch, _ = next(FeatureExtractor(features=[]).steps(ECGDataset(data[None], ["II"], 250)))
    records, stretches = batch.stretches(20)
    assert records.tolist() == [0, 0, 0]
    assert stretches.beats.counts.sum() == batch.beats.counts[0]
    assert stretches.analysed_seconds == pytest.approx([18, 18, 10], abs=0.6)
    rates = AVAILABLE_FEATURE_GROUPS["rhythm"].summarise(stretches)["hr_bpm"].values
    assert rates == pytest.approx([60] * 3, abs=2)


@pytest.mark.parametrize(("species", "pace"), [("dog", 1.5), ("rabbit", 2.75), ("mouse", 7)])
def test_an_animal_is_measured_in_its_own_time(ecg, species, pace):
    row = tables(ecg.recording.data[[1]], 500 * pace, species=species)[1]
    assert row.hr_bpm == pytest.approx(70 * pace, rel=0.02)
    assert (row[INTERVALS] * pace).tolist() == pytest.approx([160, 90, 380], abs=15)
    assert row.prevailing_rhythm == "sinus"


@pytest.mark.parametrize("pace", [3.2, 4.5, 7])
def test_a_rate_that_fits_no_human_names_the_option(pace):
    row = tables(simulate_ecg(40, leads=["II"]).recording.data, 500 * pace)[1]
    assert np.isnan(row.hr_bpm)
    assert "species=" in row.reason


def test_a_babys_fast_narrow_rhythm_is_still_a_humans():
    options = {"heart_rate": 170, "pr_ms": 100, "p_ms": 55, "qrs_ms": 58, "qt_ms": 240}
    row = tables(simulate_ecg(leads=["II"], **options).recording.data)[1]
    assert row.hr_bpm == pytest.approx(170, abs=3)


@pytest.mark.parametrize("option", [{"species": "cat"}, {"boundaries": "widest"}])
def test_an_unknown_choice_lists_the_choices(option):
    with pytest.raises(InputError, match="must be one of"):
        FeatureExtractor(**option)
