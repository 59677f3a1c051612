"""Fit the model behind `electrode_swap`: of a strip and its mirror images, which is the true one?

python packages/ecgen_eval/training/conventions/fit_electrode_swap.py DATA_FOLDER
"""

import numpy as np
from sklearn.linear_model import LogisticRegression
from twelve_leads import CHAPMAN, FOLDS, PTBXL, chapman, data_folder, ptbxl, save

from biocore.leads import STANDARD_LEADS
from ecgen_eval import ECGDataset, FeatureExtractor
from ecgen_eval.features.classification.labels import BeatClass
from ecgen_eval.features.engine.electrode_swap import SWAPS, swap_features
from ecgen_eval.features.engine.frontal_plane import wave_sizes

FALSE_ALARM_SHARE = 0.003
N_LIMB_LEADS = 6


def conducted_sizes(dataset: ECGDataset) -> np.ndarray:
    """Return the wave sizes of the strips that would be judged."""
    steps = FeatureExtractor(features=[]).steps(dataset)
    return np.concatenate([wave_sizes(b)[b.dominant_class <= BeatClass.S] for _, b, _ in steps])


def fit(sizes: np.ndarray) -> np.ndarray:
    """Return weights that put each strip above its mirror images, even with no P or chest leads."""
    without_p = sizes * np.array([np.nan, 1, 1])[:, None]
    without_chest = np.where(np.arange(sizes.shape[2]) < N_LIMB_LEADS, sizes, np.nan)
    features = swap_features(np.concatenate([sizes, without_p, without_chest]), STANDARD_LEADS)
    advantages = (features[:, :1] - features[:, 1:]).reshape(-1, features.shape[2])
    both_ways = np.concatenate([advantages, -advantages])
    is_true = np.arange(len(both_ways)) < len(advantages)
    return LogisticRegression(alpha=3, fit_intercept=False).fit(both_ways, is_true).coef_[0]


def main() -> None:
    """Fit, choose the margin by cross-validation, and save."""
    folder = data_folder(__doc__)
    sizes = np.concatenate([conducted_sizes(chapman(folder)[0]), conducted_sizes(ptbxl(folder))])
    features = swap_features(sizes, STANDARD_LEADS)
    scores = np.empty(features.shape[:2])
    for fold in range(FOLDS):
        is_held_out = np.arange(len(sizes)) % FOLDS == fold
        scores[is_held_out] = features[is_held_out] @ fit(sizes[~is_held_out])
    advantages = scores[:, :1] - scores[:, 1:]
    margin = max(1.0, np.quantile(-advantages.min(axis=1), 1 - FALSE_ALARM_SHARE))
    model = {
        "weights": fit(sizes).round(3).tolist(),
        "margin": round(margin, 3),
        "data": {"chapman": CHAPMAN, "ptbxl": PTBXL, "split": "train"},
        "records": len(sizes),
        "cross_validation": {
            "false_alarm_share": round(np.mean(-advantages.min(axis=1) > margin), 4),
            "noticed_share": dict(
                zip(SWAPS, (advantages > margin).mean(axis=0).round(3), strict=True)
            ),
        },
    }
    save("electrode_swap", model)


if __name__ == "__main__":
    main()
