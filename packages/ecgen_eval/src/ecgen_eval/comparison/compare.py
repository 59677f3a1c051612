"""Comparing generators with real recordings."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cache
from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits

from biocore.errors import InputError
from ecgen_eval.comparison.judge import Judge, Reference, prepare_reference
from ecgen_eval.comparison.result import Comparison
from ecgen_eval.comparison.sets.common_format import AlignedSet, CommonFormat, common_format
from ecgen_eval.comparison.sets.corrections import corrected, take_sample
from ecgen_eval.comparison.sets.measured_set import measure_set
from ecgen_eval.comparison.sets.supplied import class_tables, embedding_arrays
from ecgen_eval.data.convert import ECGSource, as_datasets


def compare(
    real: ECGSource,
    synthetic: ECGSource,
    *,
    train: ECGSource | None = None,
    labels: tuple[Any, Any] | None = None,
    embeddings: tuple[Any, Any] | None = None,
    seed: int = 0,
    n_jobs: int | None = None,
    fs: float | None = None,
    lead_names: Sequence[str] | None = None,
    unit: str | None = None,
) -> Comparison:
    """Say how synthetic ECGs differ from real ones. Two real sets give a finding at most 1 in 20.

    Args:
        real: Recordings that the generator was not trained on, in any form that `as_dataset` takes.
        synthetic: Its output, at any rate and length, with at least one lead in common.
        train: What it was trained on, to search for copies.
        labels: For the real and the synthetic set: a class per recording (`None` or "" is none),
            a list of classes per recording, or multi-hot (N, classes) as an array or DataFrame.
        embeddings: Your own (N, dimensions) for both sets, to measure diversity on.
        seed: Seeds every random draw.
        n_jobs: Cores to use; all by default. The result does not depend on it.
        fs: The sample rate in Hz, for the sets that state none.
        lead_names: The leads in their stored order, for the sets that name none.
        unit: `mV`, `uV` or `V`, for the sets that state none.

    >>> from ecgen_eval.demo import cohort
    >>> result = compare(cohort(24, seed=1), 1000 * cohort(24, seed=2).data, fs=250)
    >>> [finding.kind for finding in result.findings]
    ['scale']
    """
    (result,) = compare_many(
        real,
        [synthetic],
        train=train,
        labels=labels,
        embeddings=embeddings,
        seed=seed,
        n_jobs=n_jobs,
        fs=fs,
        lead_names=lead_names,
        unit=unit,
    )
    return result


def compare_many(
    real: ECGSource,
    generators: Sequence[ECGSource] | Mapping[str, ECGSource],
    *,
    train: ECGSource | None = None,
    labels: Sequence[Any] | None = None,
    embeddings: Sequence[Any] | None = None,
    seed: int = 0,
    n_jobs: int | None = None,
    fs: float | None = None,
    lead_names: Sequence[str] | None = None,
    unit: str | None = None,
) -> list[Comparison]:
    """`compare` for each generator, measuring the real set once.

    The arguments are those of `compare`, but `generators` is a list of sets or a dict of them by
    name, and `labels` and `embeddings` have an entry for `real` and then one for each generator.

    >>> from ecgen_eval.demo import cohort
    >>> results = compare_many(cohort(5, 1), {"GAN": cohort(5, 2), "diffusion": cohort(5, 3)})
    >>> [result.label for result in results]
    ['GAN', 'diffusion']
    """
    if not isinstance(generators, Sequence | Mapping) or isinstance(generators, str):
        raise InputError("generators must be a list or a dict of sets; for one set, use compare")
    sources = list(generators.values() if isinstance(generators, Mapping) else generators)
    training = [] if train is None else [train]
    loaded = as_datasets([real, *sources, *training], fs=fs, lead_names=lead_names, unit=unit)
    sets = loaded[: 1 + len(sources)]
    training = loaded[1 + len(sources) :]
    names = generators if isinstance(generators, Mapping) else [one.label for one in sets[1:]]
    real_classes, *classes = class_tables(labels, sets)
    real_points, *points = embedding_arrays(embeddings, sets)

    @cache
    def reference_in(common: CommonFormat) -> Reference:
        reference = prepare_reference(sets[0], training, common, n_jobs)
        measured = replace(reference.real, classes=real_classes, embeddings=real_points)
        return replace(reference, real=measured)

    comparisons = []
    # Our own threads fill the cores, and sums then do not depend on their number.
    with threadpool_limits(1):
        for name, dataset, own_classes, own_points in zip(
            names, sets[1:], classes, points, strict=True
        ):
            common, notes = common_format([sets[0], dataset, *training])
            reference = reference_in(common)
            as_stored = AlignedSet(dataset, common)
            sample = take_sample(as_stored)
            aligned = corrected(as_stored, sample, reference.sample)
            synthetic = measure_set(aligned, with_sketches=bool(training), n_jobs=n_jobs)
            synthetic = replace(synthetic, classes=own_classes, embeddings=own_points)
            judge = Judge(np.random.default_rng(seed), n_jobs, notes)
            comparisons.append(judge.compare(str(name), reference, synthetic, sample))
    return comparisons
