import pickle
from dataclasses import replace

import numpy as np
import pytest

from ecgen_eval import ECGDataset, load_ecg_npy

DATA = np.random.default_rng(0).normal(size=(5, 3, 200))
LEADS = ["I", "II", "V1"]


@pytest.fixture
def large(tmp_path, monkeypatch):
    monkeypatch.setattr("ecgen_eval.data.loaders._MOST_VALUES_IN_MEMORY", 10)
    np.save(tmp_path / "a.npy", DATA)
    return load_ecg_npy(tmp_path / "a.npy", 100, LEADS)


@pytest.mark.parametrize(
    "index",
    [
        np.s_[..., :100],
        np.s_[-1],
        np.s_[2, ..., 5],
        np.s_[[3, 1, 3], [0, 1, 2]],
        np.s_[[3, 1], :, [7, 9]],
        np.s_[1, :, [7, 9]],
        np.s_[::-2, 1, 150:20:-3],
        np.s_[:, None, 0],
        np.s_[:0],
        np.s_[:, :, 20:10],
        np.s_[1:3, :, -50::4],
        np.arange(5) > 2,
        DATA > 1,
    ],
)
def test_a_large_set_is_indexed_like_an_array(large, index):
    np.testing.assert_array_equal(large.data[index], DATA[index], strict=True)


def test_a_large_set_can_be_pickled_computed_with_and_edited(large):
    np.testing.assert_equal(pickle.loads(pickle.dumps(large)).data, DATA)
    np.testing.assert_equal((1 - large.data * 2).mean(), (1 - DATA * 2).mean())
    assert large.data.astype(np.float32).dtype == np.float32
    large.data[0] = 7
    assert (large.read(np.array([0]), 0, 5) == 7).all()
    np.testing.assert_equal(np.load(large.source_path), DATA)


def test_new_data_gets_its_own_lengths():
    dataset = ECGDataset(DATA, LEADS, 100)
    assert replace(dataset, data=np.tile(DATA, 2)).lengths.tolist() == [400] * 5
    assert replace(dataset, data=DATA[:2, :, :50]).lengths.tolist() == [50, 50]
    dataset.data = np.tile(DATA, 3)
    assert dataset.lengths.tolist() == [600] * 5


def test_padding_is_found_again_in_new_data():
    padded = DATA[:2].copy()
    padded[0, :, 120:] = np.nan
    dataset = ECGDataset(padded, LEADS, 100, lengths=[120, 200])
    assert replace(dataset, label="other").lengths.tolist() == [120, 200]
    assert replace(dataset, data=padded[::-1]).lengths.tolist() == [200, 120]
    assert replace(dataset, data=padded[::-1], lengths=[9, 8]).lengths.tolist() == [9, 8]
