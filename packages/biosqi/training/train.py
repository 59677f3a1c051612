"""Rebuild the quality models: python packages/biosqi/training/train.py DATA_FOLDER [TYPE ...]

For each type it fits the networks behind `waveform_trust` and `cause`, then the fusion model on out-of-fold outputs.
"""

import argparse
import json
import warnings
from concurrent.futures import ProcessPoolExecutor
from dataclasses import asdict, replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from examples import HAND_MADE, make_examples
from sklearn.exceptions import ConvergenceWarning
from sklearn.neural_network import MLPClassifier
from sources import CREDITS, NOISE_CREDIT
from threadpoolctl import threadpool_limits

from biosqi.calibration import make_folds, score_figures
from biosqi.fusion import fit_fusion_model
from biosqi.indicators.learned import Network, trust_quality

MODELS = Path(__file__).resolve().parents[1] / "src/biosqi/models"
SEED = 0
EXAMPLES = {"ecg": 40_000, "ppg": 40_000, "resp": 40_000, "eeg": 40_000, "generic": 15_000}
# Per set of people's labels: the total weight of its unusable and its usable rows, where simulated damage has 1 each.
# A window of a noisy CinC clip is often clean itself. BUT PPG's "good" means only that a rate could be read, so it
# keeps its low natural share, and teaches the ranking but not the calibration.
LABELLED_SHARES = {"ecg_cinc2011": (0.45, 0.55), "ecg_cinc2017": (0.4, 0.75), "ppg_butppg": (1.5, 0.3)}
NOT_FOR_CALIBRATION = ("ppg_butppg",)
MEMBERS, UNITS, EPOCHS = 3, 48, 16
PENALTIES = {"ecg": 0.6, "ppg": 1.5, "resp": 0.3, "eeg": 0.3, "generic": 0.1, "cause": 0.05}


def fit_network(inputs: np.ndarray, labels: np.ndarray, weight: np.ndarray | None, penalty: float) -> Network:
    """Fit a few small networks and average them, which for one hidden layer is just a wider one."""
    mean, spread = inputs.mean(axis=0), inputs.std(axis=0) + 0.05
    fitted = []
    for member in range(MEMBERS):
        network = MLPClassifier(
            [UNITS], alpha=penalty, batch_size=256, learning_rate_init=2e-3, max_iter=EPOCHS, random_state=SEED + member
        )
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):  # stopping early is the point
            fitted.append(network.fit((inputs - mean) / spread, labels, sample_weight=weight))
    weights = np.hstack([network.coefs_[0] for network in fitted]) / spread[:, None]
    stored = {
        "hidden_weights": weights,
        "hidden_bias": np.concatenate([network.intercepts_[0] for network in fitted]) - mean @ weights,
        "output_weights": np.vstack([network.coefs_[1] for network in fitted]).T.copy() / MEMBERS,
        "output_bias": np.mean([network.intercepts_[1] for network in fitted], axis=0),
    }
    return Network.from_dict(stored | {"outputs": ["usable"] if labels.dtype == bool else fitted[0].classes_.tolist()})


def row_weights(table: pd.DataFrame) -> np.ndarray:
    """Spread each kind of label's share over its rows."""
    weight, origin = np.empty(len(table)), table.dataset.where(table.dataset.isin(list(LABELLED_SHARES)), "")
    for (name, usable), rows in table.groupby([origin, "usable"]).indices.items():
        weight[rows] = LABELLED_SHARES.get(name, (1, 1))[int(usable)] / len(rows)
    return weight / weight.mean()


def figures_by_dataset(table: pd.DataFrame) -> dict[str, Any]:
    """Out-of-fold figures: per labelled clip where people gave the labels, else per window."""
    figures = {}
    for name, rows in table.groupby("dataset"):
        if name in LABELLED_SHARES:
            rows = rows[rows["clip"] >= 0].groupby("clip")[["usable", "score"]].mean()
        found = score_figures(rows.usable.to_numpy(int), rows.score.to_numpy(), np.ones(len(rows)))
        figures[name] = {"n": len(rows), **{key: round(value, 4) for key, value in found.items()}}
    return figures


