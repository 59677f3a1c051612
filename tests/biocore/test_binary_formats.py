import base64
import datetime
import sys
from pathlib import Path

import edfio
import h5py
import numpy as np
import pandas as pd
import pydicom
import pyedflib
import pytest
import scipy.io

from biocore import (
    OptionalDependencyError,
    RecordingWarning,
    find_recordings,
    open_recordings,
    read_edf,
    read_numpy,
    read_recording,
    read_recordings,
    read_wfdb,
)
from biocore.types import guess_type

pytestmark = pytest.mark.usefixtures("here")
DATA = np.random.default_rng(0).integers(-900, 900, (2, 1000)) / 1000


def facts(recording):
    return (
        list(recording.channel_names),
        recording.signal_type,
        recording.sample_rate,
        list(recording.units),
    )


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
    ("kind", "names"),
    [
        ("ecg", ["MLII", "V5", "ECG 1", "avf"]),
        ("ppg", ["PLETH", "BVP", "ppg_green"]),
        ("eeg", ["EEG Fpz-Cz", "C3-M2", "O1"]),
        ("resp", ["Resp", "CO2", "Thor"]),
        ("aux", ["SpO2", "Resp rate"]),
        (None, ["ch0", "x"]),
    ],
)
def test_types_from_names(kind, names):
    assert {guess_type(name) for name in names} == {kind}


@pytest.mark.parametrize(
    ("name", "kind"),
    [
        ("a.EDF", pyedflib.FILETYPE_EDF),
        ("a.edf", pyedflib.FILETYPE_EDFPLUS),
        ("bdf.edf", pyedflib.FILETYPE_BDFPLUS),
    ],
)
def test_edf_equals_pyedflib_with_each_channel_at_its_own_rate_and_type(name, kind):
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


@pytest.mark.parametrize("name", ["r.hea", "r.dat", "r"])
def test_wfdb_by_any_of_its_names(write_wfdb, name):
    write_wfdb("r", DATA, 360, ["MLII", "V5"])
    recording = read_wfdb(name)
    assert facts(recording) == (["MLII", "V5"], "ecg", 360, ["mV", "mV"])
    assert recording.metadata["units"] == ["mV", "mV"]
    np.testing.assert_allclose(recording.data, DATA)


def test_wfdb_units_are_not_invented_and_a_mix_of_types_is_generic(write_wfdb):
    write_wfdb("r", DATA, 125, ["PLETH", "unknown"], unit="")
    assert facts(read_wfdb("r")) == (["PLETH", "unknown"], "generic", 125, [None, None])
    assert [part.signal_type for part in read_recordings("r.hea")] == ["ppg", "ecg"]
    assert read_wfdb("r", signal_type="EEG").signal_type == "eeg"


def test_multi_frequency_wfdb_is_not_averaged():
    np.arange(50, dtype="<i2").tofile("r.dat")
    Path("r.hea").write_text(
        "r 2 10 10\nr.dat 16x4 1/mV 16 0 0 0 0 II\nr.dat 16 1/NU 16 0 0 0 0 Resp\n"
    )
    ecg, resp = read_recordings("r.hea", start=0.15, stop=0.3)
    assert (ecg.sample_rate, ecg.data.tolist(), resp.data.tolist()) == (
        40,
        [[7, 8, 10, 11, 12, 13]],
        [[14]],
    )


def test_part_of_a_wfdb_record_of_unstated_length():
    np.arange(50, dtype="<i2").tofile("r.dat")
    Path("r.hea").write_text("r 1 10\nr.dat 16 1/mV 16 0 0 0 0 II\n")
    assert read_wfdb("r").n_samples == 50
    assert read_recording("r.hea", start=1, stop=1.3).data.tolist() == [[10, 11, 12]]


def test_a_recording_loaded_in_pieces_has_no_seam(write_wfdb, monkeypatch):
    monkeypatch.setattr("biocore.types.recording._VALUES_PER_BLOCK", 70)
    np.testing.assert_allclose(read_wfdb(write_wfdb("r", DATA, 360, "ab")).data, DATA)


def test_a_rate_that_contradicts_a_header_is_an_error(write_wfdb):
    for path in (write_wfdb("r", DATA, 360, "ab"), write_edf()):
        with pytest.raises(ValueError, match="its header says"):
            read_recordings(path, sample_rate=250)


def test_a_truncated_wfdb_record_is_refused(write_wfdb):
    write_wfdb("r", DATA, 360, "ab")
    Path("r.dat").write_bytes(Path("r.dat").read_bytes()[:400])
    with pytest.raises(ValueError, match="100 of the 1000 frames"):
        read_wfdb("r")


def test_the_longer_axis_is_time_unless_told():
    np.save("a.npy", DATA.T)
    np.testing.assert_equal(read_numpy("a.npy", sample_rate=10).data, DATA)
    assert read_numpy("a.npy", sample_rate=10, channel_axis=0).n_channels == 1000
    with pytest.raises(ValueError, match="sample_rate="):
        read_numpy("a.npy")


def test_npz_keys():
    np.savez("a.npz", leads_mv=DATA, fs=250, channel_names=["I", "II"])
    assert facts(read_numpy("a.npz")) == (["I", "II"], "ecg", 250, [None, None])
    assert read_numpy("a.npz").metadata["npz_key"] == "leads_mv"
    with pytest.warns(RecordingWarning, match="states 250 Hz"):
        assert read_numpy("a.npz", sample_rate=100).sample_rate == 100
    np.savez("b.npz", x=DATA, y=-DATA, sample_rate=250)
    with pytest.raises(ValueError, match="--key"):
        read_numpy("b.npz")
    np.testing.assert_equal(read_numpy("b.npz", key="y").data, -DATA)


