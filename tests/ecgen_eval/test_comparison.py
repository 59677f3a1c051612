import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy import linalg, signal, stats
from scipy.spatial.distance import cdist, pdist

from ecgen_eval import compare, save_comparisons
from ecgen_eval.comparison.distances import density_and_coverage, frechet_distance, mmd
from ecgen_eval.comparison.evidence import holm, mean_difference
from ecgen_eval.comparison.features import distributions
from ecgen_eval.comparison.result import conclude
from ecgen_eval.demo import cohort

RNG = np.random.default_rng(0)
FIRST, SECOND = RNG.normal(size=(200, 4)), RNG.normal(0.5, 1, (150, 4)) @ RNG.normal(size=(4, 4))


@pytest.fixture(scope="module")
def sets():
    """Three independent draws of one population: real, other and training."""
    return [cohort(60, seed) for seed in (1, 2, 3)]


def kinds(result):
    return {finding.kind for finding in result.findings}


def disguised(data):
    return np.array(
        [RNG.uniform(0.7, 1.3) * np.roll(x, RNG.integers(20, 600), axis=1) for x in data]
    ) + RNG.normal(0, 0.01, data.shape)


def test_frechet_distance_equals_scipy_and_the_closed_form():
    a, b = np.cov(FIRST.T), np.cov(SECOND.T)
    expected = np.square(FIRST.mean(0) - SECOND.mean(0)).sum() + np.trace(
        a + b - 2 * linalg.sqrtm(a @ b).real
    )
    assert frechet_distance(FIRST, SECOND) == pytest.approx(expected)
    assert frechet_distance(FIRST, FIRST + 3) == pytest.approx(4 * 9)


def test_mmd_equals_scipy_and_the_closed_form():
    def kernel(distances):
        return np.exp(-np.square(distances) / 8).mean()

    assert mmd(FIRST, SECOND, 2) == pytest.approx(
        kernel(pdist(FIRST)) + kernel(pdist(SECOND)) - 2 * kernel(cdist(FIRST, SECOND))
    )
    two_gaussians = 2 / np.sqrt(3) * (1 - np.exp(-4 / 6))  # unit SD and bandwidth, means 2 apart
    assert mmd(RNG.normal(0, 1, (2000, 1)), RNG.normal(2, 1, (2000, 1)), 1) == pytest.approx(
        two_gaussians, abs=0.04
    )


def test_density_and_coverage():
    assert density_and_coverage(FIRST, RNG.normal(size=(200, 4))) == pytest.approx(
        (1, 0.97), abs=0.15
    )
    assert density_and_coverage(FIRST, FIRST + 50) == (0, 0)


def test_holm_by_hand_and_welch_against_scipy():
    np.testing.assert_allclose(holm([0.04, np.nan, 0.01, 0.03]), [0.06, np.nan, 0.03, 0.06])
    expected = stats.ttest_ind(SECOND[:, 0], FIRST[:, 0], equal_var=False)
    assert mean_difference(FIRST[:, 0], SECOND[:, 0])[1:] == pytest.approx(
        (*expected.confidence_interval(), expected.pvalue)
    )


def test_real_against_real_has_no_finding_and_every_score_has_its_level(sets):
    result = compare(*sets[:2], train=sets[2])
    assert result.findings == []
    assert result.tables["scores"].real.notna().all()
    assert result.tables["features"].real_wasserstein.notna().all()


def test_results_are_seeded_and_do_not_depend_on_the_cores(sets, tmp_path):
    first, again, other = (
        compare(*sets[:2], n_jobs=1),
        compare(*sets[:2], n_jobs=3),
        compare(*sets[:2], seed=1),
    )
    assert first.to_dict() == again.to_dict() != other.to_dict()
    save_comparisons([first], tmp_path / "c.json")
    stored = json.loads((tmp_path / "c.json").read_text())
    assert (stored["format_version"], stored["comparisons"]) == (1, [first.to_dict()])


