"""Do the synthetic recordings cover the real ones, and differ among themselves as much?"""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import stats

from ecgen_eval.comparison import distances
from ecgen_eval.comparison.checks.shares import Trait, compare_shares
from ecgen_eval.comparison.evidence import Evidence, Example, Finding, score
from ecgen_eval.comparison.sets.embedding import embed
from ecgen_eval.comparison.sets.measured_set import MeasuredSet
from ecgen_eval.comparison.topics import Topic

MOST_POINTS = 500  # per cloud and draw
_DRAWS = 12
_SPLITS = 40
_SPLIT_WIDENING = 1.2  # halves of one set vary less than two sets would
_TWIN_DISTANCE = 0.4  # of the usual distance from a real recording to its nearest neighbour
_COLLAPSED_SHARE = 0.5
_TWINS = Trait(
    "diversity",
    Topic.REPEATS,
    "share with a near twin",
    "are near twins of another one",
    "This is mode collapse, unless the seeds were reused. Compare with an earlier checkpoint.",
)
_TOO_NARROW = "Look at truncation, guidance or temperature in sampling, and at the training set."


class Scores(NamedTuple):
    """How one cloud of points stands to a cloud of real ones."""

    density: float
    coverage: float
    neighbour_distance: float
    mmd: float
    frechet: float


_NAMES = (
    "density",
    "coverage",
    "distance to the nearest other recording",
    "MMD",
    "Fréchet distance",
)
_WORSE = np.array(Scores(density=-1, coverage=-1, neighbour_distance=-1, mmd=1, frechet=1))


def cloud_scores(real: np.ndarray, other: np.ndarray, bandwidth: float) -> Scores:
    """Score the points `other` against as many `real` ones."""
    density, coverage = distances.density_and_coverage(real, other)
    _, to_nearest = distances.nearest_neighbours(other)
    return Scores(
        density,
        coverage,
        float(np.median(to_nearest)),
        distances.mmd(real, other, bandwidth),
        distances.frechet_distance(real, other),
    )


def kernel_bandwidth(real: np.ndarray) -> float:
    """Return the median distance between real points."""
    some = real[:MOST_POINTS]
    return float(np.sqrt(np.median(distances.squared_distances(some, some)))) or 1.0


