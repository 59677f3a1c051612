from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import wfdb

from biocore.leads import STANDARD_LEADS
from biocore.simulation import simulate_ecg
from ecgen_eval import extract_features, extract_files, load_ecg


@pytest.fixture
def folder(here, ecg, write_wfdb):
    write_wfdb("in/a/one", ecg.recording.data, 500, STANDARD_LEADS, extra="\n# name: Secret")
    write_wfdb(
        "in/b/two", simulate_ecg(20, 250, leads=["II"], heart_rate=50).recording.data, 250, ["MLII"]
    )


@pytest.mark.parametrize(
    ("suffix", "read"), [("csv", pd.read_csv), ("parquet", pd.read_parquet), ("json", pd.read_json)]
)
def test_features_of_a_folder_of_mixed_rates_and_lengths(run, folder, suffix, read):
    run(f"ecgen-eval features in -o out/f.{suffix} --beats out/b.{suffix}")
    table, beats = read(f"out/f.{suffix}"), read(f"out/b.{suffix}")
    assert table[["file", "record", "n_usable_leads"]].to_numpy().tolist() == [
        ["in/a/one.hea", "one", 12],
        ["in/b/two.hea", "two", 1],
    ]
    assert table.hr_bpm.tolist() == pytest.approx([70, 50], abs=1)
    assert table.qt_interval_ms.tolist() == pytest.approx(
        extract_files("in").qt_interval_ms.tolist()
    )
    assert table.qt_interval_ms[0] == pytest.approx(
        extract_features(load_ecg("in/a"))[1].qt_interval_ms[0]
    )
    assert beats.groupby("record").size().tolist() == (table.n_beats * [12, 1]).tolist()


def test_options_reach_the_extractor(run, ecg):
    np.save("a.npy", np.stack([1000 * ecg.recording.data[:2].T] * 5))
    run("ecgen-eval features a.npy --fs 500 -o f.csv")
    assert "--unit" in pd.read_csv("f.csv").reason[0]
    run(
        "ecgen-eval features a.npy --fs 500 --unit uV --lead-names I,II --lead i "
        "-F hr_bpm -F amplitude --max-samples 3 -o f.csv"
    )
    table = pd.read_csv("f.csv")
    assert (len(table), list(table)[3:6]) == (3, ["hr_bpm", "st_deviation_mv", "t_amplitude_mv"])
    assert table.t_amplitude_mv[0] == pytest.approx(0.23, abs=0.02)
    methods = "--rpeak-method scipy --delineation-method dwt"
    assert "a[0]" in run(f"ecgen-eval features a.npy --fs 500 {methods} --max-samples 1").out


def test_a_broken_file_gets_a_row_with_the_reason(run, folder):
    Path("in/a/zero.edf").write_text("no")
    assert "zero.edf" in run("ecgen-eval features in -o f.csv", status=1).err
    assert pd.read_csv("f.csv").reason.str.startswith("not read", na=False).tolist() == [
        False,
        True,
        False,
    ]


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("features nowhere -o f.csv", "nowhere"),
        ("features in -F qt -o f.csv", "unknown feature"),
        ("features in --backend best", "native, hybrid"),
        ("features in --rpeak-method typo", "typo"),
        ("features in/a --lead V9 -o f.csv", "V9"),
        ("features in --unit mmHg", "--unit"),
        ("features in -o f.xlsx", ".csv"),
        ("features x.npy -o f.csv", "--fs"),
        ("plot in/a/one -o p.jpg", ".png"),
        ("plot in/a/one --start 99 -o p.png", "10 s"),
        ("validate in", "--annotator"),
        ("compare in/a", "SYNTHETIC"),
        ("compare in/a x.npy --fs 500", "--lead-names"),
    ],
)
def test_bad_input_gets_one_line(refused, folder, line, cause):
    np.save("x.npy", np.ones((2, 3, 5000)))
    assert cause in refused(f"ecgen-eval {line}")


def test_list_features(run):
    listing = run("ecgen-eval list-features").out
    assert all(name in listing for name in ("hrv_rmssd_ms", "qtc_hodges_ms", "native"))


def test_fiducials_are_wfdb_annotations_that_validate_reads(run, folder, ecg):
    run("ecgen-eval features in --annotations in")
    marks = wfdb.read_annotations("in/a/one.wave")
    assert "(p)(N)(t)" * 9 in "".join(marks.symbol)
    np.testing.assert_allclose(marks.sample[np.array(marks.symbol) == "N"], ecg.rpeaks, atol=1)
    run("ecgen-eval validate in --annotator wave -o v.csv")
    table = pd.read_csv("v.csv")
    assert set(table.f1_percent) == {100}
    assert table.mae_ms.max() < 2  # the marks are whole samples


def test_annotations_mirror_the_folder_that_was_given(run, ecg, write_wfdb):
    write_wfdb("in/only/one", ecg.recording.data, 500, STANDARD_LEADS)
    run("ecgen-eval features in --annotations out")
    assert Path("out/only/one.wave").exists()


def test_validate_counts_missed_and_false_beats(run, folder, ecg):
    samples = np.sort([*np.delete(ecg.rpeaks, [3, 4]), ecg.rpeaks[7] + 200]) + 5
    wfdb.write_annotations(
        "in/a/one.atr", wfdb.Annotation("one", "atr", samples, symbol=["N"] * len(samples))
    )
    run("ecgen-eval validate in --backend scipy -o v.csv")
    row = pd.read_csv("v.csv").iloc[0]
    assert (row.point, row.marked, row.missed, row.false) == ("Beats", len(samples), 1, 2)
    assert row.mean_ms == pytest.approx(-10, abs=2)