def write_matlab(path):
    scipy.io.savemat(
        path,
        {
            "rec": {
                "data": DATA.T,
                "Fs": 500,
                "channels": np.array(["I", "II"], object),
                "unit": "uV",
            }
        },
    )


def write_hdf5(path):
    with h5py.File(path, "w") as file:
        file.create_dataset("ecg/signal", data=DATA).attrs.update(
            fs=500, lead_names=["I", "II"], units="uV"
        )


def write_parquet(path):
    pd.DataFrame(
        {
            "I [uV]": DATA[0],
            "time": pd.date_range("2024", periods=1000, freq="2ms"),
            "II [uV]": DATA[1],
        }
    ).to_parquet(path)


def write_muse(path):
    def waveform(kind, data):
        leads = "".join(
            f"<LeadData><LeadID>{name}</LeadID><LeadAmplitudeUnits>MICROVOLTS</LeadAmplitudeUnits>"
            "<LeadAmplitudeUnitsPerBit>0.001</LeadAmplitudeUnitsPerBit><WaveFormData>"
            f"{base64.b64encode(np.rint(1000 * row).astype('<i2')).decode()}</WaveFormData></LeadData>"
            for name, row in zip(["I", "II"], data, strict=True)
        )
        return f"<Waveform><WaveformType>{kind}</WaveformType><SampleBase>500</SampleBase>{leads}</Waveform>"

    Path(path).write_text(
        f"<RestingECG>{waveform('Median', DATA[:, :100])}{waveform('Rhythm', DATA)}</RestingECG>"
    )


def write_dicom(path):
    def item(**fields):
        dataset = pydicom.Dataset()
        dataset.update(fields)
        return dataset

    def group(originality, data):
        scale = {
            "ChannelSensitivity": 0.001,
            "ChannelSensitivityUnitsSequence": [item(CodeValue="uV")],
        }
        return item(
            WaveformOriginality=originality,
            NumberOfWaveformChannels=2,
            NumberOfWaveformSamples=data.shape[1],
            SamplingFrequency=500,
            WaveformBitsAllocated=16,
            WaveformSampleInterpretation="SS",
            WaveformData=np.rint(1000 * data.T).astype("<i2").tobytes(),
            ChannelDefinitionSequence=[
                item(ChannelSourceSequence=[item(CodeMeaning=name)], **scale)
                for name in ("I", "II")
            ],
        )

    ecg = item(
        Modality="ECG",
        SOPClassUID="1.2.840.10008.5.1.4.1.1.9.1.1",
        SOPInstanceUID="1.2.3",
        PatientName="Secret",
    )
    ecg.WaveformSequence = [group("DERIVED", DATA[:, :100]), group("ORIGINAL", DATA)]
    ecg.save_as(path, implicit_vr=True, little_endian=True, enforce_file_format=True)


WRITERS = {
    "a.mat": write_matlab,
    "a.h5": write_hdf5,
    "a.parquet": write_parquet,
    "a.xml": write_muse,
    "a.dcm": write_dicom,
}


@pytest.mark.parametrize("name", WRITERS)
def test_other_formats_give_names_units_and_rate_and_refuse_when_truncated(name):
    WRITERS[name](name)
    recording = read_recording(name)
    assert facts(recording) == (["I", "II"], "ecg", 500, ["uV", "uV"])
    np.testing.assert_allclose(recording.data, DATA)
    np.testing.assert_allclose(open_recordings(name)[0].read(10, 20), DATA[:, 10:20])
    assert "Secret" not in repr(recording)
    Path("cut" + name).write_bytes(Path(name).read_bytes()[:-1500])
    with pytest.raises((ValueError, OSError), match=f"cut{name}"):
        read_recording("cut" + name)


TIMES = pd.date_range("2024-05-01 08:00", periods=1000, freq="2ms")


@pytest.mark.parametrize(
    "times",
    [
        TIMES.as_unit("ms"),
        TIMES.tz_localize("+02:00"),
        TIMES.astype(str),
        TIMES.time,
        TIMES - TIMES[0],
    ],
    ids=["dates", "zoned", "text", "times of day", "durations"],
)
def test_any_kind_of_parquet_time_gives_the_rate(times):
    pd.DataFrame({"time": times, "ecg": DATA[0]}).to_parquet("a.parquet")
    recording = read_recording("a.parquet")
    assert (recording.sample_rate, recording.channel_names, recording.n_samples) == (
        500,
        ("ecg",),
        1000,
    )


@pytest.mark.parametrize(
    ("name", "module"), [("a.h5", "h5py"), ("a.parquet", "pyarrow.parquet"), ("a.dcm", "pydicom")]
)
def test_a_missing_extra_is_named(monkeypatch, name, module):
    Path(name).touch()
    monkeypatch.setitem(sys.modules, module, None)
    with pytest.raises(OptionalDependencyError, match=f"pip install {module.split('.')[0]}"):
        read_recording(name)


def test_folders_and_patterns_list_each_recording_once_in_natural_order(write_wfdb):
    for name in ("in/b/10", "in/b/9", "in/a/1"):
        write_wfdb(name, DATA, 100, "ab")
    Path("in/README.txt").touch()
    Path("in/database.csv").touch()
    assert find_recordings(["in", "in/b/*.hea"]) == [
        str(Path(f"in/{name}.hea")) for name in ("a/1", "b/9", "b/10")
    ]
    with pytest.raises(FileNotFoundError):
        find_recordings(["nowhere"])
