"""What every command of both tools promises: about users' files, warnings and exit statuses."""

import os
from pathlib import Path

import edfio
import numpy as np
import pandas as pd
import pytest

from biocore.output.lock import locked
from biocore.simulation import simulate_ecg
from biosqi import load_default_model

WRITERS = [
    "biosqi score in -o out.csv",
    "biosqi score in --indicators -o out.parquet",
    "biosqi score in -o out.json",
    "biosqi score in --summary out.json",
    "biosqi segments in -o out.tsv",
    "biosqi segments in --best-channel -o out.csv",
    "biosqi segments in -o out.sqi",
    "biosqi segments in -o out.edf",
    "biosqi segments in -o out.txt",
    "biosqi mask in -o out.npy",
    "biosqi mask in -o out.npz",
    "biosqi mask in -o out.csv",
    "biosqi mask in -o out.json",
    "biosqi mask in -o out.parquet",
    "biosqi report in -o out.html",
    "ecgen-eval features in -o out.csv",
    "ecgen-eval features in --beats out.parquet",
    "ecgen-eval rhythm in -o out.csv",
    "ecgen-eval rhythm in -o out.html",
    "ecgen-eval rhythm in -o out.rhythm",
    "ecgen-eval rhythm in --beats out.tsv",
    "ecgen-eval rhythm in --episodes out.csv",
    "ecgen-eval rhythm in --trends out.json",
    "ecgen-eval plot in/a -o out.png",
    "ecgen-eval plot in/a -o out.svg",
    "ecgen-eval plot in/a -o out.pdf",
    "ecgen-eval compare in in --paired -o out.csv",
    "ecgen-eval compare in in --paired --json out.json",
]


@pytest.fixture(scope="module")
def lead():
    return simulate_ecg(20, 250, leads=["II"], heart_rate=70).recording.data


@pytest.fixture
def record(here, lead, write_wfdb):
    with_a_gap = np.where(np.arange(5000) < 4000, lead, np.nan)
    return write_wfdb("in/a", with_a_gap, 250, ["II"])


@pytest.mark.parametrize("line", WRITERS)
def test_only_its_own_output_is_replaced_without_force(run, refused, record, line):
    output = Path(line.split()[-1])
    output.write_text("file,start,stop,label\na,0,10,usable\n")
    assert "--force" in refused(line)
    assert output.read_text().endswith("usable\n")
    run(line, "--force")
    run(line)
    with locked(output):
        assert "another job" in refused(line)


def test_a_table_in_the_input_folder_is_listed_and_protected(run, refused, record):
    Path("in/labels.csv").write_text("file,start,stop,label\na,0,10,usable\n")
    assert "--force" in refused("biosqi score in -o in/labels.csv")
    assert "describes the data set): in/labels.csv" in run("biosqi mask in -o m.npy").err
    assert "in/labels.csv" in run("ecgen-eval compare in in --paired").err


def test_no_output_is_taken_for_a_recording(run, record):
    for k, line in enumerate(WRITERS):
        run(line.replace("out.", f"in/{k}."))
    ran = run("biosqi score in --summary s.csv")
    assert pd.read_csv("s.csv").file.tolist() == ["in/a.hea"]
    assert all(f"in/{k}." in ran.err for k in range(len(WRITERS)))


def test_other_options_may_replace_an_output_but_not_the_users_additions(run, refused, record):
    for first, second in [
        ("biosqi score in -o a.csv --indicators", "biosqi score in -o a.csv"),
        ("ecgen-eval features in -o b.csv", "ecgen-eval features in -o b.csv -F hr_bpm"),
    ]:
        run(first)
        run(second)
        name = second.split()[4]
        pd.read_csv(name).assign(label=1).to_csv(name, index=False)
        assert "'label'" in refused(first)
    assert "window scores" in refused("biosqi segments in -o a.csv")


@pytest.mark.parametrize(
    "line",
    [
        "biosqi score in --model model.json -o model.json",
        "biosqi mask in --model model.json -o link.json",
        "biosqi score sub-1_physio.tsv -o sub-1_physio.json",
        "ecgen-eval compare in sub-1_physio.tsv --json sub-1_physio.json",
        "biosqi segments *.tsv -o sub-1_physio.tsv",
        "ecgen-eval features sub-1_physio.tsv --beats sub-1_physio.json",
    ],
)
def test_an_input_is_not_written_even_with_force(refused, record, lead, line):
    load_default_model("ecg").save("model.json")
    Path("link.json").symlink_to("model.json")
    np.savetxt("sub-1_physio.tsv", lead[0])
    Path("sub-1_physio.json").write_text('{"SamplingFrequency": 250, "Columns": ["ecg"]}')
    assert "overwrite an input" in refused(line, "--force")


def test_reference_annotations_are_not_taken_for_ours(refused, record):
    import wfdb

    beats = wfdb.Annotation("a", "atr", np.array([5, 90]), symbol=["N", "V"], fs=250)
    wfdb.write_annotations("in/a.atr", beats)
    assert "--force" in refused("biosqi segments in --format wfdb -o in/a.atr")
    edfio.Edf([], annotations=[edfio.EdfAnnotation(0, 30, "Sleep stage W")]).write("stages.edf")
    assert "--force" in refused("biosqi segments in -o stages.edf")


