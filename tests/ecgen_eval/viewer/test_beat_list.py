import numpy as np
import pytest
import wfdb

from ecgen_eval.viewer.beat_list import BeatList


@pytest.mark.parametrize("fs", [360, 1000, 128.5])
@pytest.mark.parametrize("samples", [[], [0, 1023, 2047, 70_000, 70_001, 1_300_000_000]])
def test_wfdb_reads_the_saved_beats(tmp_path, fs, samples):
    classes = np.arange(len(samples)) % 5
    BeatList(np.array(samples, int), classes, classes).save(tmp_path / "a.beats", fs)
    marks = wfdb.read_annotations(tmp_path / "a.beats")
    assert marks.sample.tolist() == samples
    assert "".join(marks.symbol) == "NSVFQN"[: len(samples)]
    assert marks.fs == fs
