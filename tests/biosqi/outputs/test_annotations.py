import edfio
import mne
import pyedflib
import wfdb

from biosqi import analyze
from biosqi.outputs.annotations import write_annotations


def test_wfdb_reads_the_annotations_back(result, tmp_path):
    write_annotations([result], tmp_path / "holter.sqi", "wfdb")
    marks = wfdb.read_annotations(tmp_path / "holter.sqi")
    assert marks.sample.tolist() == [0, 0, 5000, 10000, 17500, 21250]
    assert list(marks.subtype) == [0, 0, 1, 0, 2, 0]
    assert (marks.fs, set(marks.symbol), marks.aux_note[4]) == (250, {"~"}, "flat_line II")


def test_edf_readers_read_the_annotations_back(result, tmp_path):
    write_annotations([result], tmp_path / "a.edf", "edf")
    expected = [(20, 20, "BAD_muscle_noise I"), (70, 15, "BAD_flat_line II")]
    with pyedflib.EdfReader(str(tmp_path / "a.edf")) as file:
        assert (list(zip(*file.readAnnotations(), strict=True)), file.getStartdatetime()) == (
            expected,
            result.start_time,
        )
    assert list(map(tuple, edfio.read_edf(tmp_path / "a.edf").annotations)) == expected


def test_mne_reads_the_annotations_back(result, tmp_path):
    write_annotations([result], tmp_path / "a.txt", "mne")
    marks = mne.read_annotations(tmp_path / "a.txt")
    rows = list(zip(marks.onset, marks.duration, marks.description, marks.ch_names, strict=True))
    assert rows == [(20, 20, "BAD_muscle_noise", ("I",)), (70, 15, "BAD_flat_line", ("II",))]


def test_a_recording_with_nothing_to_mask_gives_files_without_intervals(clean, tmp_path):
    results = [analyze(clean(seconds=20))]
    write_annotations(results, tmp_path / "a.edf", "edf")
    write_annotations(results, tmp_path / "a.txt", "mne")
    assert [mark for mark in edfio.read_edf(tmp_path / "a.edf").annotations if mark.text] == []
    assert len(mne.read_annotations(tmp_path / "a.edf")) == 0
    assert len(mne.read_annotations(tmp_path / "a.txt")) == 0
