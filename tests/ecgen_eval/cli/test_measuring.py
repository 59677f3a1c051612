from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import wfdb

from biocore.simulation import simulate_ecg


@pytest.fixture
def folder(here, write_wfdb):
    for name in "ab":
        write_wfdb(f"in/{name}", simulate_ecg(20, 250, leads=["II"]).recording.data, 250, ["II"])
        mark_beats(name, 5)


def mark_beats(name, count):
    beats = wfdb.Annotation(name, "atr", 250 * np.arange(1, count + 1), symbol=["N"] * count)
    wfdb.write_annotations(f"in/{name}.atr", beats)


@pytest.mark.parametrize("command", ["features", "rhythm"])
def test_a_mask_is_left_out_and_never_overwritten(run, refused, folder, command):
    Path("m.csv").write_text(
        "file,channel,start_seconds,stop_seconds,usable\n"
        "in/a.hea,II,0,8,False\nin/a.hea,II,8,20,True\nin/b.hea,II,0,20,True\n"
    )
    run(f"ecgen-eval {command} in --mask m.csv -o out.csv")
    assert pd.read_csv("out.csv").analysed_seconds.tolist() == pytest.approx([12, 20], abs=1)
    assert "an input" in refused(f"ecgen-eval {command} in --mask m.csv -o m.csv --force")


def test_resume_notices_corrected_annotations(run, folder, monkeypatch):
    monkeypatch.setattr("biocore.jobs.tasks._MOST_FILES", 1)
    monkeypatch.setattr("biocore.jobs.checkpoint.Checkpoint.remove", lambda self: None)
    line = "ecgen-eval features in --from-annotations atr -o f.csv --resume"
    run(line)
    mark_beats("b", 9)
    run(line)
    assert pd.read_csv("f.csv").n_beats.tolist() == [5, 9]


def test_annotations_that_are_read_are_not_written(run, refused, folder):
    run("ecgen-eval features in --annotations in")
    assert "an input" in refused("ecgen-eval features in --annotations in --from-annotations wave")
    line = "ecgen-eval rhythm in/a --from-annotations atr -o in/a.atr --force"
    assert "an input" in refused(line)


def test_species_reaches_the_measurement(run, refused):
    np.save("mouse.npy", simulate_ecg(40, 250, leads=["II"]).recording.data)
    run("ecgen-eval features mouse.npy --fs 2000 --species mouse -o f.csv")
    assert pd.read_csv("f.csv").hr_bpm[0] == pytest.approx(8 * 70, rel=0.03)
    assert "rabbit" in refused("ecgen-eval rhythm mouse.npy --fs 2000 --species cat")
