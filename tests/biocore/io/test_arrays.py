from pathlib import Path

import numpy as np
import pytest
import scipy.io

from biocore import InputError, RecordingWarning, read_numpy, read_recording

pytestmark = pytest.mark.usefixtures("here")
DATA = np.random.default_rng(0).integers(-900, 900, (2, 1000)) / 1000


def test_the_longer_axis_is_time_unless_told():
    np.save("a.npy", DATA.T)
    np.testing.assert_equal(read_numpy("a.npy", sample_rate=10).data, DATA)
    assert read_numpy("a.npy", sample_rate=10, channel_axis=0).n_channels == 1000
    with pytest.raises(ValueError, match="sample_rate="):
        read_numpy("a.npy")


def test_npz_keys(facts):
    np.savez("a.npz", leads_mv=DATA, fs=250, channel_names=["I", "II"])
    assert facts(read_numpy("a.npz")) == (["I", "II"], "ecg", 250, [None, None])
    assert read_numpy("a.npz").metadata["npz_key"] == "leads_mv"
    with pytest.warns(RecordingWarning, match="states 250 Hz"):
        assert read_numpy("a.npz", sample_rate=100).sample_rate == 100
    np.savez("b.npz", x=DATA, y=-DATA, sample_rate=250)
    with pytest.raises(ValueError, match="--key"):
        read_numpy("b.npz")
    np.testing.assert_equal(read_numpy("b.npz", key="y").data, -DATA)


@pytest.mark.parametrize("rate", [1e12, 0.001, 0, np.nan])
def test_an_absurd_stated_rate_is_refused_by_name(rate):
    np.savez("a.npz", data=DATA, fs=rate)
    with pytest.raises(InputError, match=r"a\.npz: its sample rate"):
        read_numpy("a.npz")


def test_a_default_rate_only_fills_in():
    np.savez("stated.npz", data=DATA, fs=500)
    np.savez("unstated.npz", data=DATA)
    assert read_numpy("stated.npz", default_sample_rate=250).sample_rate == 500
    assert read_numpy("unstated.npz", default_sample_rate=250).sample_rate == 250


def test_acqknowledge_saved_for_matlab(facts):
    scipy.io.savemat(
        "a.mat",
        {"data": DATA.T, "isi": 8.0, "isi_units": "ms", "labels": ["PPG", "RSP"], "units": "V"},
    )
    assert facts(read_recording("a.mat")) == (["PPG", "RSP"], "generic", 125, ["V", "V"])


@pytest.mark.parametrize("matlab_class", ["char", "cell"])
def test_names_in_matlab_7_3(facts, matlab_class):
    h5py = pytest.importorskip("h5py")

    def write_text(file, key, rows):
        dataset = file.create_dataset(
            key, data=np.array([list(map(ord, row)) for row in rows], "u2").T
        )
        dataset.attrs["MATLAB_class"] = np.bytes_("char")
        return dataset

    with h5py.File("a.mat", "w", userblock_size=512) as file:
        file.update(data=DATA, fs=[[500.0]])
        if matlab_class == "char":
            write_text(file, "channel_names", ["I  ", "aVF"])
        else:
            cells = [[write_text(file, f"#refs#/{name}", [name]).ref] for name in ("I", "aVF")]
            names = file.create_dataset("channel_names", data=cells, dtype=h5py.ref_dtype)
            names.attrs["MATLAB_class"] = np.bytes_("cell")
    with Path("a.mat").open("r+b") as file:
        file.write(b"MATLAB 7.3 MAT-file")
    assert facts(read_recording("a.mat"))[:3] == (["I", "aVF"], "ecg", 500)
