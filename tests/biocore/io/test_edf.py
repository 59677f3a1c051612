import datetime
from pathlib import Path

import edfio
import numpy as np
import pyedflib
import pytest

from biocore import InputError, RecordingWarning, read_edf, read_recordings

pytestmark = pytest.mark.usefixtures("here")
DATA = np.random.default_rng(0).integers(-900, 900, (2, 1000)) / 1000


def write_edf(name="a.edf", kind=pyedflib.FILETYPE_EDFPLUS):
    """Ten seconds: two EEG channels at 100 Hz and respiration at 10 Hz."""
    headers = [
        pyedflib.highlevel.make_signal_header(label, unit, rate, -1, 1)
        for label, unit, rate in (
            ("EEG Fpz-Cz", "uV", 100),
            ("Resp", "", 10),
            ("EEG Pz-Oz", "uV", 100),
        )
    ]
    header = pyedflib.highlevel.make_header(
        patientname="Secret", startdate=datetime.datetime(2020, 3, 4, 22, 0, 0)
    )
    pyedflib.highlevel.write_edf(
        name, [DATA[0], DATA[0, :100], DATA[1]], headers, header, file_type=kind
    )
    return Path(name)


@pytest.mark.parametrize(
    ("name", "kind"),
    [
        ("a.EDF", pyedflib.FILETYPE_EDF),
        ("a.edf", pyedflib.FILETYPE_EDFPLUS),
        ("bdf.edf", pyedflib.FILETYPE_BDFPLUS),
    ],
)
def test_edf_equals_pyedflib_with_each_channel_at_its_own_rate_and_type(facts, name, kind):
    eeg, resp = read_recordings(write_edf(name, kind))
    assert facts(eeg) == (["EEG Fpz-Cz", "EEG Pz-Oz"], "eeg", 100, ["uV", "uV"])
    assert facts(resp) == (["Resp"], "resp", 10, [None])
    assert eeg.metadata["physical_dimensions"] == ["uV", "uV"]
    assert eeg.metadata["start_time"] == datetime.datetime(2020, 3, 4, 22)
    assert "Secret" not in repr(eeg)
    with pyedflib.EdfReader(name) as file:
        np.testing.assert_allclose(eeg.data, [file.readSignal(0), file.readSignal(2)], atol=1e-12)


def test_mixed_rates_are_never_resampled():
    with pytest.raises(ValueError, match=r"channels=.*read_recordings"):
        read_edf(write_edf())
    recording = read_edf("a.edf", channels=["eeg pz-oz"], start=1.25, stop=3.5)
    np.testing.assert_allclose(recording.data[0], DATA[1, 125:350], atol=1e-4)
    with pytest.raises(ValueError, match=r"no channel 'C3'.*Resp"):
        read_edf("a.edf", channels=["C3"])


def test_a_truncated_edf_gives_its_whole_records_and_says_what_is_missing():
    path = write_edf(kind=pyedflib.FILETYPE_EDF)
    path.write_bytes(path.read_bytes()[: -2 * 420 - 7])
    with pytest.warns(RecordingWarning, match="the last 3 s are missing"):
        assert read_recordings(path)[0].duration == 7


def test_the_gaps_of_edf_plus_d_become_nan():
    edfio.Edf([edfio.EdfSignal(DATA[0, :300], 100, label="ECG")], annotations=()).write("a.edf")
    Path("a.edf").write_bytes(
        Path("a.edf").read_bytes().replace(b"EDF+C", b"EDF+D").replace(b"+2\x14\x14", b"+5\x14\x14")
    )
    np.testing.assert_allclose(
        read_edf("a.edf").data[0], np.r_[DATA[0, :200], [np.nan] * 300, DATA[0, 200:300]], atol=1e-4
    )


def test_a_rate_that_contradicts_the_header_is_an_error():
    with pytest.raises(InputError, match="its header says"):
        read_recordings(write_edf(), sample_rate=250)
    assert read_recordings("a.edf", default_sample_rate=250)[0].sample_rate == 100


def plain_edf(labels=("ECG", "EEG C3"), unit="uV", kind=edfio.Edf):
    """Return the bytes of ten records of a second."""
    signal = edfio.BdfSignal if kind is edfio.Bdf else edfio.EdfSignal
    scale = {"physical_range": (-1.5, 1.5), "physical_dimension": unit}
    rows = np.resize(DATA, (len(labels), 1000))
    return kind(
        [signal(row, 100, label=label, **scale) for row, label in zip(rows, labels, strict=True)]
    ).to_bytes()


def read_with_header(change):
    content = plain_edf()
    Path("a.edf").write_bytes(change(content[:768]) + content[768:])
    return read_edf("a.edf")


@pytest.mark.parametrize(
    "change",
    [
        lambda header: header.replace(b"  ", b"\0\0").replace(b"\0 ", b"\0\0"),
        lambda header: header.replace(b"1.5", b"1,5"),
        lambda header: header[:184] + b"256     " + header[192:],
    ],
    ids=["padded with NUL", "decimal comma", "wrong header size"],
)
def test_slips_in_the_header_change_nothing(change):
    recording = read_with_header(change)
    assert recording.channel_names == ("ECG", "EEG C3")
    np.testing.assert_allclose(recording.data, DATA, atol=1e-4)


@pytest.mark.parametrize("encoding", ["latin-1", "utf-8"])
def test_microvolts_in_any_encoding(encoding):
    unit = "µV".encode(encoding).ljust(8)
    assert read_with_header(lambda header: header.replace(b"uV      ", unit)).units == ("µV", "µV")


def test_records_past_the_headers_count_are_read():
    with pytest.warns(RecordingWarning, match="counts 4 data records; read all 10"):
        recording = read_with_header(lambda header: header[:236] + b"4       " + header[244:])
    np.testing.assert_allclose(recording.data, DATA, atol=1e-4)


def test_a_signal_without_samples_is_left_out():
    content = plain_edf()
    header = content[:768].replace(b"100     100     ", b"200     0       ")
    Path("a.edf").write_bytes(header + content[768:])
    recording = read_edf("a.edf")
    assert (recording.channel_names, recording.n_samples) == (("ECG",), 2000)


def test_a_repeated_label_keeps_its_type(facts):
    Path("a.edf").write_bytes(plain_edf(["T8-P8", "T8-P8"]))
    assert facts(read_edf("a.edf"))[:2] == (["T8-P8", "T8-P8 (2)"], "eeg")


def test_biosemi_electrodes_are_eeg_and_its_status_is_no_signal(facts):
    Path("a.bdf").write_bytes(plain_edf(["A1", "B32", "Status"], kind=edfio.Bdf))
    assert facts(read_edf("a.bdf"))[:2] == (["A1", "B32"], "eeg")
    assert read_edf("a.bdf", channels=["status"]).channel_names == ("Status",)
    Path("a.edf").write_bytes(plain_edf(["A1", "A2"], unit="mV"))
    assert read_edf("a.edf").signal_type == "generic"