def diversity(
    real: MeasuredSet, synthetic: MeasuredSet, rng: np.random.Generator
) -> Iterator[Evidence]:
    """Score half of the real recordings against as many synthetic ones, and against the rest."""
    real_points, points = embed([real, synthetic], rng)
    twins = _twins(real, synthetic, real_points, points, rng)
    yield twins
    n = min(len(real) // 2, len(synthetic), MOST_POINTS)
    found, level, p = _scores_against_chance(real_points, points, n, rng)
    examples = _least_matched(real, synthetic, real_points, points)
    verdicts = _verdicts(found, level, examples, twins.finding.examples)
    for name, value, real_value, chance, verdict in zip(
        _NAMES, found, level, p, verdicts, strict=True
    ):
        row = score(f"{name} (n = {n})", value, real_value)
        yield replace(verdict, row=row, p=chance if verdict.topic else np.nan)


def _scores_against_chance(
    real: np.ndarray, synthetic: np.ndarray, n: int, rng: np.random.Generator
) -> tuple[Scores, Scores, np.ndarray]:
    """The synthetic set's scores, those of real against real, and each difference's p."""
    bandwidth = kernel_bandwidth(real)
    found = []
    by_chance = []
    for split in range(_SPLITS):
        half, other_half = np.split(rng.choice(real, 2 * n, replace=False), 2)
        by_chance.append(cloud_scores(half, other_half, bandwidth))
        if split < _DRAWS:
            found.append(cloud_scores(half, rng.choice(synthetic, n, replace=False), bandwidth))
    mean = np.mean(found, axis=0)
    level = np.mean(by_chance, axis=0)
    spread = _SPLIT_WIDENING * np.std(by_chance, axis=0, ddof=1) + 1e-12
    return Scores(*mean), Scores(*level), stats.t.sf(_WORSE * (mean - level) / spread, _SPLITS - 1)


def _verdicts(
    found: Scores, level: Scores, strays: tuple[Example, ...], twins: tuple[Example, ...]
) -> list[Evidence]:
    """What each score says, in the order of `Scores`, as yet without its row and p."""

    def verdict(topic: Topic, matters: bool, message: str, size: str) -> Evidence:
        is_narrow = topic is Topic.NARROW
        advice = _TOO_NARROW if is_narrow else ""
        examples = (strays[0], *twins) if is_narrow else strays
        finding = Finding("diversity", message, size=size, advice=advice, examples=examples)
        return Evidence(finding, {}, topic, matters=matters)

    nearness = found.neighbour_distance / (level.neighbour_distance or 1)
    # A set that lies among the real recordings but misses some is narrow, not merely shifted.
    is_among_real = found.density >= 0.8 * level.density
    return [
        verdict(
            Topic.OUTLYING,
            found.density < 0.5 * level.density,
            "The synthetic recordings are of kinds that are rare among real ones: "
            f"density {found.density:.2f}, against {level.density:.2f}",
            f"density {found.density:.2f}",
        ),
        verdict(
            Topic.NARROW if is_among_real else Topic.COVERAGE,
            found.coverage < level.coverage - 0.2,
            f"Some kinds of ECG are missing: {found.coverage:.0%} of the real recordings have a "
            f"synthetic one near them, where {level.coverage:.0%} should",
            f"coverage {found.coverage:.0%}",
        ),
        verdict(
            Topic.NARROW,
            nearness < 0.6,
            f"The synthetic recordings are too alike: they are {nearness:.0%} as far from their "
            "nearest neighbour as real ones are",
            f"{nearness:.0%} of the variety",
        ),
        verdict(
            Topic.MMD,
            found.mmd > level.mmd + 0.05,
            f"The sets differ as a whole: MMD {found.mmd:.3f}, against {level.mmd:.3f} for real "
            "with real",
            f"MMD {found.mmd:.3f}",
        ),
        Evidence(Finding("diversity", ""), {}),  # the Fréchet distance is only reported
    ]


def _twins(
    real: MeasuredSet,
    synthetic: MeasuredSet,
    real_points: np.ndarray,
    points: np.ndarray,
    rng: np.random.Generator,
) -> Evidence:
    """Compare the shares that have a neighbour far nearer than real recordings usually do."""
    n = min(len(real), len(synthetic), 2 * MOST_POINTS)
    real_rows = rng.permutation(len(real))[:n]
    rows = rng.permutation(len(synthetic))[:n]
    _, real_distances = distances.nearest_neighbours(real_points[real_rows])
    neighbours, own_distances = distances.nearest_neighbours(points[rows])
    limit = _TWIN_DISTANCE * np.median(real_distances)
    records = synthetic.records[rows]
    has_twin = pd.Series(own_distances < limit, records)
    real_has_twin = pd.Series(real_distances < limit, real.records[real_rows])
    evidence = compare_shares(_TWINS, real_has_twin, has_twin)
    closest = own_distances.argmin()
    examples = (
        Example("synthetic", int(records[closest])),
        Example("synthetic", int(records[neighbours[closest]]), "its nearest neighbour"),
    )
    topic = Topic.COLLAPSE if has_twin.mean() >= _COLLAPSED_SHARE else Topic.REPEATS
    return replace(evidence, finding=replace(evidence.finding, examples=examples), topic=topic)


def _least_matched(
    real: MeasuredSet, synthetic: MeasuredSet, real_points: np.ndarray, points: np.ndarray
) -> tuple[Example, Example]:
    """A recording of each set that is far from the other set, though not the most extreme."""
    most = 4 * MOST_POINTS
    between = distances.squared_distances(real_points[:most], points[:most])
    real_row, row = (
        np.argsort(to_nearest)[int(0.9 * len(to_nearest))]
        for to_nearest in (between.min(axis=1), between.min(axis=0))
    )
    return (
        Example("real", int(real.records[real_row]), "unlike any synthetic one"),
        Example("synthetic", int(synthetic.records[row]), "unlike any real one"),
    )
