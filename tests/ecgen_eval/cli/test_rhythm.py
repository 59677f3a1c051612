from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import wfdb

from biocore.simulation import simulate_ecg
from ecgen_eval import analyze_rhythm


@pytest.fixture
def folder(here, write_wfdb):
    """Fibrillation with a clock, a broken file, and two sinus recordings in one array."""
    fibrillation = simulate_ecg(60, 250, leads=["II"], rhythm="af", heart_rate=100).recording
    write_wfdb("in/af", fibrillation.data, 250, ["II"], extra="22:00:00")
    Path("in/broken.edf").write_text("no")
    sinus = [simulate_ecg(20, 250, leads=["II"], seed=seed).recording.data for seed in (1, 2)]
    np.savez("in/set.npz", data=np.stack(sinus), fs=250)


@pytest.mark.parametrize("suffix", ["csv", "parquet"])
def test_the_tables_are_those_of_the_library(run, folder, suffix):
    line = "ecgen-eval rhythm in -o s.X --beats b.X --episodes e.X --trends t.X --trend-seconds 20"
    assert "atrial_fibrillation 1" in run(line.replace("X", suffix), status=1).out
    read = getattr(pd, f"read_{suffix}")
    summary, beats, episodes, trends = (read(f"{name}.{suffix}") for name in "sbet")
    assert summary.record.tolist() == ["af", "broken", "set[0]", "set[1]"]
    assert summary.reason[1].startswith("not read")
    assert summary.loc[1, ["duration_seconds", "prevailing_rhythm"]].isna().all()
    assert beats.groupby("sample_idx").size().to_dict() == summary.n_beats.drop(1).to_dict()
    expected = analyze_rhythm("in/af.hea").beats
    assert beats[beats.record == "af"].r_sample.tolist() == expected.r_sample.tolist()
    assert episodes.kind.tolist() == ["atrial_fibrillation"]
    assert trends.start_time.dropna().tolist() == ["22:00:00.000", "22:00:20.000", "22:00:40.000"]


def test_the_report_names_a_file_that_failed(run, folder):
    run("ecgen-eval rhythm in -o r.html", status=1)
    page = Path("r.html").read_text(encoding="utf-8")
    assert all(words in page for words in ("set[1]", "broken", "not read", "trial fibrillation"))


def test_annotations_of_one_recording_or_of_many(run, refused, folder):
    run("ecgen-eval rhythm in/af -o af.atr")
    assert any(note.startswith("(AFIB") for note in wfdb.read_annotations("af.atr").aux_note)
    assert "--annotations" in refused("ecgen-eval rhythm in -o all.atr")
    assert "--annotations" in refused("ecgen-eval rhythm in/set.npz -o all.atr")
    run("ecgen-eval rhythm in --annotations out", status=1)
    assert {path.name for path in Path("out").iterdir()} == {"af.ann", "set[0].ann", "set[1].ann"}


def test_reference_annotations_are_not_replaced(refused, folder):
    beats = wfdb.Annotation("af", "atr", np.array([5, 90]), symbol=["N", "V"], fs=250)
    wfdb.write_annotations("in/af.atr", beats)
    assert "--force" in refused("ecgen-eval rhythm in/af -o in/af.atr")
