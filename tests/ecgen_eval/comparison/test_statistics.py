import numpy as np
import pytest
from scipy import linalg, stats
from scipy.spatial.distance import cdist, pdist
from sklearn.metrics import roc_auc_score

from ecgen_eval.comparison.distances import density_and_coverage, frechet_distance, mmd
from ecgen_eval.comparison.distributions import distribution_p, wasserstein
from ecgen_eval.comparison.statistics import auc, holm, mean_difference

RNG = np.random.default_rng(0)
FIRST = RNG.normal(size=(200, 4))
SECOND = RNG.normal(0.5, 1, (150, 4)) @ RNG.normal(size=(4, 4))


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


def test_auc_equals_scikit_learns_and_its_error_is_the_spread_over_samples():
    truth = np.arange(100) < 40
    samples = np.random.default_rng(1).normal(size=(200, 100)) + truth
    aucs = [auc(scores, truth) for scores in samples]
    assert aucs[0].value == pytest.approx(roc_auc_score(truth, samples[0]))
    assert aucs[0].error == pytest.approx(np.std([one.value for one in aucs]), rel=0.25)


def test_all_columns_at_once_equal_scipy_on_each():
    real = FIRST.round(1)  # with ties
    synthetic = np.where(SECOND > 4, np.nan, SECOND)
    known = [column[np.isfinite(column)] for column in synthetic.T]
    expected = list(map(stats.wasserstein_distance, real.T, known, strict=True))
    np.testing.assert_allclose(wasserstein(real, synthetic), expected)
    shifted = FIRST[:100, 0] + 0.5
    level = stats.mannwhitneyu(FIRST[100:, 0], shifted, use_continuity=False).pvalue
    shape = stats.kstwobign.sf(np.sqrt(50) * stats.ks_2samp(FIRST[100:, 0], shifted).statistic)
    assert distribution_p(FIRST[100:, 0], shifted) == pytest.approx([3 * min(level, shape)])


def test_equal_distributions_differ_no_more_often_than_their_p_says():
    real, synthetic = np.random.default_rng(2).standard_cauchy((2, 40, 4000))
    assert 0.004 < (distribution_p(real, synthetic) < 0.01).mean() < 0.013
    assert distribution_p(np.ones(30), np.ones(20)) == 1
