"""Do the synthetic recordings cover the real ones, and differ among themselves as much?"""

from collections.abc import Iterator

import numpy as np
from scipy import stats

from ecgen_eval.comparison.distances import (
    density_and_coverage,
    frechet_distance,
    mmd,
    nearest_neighbour_distance,
    squared_distances,
)
from ecgen_eval.comparison.evidence import Test, score
from ecgen_eval.comparison.features import filled, measure_values
from ecgen_eval.comparison.profiles import Profile

_MOST_POINTS = 500  # per cloud and draw
_DRAWS = 12
_SHUFFLES = 40
_DIMENSIONS = 24
_FAR = 10.0  # an unmeasurable recording is like no measurable one
_BEAT_MARGIN_MV = 0.05
_NAMES = (
    "density",
    "coverage",
    "distance to the nearest other recording",
    "MMD",
    "Fréchet distance",
)


def embed(
    real: Profile, synthetic: Profile, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """Return both sets' standardised measures and median beats, on their leading principal components."""
    values, margins = (
        np.vstack(measure_values(real, synthetic)),
        np.array([measure.margin for measure in real.measures]),
    )
    beats = (
        np.concatenate([real["beats"], synthetic["beats"]])[:, :, ::2]
        .reshape(len(values), -1)
        .astype(np.float64)
    )
    parts = []
    for part, margin in ((values, margins), (beats, _BEAT_MARGIN_MV)):
        part = filled(part, part[: len(real)])
        scaled = (part - np.median(part[: len(real)], axis=0)) / np.hypot(
            part[: len(real)].std(axis=0), margin
        )
        parts.append(np.clip(scaled, -5, 5) / np.sqrt(part.shape[1]))
    points = np.column_stack(
        [*parts, _FAR * ~np.concatenate([real["measurable"], synthetic["measurable"]])]
    )
    sample = points[rng.permutation(len(points))[:2000]]
    points = (
        points @ np.linalg.svd(sample - sample.mean(axis=0), full_matrices=False)[2][:_DIMENSIONS].T
    )
    return points[: len(real)], points[len(real) :]


def diversity(real: np.ndarray, synthetic: np.ndarray, rng: np.random.Generator) -> Iterator[Test]:
    """Score half of the real points against as many synthetic ones, and against the other half."""
    n = min(len(real) // 2, len(synthetic), _MOST_POINTS)
    bandwidth = (
        float(np.sqrt(np.median(squared_distances(real[:_MOST_POINTS], real[:_MOST_POINTS]))))
        or 1.0
    )

    def scores(first: np.ndarray, second: np.ndarray) -> list[float]:
        return [
            *density_and_coverage(first, second),
            nearest_neighbour_distance(second),
            mmd(first, second, bandwidth),
            frechet_distance(first, second),
        ]

    draws = [
        (rng.permutation(len(real)), rng.permutation(len(synthetic))[:n]) for _ in range(_SHUFFLES)
    ]
    found = np.mean(
        [scores(real[order[:n]], synthetic[other]) for order, other in draws[:_DRAWS]], axis=0
    )
    null = np.array([scores(real[order[:n]], real[order[n : 2 * n]]) for order, _ in draws])
    level = null.mean(axis=0)
    # Halves of one set vary less than two sets would, so their spread is widened.
    p = stats.t.sf(
        (found - level) * [-1, -1, -1, 1, 1] / (1.2 * null.std(axis=0, ddof=1) + 1e-12),
        _SHUFFLES - 1,
    )
    verdicts = [
        (
            found[0] < 0.5 * level[0],
            f"Synthetic recordings lie where real ones are rare: density {found[0]:.2f}, against {level[0]:.2f}",
        ),
        (
            found[1] < level[1] - 0.2,
            f"The synthetic set covers {found[1]:.0%} of the real one; as many real recordings cover {level[1]:.0%}",
        ),
        (
            found[2] < 0.6 * level[2],
            f"Mode collapse: synthetic recordings are {found[2] / (level[2] or 1):.0%} as far "
            "from their nearest neighbour as real ones are",
        ),
        (
            found[3] > level[3] + 0.05,
            f"The sets differ as a whole: MMD {found[3]:.3f}, against {level[3]:.3f} for real with real",
        ),
        (False, ""),
    ]
    for name, value, real_level, chance, (matters, message) in zip(
        _NAMES, found, level, p, verdicts, strict=True
    ):
        yield score(
            "diversity",
            f"{name} (n = {n})",
            value,
            real_level,
            p=chance if message else np.nan,
            matters=matters,
            message=message,
        )
