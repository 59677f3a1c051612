import datetime

import numpy as np
import pandas as pd
import pytest
import wfdb

from biocore import Recording, RecordingWarning, read_recordings
from biocore.errors import InputError
from ecgen_eval import ECGDataset, as_dataset
from ecgen_eval.data.convert import as_datasets

pytestmark = pytest.mark.usefixtures("here")
BATCH = np.random.default_rng(0).integers(1, 900, (20, 3, 200)) / 1000
ONE = BATCH[0]
LEADS = ["I", "II", "V1"]


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        (BATCH, BATCH),
        (BATCH.swapaxes(1, 2), BATCH),
        (list(BATCH), BATCH),
        (ONE, BATCH[:1]),
        (ONE.T, BATCH[:1]),
        (ONE.tolist(), BATCH[:1]),
        (pd.DataFrame(ONE.T), BATCH[:1]),
        (Recording(ONE, 100), BATCH[:1]),
        ([Recording(one, 100) for one in BATCH], BATCH),
    ],
)
def test_every_kind_of_source_gives_the_same_dataset(source, expected):
    dataset = as_dataset(source, fs=100, lead_names=["i", "Lead II", "v1"], unit="V")
    assert (dataset.fs, dataset.lead_names) == (100, LEADS)
    np.testing.assert_allclose(dataset.data, 1000 * expected)


def test_rows_are_records_if_there_are_many_or_one_lead_is_named():
    assert as_dataset(BATCH[:, 0], fs=100).data.shape == (20, 1, 200)
    assert as_dataset(ONE, fs=100, lead_names="II").data.shape == (3, 1, 200)
    assert as_dataset(ONE[0], fs=100).data.shape == (1, 1, 200)


def test_a_wfdb_record_gives_what_its_file_gives(write_wfdb):
    path = write_wfdb("r", ONE, 100, ["II", "PLETH", "V1"], unit="uV")
    from_file = as_dataset(path)
    assert from_file.lead_names == ["II", "V1"]
    record = wfdb.read_record(str(path).removesuffix(".hea"), layout="expanded")
    for source in (record, read_recordings(path)):
        np.testing.assert_allclose(as_dataset(source).data, from_file.data)


@pytest.mark.parametrize("source", [ONE, BATCH])
def test_only_ecg_channels_are_taken(source):
    assert as_dataset(source, fs=100, lead_names=["II", "PLETH", "SpO2"]).lead_names == ["II"]
    with pytest.raises(InputError, match="no ECG among PLETH"):
        as_dataset(source, fs=100, lead_names=["PLETH", "Resp", "ABP"])


def test_recordings_of_different_lengths_keep_their_lengths_and_clocks():
    start = datetime.datetime(2024, 3, 13, 22, 0)
    short = Recording(ONE[:, :150], 100, LEADS, metadata={"start_time": start})
    dataset = as_dataset([short, Recording(ONE, 100, LEADS)])
    assert dataset.lengths.tolist() == [150, 200]
    assert dataset.take([1, 0]).start_times == [None, start]


def test_a_masked_element_is_missing():
    masked = np.ma.masked_greater(BATCH, 0.8)
    for dataset in (as_dataset(masked, fs=100), ECGDataset(masked, LEADS, 100)):
        np.testing.assert_equal(np.isnan(dataset.data), BATCH > 0.8)


def test_fs_overrides_one_named_file_but_only_fills_in_among_several(tmp_path):
    np.savez("a.npz", data=BATCH, fs=500, lead_names=LEADS)
    np.save("b.npy", BATCH)
    with pytest.warns(RecordingWarning, match="states 500 Hz"):
        assert as_dataset("a.npz", fs=250).fs == 250
    with pytest.warns(RecordingWarning, match="resampled to 500"):
        folder = as_dataset(tmp_path, fs=250, lead_names=LEADS)
    assert folder.lengths[[0, -1]].tolist() == [200, 400]
    stated, bare = as_datasets(["a.npz", "b.npy"], fs=250, lead_names=LEADS[::-1])
    assert (stated.fs, stated.lead_names) == (500, LEADS)
    assert (bare.fs, bare.lead_names) == (250, LEADS[::-1])


@pytest.mark.parametrize(
    ("source", "cause"), [(BATCH, "sample rate"), ({}, "dict"), (None, "None")]
)
def test_what_cannot_be_taken_is_refused_with_its_cause(source, cause):
    with pytest.raises(InputError, match=cause):
        as_dataset(source)
