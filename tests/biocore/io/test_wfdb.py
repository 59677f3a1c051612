import sys
from pathlib import Path

import numpy as np
import pytest
import wfdb

from biocore import (
    OptionalDependencyError,
    RecordingWarning,
    read_recording,
    read_recordings,
    read_wfdb,
)
from biocore.io.formats import companion_files

pytestmark = pytest.mark.usefixtures("here")
DATA = np.random.default_rng(0).integers(-900, 900, (2, 1000)) / 1000


@pytest.mark.parametrize("name", ["r.hea", "r.dat", "r"])
def test_wfdb_by_any_of_its_names(facts, write_wfdb, name):
    write_wfdb("r", DATA, 360, ["MLII", "V5"])
    recording = read_wfdb(name)
    assert facts(recording) == (["MLII", "V5"], "ecg", 360, ["mV", "mV"])
    assert recording.metadata["units"] == ["mV", "mV"]
    np.testing.assert_allclose(recording.data, DATA)


def test_wfdb_units_are_not_invented_and_a_mix_of_types_is_generic(facts, write_wfdb):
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


def test_a_truncated_wfdb_record_is_refused(write_wfdb):
    write_wfdb("r", DATA, 360, "ab")
    Path("r.dat").write_bytes(Path("r.dat").read_bytes()[:400])
    with pytest.raises(ValueError, match="100 of the 1000 frames"):
        read_wfdb("r")


def write_packed(name):
    wfdb.wrsamp(
        name,
        360,
        ["mV"] * 2,
        ["I", "II"],
        DATA.T,
        fmt=["212"] * 2,
        adc_gain=[1000] * 2,
        baseline=[0, 0],
    )
    return Path(f"{name}.hea")


@pytest.mark.parametrize(
    "change",
    [
        lambda text: "\ufeff" + text,
        lambda text: text.replace("r 2 360 1000", "r 2 360 0"),
        lambda text: text.replace("r 2", "medians/r 2").replace("r.dat", "medians/r.dat"),
    ],
    ids=["byte-order mark", "length of 0", "folder"],
)
def test_slips_in_the_header_change_nothing(change):
    header = write_packed("r")
    header.write_text(change(header.read_text()), encoding="utf-8")
    np.testing.assert_allclose(read_wfdb("r").data, DATA)
    np.testing.assert_allclose(read_wfdb("r", start=1, stop=2).data, DATA[:, 360:720])
    assert companion_files(header) == [Path("r.dat")]


def test_a_header_in_windows_1252(write_wfdb):
    header = write_wfdb("r", DATA, 360, "ab")
    header.write_bytes((header.read_text().replace("mV", "µV") + "# Müller\n").encode("cp1252"))
    assert read_wfdb("r").units == ("µV", "µV")


def test_segments_in_different_units_come_out_in_one(write_wfdb):
    write_wfdb("s1", DATA, 100, ["II", "V"], unit="mV")
    write_wfdb("s2", DATA, 100, ["II", "V"], unit="uV")
    Path("r.hea").write_text("r/2 2 100 2000\ns1 1000\ns2 1000\n")
    recording = read_wfdb("r")
    assert recording.units == ("mV", "mV")
    np.testing.assert_allclose(recording.data, np.hstack([DATA, DATA / 1000]))
    assert [file.name for file in companion_files(Path("r.hea"))] == [
        "s1.hea",
        "s2.hea",
        "s1.dat",
        "s2.dat",
    ]


def test_segments_may_hold_any_of_the_signals_and_leave_gaps(write_wfdb):
    write_wfdb("s1", DATA, 100, ["V", "II"])
    write_wfdb("s2", DATA[:1], 100, ["II"])
    Path("layout.hea").write_text("layout 2 100 0\n~ 0 1/mV 16 0 0 0 0 II\n~ 0 1/mV 16 0 0 0 0 V\n")
    Path("r.hea").write_text("r/4 2 100 2050\nlayout 0\ns1 1000\n~ 50\ns2 1000\n")
    lead_ii = np.r_[DATA[1], [np.nan] * 50, DATA[0]]
    lead_v = np.r_[DATA[0], [np.nan] * 1050]
    np.testing.assert_allclose(read_wfdb("r").data, [lead_ii, lead_v])
    np.testing.assert_allclose(read_wfdb("r", start=9, stop=11).data[0], lead_ii[900:1100])


def test_segments_in_units_of_different_kinds_are_not_passed_off_as_one(write_wfdb):
    write_wfdb("s1", DATA[:1], 100, ["ABP"], unit="mmHg")
    write_wfdb("s2", DATA[:1], 100, ["ABP"], unit="kPa")
    Path("r.hea").write_text("r/2 1 100 2000\ns1 1000\ns2 1000\n")
    with pytest.warns(RecordingWarning, match="kPa and mmHg"):
        assert read_wfdb("r").units == ("mixed",)


def test_flac_names_its_missing_extra(monkeypatch):
    Path("r.hea").write_text("r 1 100 10\nr.dat 516 1/mV 16 0 0 0 0 II\n")
    Path("r.dat").write_bytes(b"fLaC")
    monkeypatch.setitem(sys.modules, "soundfile", None)
    with pytest.raises(OptionalDependencyError, match="pip install soundfile"):
        read_wfdb("r")
