from pathlib import Path

import h5py
import numpy as np
import pytest

from biocore import RecordingWarning
from biocore.leads import STANDARD_LEADS
from ecgen_eval import ECGDataset, load_ecg, load_ecg_folder, load_ecg_npy, load_ecg_wfdb
from ecgen_eval.data import load_labels

pytestmark = pytest.mark.usefixtures("here")
DATA = np.random.default_rng(0).integers(-900, 900, (5, 3, 200)) / 1000
LEADS = ["I", "II", "V1"]


def test_dataset_properties_and_subsets():
    dataset = ECGDataset(DATA, LEADS, 100, file_names=list("abcde"))
    assert (
        dataset.n_samples,
        dataset.n_leads,
        dataset.n_timepoints,
        dataset.duration_sec,
        dataset.time_axis[150],
    ) == (
        5,
        3,
        200,
        2,
        1.5,
    )
    np.testing.assert_equal(dataset.select_leads(["v1", "I"]).data, DATA[:, [2, 0]])
    some = dataset.sample(3)
    assert some.file_names == dataset.sample(3, seed=42).file_names
    np.testing.assert_equal(some.data, DATA[["abcde".index(name) for name in some.file_names]])
    assert (some.n_samples, dataset.sample(9).n_samples) == (3, 5)
    with pytest.raises(ValueError, match="I, II, V1"):
        dataset.select_leads(["V6"])


@pytest.mark.parametrize(
    "change",
    [
        {"data": DATA[0]},
        {"lead_names": ["I"]},
        {"lead_names": "III"},
        {"fs": 0},
        {"file_names": ["a"]},
    ],
)
def test_invalid_datasets_raise(change):
    with pytest.raises(ValueError, match=next(iter(change))):
        ECGDataset(**{"data": DATA, "lead_names": LEADS, "fs": 100} | change)


@pytest.mark.parametrize(
    ("stored", "expected"), [(DATA, DATA), (DATA.swapaxes(1, 2), DATA), (DATA[:, 0], DATA[:, :1])]
)
def test_array_layouts(stored, expected):
    np.save("a.npy", stored)
    np.testing.assert_equal(load_ecg_npy("a.npy", fs=100).data, expected)
    with pytest.raises(ValueError, match=r"a\.npy.*--fs"):
        load_ecg_npy("a.npy")


def test_units_that_a_file_or_the_caller_states_become_mv(write_wfdb):
    np.savez("a.npz", data=1000 * DATA, fs=100, unit="uV")
    np.save("a.npy", DATA / 1000)
    np.testing.assert_allclose(load_ecg_npy("a.npz").data, DATA)
    np.testing.assert_allclose(load_ecg_npy("a.npy", 100, unit="V").data, DATA)
    np.testing.assert_allclose(
        load_ecg_wfdb(write_wfdb("r", DATA[0], 100, LEADS, unit="uV")).data, DATA[:1] / 1000
    )


def test_eight_named_leads_give_twelve(ecg):
    np.save("a.npy", ecg.recording.data[None, [6, 7, 8, 9, 10, 11, 1, 0]])
    dataset = load_ecg_npy("a.npy", 500, ["v1", "V2", "V3", "V4", "V5", "V6", "Lead II", "DI"])
    assert tuple(dataset.lead_names) == STANDARD_LEADS
    np.testing.assert_allclose(dataset.data[0], ecg.recording.data, atol=1e-12)


def test_twelve_unnamed_leads_are_named_only_if_they_obey_einthoven(ecg):
    np.save("a.npy", ecg.recording.data[None])
    np.save("b.npy", ecg.recording.data[None, ::-1])
    assert (load_ecg("a.npy", fs=500).lead_names[3], load_ecg("b.npy", fs=500).lead_names[3]) == (
        "aVR",
        "ch3",
    )


