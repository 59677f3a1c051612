"""Comparing generators with real recordings."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from threadpoolctl import threadpool_limits

from biocore.errors import InputError
from ecgen_eval.comparison import basics
from ecgen_eval.comparison.diversity import diversity, embed
from ecgen_eval.comparison.evidence import Test, score
from ecgen_eval.comparison.features import distributions, separability
from ecgen_eval.comparison.ground import Ground, common_ground
from ecgen_eval.comparison.memorisation import memorisation
from ecgen_eval.comparison.profiles import Profile, profile
from ecgen_eval.comparison.result import Comparison, conclude
from ecgen_eval.comparison.utility import train_on_synthetic
from ecgen_eval.data.dataset import ECGDataset

LEAST_RECORDINGS = 20
_PLAUSIBLE_SIZE_MV = (0.05, 8.0)
Pair = tuple[np.ndarray, np.ndarray]


def compare(
    real: ECGDataset,
    synthetic: ECGDataset,
    *,
    train: ECGDataset | None = None,
    labels: tuple[ArrayLike, ArrayLike] | None = None,
    embeddings: tuple[ArrayLike, ArrayLike] | None = None,
    seed: int = 0,
    n_jobs: int | None = None,
) -> Comparison:
    """Say how synthetic ECGs differ from real ones. If both sets are real, the chance of any finding is at most 5%.

    Args:
        real: Recordings that the generator was not trained on.
        synthetic: Its output, at any rate and length, with at least one lead in common.
        train: What it was trained on, to search for copies.
        labels: Each real and each synthetic recording's class, to compare per class too. `None` or "" is no class.
        embeddings: Your own (N, dimensions) for the real and the synthetic set, to measure diversity on.
        seed: Seeds every random draw.
        n_jobs: Cores to use; all by default. The result does not depend on it.
    """
    (result,) = compare_many(
        real,
        [synthetic],
        train=train,
        labels=labels,
        embeddings=embeddings,
        seed=seed,
        n_jobs=n_jobs,
    )
    return result


def compare_many(
    real: ECGDataset,
    generators: Sequence[ECGDataset],
    *,
    train: ECGDataset | None = None,
    labels: Sequence[ArrayLike] | None = None,
    embeddings: Sequence[ArrayLike] | None = None,
    seed: int = 0,
    n_jobs: int | None = None,
) -> list[Comparison]:
    """`compare` for each generator, measuring the real sets once. `labels` and `embeddings` start with `real`'s."""
    sets = [real, *generators]
    classes = [
        np.where(pd.isna(own), "", own).astype(str) for own in _per_set("labels", labels, sets)
    ]
    points = [own.reshape(len(own), -1) for own in _per_set("embeddings", embeddings, sets)]
    if not all(np.isfinite(own).all() for own in points):
        raise InputError("embeddings must be finite")

    @cache
    def measured(dataset: ECGDataset, ground: Ground) -> Profile:
        return profile(dataset, ground, train is not None, n_jobs)

    comparisons = []
    with threadpool_limits(
        1
    ):  # our own threads fill the cores, and sums then do not depend on their number
        for k, synthetic in enumerate(generators, 1):
            ground, notes = common_ground([real, synthetic, *([train] if train else [])])
            profiles = (
                measured(real, ground),
                profile(synthetic, ground, train is not None, n_jobs),
                measured(train, ground) if train else None,
            )
            own_classes, own_points = (
                (own[0], own[k]) if own else None for own in (classes, points)
            )
            comparisons.append(
                _compare(
                    *profiles, own_classes, own_points, notes, np.random.default_rng(seed), n_jobs
                )
            )
    return comparisons


def _per_set(
    name: str, arrays: Sequence[ArrayLike] | None, sets: Sequence[ECGDataset]
) -> list[np.ndarray]:
    own = [
        np.atleast_1d(np.asarray(array, object if name == "labels" else np.float64))
        for array in arrays or ()
    ]
    wanted, given = [dataset.n_samples for dataset in sets], [len(array) for array in own]
    if own and given != wanted:
        raise InputError(f"{name} must have one entry per recording, {wanted}; got {given}")
    return own


def _compare(
    real: Profile,
    synthetic: Profile,
    train: Profile | None,
    labels: Pair | None,
    points: Pair | None,
    notes: list[str],
    rng: np.random.Generator,
    n_jobs: int | None,
) -> Comparison:
    if (
        len(sizes := basics.log_sizes(real))
        and not _PLAUSIBLE_SIZE_MV[0] < (size := np.exp(np.median(sizes))) < _PLAUSIBLE_SIZE_MV[1]
    ):
        raise InputError(
            f"the real QRS complexes are {size:.3g} high, which cannot be mV; give their unit with unit= (--unit)"
        )
    tests = [*_sample_size(real, synthetic), *basics.scale(real, synthetic)]
    if power := basics.unit_error(real, synthetic):
        synthetic = synthetic.scaled(1000.0**-power)
        notes.append(
            f"Apart from the scale, everything is judged with the synthetic amplitudes times {synthetic.gain:g}."
        )
    tests += _tests(real, synthetic, points, rng)
    if train:
        tests += memorisation(real, synthetic, train, rng, n_jobs)
    else:
        notes.append("No training set was given, so copies were not looked for.")
    if labels:
        tests += train_on_synthetic(real, synthetic, labels, rng)
        copied = [test.row["synthetic_idx"] for test in tests if test.table == "copies"]
        for name in sorted({*labels[0].tolist(), *labels[1].tolist()} - {""}):
            rows = [np.flatnonzero(own == name) for own in labels]
            if min(map(len, rows)) < LEAST_RECORDINGS:
                notes.append(
                    f"Class {name} has too few recordings to judge: {len(rows[0])} real and {len(rows[1])} synthetic."
                )
                continue
            ours, theirs = real.select(rows[0]), synthetic.select(rows[1])
            own = [
                *basics.scale(ours, theirs),
                *_tests(ours, theirs, points and (points[0][rows[0]], points[1][rows[1]]), rng),
            ]
            own += [
                score(
                    "memorisation",
                    "share copied from training",
                    np.isin(rows[1], copied).mean(),
                    np.nan,
                )
            ] * bool(train)
            tests += [replace(test, label=name) for test in own]
    return Comparison(synthetic.dataset.label, *conclude(tests), notes, real, synthetic, train)


def _sample_size(real: Profile, synthetic: Profile) -> Iterator[Test]:
    n_real, n_synthetic = int(real["measurable"].sum()), len(synthetic)
    counts = f"{n_real} measurable real and {n_synthetic} synthetic"
    message = f"Too few recordings to judge: {counts}, where each set needs {LEAST_RECORDINGS}"
    yield score(
        "sample_size",
        "recordings",
        n_synthetic,
        len(real),
        message=message,
        certain=min(n_real, n_synthetic) < LEAST_RECORDINGS,
    )


def _tests(
    real: Profile, synthetic: Profile, points: Pair | None, rng: np.random.Generator
) -> Iterator[Test]:
    yield from basics.measurability(real, synthetic)
    yield from basics.leads(real, synthetic)
    yield from distributions(real, synthetic, rng)
    if min(len(real), len(synthetic)) >= LEAST_RECORDINGS:
        yield from separability(real, synthetic, rng)
        yield from diversity(*(points or embed(real, synthetic, rng)), rng)
