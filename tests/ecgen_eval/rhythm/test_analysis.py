import datetime

import numpy as np
import pandas as pd
import pytest

from biocore.errors import InputError
from biocore.simulation import simulate_ecg
from ecgen_eval import ECGDataset, analyze_rhythm, extract_features

FS = 250
LEADS = ["II", "V1"]


def dataset(seconds=60, start=None, **options):
    data = simulate_ecg(seconds, FS, leads=LEADS, **options).recording.data
    return ECGDataset(data[None], LEADS, FS, start_times=[start])


def from_labels(classes, intervals):
    """Analyse given beats over a flat line, so that only the arithmetic is tested."""
    samples = np.rint(FS * np.cumsum(intervals)).astype(int)
    flat = ECGDataset(np.zeros((1, 2, samples[-1] + FS)), LEADS, FS)
    return analyze_rhythm(flat, from_annotations={"r_sample": samples, "beat_class": list(classes)})


def test_it_agrees_with_extract_features():
    ecg = dataset(rhythm="ectopic")
    rhythm = analyze_rhythm(ecg)
    beats, summary = extract_features(ecg)
    columns = ["r_sample", "rr_ms", "beat_class"]
    pd.testing.assert_frame_equal(
        rhythm.beats[columns], beats.query("lead == 'II'")[columns].reset_index(drop=True)
    )
    whole = rhythm.trends(seconds=60)
    for name in ("hr_bpm", "hrv_rmssd_ms", "qt_interval_ms", "st_deviation_mv", "v_beat_count"):
        assert whole[name][0] == pytest.approx(summary[name][0])
    assert rhythm.summary.hr_mean_bpm[0] == summary.hr_bpm[0]


def test_couplets_runs_and_bigeminy_are_counted():
    classes = "NNVVNNVVVNNSSNNN" + "VNVNVN" + "NNVNVNN"
    row = from_labels(classes, np.full(len(classes), 0.8)).summary.iloc[0]
    assert row[["v_couplets", "v_runs", "s_couplets", "s_runs"]].tolist() == [1, 1, 1, 0]
    assert row.v_bigeminy_seconds == pytest.approx(6 * 0.8)
    assert row.v_beat_count == 10
    assert row.ventricular_tachycardia_episodes == 0  # the run is at 75 a minute


def test_three_fast_ventricular_beats_are_a_tachycardia_and_two_are_not():
    rhythm = from_labels("NNVVNNVVVNN", [1, 1, 0.4, 0.4, 1, 1, 0.4, 0.4, 0.4, 1, 1])
    (episode,) = rhythm.episodes.itertuples()
    assert (episode.kind, episode.n_beats) == ("ventricular_tachycardia", 3)
    assert episode.hr_bpm == pytest.approx(150)


def test_the_extreme_rates_and_the_longest_pause_say_where_they_are():
    intervals = [1] * 10 + [0.5] * 6 + [1] * 10 + [3] + [1] * 10 + [2.4] + [1] * 10
    row = from_labels("N" * len(intervals), intervals).summary.iloc[0]
    assert row[["hr_max_bpm", "hr_max_at_s"]].tolist() == pytest.approx([120, 11.5])
    assert row.hr_min_bpm == pytest.approx(60 * 6 / 8)
    assert row[["longest_pause_s", "longest_pause_at_s"]].tolist() == pytest.approx([3, 23])
    assert row[["pause_episodes", "pause_seconds"]].tolist() == pytest.approx([2, 5.4])


def test_shapes_are_numbered_from_the_commonest():
    beats = analyze_rhythm(dataset(rhythm="ectopic")).beats.iloc[1:-1]
    assert (beats.shape_id == (beats.beat_class == "V")).all()
    assert beats.shape_id.any()


def test_trends_cover_the_recording():
    rhythm = analyze_rhythm(dataset(70))
    trends = rhythm.trends(seconds=30)
    assert trends.stop_s.tolist() == [30, 60, 70]
    assert trends.n_beats.sum() == len(rhythm.beats)
    with pytest.raises(InputError, match="seconds"):
        rhythm.trends(seconds=0)


@pytest.mark.parametrize(
    ("start", "later"),
    [
        (datetime.datetime(2026, 3, 1, 23, 59, 50), datetime.datetime(2026, 3, 2, 0, 0, 20)),
        (datetime.time(23, 59, 50), datetime.time(0, 0, 20)),
    ],
)
def test_clock_times_follow_the_start(start, later):
    rhythm = analyze_rhythm(dataset(30, start, rhythm="af", heart_rate=100))
    assert rhythm.episodes[["start_time", "stop_time"]].values.tolist() == [[start, later]]
    assert rhythm.trends().stop_time.tolist() == [later]


def test_without_a_start_there_are_no_clock_times():
    assert "start_time" not in analyze_rhythm(dataset(10)).episodes


def test_a_recording_without_beats_has_a_reason_and_empty_tables():
    rhythm = analyze_rhythm(ECGDataset(np.zeros((1, 2, 10 * FS)), LEADS, FS))
    assert rhythm.beats.empty
    assert "flat" in rhythm.summary.reason[0]
    assert rhythm.trends().analysed_seconds.tolist() == [0]


def test_a_rabbits_pause_is_short():
    sinus = dataset(20).data[0]
    quiet = np.random.default_rng(0).normal(0, 0.005, (2, 3 * FS))
    rabbit = ECGDataset(np.hstack([sinus, quiet, sinus])[None], LEADS, 3 * FS)
    episodes = analyze_rhythm(rabbit, species="rabbit").episodes
    assert episodes.kind.tolist() == ["pause"]
    assert (episodes.stop_s - episodes.start_s)[0] < 2


def test_the_waves_of_a_missing_recording_are_refused():
    rhythm = analyze_rhythm(dataset(10))
    assert (rhythm.waves(0)["ECG_QRS_Onsets"][1:] < rhythm.beats.r_sample[1:]).all()
    with pytest.raises(InputError, match="sample_idx"):
        rhythm.waves(1)
