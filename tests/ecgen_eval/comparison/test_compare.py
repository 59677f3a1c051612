import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import signal

from biocore.errors import InputError
from ecgen_eval import ECGDataset, compare, save_comparisons
from ecgen_eval.comparison.checks.features import distributions
from ecgen_eval.comparison.sets.common_format import AlignedSet, CommonFormat, coarse
from ecgen_eval.comparison.sets.lead_checks import lead_faults
from ecgen_eval.comparison.sets.measured_set import measure_set
from ecgen_eval.comparison.sets.supplied import class_tables
from ecgen_eval.comparison.verdict import conclude
from ecgen_eval.demo import cohort, comparison_sets

RNG = np.random.default_rng(0)


@pytest.fixture(scope="module")
def passing(sets):
    return compare(*sets[:2], train=sets[2])


@pytest.fixture(scope="module")
def lead_two(sets):
    return [dataset.select_leads("II") for dataset in sets]


def kinds(result):
    return [finding.kind for finding in result.findings]


def test_real_against_real_has_no_finding_and_every_score_has_its_level(passing):
    assert passing.findings == []
    assert passing.tables["scores"].real.notna().all()
    assert passing.tables["features"].real_wasserstein.notna().all()


def test_results_are_seeded_and_do_not_depend_on_the_cores_or_the_form(lead_two):
    real, other, _ = lead_two
    first = compare(real, replace(other, label="dataset"), n_jobs=1).to_dict()
    assert compare(real, other.data, fs=250, lead_names=["II"], n_jobs=3).to_dict() == first
    assert compare(real, other, seed=1).to_dict()["tables"] != first["tables"]


def test_a_saved_comparison_keeps_every_key_of_format_one_with_its_meaning(tmp_path):
    """The stored file was written by release 1.1.0, from the same simulated signals."""
    old = json.loads(Path(__file__).with_name("comparison_v1.json").read_text())
    real, synthetic, train = (dataset.select_leads("II") for dataset in comparison_sets())
    result = compare(real, synthetic, train=train)
    save_comparisons([result], tmp_path / "c.json")
    new = json.loads((tmp_path / "c.json").read_text())
    assert new == old | {"comparisons": [result.to_dict()]}
    (old,), (new,) = old["comparisons"], new["comparisons"]
    for key in ("label", "n_real", "n_synthetic", "n_train", "notes"):
        assert new[key] == old[key]
    assert old["findings"][0].keys() <= new["findings"][0].keys()
    for name, rows in old["tables"].items():
        assert rows[0].keys() <= new["tables"][name][0].keys()

    def table(stored, name, key):
        return pd.DataFrame(stored["tables"][name]).set_index(key)

    assert set(table(old, "scores", "measure").index) <= set(table(new, "scores", "measure").index)
    old_qt, new_qt = (table(stored, "features", "measure").loc["QT"] for stored in (old, new))
    numbers = ["real_mean", "synthetic_mean", "difference", "low", "high", "wasserstein", "margin"]
    assert new_qt[numbers].tolist() == pytest.approx(old_qt[numbers].tolist(), abs=4)
    assert new_qt.finding == old_qt.finding
    old_copies, copies = (table(one, "copies", "synthetic_idx").sort_index() for one in (old, new))
    pd.testing.assert_frame_equal(copies, old_copies, atol=0.01)


def test_a_finding_gives_the_size_of_the_effect(sets):
    result = compare(sets[0], cohort(32, 4, longer_qt_ms=50))
    row = result.tables["features"].set_index("measure").loc["QT"]
    assert row.low < 50 < row.high
    (finding,) = result.findings
    assert finding.message == (
        f"QT is {row.difference:.0f} ms longer, 95% CI {row.low:.0f} to {row.high:.0f}"
    )
    assert result.tables["giveaways"].measure[0].startswith("QT")


@pytest.mark.parametrize(("shift", "spread", "n_findings"), [(3, 1, 0), (15, 1, 1), (0, 0.3, 1)])
def test_only_a_difference_that_matters_is_a_finding_however_large_n_is(
    passing, shift, spread, n_findings
):
    qt = tuple(measure for measure in passing.real.measures if measure.name == "QT")
    many = replace(passing.real, measures=qt, table=pd.DataFrame(index=range(20_000)))
    real = replace(many, values=RNG.normal(400, 30, (20_000, 1)))
    synthetic = replace(many, values=RNG.normal(400 + shift, 30 * spread, (20_000, 1)))
    findings, tables = conclude(list(distributions(real, synthetic, RNG)))
    assert tables["features"].p_corrected[0] < 1e-6
    assert len(findings) == n_findings


