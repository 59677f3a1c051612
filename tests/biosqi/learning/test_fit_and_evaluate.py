from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from biocore.output import write_table
from biocore.simulation import add_artifact
from biosqi import FusionModel, analyze
from biosqi.learning.labels import read_labels

LABEL_COLUMNS = ["file", "channel", "start", "stop", "label"]


@pytest.fixture(autouse=True)
def few_resamples(monkeypatch):
    monkeypatch.setattr("biosqi.learning.evaluation._RESAMPLES", 40)


@pytest.fixture
def labels(here, clean, write_wfdb):
    """A strict judge, for whom slight muscle noise is already too much."""
    rows = ["file,channel,start,stop,label,subject"]
    for seed in range(6):
        lead = add_artifact(
            clean(seconds=120, variety=0.5, seed=seed).data[0],
            250,
            "muscle_noise",
            strength=0.5,
            start=60,
        )
        write_wfdb(f"r{seed}", [lead], 250, ["II"])
        rows += [f"r{seed}.hea,II,0,60,usable,{seed // 2}", f"r{seed},ii,60,120,0,{seed // 2}"]
    Path("labels.csv").write_text("\n".join(rows))


def test_a_model_fitted_to_labelled_intervals_follows_them(run, labels):
    report = run("biosqi fit labels.csv -o m.json").out
    assert all(
        words in report for words in ("3 folds by subject", "AUC", "Brier", "suggested threshold")
    )
    run("biosqi evaluate labels.csv -o default.csv")
    run("biosqi evaluate labels.csv --model m.json -o own.csv --plot p.svg")
    default, own = (
        pd.read_csv(name, index_col="figure").loc["balanced_accuracy"]
        for name in ("default.csv", "own.csv")
    )
    assert default.value < 0.9 < own.value
    assert own.low <= own.value <= own.high
    assert "<circle" in Path("p.svg").read_text()
    assert "12 intervals, 6 of them usable" in run("biosqi evaluate labels.csv --by-interval").out


def test_a_model_can_be_fitted_to_exported_qualities(run, labels):
    run("biosqi score *.hea --indicators -o q.csv")
    table = pd.read_csv("q.csv")
    table.assign(label=table.stop_seconds <= 60).to_csv("q.csv", sep=";", decimal=",", index=False)
    run("biosqi fit q.csv -o m.json")
    assert FusionModel.load("m.json").provenance["out_of_fold"]["auc"] > 0.9


def test_labels_of_a_second_move_the_mask(run, clean, write_wfdb):
    rows = ["file,start,stop,label"]
    for seed in range(5):
        lead = clean(variety=0.5, seed=seed).data[0]
        for start in range(4 + seed, 55, 7):
            lead = add_artifact(
                lead, 250, "muscle_noise", strength=0.6, start=start, stop=start + 1
            )
            rows.append(f"r{seed},{start},{start + 1},unusable")
            rows.append(f"r{seed},{start + 2},{start + 5},usable")
        write_wfdb(f"r{seed}", [lead], 250, ["II"])
    Path("labels.csv").write_text("\n".join(row for row in rows if not row.startswith("r4")))
    assert "keep the bundled" in run("biosqi fit labels.csv -o m.json").out
    model = FusionModel.load("m.json")
    in_burst = (np.arange(15000) // 250 - 8) % 7 == 0
    in_burst[: 8 * 250] = in_burst[55 * 250 :] = False
    (lenient,) = analyze("r4.hea").sample_mask()
    (strict,) = analyze("r4.hea", model=model).sample_mask()
    assert strict[in_burst].mean() < 0.25 < lenient[in_burst].mean()
    assert strict[~in_burst].mean() > 0.85
    assert "frames" in run("biosqi evaluate labels.csv --by-frame --model m.json").out


def test_a_fitted_model_is_refused_for_another_type(run, refused, labels, clean):
    run("biosqi fit labels.csv -o m.json")
    np.savez("pulse.npz", data=clean("ppg").data, fs=250, channel_names=["PLETH"])
    assert "is for ecg" in refused("biosqi score pulse.npz --model m.json")


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ("r0,,0,5,maybe", "line 2: label must be"),
        ("r0,,0,5,1\nr0,,9,7,0", "line 3: it needs 0 <= start < stop"),
        ("r0,,0,5,1\nr0,V9,9,12,0", "no channel 'V9'"),
        ("r0,,0,5,1", "each class needs"),
        (",,0,5,1", "it needs a file"),
    ],
)
def test_bad_labels_get_one_line(refused, here, clean, write_wfdb, rows, cause):
    write_wfdb("r0", clean(seconds=20).data, 250, ["II"])
    Path("labels.csv").write_text(f"file,channel,start,stop,label\n{rows}")
    assert cause in refused("biosqi fit labels.csv -o m.json")


def test_the_labels_are_never_overwritten(refused, labels):
    assert "input" in refused("biosqi evaluate labels.csv -o labels.csv --force")


def test_our_own_tables_of_labels_read_back(tmp_path):
    path = tmp_path / "labels.csv"
    rows = pd.DataFrame([["-a.edf", "=x", 0, 1.25, "usable"]], columns=LABEL_COLUMNS)
    write_table(rows, path)
    assert read_labels(path)[LABEL_COLUMNS].to_numpy().tolist() == [["-a.edf", "=x", 0, 1.25, 1]]
    write_table(rows.iloc[:0], path)
    assert read_labels(path, allow_empty=True).empty
