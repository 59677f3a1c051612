"""Does each synthetic recording show the class that it was generated for?"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import stats

from ecgen_eval.comparison.evidence import Evidence, Example, Finding, score
from ecgen_eval.comparison.sets.measured_set import MeasuredSet, comparable_values, filled
from ecgen_eval.comparison.statistics import Auc, auc, auc_columns
from ecgen_eval.comparison.topics import Topic

MEASURE = "train on real, test on synthetic"
LEAST_PER_CLASS = 6
_MOST_ROWS = 5000
_FOLDS = 5
_REPEATS = 3
_RIDGE_PENALTY = 300.0
_MOST_DEVIATIONS = 4
_MARGIN = 0.1  # of the AUC
_LEAST_SHARE_LOST = 0.4  # of the AUC above chance
_ADVICE = (
    "Check that the labels are in the order of the recordings and mean the same in both sets; "
    "then look at the generator's conditioning."
)


class _Labelled(NamedTuple):
    """Recordings' positions, their inputs to the classifier, and (N, classes) booleans."""

    records: np.ndarray
    inputs: np.ndarray
    truth: np.ndarray


def label_fidelity(
    real: MeasuredSet, synthetic: MeasuredSet, rng: np.random.Generator
) -> Iterator[Evidence]:
    """Learn the classes from each set, and see whether they are recognised in the other."""
    real, synthetic = (_with_labels(measured, rng) for measured in (real, synthetic))
    names = sorted(_common_enough(real.classes) & _common_enough(synthetic.classes))
    if not names:
        return
    in_real, in_synthetic = _labelled([real, synthetic], names)
    real_ratings, ratings = _rate_by_real(in_real, in_synthetic, len(real), rng)
    levels = _aucs(real_ratings, in_real.truth)
    found = _aucs(ratings, in_synthetic.truth)

    def examples(column: int) -> tuple[Example, ...]:
        return _examples(names[column], column, in_real, real_ratings, in_synthetic, ratings)

    worst = int(
        np.argmin([one.value - level.value for one, level in zip(found, levels, strict=True)])
    )
    yield _evidence(
        f"{MEASURE}: mean AUC of {len(names)} classes",
        "The synthetic recordings do not follow their labels: a classifier that learnt the classes "
        "from real recordings recognises them with AUC {:.2f}, against {:.2f} in real ones",
        _mean(found),
        _mean(levels),
        examples(worst),
    )
    yield _train_on_synthetic(in_real, in_synthetic, examples(worst), rng)
    # One class that is ignored among many hardly moves the mean.
    for column, name in enumerate(names if len(names) > 2 else ()):
        yield _evidence(
            f"{MEASURE}: AUC",
            "The synthetic recordings do not show this class: a classifier that learnt it from "
            "real recordings recognises it with AUC {:.2f}, against {:.2f} in real ones",
            found[column],
            levels[column],
            examples(column),
            label=name,
        )


