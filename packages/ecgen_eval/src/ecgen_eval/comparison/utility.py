"""Train on synthetic, test on real: is the class in the synthetic recordings where it is in the real ones?"""

from collections.abc import Iterator

import numpy as np
from scipy import stats

from ecgen_eval.comparison.evidence import Test, score
from ecgen_eval.comparison.features import filled, measure_values
from ecgen_eval.comparison.profiles import Profile

LEAST_PER_CLASS = 6
_MOST_PER_CLASS = 1000
_DRAWS = 10
_MARGIN = 0.1


def train_on_synthetic(
    real: Profile,
    synthetic: Profile,
    labels: tuple[np.ndarray, np.ndarray],
    rng: np.random.Generator,
) -> Iterator[Test]:
    """Test on half of the real recordings, having trained on synthetic ones or on as many from the other half."""
    classes = [
        name
        for name in sorted(set(labels[0]) - {""})
        if min((own == name).sum() for own in labels) >= LEAST_PER_CLASS
    ]
    if len(classes) < 2:
        return
    values = measure_values(real, synthetic)
    reference = filled(values[0], values[0])
    ours, theirs = (
        np.clip(
            (filled(own, values[0]) - reference.mean(axis=0)) / (reference.std(axis=0) + 1e-9),
            -5,
            5,
        )
        for own in values
    )
    aucs = []
    for _ in range(_DRAWS):
        tested, from_real, from_synthetic = [], [], []
        for name in classes:
            in_real, in_synthetic = (rng.permutation(np.flatnonzero(own == name)) for own in labels)
            n = min(len(in_real) // 2, len(in_synthetic), _MOST_PER_CLASS)
            tested.append(ours[in_real[n : n + _MOST_PER_CLASS]])
            from_real.append(ours[in_real[:n]])
            from_synthetic.append(theirs[in_synthetic[:n]])
        aucs.append([_auc(training, tested) for training in (from_synthetic, from_real)])
    (auc, level), spread = np.mean(aucs, axis=0), np.diff(aucs, axis=1).std(ddof=1)
    message = (
        f"A classifier trained on the synthetic classes reaches AUC {auc:.2f} on real recordings"
    )
    message += f", against {level:.2f} trained on real ones"
    p = stats.t.sf((level - auc) / (spread + 0.005), 3 * _DRAWS)
    yield score(
        "features",
        f"train on synthetic, test on real: mean AUC of {len(classes)} classes",
        auc,
        level,
        p=p,
        matters=level - auc >= _MARGIN,
        message=message,
    )


def _auc(training: list[np.ndarray], tested: list[np.ndarray]) -> float:
    from sklearn.linear_model import LogisticRegression
    from sklearn.metrics import roc_auc_score

    known, truth = (
        np.repeat(np.arange(len(part)), list(map(len, part))) for part in (training, tested)
    )
    chances = (
        LogisticRegression(C=0.05, class_weight="balanced", max_iter=500)
        .fit(np.vstack(training), known)
        .predict_proba(np.vstack(tested))
    )
    return float(np.mean([roc_auc_score(truth == k, chances[:, k]) for k in range(len(tested))]))
