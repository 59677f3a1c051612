"""The shipped models at the fine grain, on signals whose right mask is known."""

import numpy as np
import pytest

from biocore.intervals import runs
from biocore.simulation import add_artifact
from biosqi import FusionModel, Recording, analyze
from biosqi.analysis.verdict import Judge
from biosqi.profiles import get_profile

RATE = 250
TIME = np.arange(60 * RATE) / RATE


def kept(values, kind, **options):
    return analyze(Recording(values, RATE, signal_type=kind), **options).sample_mask()[0]


def during(start, stop):
    return (start <= TIME) & (stop > TIME)


@pytest.mark.parametrize(
    ("kind", "cause", "strength"),
    [
        ("ecg", "motion", 4),
        ("ecg", "muscle_noise", 3),
        ("ppg", "motion", 3),
        ("eeg", "muscle_noise", 3),
        ("eeg", "motion", 15),
    ],
)
def test_a_one_second_burst_is_masked_and_little_else(clean, kind, cause, strength):
    values = add_artifact(clean(kind).data[0], RATE, cause, strength=strength, start=31, stop=32)
    mask = kept(values, kind)
    assert mask[during(31.1, 31.9)].mean() <= 0.1
    assert mask[~during(30.4, 32.6)].mean() >= 0.99


def test_clean_signal_in_a_window_that_fails_is_kept(clean):
    values = add_artifact(clean().data[0], RATE, "motion", strength=8, start=20, stop=26)
    result = analyze(Recording(values, RATE, signal_type="ecg"))
    assert not result.windows[4].usable
    assert result.sample_mask()[0, during(26.75, 30)].all()


def test_a_pause_of_the_heart_is_kept(clean):
    lead = clean(heart_rate=60, rr_variation=0).data[0]
    after_t_wave = 30 * RATE + lead[30 * RATE : 31 * RATE].argmax() + RATE // 2
    baseline = lead[after_t_wave] + np.random.default_rng(0).normal(0, 0.005, 4 * RATE)
    assert kept(np.insert(lead, after_t_wave, baseline), "ecg").mean() >= 0.99


def test_an_apnoea_is_kept(clean):
    breaths = clean("resp").data[0]
    depth = np.interp(TIME, [20, 23, 38, 41], [1, 0.05, 0.05, 1])
    assert kept(depth * (breaths - breaths.mean()), "resp").mean() >= 0.95


def test_a_spike_and_wave_seizure_is_kept(clean):
    phase = 3 * TIME % 1
    discharges = 250 * np.exp(-(((phase - 0.2) / 0.06) ** 2)) - 120 * np.sin(2 * np.pi * phase)
    envelope = np.interp(TIME, [20, 21, 40, 41], [0, 1, 1, 0])
    assert kept(clean("eeg").data[0] + envelope * discharges, "eeg").mean() >= 0.95


def test_beats_can_be_counted_in_more_noise_than_waves_can_be_measured(clean):
    drift = np.sin(2 * np.pi * 1.3 * TIME) * np.sin(2 * np.pi * 0.17 * TIME)
    values = clean().data[0] + 0.6 * drift
    for_shape = kept(values, "ecg")
    for_rate = kept(values, "ecg", purpose="rate")
    assert for_rate[for_shape].all()
    assert for_shape.mean() < 0.5 < 0.9 < for_rate.mean()


@pytest.mark.parametrize(("percentile", "is_kept"), [(92, True), (55, False)])
def test_a_pulse_that_touches_its_rail_is_kept_or_masked_whole(clean, percentile, is_kept):
    pulses = clean("ppg").data[0]
    mask = kept(np.minimum(pulses, np.percentile(pulses, percentile)), "ppg")
    assert len(runs(mask)) <= 1
    assert mask.mean() == pytest.approx(float(is_kept), abs=0.02)


def test_one_absurd_sample_costs_only_itself(clean):
    lead = clean().data[0].copy()
    lead[7000] = 1e39
    assert np.flatnonzero(~kept(lead, "ecg")).tolist() == [7000]


def test_a_model_with_no_frame_model_scores_the_frames_itself(clean):
    values = add_artifact(clean().data[0], RATE, "motion", strength=4, start=31, stop=32)
    mask = kept(values, "ecg", model=FusionModel("mine", ["waveform_trust"], [10], -5))
    assert not mask[during(31.2, 31.8)].any()
    assert mask.mean() > 0.95


@pytest.mark.parametrize("kind", ["ecg", "ppg", "eeg", "resp"])
def test_a_row_is_judged_alike_in_any_batch(clean, kind):
    values = add_artifact(clean(kind, 120).data[0], RATE, "motion", strength=1)
    rows = values.reshape(6, -1)
    judge = Judge(get_profile(kind), RATE, ["a"], [None])
    together = judge(rows.copy(), np.zeros(6, int))
    alone = judge(rows[4:5].copy(), np.zeros(1, int))
    np.testing.assert_array_equal(together.frame_scores[4], alone.frame_scores[0])
    for name, column in together.columns.items():
        np.testing.assert_array_equal(column[4], alone.columns[name][0], name)
