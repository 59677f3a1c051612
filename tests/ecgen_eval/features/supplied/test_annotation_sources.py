"""`from_annotations=` in each of its forms."""

import numpy as np
import pandas as pd
import pytest
import wfdb

from biocore.errors import InputError
from biocore.io.annotations import write_wfdb_annotations
from biocore.simulation import simulate_ecg
from ecgen_eval import FeatureExtractor, extract_features
from ecgen_eval.data.beat_files import beats_path
from ecgen_eval.features.supplied.marks import write_marks


def lead_ii(beats):
    return beats[beats.lead == "II"].reset_index(drop=True)


@pytest.fixture
def record(ecg, tmp_path):
    path = tmp_path / "strip.npz"
    np.savez(path, data=ecg.recording.data, fs=500, lead_names=ecg.recording.channel_names)
    return path


def test_given_beats_stand_and_their_waves_are_found(ecg):
    given = np.delete(ecg.rpeaks, 4) + 3
    beats, summary = extract_features(ecg.recording, from_annotations=given)
    np.testing.assert_equal(lead_ii(beats).r_sample.to_numpy(), given)
    assert summary.qt_interval_ms[0] == pytest.approx(380, abs=10)
    assert summary.hr_bpm[0] == pytest.approx(30_000 / np.diff(given).mean())


def test_a_beat_where_there_is_none_gets_no_waves(ecg):
    extra = (ecg.rpeaks[3] + ecg.rpeaks[4]) // 2
    beats = lead_ii(extract_features(ecg.recording, from_annotations=[*ecg.rpeaks, extra])[0])
    assert beats.r_sample[beats.qrs_duration_ms.isna()].tolist() == [extra]


def test_given_waves_are_measured_as_they_are(ecg):
    waves = ecg.waves | {"ECG_T_Offsets": ecg.waves["ECG_T_Offsets"] + 20}
    summary = extract_features(ecg.recording, from_annotations=(ecg.rpeaks, waves))[1]
    assert summary.qt_interval_ms[0] == pytest.approx(420, abs=0.1)


def test_given_classes_stand(ecg):
    classes = ["N"] * len(ecg.rpeaks)
    classes[5] = "A"
    given = {"r_sample": ecg.rpeaks, "beat_class": classes}
    beats, summary = extract_features(ecg.recording, from_annotations=given)
    assert "".join(lead_ii(beats).beat_class) == "".join(classes).replace("A", "S")
    assert summary.hrv_n_intervals[0] == len(classes) - 3


@pytest.mark.parametrize("suffix", [None, ".csv", ".parquet"])
def test_the_beat_table_round_trips(twelve, tmp_path, suffix):
    dataset = twelve(*(simulate_ecg(heart_rate=rate).recording.data for rate in (60, 80)))
    beats, summary = extract_features(dataset, points=True)
    given = tmp_path / f"beats{suffix}" if suffix else beats
    if suffix:
        (beats.to_csv if suffix == ".csv" else beats.to_parquet)(given)
    again = extract_features(dataset, from_annotations=given)[1]
    pd.testing.assert_frame_equal(again, summary)


def test_an_annotator_a_file_and_an_annotation_object_agree(ecg, record):
    symbols = list("NNNV" + "N" * (len(ecg.rpeaks) - 4))
    path = record.with_suffix(".atr")
    write_wfdb_annotations(path, ecg.rpeaks // 2, symbols, 250)  # counted at another rate
    for given in ("atr", path, wfdb.read_annotations(path)):
        beats = lead_ii(extract_features(record, from_annotations=given)[0])
        assert beats.beat_class.tolist() == symbols
        np.testing.assert_allclose(beats.r_sample, ecg.rpeaks, atol=1)
    assert FeatureExtractor(from_annotations="atr").files_read(record) == [path]


def test_our_own_wave_file_round_trips(twelve, tmp_path):
    dataset = twelve(simulate_ecg(rhythm="ectopic").recording.data)
    _, batch, _ = next(FeatureExtractor().steps(dataset))
    write_marks(tmp_path / "a.wave", batch.beats, batch.classes, 0, 500)
    _, again, _ = next(FeatureExtractor(from_annotations=tmp_path / "a.wave").steps(dataset))
    np.testing.assert_equal(again.classes, batch.classes)
    np.testing.assert_allclose(again.beats.points, batch.beats.points, atol=0.5)


def test_the_viewers_folder_corrects_only_the_recordings_in_it(ecg, record, tmp_path):
    other = tmp_path / "other.npz"
    other.write_bytes(record.read_bytes())
    path = beats_path(tmp_path / "labels", record, "strip")
    path.parent.mkdir(parents=True)
    write_wfdb_annotations(path, ecg.rpeaks[:5], "NNNNN", 500)
    summary = extract_features([record, other], from_annotations=tmp_path / "labels")[1]
    assert sorted(summary.n_beats) == [5, len(ecg.rpeaks)]


def test_long_annotated_recordings_have_no_seam():
    ecg = simulate_ecg(1000, 125, leads=["II"])
    beats = extract_features(ecg.recording, from_annotations=ecg.rpeaks)[0]
    np.testing.assert_equal(beats.r_sample.to_numpy(), ecg.rpeaks)
    assert beats.rr_ms.isna().sum() == 1


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        ("atr", "in memory"),
        ("no/such.atr", "exist"),
        ([1.2, 2.1, 3.0], "not seconds"),
        ([100, 900_000], "5000 samples"),
        ([[100, 500], [100, 500]], "2 recording"),
        ({"peaks": [100]}, "r_sample"),
        ({"r_sample": [100], "beat_class": ["X"]}, "'X'"),
        (([100, 600], {"ECG_T_Offsets": [300]}), "1 entries for 2 beats"),
    ],
)
def test_annotations_that_do_not_fit_are_refused(ecg, given, cause):
    with pytest.raises(InputError, match=cause):
        extract_features(ecg.recording, from_annotations=given)


def test_one_recordings_annotations_are_not_applied_to_a_folder(ecg):
    with pytest.raises(InputError, match="for one file"):
        FeatureExtractor(from_annotations=ecg.rpeaks).check_for_many_files()


def test_samples_with_thousands_points_are_refused(ecg, here):
    (here / "beats.csv").write_text("r_sample;beat_class\n478;N\n1.315;N\n")
    with pytest.raises(InputError, match=r"line 3: r_sample '1\.315' is no whole sample"):
        extract_features(ecg.recording, from_annotations="beats.csv")