def train(folder: Path, kind: str) -> None:
    """Fit and save one type's networks and fusion model."""
    threadpool_limits(1)
    table, inputs = make_examples(kind, folder, EXAMPLES[kind], np.random.default_rng(SEED))
    usable, weight, judged = table.usable.to_numpy(bool), row_weights(table), ~table.vetoed.to_numpy()
    explained = (table.cause != "").to_numpy() & ~usable & judged
    causes, log_odds, right_cause = table.cause.to_numpy(str), np.empty(len(table)), []
    for fold, (train_rows, test_rows) in enumerate(make_folds(usable.astype(int), table.subject.factorize()[0], SEED)):
        rows = train_rows[judged[train_rows]]
        log_odds[test_rows] = fit_network(inputs[rows], usable[rows], weight[rows], PENALTIES[kind])(inputs[test_rows])[
            :, 0
        ]
        if fold == 0:
            rows, held_out = train_rows[explained[train_rows]], test_rows[explained[test_rows]]
            network = fit_network(inputs[rows], causes[rows], None, PENALTIES["cause"])
            right_cause = (
                pd.Series(np.take(network.outputs, network(inputs[held_out]).argmax(axis=1)) == causes[held_out])
                .groupby(causes[held_out])
                .mean()
            )

    # An indicator that only some rates allow would make the verdict depend on the rate. The network sees the mains.
    names = [indicator.name for indicator in HAND_MADE if table[indicator.name][judged].notna().all()]
    qualities = table[names].fillna(0.0).assign(waveform_trust=trust_quality(log_odds))
    rows = judged & ~table.dataset.isin(NOT_FOR_CALIBRATION).to_numpy()
    model = fit_fusion_model(
        qualities[rows],
        usable[rows],
        list(qualities),
        name=f"biosqi-{kind}-1",
        random_state=SEED,
        groups=table.subject.factorize()[0][rows],
        sample_weight=weight[rows],
    )
    scores = model.predict_rows(qualities.to_numpy())[1] * judged
    provenance = {
        "data": {name: CREDITS[name] for name in sorted(set(table.dataset))}
        | ({"nstdb": NOISE_CREDIT} if kind == "ecg" else {}),
        "labels": "The data sets' own where credited; otherwise model-labelled, by the size of simulated damage.",
        "split": "train",
        **model.provenance,
        "out_of_fold_by_dataset": figures_by_dataset(table.assign(score=scores)),
        "held_out_share_of_right_causes": right_cause.round(3).to_dict(),
    }
    replace(model, missing_value=0.0, provenance=provenance).save(MODELS / f"{kind}.json")
    networks = {
        "trust": fit_network(inputs[judged], usable[judged], weight[judged], PENALTIES[kind]),
        "cause": fit_network(inputs[explained], causes[explained], None, PENALTIES["cause"]),
    }
    stored = {name: asdict(network) for name, network in networks.items()}
    text = json.dumps(
        {"format_version": 1, **stored},
        separators=(",", ":"),
        default=lambda array: array.astype(float).round(5).tolist(),
    )
    (MODELS / f"{kind}_networks.json").write_text(text + "\n", encoding="utf-8")
    print(
        kind,
        dict(zip(model.features, np.round(model.weights, 2).tolist(), strict=True)),
        provenance["held_out_share_of_right_causes"],
    )
    print(pd.DataFrame(provenance["out_of_fold_by_dataset"]).T, flush=True)


def main() -> None:
    """Train the types that are asked for, two at a time."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds splits.csv, quality, mitdb, ...")
    parser.add_argument("types", nargs="*", default=list(EXAMPLES))
    args = parser.parse_args()
    with ProcessPoolExecutor(2) as pool:
        list(pool.map(partial(train, args.data), args.types))


if __name__ == "__main__":
    main()
