import json
from pathlib import Path

import edfio
import numpy as np
import pandas as pd
import pytest

from biocore.simulation import add_artifact
from biosqi import analyze, load_results, read_recording, score_files

TRICK = "=1+1<img src=x onerror=alert(1)></script>\x1b[2J"


@pytest.fixture
def record(here, holter, write_wfdb):
    return write_wfdb(
        "in/holter", holter.data, 250, holter.channel_names, extra="22:00:00\n# name: Secret"
    )


@pytest.fixture
def night(here, clean):
    signals = [
        edfio.EdfSignal(clean("eeg", rate=100).data[0], 100, label="EEG Cz"),
        edfio.EdfSignal(clean("resp", rate=10).data[0], 10, label="Thor"),
        edfio.EdfSignal(clean("ppg", rate=100).data[0], 100, label="Aux"),
        edfio.EdfSignal(np.arange(60.0), 1, label="Temp"),
        edfio.EdfSignal(np.arange(60.0), 1, label="Pleth"),
    ]
    edfio.Edf(signals, patient=edfio.Patient(name="Secret")).write("night.edf")


def test_score_writes_the_tables_of_the_library(run, record):
    result = analyze(read_recording(record))
    assert "flat_line 12.5%" in run("biosqi score in/holter.hea -o out/a.csv --indicators").out
    written, expected = (
        x.fillna({"cause": ""})
        for x in (pd.read_csv("out/a.csv"), result.to_frame(indicators=True))
    )
    pd.testing.assert_frame_equal(written, expected, check_dtype=False)
    run("biosqi score in -o a.parquet")
    pd.testing.assert_frame_equal(
        pd.read_parquet("a.parquet"), score_files("in")[0], check_dtype=False
    )
    run("biosqi score in -o a.json")
    assert load_results("a.json") == (result,)
    assert json.loads(run("biosqi score in --json").out) == json.loads(Path("a.json").read_text())


def test_options_reach_the_analysis(run, holter):
    np.save("a.npy", holter.data.T)
    reading = "-r 250 -t ECG --channel-axis 1"
    run(f"biosqi score a.npy {reading} --window 8 --step 8 --threshold 0.7 -o a.json")
    (result,) = load_results("a.json")
    assert (
        result.signal_type,
        result.window_seconds,
        result.threshold,
        result.channel_scores.shape,
    ) == (
        "ecg",
        8,
        0.7,
        (15, 2),
    )


def test_a_mixed_recording_says_what_was_generic_or_skipped(run, night):
    ran = run("biosqi score night.edf --summary s.csv")
    table = pd.read_csv("s.csv").set_index("channel")
    assert table.signal_type.to_dict() == {
        "EEG Cz": "eeg",
        "Thor": "resp",
        "Aux": "generic",
        "Temp": "aux",
        "Pleth": "ppg",
    }
    assert table.usable_share.dropna()[["EEG Cz", "Thor", "Aux"]].tolist() == [1, 1, 1]
    assert "taken as generic" in ran.out
    assert "skipped" in ran.out
    assert ran.err == ""


def test_info(run, record):
    lines = run("biosqi info", record).out.splitlines()
    assert "22:00:00" in lines[0]
    assert lines[2].split() == ["I", "ecg", "250.000", "mV", "30000", "120.000", "0", "0.000"]


def test_a_broken_file_is_reported_and_the_others_finish(run, record):
    Path("in/broken.edf").write_text("no")
    assert "broken.edf" in run("biosqi score in -o a.csv --summary s.csv", status=1).err
    assert pd.read_csv("s.csv").note.str.startswith("failed", na=False).tolist() == [
        True,
        False,
        False,
    ]
    assert len(pd.read_csv("a.csv")) == 46


def test_min_usable_sets_the_exit_status(run, record):
    run("biosqi score in --min-usable 0.8")
    assert "1 of 2 channels" in run("biosqi score in --min-usable 0.85", status=1).err


