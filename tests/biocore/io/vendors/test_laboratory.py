"""BrainVision, EEGLAB, FIF, XDF, AcqKnowledge and Excel."""

import datetime
import struct
from pathlib import Path

import mne
import numpy as np
import openpyxl
import pytest
import scipy.io

from biocore import InputError, NoWaveformError, RecordingWarning, read_recording, read_recordings
from biocore.io.formats import companion_files

pytestmark = pytest.mark.usefixtures("here")
DATA = np.random.default_rng(0).integers(-900, 900, (2, 1000)).astype("<f4")


def write_brainvision(markers=""):
    DATA.T.tofile("a.eeg")
    Path("a.vmrk").write_text(
        "Brain Vision Data Exchange Marker File, Version 1.0\n[Common Infos]\nCodepage=UTF-8\n"
        f"[Marker Infos]\nMk1=New Segment,,1,1,0\n{markers}"
    )
    Path("a.vhdr").write_text(
        "Brain Vision Data Exchange Header File Version 1.0\n[Common Infos]\nCodepage=UTF-8\n"
        "DataFile=a.eeg\nMarkerFile=a.vmrk\nDataFormat=BINARY\nDataOrientation=MULTIPLEXED\n"
        "NumberOfChannels=2\nSamplingInterval=2000\n[Binary Infos]\nBinaryFormat=IEEE_FLOAT_32\n"
        "[Channel Infos]\nCh1=Cz,,1,µV\nCh2=GSR,,1,µS\n",
        encoding="utf-8",
    )


def test_brainvision_by_its_header_or_its_data():
    write_brainvision()
    eeg, eda = read_recordings("a.eeg")
    assert (eeg.signal_type, eeg.units, eda.signal_type, eda.units) == (
        "eeg",
        ("V",),
        "eda",
        ("µS",),
    )
    np.testing.assert_allclose([1e6 * eeg.data[0], eda.data[0]], DATA, rtol=1e-6)
    assert companion_files(Path("a.vhdr")) == [Path("a.eeg"), Path("a.vmrk")]
    Path("a.eeg").unlink()
    with pytest.raises(InputError, match=r"a\.vhdr: .*missing"):
        read_recordings("a.vhdr")


def test_a_pause_of_unknown_length_is_said():
    write_brainvision("Mk2=New Segment,,500,1,0\n")
    with pytest.warns(RecordingWarning, match="joined from 2 pieces"):
        read_recordings("a.vhdr")


def test_eeglab_and_its_truncation():
    DATA.T.tofile("a.fdt")
    labels = np.rec.fromarrays([["Fz", "Cz"]], names="labels")
    fields = {"data": "a.fdt", "srate": 500.0, "nbchan": 2, "pnts": 1000, "trials": 1, "xmin": 0.0}
    scipy.io.savemat(
        "a.set", {"EEG": fields | {"chanlocs": labels, "event": [], "subject": "Secret"}}
    )
    recording = read_recording("a.set")
    assert (recording.channel_names, recording.sample_rate) == (("Fz", "Cz"), 500)
    np.testing.assert_allclose(1e6 * recording.data, DATA, rtol=1e-6)
    assert "Secret" not in repr(recording)
    DATA.T[:600].tofile("a.fdt")
    with pytest.raises(InputError, match=r"a\.set: "):
        read_recording("a.set")


def test_fif_gives_its_own_types_and_may_be_split():
    data = np.tile(DATA, 200)
    info = mne.create_info(["E1", "BIO001"], 500, ["eeg", "ecg"])
    mne.io.RawArray(data, info, verbose="error").save(
        "a_raw.fif", split_size="2MB", verbose="error"
    )
    recording = read_recording("a_raw.fif")
    assert recording.channel_types == ("eeg", "ecg")
    np.testing.assert_equal(recording.data, data)
    assert companion_files(Path("a_raw.fif")) == [Path("a_raw-1.fif")]