def test_namesakes_get_their_own_wave_files(run, refused, record, lead):
    np.savez("in/p1.npz", data=lead, fs=250)
    np.savetxt("in/p1.csv", lead[0])
    for _ in range(2):
        run("ecgen-eval features in --fs 250 --annotations out")
    assert {path.name for path in Path("out").iterdir()} == {"a.wave", "p1.csv.wave", "p1.npz.wave"}
    Path("out/a.wave").write_text("my own notes")
    assert "--force" in refused("ecgen-eval features in --fs 250 --annotations out")


def test_a_rate_for_a_folder_only_fills_in(run, record, lead):
    np.savez("in/b.npz", data=lead, fs=250, channel_names=["II"])
    np.save("in/c.npy", lead[:, ::2])
    run("ecgen-eval features in --fs 125 -o f.csv")
    assert pd.read_csv("f.csv").hr_bpm.tolist() == pytest.approx([70] * 3, abs=2)
    run("biosqi score in -r 125 --summary s.csv")
    assert pd.read_csv("s.csv").sample_rate.tolist() == [250, 250, 125]
    assert "250" in run("biosqi score in/b.npz -r 125 --summary s.csv").err
    assert pd.read_csv("s.csv").sample_rate.tolist() == [125]


@pytest.mark.parametrize("suffix", ["csv", "parquet"])
@pytest.mark.parametrize("line", ["biosqi score in --summary", "ecgen-eval features in -o"])
def test_an_odd_file_is_a_row_and_the_others_finish(run, record, lead, line, suffix):
    np.savez(os.fsdecode(b"in/caf\xe9.npz"), data=lead, fs=250, channel_names=["II"])
    np.savez("in/fast.npz", data=lead, fs=1e12)
    np.savez("in/slow.npz", data=lead, fs=0.001)
    ran = run(line, f"out.{suffix}", status=1)
    table = getattr(pd, f"read_{suffix}")(f"out.{suffix}")
    assert table.file.tolist() == ["in/a.hea", r"in/caf\xe9.npz", "in/fast.npz", "in/slow.npz"]
    assert "2 of 4 files failed" in ran.err


@pytest.mark.parametrize(
    "line",
    [
        "biosqi score cut.edf",
        "biosqi info cut.edf",
        "biosqi segments cut.edf",
        "biosqi segments cut.edf -o s.txt",
        "biosqi mask cut.edf -o m.npy",
        "biosqi report cut.edf",
        "ecgen-eval features cut.edf",
        "ecgen-eval rhythm cut.edf",
        "ecgen-eval plot cut.edf -o p.png",
        "ecgen-eval compare cut.edf cut.edf --paired",
    ],
)
def test_a_readers_warning_is_passed_on(run, lead, line):
    whole = edfio.Edf([edfio.EdfSignal(lead[0], 250, label="II", physical_dimension="mV")])
    Path("cut.edf").write_bytes(whole.to_bytes()[:-4100])
    assert run(line).err.startswith("warning: cut.edf: ")


def test_a_steady_aux_channel_fails_no_check(run, lead):
    data = np.vstack([lead, np.full(5000, 97.0), np.full(5000, np.nan)])
    np.savez("a.npz", data=data, fs=250, channel_names=["II", "SpO2", "Temp"])
    assert "flat_line" not in run("biosqi score a.npz --min-usable 0.9").out


@pytest.mark.parametrize("broken", ["biosqi.cohort.open_recordings", "biosqi.cohort.summary_frame"])
def test_a_bug_is_not_dressed_as_bad_input(run, record, monkeypatch, broken):
    monkeypatch.setattr(broken, lambda *args, **options: int("x"))
    ran = run("biosqi score in", status=3)
    assert "bug of ours" in ran.err
    assert "Traceback" not in ran.err
    assert "Traceback" in run("biosqi score in --debug", status=3).err
    assert "Traceback" in run("biosqi --debug score in", status=3).err


def test_a_refused_command_spares_the_checkpoint(run, refused, record, monkeypatch):
    monkeypatch.setattr("biocore.jobs.tasks._MOST_FILES", 1)
    Path("in/b.hea").write_text(record.read_text())
    with monkeypatch.context() as interrupted:
        interrupted.setattr("biocore.jobs.checkpoint.Checkpoint.remove", lambda self: None)
        run("ecgen-eval features in -o f.csv --annotations waves")
    kept = {path: path.read_bytes() for path in Path("f.csv.partial").iterdir()}
    refused("ecgen-eval features in -o f.csv --beats b.xlsx")
    refused("ecgen-eval features in -o f.csv --jobs 0")
    run("ecgen-eval features in -o f.csv --lead V9", status=2)
    assert {path: path.read_bytes() for path in Path("f.csv.partial").iterdir()} == kept

    Path("waves/b.wave").unlink()
    untouched = Path("waves/a.wave").stat().st_mtime_ns
    run("ecgen-eval features in -o f.csv --annotations waves --resume")
    assert Path("waves/b.wave").exists()
    assert Path("waves/a.wave").stat().st_mtime_ns == untouched