def test_zero_padding_is_not_signal():
    with h5py.File("exams.hdf5", "w") as file:
        file["tracings"] = np.pad(DATA, ((0, 0), (0, 0), (48, 48))).swapaxes(1, 2)
        file["exam_id"] = np.arange(5)
    np.testing.assert_equal(
        load_ecg("exams.hdf5", fs=400).data,
        np.pad(DATA, ((0, 0), (0, 0), (48, 48)), constant_values=np.nan),
    )


def test_a_nested_folder_of_mixed_files_keeps_names_with_their_data(write_wfdb):
    write_wfdb("in/00/a", DATA[0], 100, LEADS)
    Path("in/00/b.hea").write_text("broken")
    write_wfdb("in/01/c", DATA[1, ::-1, :150], 100, ["v1", "ii", "i"])
    write_wfdb("in/01/d", np.ones((1, 50)), 50, ["II"])
    with pytest.warns(RecordingWarning) as warned:
        dataset = load_ecg_folder("in")
    assert "b.hea" in str(warned[0].message)
    assert (dataset.file_names, dataset.lead_names, dataset.lengths.tolist()) == (
        ["a", "c", "d"],
        LEADS,
        [200, 150, 100],
    )
    np.testing.assert_allclose(dataset.data[1, :, :150], DATA[1, :, :150])
    np.testing.assert_allclose(dataset.data[2, :, 50], [np.nan, 1, np.nan])


def test_a_large_set_stays_on_disk_and_reads_like_an_array(monkeypatch):
    monkeypatch.setattr("ecgen_eval.data.loaders._MOST_VALUES_IN_MEMORY", 10)
    np.save("a.npy", DATA)
    dataset = load_ecg_npy("a.npy", 100, LEADS)
    assert not isinstance(dataset.data, np.ndarray)
    np.testing.assert_equal(dataset.select_leads(["II"]).data[[3, 1], 0, 5:], DATA[[3, 1], 1, 5:])
    np.testing.assert_equal(np.asarray(dataset.data), DATA)


def test_labels_by_name_by_order_and_from_ptb_xl():
    dataset = ECGDataset(DATA[:2], LEADS, 100, file_names=["00001_hr", "00002_hr"])
    Path("named.csv").write_text("Record;Label\nx/00002_hr.hea;AF\n")
    Path("ordered.csv").write_text("sex\nf\nm\n")
    Path("scp_statements.csv").write_text(",diagnostic_class\nIMI,MI\nNORM,NORM\nSR,\n")
    Path("ptbxl_database.csv").write_text(
        "filename_hr,scp_codes\nr/00001_hr,\"{'SR': 100, 'NORM': 15, 'IMI': 80}\"\n"
    )
    assert load_labels("named.csv", dataset).tolist() == ["", "AF"]
    assert load_labels("ordered.csv", dataset, "Sex").tolist() == ["f", "m"]
    assert load_labels("ptbxl_database.csv", dataset).tolist() == ["MI", ""]


def test_labels_in_order_are_cut_like_the_recordings_and_may_be_multi_hot():
    dataset = ECGDataset(DATA[:2], LEADS, 100)
    Path("a.csv").write_text("label,AF,LBBB\nx,1,0\ny,1,1\nz,0,0\n")
    np.save("a.npy", np.eye(3))
    assert load_labels("a.csv", dataset, max_samples=2).tolist() == ["x", "y"]
    assert load_labels("a.npy", dataset, max_samples=2).shape == (2, 3)
    flags = load_labels("a.csv", dataset, ["AF", "LBBB"], max_samples=2)
    assert flags.to_dict("list") == {"AF": [True, True], "LBBB": [False, True]}
    with pytest.raises(ValueError, match="3 rows for the 2 recordings"):
        load_labels("a.csv", dataset)


def test_each_recording_knows_its_file(write_wfdb):
    for name in "ab":
        write_wfdb(f"in/{name}", DATA[0], 100, LEADS)
    assert load_ecg("in").take([1]).select_leads("II").record_path(0) == Path("in/b.hea")
    assert ECGDataset(DATA, LEADS, 100).record_path(0) is None
