"""Several generators side by side, with what real recordings score against real ones."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from biocore.errors import InputError
from ecgen_eval.comparison.checks import classifier, labels, memorisation
from ecgen_eval.comparison.checks.diversity import MOST_POINTS, cloud_scores, kernel_bandwidth
from ecgen_eval.comparison.distributions import wasserstein
from ecgen_eval.comparison.evidence import LEAST_RECORDINGS
from ecgen_eval.comparison.result import Comparison, listed
from ecgen_eval.comparison.sets.embedding import embed
from ecgen_eval.comparison.sets.measured_set import MeasuredSet, comparable_values
from ecgen_eval.comparison.statistics import Z_95, share_interval

REAL_ROW = "real against real"
# Each score's column, and its heading for people.
SCORES = {
    "measurable_share": "Measurable",
    "interval_distance": "Intervals",
    "amplitude_distance": "Amplitudes",
    "classifier_auc": "Classifier AUC",
    "density": "Density",
    "coverage": "Coverage",
    "mmd": "MMD",
    "frechet_distance": "Fréchet",
    "label_auc": "Label AUC",
    "copied_share": "Copied",
}
_DESCRIPTION = ("generator", "recordings", "findings", "n_drawn")
_ENDINGS = ("", "_low", "_high")
COLUMNS = (*_DESCRIPTION, *(name + ending for name in SCORES for ending in _ENDINGS))
_DRAWS = 20
_SECTIONS = {"interval_distance": "intervals", "amplitude_distance": "amplitudes"}
_BOUNDS = {"coverage": (0, 1), "mmd": (-np.inf, np.inf)}

type Row = dict[str, Any]


class _Cloud(NamedTuple):
    """Some recordings' measures, and their points."""

    values: np.ndarray
    points: np.ndarray

    def halves(self, n: int, rng: np.random.Generator) -> list[_Cloud]:
        """Return two separate draws of `n` recordings."""
        draws = np.split(rng.permutation(len(self.points))[: 2 * n], 2)
        return [_Cloud(self.values[rows], self.points[rows]) for rows in draws]


def leaderboard(comparisons: Comparison | Sequence[Comparison], *, seed: int = 0) -> pd.DataFrame:
    """Return a row per generator, in their order, and a last one for real against real.

    Each score has a column, and its 95% interval is in `SCORE_low` and `SCORE_high`. The distances
    depend on the sample size, so all are taken anew on draws of one size, `n_drawn`.

    Args:
        comparisons: Generators that were compared with the same real set.
        seed: Seeds the draws.

    >>> from ecgen_eval import compare_many, demo
    >>> results = compare_many(demo.cohort(5, seed=1), {"GAN": demo.cohort(5, seed=2)})
    >>> leaderboard(results)[["generator", "measurable_share"]].values.tolist()
    [['GAN', 1.0], ['real against real', 1.0]]
    """
    comparisons = listed(comparisons)
    if not comparisons:
        raise InputError("a leaderboard needs at least one comparison")
    if len({(len(one.real), one.real.dataset.label) for one in comparisons}) > 1:
        raise InputError("the generators of a leaderboard must be compared with the same real set")
    rows = [_generator_row(one) for one in comparisons]
    real_row = _real_row(comparisons)
    with threadpool_limits(1):
        for position, scores in _drawn_scores(comparisons, seed):
            (real_row if position is None else rows[position]).update(scores)
    table = pd.DataFrame([*rows, real_row])
    return table.reindex(columns=[name for name in COLUMNS if name in (*table, *_DESCRIPTION)])


def _generator_row(comparison: Comparison) -> Row:
    synthetic = comparison.synthetic
    kinds = dict.fromkeys(finding.kind for finding in comparison.findings)
    row = {
        "generator": comparison.label,
        "recordings": len(synthetic),
        "findings": ", ".join(kinds),
    }
    row |= _share("measurable_share", len(synthetic.usable), len(synthetic))
    for name, found in _auc_rows(comparison):
        row |= _score(name, found["synthetic"], found["low"], found["high"])
    if comparison.train:
        row |= _share("copied_share", len(comparison.tables["copies"]), len(synthetic))
    return row