def xdf_stream(number, kind, rate, times, values, description=""):
    def chunk(tag, content):
        return struct.pack("<BIHI", 4, 6 + len(content), tag, number) + content

    header = (
        f"<info><name>s</name><type>{kind}</type><channel_count>1</channel_count>"
        f"<nominal_srate>{rate}</nominal_srate><channel_format>float32</channel_format>"
        f"<desc>{description}</desc></info>"
    )
    samples = [struct.pack("<Bdf", 8, *sample) for sample in zip(times, values, strict=True)]
    return chunk(2, header.encode()) + chunk(
        3, struct.pack("<BI", 4, len(samples)) + b"".join(samples)
    )


def test_xdf_streams_keep_their_rates_starts_and_dropouts():
    kept = np.r_[:400, 450:1000]
    lead = "<channels><channel><label>II</label><unit>microvolts</unit></channel></channels>"
    Path("a.xdf").write_bytes(
        b"XDF:"
        + xdf_stream(1, "ECG", 250, 70 + kept / 250, DATA[0, kept], lead)
        + xdf_stream(2, "PPG", 100, 72 + np.arange(1000) / 100, DATA[1])
        + xdf_stream(3, "Markers", 0, [71, 75], [1, 2])
    )
    ecg, ppg = read_recordings("a.xdf")
    assert (ecg.channel_names, ecg.units, ecg.sample_rate) == (("II",), ("microvolts",), 250)
    np.testing.assert_equal(ecg.data[0], np.where(np.isin(range(1000), kept), DATA[0], np.nan))
    assert (ppg.signal_type, ppg.sample_rate, ppg.metadata["start_seconds"]) == ("ppg", 100, 2)


def test_xdf_entities_are_never_expanded():
    Path("a.xdf").write_bytes(b"XDF:" + xdf_stream(1, '<!ENTITY e "x">', 1, [0], [0]))
    with pytest.raises(InputError, match="entities"):
        read_recording("a.xdf")


@pytest.mark.filterwarnings("default:Due to '_pack_':DeprecationWarning")  # within bioread
def test_acqknowledge_channels_keep_their_own_rates(real_data):
    """No library writes this format, so only a real file can show it."""
    path = real_data / "formats/more/vendors/biopac_compressed.acq"
    parts = read_recordings(path)
    assert [(part.signal_type, part.sample_rate) for part in parts] == [
        ("ecg", 1000),
        ("resp", 3.90625),
        ("eda", 2000),
    ]
    assert parts[0].data[0, 0] == pytest.approx(0.349365)


def write_workbook(**sheets):
    workbook = openpyxl.Workbook()
    for title, rows in sheets.items():
        sheet = workbook.create_sheet(title)
        for row in rows:
            sheet.append(row)
    workbook.save("a.xlsx")
    return "a.xlsx"


def test_a_workbook_gives_the_sheet_that_holds_a_waveform():
    times = [
        datetime.datetime(2024, 3, 1) + datetime.timedelta(seconds=i / 100) for i in range(300)
    ]
    values = (DATA[0, :300].astype(float) / 8).tolist()
    table = [["Resting ECG"], [], ["time", "II (mV)"], *zip(times, values, strict=True)]
    notes = [["Name", "Secret"], ["Age", 51], ["Weight", 80]]
    recording = read_recording(write_workbook(notes=notes, rest=table))
    assert (recording.channel_names, recording.units, recording.sample_rate) == (
        ("II",),
        ("mV",),
        100,
    )
    np.testing.assert_equal(recording.data[0], values)

    with pytest.raises(InputError, match=r"rest, stress.*--key"):
        read_recording(write_workbook(rest=table, stress=table[:103]))
    assert read_recording("a.xlsx", key="stress").n_samples == 100
    with pytest.raises(NoWaveformError):
        read_recording(write_workbook(people=[["id", "age", "sex"], [1, 51, 0], [2, 64, 1]]))