def test_an_earlier_output_in_the_folder_is_not_read_as_a_recording(run, record):
    for _ in range(2):
        run("biosqi score in -o in/scores.csv --summary in/summary.parquet")
    assert len(pd.read_csv("in/scores.csv")) == 46


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("score nowhere.csv -o a.csv", "nowhere.csv"),
        ("score in -o a.xlsx", ".csv"),
        ("score in --threshold 2 -o a.csv", "threshold"),
        ("score in --window 0", "--window"),
        ("score in -t ekg2", "ecg, ppg"),
        ("score in/holter -r 100 -o a.json", "its header says 250"),
        ("score in --model in/holter.hea", "not a biosqi model"),
        ("score in --jobs 0", "--jobs"),
        ("score in --nonsense", "--nonsense"),
        ("score in --resume", "--output"),
        ("score x.csv -r 100 -o x.csv", "overwrite an input"),
        ("segments in -o in/holter.dat --format wfdb --force", "overwrite an input"),
        ("segments in -o other.dat --format wfdb", "annotator"),
        ("mask x.csv -o m.npy", "--sample-rate"),
        ("report in -o a.pdf", ".html"),
        ("fit x.csv -o m.json", "label"),
    ],
)
def test_bad_input_gets_one_line(refused, record, line, cause):
    Path("x.csv").write_text("ecg\n1\n3\n2\n")
    assert cause in refused(f"biosqi {line}")


def test_masks(run, refused, record, night):
    mask = analyze(read_recording(record)).sample_mask()
    for suffix in ("npy", "npz", "csv"):
        run(f"biosqi mask in -o m.{suffix}")
    np.testing.assert_equal(np.load("m.npy"), mask)
    np.testing.assert_equal(dict(np.load("m.npz")), {"I": mask[0], "II": mask[1]})
    np.testing.assert_equal(pd.read_csv("m.csv").to_numpy().T, mask)
    run("biosqi mask in night.edf -o all.npz")
    assert np.load("all.npz")["night.edf/Thor"].shape == (600,)
    assert ".npz" in refused("biosqi mask night.edf -o night.npy")


def test_segments(run, record):
    assert "muscle_noise" in run("biosqi segments in").out
    run("biosqi segments in --pad 2 -o s.csv")
    noise, flat = pd.read_csv("s.csv").query("not usable").start_time
    assert "22:00:17.700" <= noise <= "22:00:18.000"
    assert flat == "22:01:08.000"
    for name in ("holter.sqi", "holter.edf", "holter.txt"):
        run("biosqi segments in -o", name)
        assert b"flat_line" in Path(name).read_bytes()
    assert "II" in run("biosqi segments in --best-channel").out


def test_names_stay_text_everywhere(run, holter, open_page):
    np.savez("<b>.npz", data=holter.data[:1], fs=250, channel_names=[TRICK])
    assert "\x1b" not in run("biosqi score <b>.npz -o a.csv").out + run("biosqi info <b>.npz").out
    assert pd.read_csv("a.csv").channel[0] == f"'{TRICK}"
    run("biosqi report <b>.npz -o r.html")
    page = open_page("r.html")
    assert page.locator("img").count() == 0
    assert page.locator("h2").inner_text() == "<b>.npz"
    assert "<img src=x" in page.locator(".name").text_content()


def test_the_report_draws_offline(run, record, night, open_page):
    run("biosqi report in night.edf -o r.html")
    assert "Secret" not in Path("r.html").read_text(encoding="utf-8")
    page = open_page("r.html")
    assert page.locator(".lane").count() == 6
    assert "flat line 0:00:15 (12.5%)" in page.inner_text("body")


def test_a_report_of_24_hours_stays_small(run, clean, write_wfdb):
    pulse = add_artifact(clean("ppg", 60, 25).data[0], 25, "motion", start=10, stop=30)
    run(
        "biosqi report -o r.html",
        write_wfdb("day", np.tile(pulse, (2, 1440)), 25, ["PPG 1", "PPG 2"], unit=""),
    )
    assert Path("r.html").stat().st_size < 15e6


def test_demo_finds_the_damage_that_it_added(run):
    table = run("biosqi demo").out.split("leading causes")[1]
    assert all(
        cause in table
        for cause in (
            "muscle_noise",
            "flat_line",
            "line_noise",
            "motion",
            "missing_data",
            "eye_movement",
        )
    )
    assert Path("biosqi-demo.html").exists()


@pytest.mark.parametrize(
    "path",
    ["mitdb", "bidmc", "eegmat", "formats/edf/short_psg.edf", "formats/wfdb/mixedsignals.hea"],
)
def test_every_command_works_on_real_recordings(run, real_data, path):
    run("biosqi score --summary s.csv", real_data / path)
    assert pd.read_csv("s.csv").usable_share.mean() > 0.6
    for line in ("mask -o m.npz", "segments -o seg.csv", "report -o r.html"):
        run(f"biosqi {line}", real_data / path)
    assert Path("r.html").stat().st_size < 15e6