FAULTS = {
    "all zero": (lambda x: 0 * x, "measurability"),
    "a third diverged": (
        lambda x: np.concatenate([x[:40], np.nan * x[:10], 1e30 * x[:10]]),
        "measurability",
    ),
    "microvolts": (lambda x: 1000 * x, "scale"),
    "half the gain": (lambda x: x / 2, "scale"),
    "lead III doubled": (lambda x: x * (1 + (np.arange(12) == 2))[:, None], "leads"),
    "chest leads of another": (
        lambda x: np.concatenate([x[:, :6], np.roll(x[:, 6:], 1, axis=0)], axis=1),
        "leads",
    ),
    "four hearts": (lambda x: disguised(x[np.arange(60) % 4]), "diversity"),
    "blurred": (
        lambda x: signal.sosfiltfilt(signal.butter(4, 12, fs=250, output="sos"), x),
        "features",
    ),
}


@pytest.mark.parametrize("fault", FAULTS)
def test_planted_faults_are_found(sets, fault):
    spoil, kind = FAULTS[fault]
    found = kinds(compare(sets[0], replace(sets[1], data=spoil(sets[1].data))))
    assert kind in found
    assert fault != "microvolts" or found == {"scale"}


def test_a_finding_gives_the_size_of_the_effect(sets):
    result = compare(sets[0], cohort(60, 4, longer_qt_ms=40))
    row = result.tables["features"].set_index("measure").loc["QT"]
    assert row.low < 40 < row.high
    assert f"QT is {row.difference:.0f} ms longer, 95% CI {row.low:.0f} to {row.high:.0f}" in [
        f.message for f in result.findings
    ]
    assert result.tables["giveaways"].measure[0].startswith("QT")


@pytest.mark.parametrize(("shift", "spread", "n_findings"), [(3, 1, 0), (15, 1, 1), (0, 0.3, 1)])
def test_only_a_difference_that_matters_is_a_finding_however_large_n_is(
    sets, shift, spread, n_findings
):
    template = compare(*sets[:2]).real
    qt = tuple(measure for measure in template.measures if measure.name == "QT")
    real, synthetic = (
        replace(
            template, measures=qt, columns={"values": RNG.normal(400 + mean, 30 * sd, (50_000, 1))}
        )
        for mean, sd in ((0, 1), (shift, spread))
    )
    findings, tables = conclude(list(distributions(real, synthetic, RNG)))
    assert tables["features"].p_corrected[0] < 1e-6
    assert len(findings) == n_findings


def test_copies_are_listed_with_their_sources(sets):
    real, other, train = sets
    result = compare(
        real,
        replace(other, data=np.concatenate([other.data[:57], disguised(train.data[[41, 7, 20]])])),
        train=train,
    )
    assert kinds(result) == {"memorisation"}
    assert sorted(result.tables["copies"][["synthetic_idx", "train_idx"]].to_numpy().tolist()) == [
        [57, 41],
        [58, 7],
        [59, 20],
    ]


def test_too_few_recordings_are_not_passed(sets):
    assert "sample_size" in kinds(compare(sets[0], sets[1].sample(5)))


def test_another_rate_length_and_lead_set_is_no_fault(sets):
    slow = replace(
        sets[1],
        data=signal.resample_poly(sets[1].data, 2, 5, axis=2)[:, :, :800],
        fs=100,
        lengths=None,
    )
    result = compare(sets[0], slow.select_leads(["V2", "II", "I"]))
    assert result.findings == []
    assert result.notes[0] == "Compared on I, II, V2 at 100 Hz over 8 s."


def test_diversity_on_the_users_embeddings(sets):
    assert kinds(compare(*sets[:2], embeddings=(FIRST[:60], FIRST[60:120] + 5))) == {"diversity"}
    with pytest.raises(ValueError, match="one entry per recording"):
        compare(*sets[:2], embeddings=(FIRST, FIRST))


def test_swapped_classes_show_per_class_and_in_train_on_synthetic(sets):
    real, synthetic = (
        replace(one, data=np.concatenate([one.data[:30], cohort(30, 5 + k, longer_qt_ms=60).data]))
        for k, one in enumerate(sets[:2])
    )
    labels = pd.Series(["normal"] * 30 + ["long"] * 30)
    assert compare(real, synthetic, labels=(labels, labels)).findings == []
    findings = compare(real, synthetic, labels=(labels, labels[::-1])).findings
    assert {finding.label for finding in findings} == {None, "normal", "long"}
    assert "trained on the synthetic" in findings[0].message
