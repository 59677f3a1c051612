import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from ecgen_eval.demo import cohort


@pytest.fixture
def files(here):
    """Six recordings at 500 Hz that say so, and the same at 250 Hz that say nothing."""
    data = cohort(6, 1).data[:, [1, 10]]
    np.savez("real.npz", data=data.repeat(2, axis=2), fs=500, lead_names=["II", "V5"])
    np.save("bare.npy", data[:, ::-1])
    Path("labels.csv").write_text("label\n" + "a\nb\n" * 3)
    Path("mine.json").write_text('{"my": "own work"}')
    return "ecgen-eval compare real.npz bare.npy --fs 250 --lead-names V5,II"


def test_options_for_both_sides_only_fill_in_and_labels_follow_max_samples(run, files):
    ran = run(f"{files} --labels labels.csv --max-samples 4")
    assert "4 synthetic against 4 real" in ran.out
    assert "Compared on II, V5 at 250 Hz over 10 s" in ran.out
    assert "(500, 250 Hz)" in ran.out


@pytest.mark.parametrize(
    ("more", "cause"),
    [
        ("--json real.npz --force", "an input"),
        ("--labels labels.csv --json labels.csv", "an input"),
        ("--json mine.json", "--force"),
        ("-o labels.csv", "--force"),
        ("--paired --train real.npz", "--paired takes no"),
        ("--embeddings real.npz", "once for REAL"),
    ],
)
def test_no_file_is_lost_and_options_that_do_not_fit_are_refused(refused, files, more, cause):
    before = {path: path.read_bytes() for path in Path().iterdir()}
    assert cause in refused(f"{files} {more}")
    assert {path: path.read_bytes() for path in Path().iterdir()} == before


def test_paired_prints_and_writes_its_errors_and_runs_again(run, files):
    for _ in range(2):
        assert "qt_interval_ms_error" in run(f"{files} --paired -o p.csv --json p.json").out
    summary = pd.read_csv("p.csv").set_index("measure")
    assert summary.loc["pearson", "mean"] > 0.98
    (stored,) = json.loads(Path("p.json").read_text())["comparisons"]
    assert len(stored["tables"]["signals"]) == 12
    run(f"{files} --paired -o p.html")
    assert "The worst pair" in Path("p.html").read_text()


def test_compare_takes_generators_with_equal_names_and_writes_everything(run, open_page):
    leads = ["II", "<img src=x onerror=alert(1)>$\\x$"]
    for name, seed, longer in (("real", 1, 0), ("good/g", 2, 0), ("bad/g", 3, 60)):
        Path(name).parent.mkdir(exist_ok=True)
        np.savez(
            name,
            data=cohort(24, seed, longer_qt_ms=longer).data[:, [1, 8]],
            fs=250,
            lead_names=leads,
        )
    run("ecgen-eval compare real.npz good/g.npz --fail-on-findings -o b.tex --json r.json")
    line = "ecgen-eval compare real.npz good/g.npz bad/g.npz --train bad/g.npz"
    line += " -o r.html --json r.json --figures f --leaderboard b.tex --fail-on-findings"
    assert "ms longer" in run(line, status=1).out
    stored = json.loads(Path("r.json").read_text())["comparisons"]
    assert [(one["label"], bool(one["findings"])) for one in stored] == [
        ("good/g.npz", False),
        ("bad/g.npz", True),
    ]
    assert {"1_distributions.pdf", "2_copies.pdf"} <= {path.name for path in Path("f").iterdir()}
    page = open_page("r.html")
    assert page.locator("h2").first.inner_text() == "Findings: good/g.npz"
    assert page.evaluate("[...document.images].every(image => image.naturalWidth > 0)")
    assert page.locator(".finding", has_text="ms longer").locator("img").count() == 2
    assert "real against real" in page.locator(".board").inner_text()
    page.set_viewport_size({"width": 390, "height": 800})
    assert page.evaluate("document.documentElement.scrollWidth") == 390


def test_demo_finds_the_faults_that_it_planted(run):
    out = run("ecgen-eval demo").out
    assert all(
        words in out for words in ("no P waves", "6 of 80 synthetic recordings", "ms longer")
    )
    assert Path("ecgen-eval-demo.html").exists()


def test_ptb_xl_with_its_own_metadata(run, real_data):
    folder = real_data / "ptbxl"
    run("ecgen-eval features -o f.csv", folder / "records500")
    assert pd.read_csv("f.csv").qt_interval_ms.between(240, 600).mean() > 0.99
    run(
        "ecgen-eval compare -o c.json",
        folder / "records500",
        folder / "records100",
        "--labels",
        folder / "ptbxl_database.csv",
    )
    (stored,) = json.loads(Path("c.json").read_text())["comparisons"]
    assert stored["findings"] == []
    assert {"NORM", "MI"} <= {row["class"] for row in stored["tables"]["scores"]}


def test_paired_json_keeps_the_keys_of_its_format(run, files):
    run(f"{files} --paired --json p.json")
    stored = json.loads(Path("p.json").read_text(encoding="utf-8"))
    (comparison,) = stored["comparisons"]
    assert stored["format_version"] == 1
    assert set(comparison) >= {"label", "n_pairs", "notes", "tables"}
    assert set(comparison["tables"]) >= {"summary", "records", "signals"}
    assert len(comparison["tables"]["records"]) == comparison["n_pairs"]