def test_copies_are_listed_with_their_sources(sets):
    real, other, train = sets
    copies = 1.2 * np.roll(train.data[[21, 7, 20]], 333, axis=2) + RNG.normal(0, 0.01, 2500)
    result = compare(
        real, replace(other, data=np.concatenate([other.data[:29], copies])), train=train
    )
    assert kinds(result) == ["memorisation"]
    pairs = result.tables["copies"][["synthetic_idx", "train_idx"]].to_numpy().tolist()
    assert sorted(pairs) == [[29, 21], [30, 7], [31, 20]]


def test_too_few_recordings_are_not_passed(lead_two):
    assert kinds(compare(lead_two[0], lead_two[1].sample(5))) == ["sample_size"]


def test_another_rate_length_and_lead_set_is_no_fault(sets):
    slow = replace(
        sets[1], data=signal.resample_poly(sets[1].data, 2, 5, axis=2)[..., :800], fs=100
    )
    result = compare(sets[0], slow.select_leads(["V2", "II", "I"]))
    assert result.findings == []
    assert result.notes[0] == "Compared on I, II, V2 at 100 Hz over 8 s."


def test_a_batch_that_the_extractor_takes_in_several_steps_is_measured_whole(lead_two, monkeypatch):
    """As with 5,000 four-second records."""
    aligned = AlignedSet(lead_two[0], CommonFormat(("II",), 250, 4, None))
    at_once = measure_set(aligned, with_sketches=False, n_jobs=1)
    monkeypatch.setattr("ecgen_eval.features.extractor._LEAD_SECONDS_PER_STEP", 400)
    in_steps = measure_set(aligned, with_sketches=False, n_jobs=1)
    assert in_steps.records.tolist() == list(range(32))
    np.testing.assert_allclose(in_steps.values, at_once.values, atol=1e-3)


def test_a_real_set_that_cannot_be_millivolts_is_refused(lead_two):
    with pytest.raises(InputError, match=r"the real set .* cannot be mV"):
        compare(1000 * lead_two[0].data, lead_two[1], fs=250)


def test_a_lead_whose_t_wave_dwarfs_its_qrs_is_not_out_of_step():
    phase = np.arange(2500) % 200
    qrs, t_wave = (np.exp(-np.square((phase - at) / width)) for at, width in ((50, 4), (120, 16)))
    leads = np.array([[qrs + 0.2 * t_wave, 0.05 * qrs + t_wave, -qrs]])
    assert not lead_faults(coarse(leads, 250), ["V1", "V2", "V3"])["out_of_step"].any()


def test_diversity_on_the_users_embeddings(lead_two):
    points = RNG.normal(size=(64, 4))
    assert kinds(compare(*lead_two[:2], embeddings=(points[:32], points[32:] + 5))) == ["diversity"]
    with pytest.raises(ValueError, match="one entry per recording"):
        compare(*lead_two[:2], embeddings=(points, points))


def test_labels_that_are_not_followed_are_one_finding(lead_two):
    long_qt = cohort(48, 5, longer_qt_ms=80).select_leads("II").data
    real, synthetic = (
        replace(dataset, data=np.concatenate([dataset.data[:24], more]))
        for dataset, more in zip(lead_two, np.split(long_qt, 2), strict=False)
    )
    names = pd.Series(["normal"] * 24 + ["long"] * 24)
    assert compare(real, synthetic, labels=(names, names)).findings == []
    multi_hot = pd.get_dummies(names)
    result = compare(real, synthetic, labels=(multi_hot, multi_hot[::-1]))
    assert kinds(result) == ["labels"]
    features = result.tables["features"]
    assert set(features["class"][features.finding]) == {"normal", "long"}


@pytest.mark.parametrize(
    "labels",
    [[0, 1, 1], np.array([0.0, 1.0, 1.0]), [[1, 0], [0, 1], [0, 1]], [["0"], ("1",), {"1"}]],
)
def test_every_form_of_labels_gives_the_same_classes(labels):
    (table,) = class_tables([labels], [ECGDataset(np.zeros((3, 1, 9)), ["II"], 100)])
    assert table.to_dict("list") == {"0": [1, 0, 0], "1": [0, 1, 1]}