def _real_row(comparisons: Sequence[Comparison]) -> Row:
    real = comparisons[0].real
    row = {"generator": REAL_ROW, "recordings": len(real), "findings": ""}
    row |= _share("measurable_share", len(real.usable), len(real))
    for comparison in reversed(comparisons):  # the first one that has a score gives it
        for name, found in _auc_rows(comparison):
            row |= _score(name, found["real"], found["real_low"], found["real_high"])
        for found in _score_rows(comparison, memorisation.MEASURE):
            total = int(found["n_real"])
            row |= _share("copied_share", round(found["real"] * total), total)
    return row


def _auc_rows(comparison: Comparison) -> Iterator[tuple[str, Row]]:
    for name, measure in (("classifier_auc", classifier.MEASURE), ("label_auc", labels.MEASURE)):
        for row in _score_rows(comparison, measure):
            yield name, row


def _score_rows(comparison: Comparison, measure: str) -> list[Row]:
    """The whole set's row of the table of scores, if it has one."""
    scores = comparison.tables["scores"]
    is_wanted = (scores["class"] == "all") & scores.measure.str.startswith(measure)
    return scores[is_wanted].head(1).to_dict("records")


def _score(name: str, value: float, low: float, high: float) -> Row:
    return {name: value, f"{name}_low": low, f"{name}_high": high}


def _share(name: str, count: int, total: int) -> Row:
    return _score(name, count / total, *share_interval(count, total))


def _drawn_scores(comparisons: Sequence[Comparison], seed: int) -> Iterator[tuple[int | None, Row]]:
    """Each large enough generator's position and scores, and the real set's under `None`."""
    sizes = [min(len(one.real.usable), len(one.synthetic.usable)) for one in comparisons]
    scored = [k for k, size in enumerate(sizes) if size >= LEAST_RECORDINGS]
    if not scored:
        return
    n = min(MOST_POINTS, *(sizes[k] // 2 for k in scored))
    by_format = defaultdict(list)
    for k in scored:
        by_format[comparisons[k].real.aligned.common].append(k)
    # Generators of one format share one embedding, so that their distances are on one scale.
    for group, positions in enumerate(by_format.values()):
        real = comparisons[positions[0]].real.usable
        sets = [real, *(comparisons[k].synthetic.usable for k in positions)]
        points = embed(sets, np.random.default_rng(seed))
        real_cloud, *clouds = map(_Cloud, comparable_values(sets), points, strict=True)
        if group == 0:
            yield None, _scores_over_draws(real, real_cloud, None, n, seed)
        for position, cloud in zip(positions, clouds, strict=True):
            yield position, _scores_over_draws(real, real_cloud, cloud, n, seed)


def _scores_over_draws(
    real: MeasuredSet, real_cloud: _Cloud, cloud: _Cloud | None, n: int, seed: int
) -> Row:
    """Draws take at most half of a set, so their spread covers the error of their mean."""
    rng = np.random.default_rng(seed)  # the same draws for every generator
    bandwidth = kernel_bandwidth(real_cloud.points)
    draws = []
    for _ in range(_DRAWS):
        reference, other = real_cloud.halves(n, rng)
        if cloud:
            other, _unused = cloud.halves(n, rng)
        scores = cloud_scores(reference.points, other.points, bandwidth)
        draw = {
            name: _distance(real, section, reference, other) for name, section in _SECTIONS.items()
        }
        draw |= {"density": scores.density, "coverage": scores.coverage, "mmd": scores.mmd}
        draws.append(draw | {"frechet_distance": scores.frechet})
    row: Row = {"n_drawn": n}
    for name, values in pd.DataFrame(draws).items():
        interval = values.mean() + Z_95 * values.std() * np.array([-1, 1])
        row |= _score(name, values.mean(), *interval.clip(*_BOUNDS.get(name, (0, np.inf))))
    return row


def _distance(real: MeasuredSet, section: str, first: _Cloud, second: _Cloud) -> float:
    """The mean Wasserstein distance of a section's measures, each in units of its margin."""
    margins = np.array([measure.margin for measure in real.measures])
    is_taken = np.array([measure.section == section for measure in real.measures])
    for cloud in (first, second):
        is_taken &= np.isfinite(cloud.values).any(axis=0)
    distances = wasserstein(first.values[:, is_taken], second.values[:, is_taken])
    return float(np.mean(distances / margins[is_taken]))