def _train_on_synthetic(
    real: _Labelled, synthetic: _Labelled, examples: tuple[Example, ...], rng: np.random.Generator
) -> Evidence:
    """Both classifiers learn from equally many recordings."""
    n_training = min(len(synthetic.records), len(real.records) * (_FOLDS - 1) // _FOLDS)
    real_ratings, _ = _rate_by_real(real, synthetic, n_training, rng)
    draws = (rng.permutation(len(synthetic.records))[:n_training] for _ in range(_REPEATS))
    ratings = sum(real.inputs @ _weights(synthetic, rows) for rows in draws)
    found = _mean(_aucs(np.asarray(ratings), real.truth))
    return _evidence(
        f"train on synthetic, test on real: mean AUC of {real.truth.shape[1]} classes",
        "A classifier trained on the synthetic classes reaches AUC {:.2f} on real recordings, "
        "against {:.2f} trained on real ones",
        Auc(found.value, found.error * np.sqrt(2)),  # the training set is a sample too
        _mean(_aucs(real_ratings, real.truth)),
        examples,
    )


def _evidence(
    measure: str,
    wording: str,
    found: Auc,
    level: Auc,
    examples: tuple[Example, ...],
    label: str | None = None,
) -> Evidence:
    loss = level.value - found.value
    size = f"AUC {found.value:.2f} against {level.value:.2f}"
    message = wording.format(found.value, level.value)
    return Evidence(
        Finding("labels", message, label, size, _ADVICE, examples=examples),
        score(measure, found.value, level.value, **auc_columns(found, level)),
        Topic.LABELS,
        p=stats.norm.sf(loss / np.hypot(found.error, level.error)),
        matters=loss >= max(_MARGIN, _LEAST_SHARE_LOST * (level.value - 0.5)),
        severity=loss / np.hypot(found.error, level.error),
    )


def _with_labels(measured: MeasuredSet, rng: np.random.Generator) -> MeasuredSet:
    rows = np.flatnonzero(pd.DataFrame(measured.classes).notna().all(axis=1))
    return measured.select(rng.permutation(rows)[:_MOST_ROWS])


def _common_enough(classes: pd.DataFrame | None) -> set[str]:
    """The classes with enough recordings both in and outside them."""
    members = pd.DataFrame(classes)
    fewest = np.minimum(members.sum(), len(members) - members.sum())
    return set(members.columns[fewest >= LEAST_PER_CLASS])


def _labelled(sets: list[MeasuredSet], names: list[str]) -> list[_Labelled]:
    """Disease lies on either side of the normal, so each measure also enters without its sign."""
    per_set = [
        np.hstack([values, _rhythm_inputs(measured.table)])
        for measured, values in zip(sets, comparable_values(sets), strict=True)
    ]
    reference = filled(per_set[0], per_set[0])
    inputs = []
    for values in per_set:
        departures = filled(values, per_set[0]) - np.median(reference, axis=0)
        deviations = departures / (reference.std(axis=0) + 1e-9)
        deviations = deviations.clip(-_MOST_DEVIATIONS, _MOST_DEVIATIONS)
        inputs.append(np.hstack([deviations, np.abs(deviations)]))
    centre = inputs[0].mean(axis=0)
    return [
        _Labelled(
            measured.records, rows - centre, pd.DataFrame(measured.classes)[names].to_numpy(bool)
        )
        for measured, rows in zip(sets, inputs, strict=True)
    ]


def _rhythm_inputs(table: pd.DataFrame) -> np.ndarray:
    """Classes such as fibrillation or ectopy hardly show in a median beat."""
    flags = table[["no_p_waves", "has_s_beats", "has_v_beats"]]
    rhythms = [table.rhythm == name for name in ("sinus", "atrial_fibrillation", "paced")]
    return np.column_stack([flags, *rhythms, np.log1p(table.rr_variation)]).astype(float)


def _rate_by_real(
    real: _Labelled, synthetic: _Labelled, most_training: int, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """Rate both sets alike: each recording by a classifier of real ones that never saw it."""
    real_ratings = np.zeros(real.truth.shape)
    ratings = np.zeros(synthetic.truth.shape)
    for _ in range(_REPEATS):
        real_folds = rng.permutation(len(real_ratings)) % _FOLDS
        folds = rng.permutation(len(ratings)) % _FOLDS
        for fold in range(_FOLDS):
            training = rng.permutation(np.flatnonzero(real_folds != fold))[:most_training]
            weights = _weights(real, training)
            real_ratings[real_folds == fold] += real.inputs[real_folds == fold] @ weights
            ratings[folds == fold] += synthetic.inputs[folds == fold] @ weights
    return real_ratings, ratings


def _weights(labelled: _Labelled, rows: np.ndarray) -> np.ndarray:
    """A linear classifier for each class, as (inputs, classes); one fit serves them all."""
    from sklearn.linear_model import Ridge

    fitted = Ridge(_RIDGE_PENALTY).fit(labelled.inputs[rows], labelled.truth[rows].astype(float))
    return np.atleast_2d(fitted.coef_).T


def _aucs(ratings: np.ndarray, truth: np.ndarray) -> list[Auc]:
    return list(map(auc, ratings.T, truth.T, strict=True))


def _mean(aucs: list[Auc]) -> Auc:
    """The classes are judged on the same recordings, so their errors do not cancel."""
    return Auc(*np.mean(aucs, axis=0))


def _examples(
    name: str,
    column: int,
    real: _Labelled,
    real_ratings: np.ndarray,
    synthetic: _Labelled,
    ratings: np.ndarray,
) -> tuple[Example, ...]:
    """The real recording that shows the class best, and the synthetic one that shows it least."""
    best = np.where(real.truth, real_ratings, -np.inf)[:, column].argmax()
    worst = np.where(synthetic.truth, ratings, np.inf)[:, column].argmin()
    return (
        Example("real", int(real.records[best]), f"labelled {name}"),
        Example("synthetic", int(synthetic.records[worst]), f"also labelled {name}"),
    )
