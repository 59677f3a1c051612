import base64
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pydicom
import pytest
import scipy.io

from biocore import (
    InputError,
    NoWaveformError,
    OptionalDependencyError,
    find_recordings,
    open_recordings,
    read_recording,
)
from biocore.io.formats import FORMATS

pytestmark = pytest.mark.usefixtures("here")
DATA = np.random.default_rng(0).integers(-900, 900, (2, 1000)) / 1000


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
    h5py = pytest.importorskip("h5py")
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
            f"{base64.b64encode(np.rint(1000 * row).astype('<i2')).decode()}"
            "</WaveFormData></LeadData>"
            for name, row in zip(["I", "II"], data, strict=True)
        )
        facts = f"<WaveformType>{kind}</WaveformType><SampleBase>500</SampleBase>"
        return f"<Waveform>{facts}{leads}</Waveform>"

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
def test_other_formats_give_names_units_and_rate_and_refuse_when_truncated(facts, name):
    WRITERS[name](name)
    recording = read_recording(name)
    assert facts(recording) == (["I", "II"], "ecg", 500, ["uV", "uV"])
    np.testing.assert_allclose(recording.data, DATA)
    np.testing.assert_allclose(open_recordings(name)[0].read(10, 20), DATA[:, 10:20])
    assert "Secret" not in repr(recording)
    Path("cut" + name).write_bytes(Path(name).read_bytes()[:-1500])
    with pytest.raises((ValueError, OSError), match=f"cut{name}"):
        read_recording("cut" + name)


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


@pytest.mark.parametrize(
    ("suffix", "module"),
    [
        (".h5", "h5py"),
        (".parquet", "pyarrow.parquet"),
        (".dcm", "pydicom"),
        (".scp", "ecgdatakit"),
        (".vhdr", "mne"),
        (".xdf", "pyxdf"),
        (".acq", "bioread"),
        (".avro", "fastavro"),
        (".xlsx", "openpyxl"),
    ],
)
def test_a_missing_extra_is_named(monkeypatch, suffix, module):
    Path(f"a{suffix}").touch()
    monkeypatch.setitem(sys.modules, module, None)
    with pytest.raises(OptionalDependencyError, match=f"pip install {module.split('.')[0]}$"):
        read_recording(f"a{suffix}")


@pytest.mark.parametrize("suffix", sorted(set(FORMATS) - {".h5", ".hdf5"}))
@pytest.mark.parametrize("content", [b"", bytes(range(256)) * 8], ids=["empty", "noise"])
def test_a_damaged_file_of_any_format_is_refused_by_name(suffix, content):
    Path(f"a{suffix}").write_bytes(content)
    with pytest.raises(InputError, match=f"^a{suffix}: ") as refusal:
        read_recording(f"a{suffix}")
    assert not isinstance(refusal.value, NoWaveformError)


def edited_dicom(edit, **encoding):
    write_dicom("a.dcm")
    dataset = pydicom.dcmread("a.dcm")
    edit(dataset, dataset.WaveformSequence[1])
    pydicom.dcmwrite("a.dcm", dataset, **encoding)
    return read_recording("a.dcm")


def test_big_endian_dicom():
    def edit(dataset, group):
        dataset.file_meta.TransferSyntaxUID = pydicom.uid.ExplicitVRBigEndian
        group.WaveformData = np.rint(1000 * DATA.T).astype(">i2").tobytes()

    recording = edited_dicom(edit, little_endian=False, implicit_vr=False, force_encoding=True)
    np.testing.assert_allclose(recording.data, DATA)


def test_dicom_with_empty_fields_and_leads_known_only_by_code():
    def edit(dataset, group):
        for channel, code in zip(
            group.ChannelDefinitionSequence, ["5.6.3-9-64", "2:3"], strict=True
        ):
            channel.update({"ChannelBaseline": None, "ChannelSensitivityCorrectionFactor": None})
            channel.ChannelSourceSequence[0].update({"CodeMeaning": "", "CodeValue": code})

    recording = edited_dicom(edit)
    assert recording.channel_names == ("aVF", "V1")
    np.testing.assert_allclose(recording.data, DATA)


def test_dicom_padding_that_the_signal_also_takes_counts_only_in_runs():
    counts = np.rint(1000 * DATA).astype("<i2")
    counts[counts == 0] = 1
    counts[:, 500] = counts[:, 900:] = 0

    def edit(dataset, group):
        group.WaveformData = counts.T.tobytes()
        group.add_new("WaveformPaddingValue", "OW", bytes(2))

    assert np.flatnonzero(np.isnan(edited_dicom(edit).data[0])).tolist() == list(range(900, 1000))


def test_dicom_without_its_preamble():
    write_dicom("a.dcm")
    Path("a.dcm").write_bytes(Path("a.dcm").read_bytes()[132:])
    np.testing.assert_allclose(read_recording("a.dcm").data, DATA)
