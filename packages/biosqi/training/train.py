"""Rebuild the quality models: python packages/biosqi/training/train.py DATA_FOLDER [TYPE ...]

For each type it fits the networks behind `waveform_trust` and `cause`, then the fusion model on out-of-fold outputs.
"""

import argparse
import json
from concurrent.futures import ProcessPoolExecutor
from dataclasses import asdict, replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from examples import HAND_MADE, make_examples
from networks import SEED, fit_cause, fit_trust
from sources import CREDITS, NOISE_CREDIT
from threadpoolctl import threadpool_limits

from biosqi.fusion import FusionModel, fit_fusion_model
from biosqi.fusion.calibration import score_figures
from biosqi.fusion.fit import make_folds
from biosqi.indicators.learned import Network, trust_quality

MODELS = Path(__file__).resolve().parents[1] / "src/biosqi/models"
EXAMPLES = {"ecg": 40_000, "ppg": 50_000, "resp": 60_000, "eeg": 50_000, "generic": 20_000}
# Per set of people's labels: the total weight of its unusable and its usable rows, where simulated damage has 1 each.
# A window of a noisy CinC clip is often clean itself. BUT PPG's "good" means only that a rate could be read, so it
# keeps its low natural share, and teaches the ranking but not the calibration.
LABELLED_SHARES = {
    "ecg_cinc2011": (0.45, 0.7),
    "ecg_cinc2017": (0.3, 1.2),
    "ppg_butppg": (1.5, 0.3),
}
NOT_FOR_CALIBRATION = ("ppg_butppg",)
# Simulated labels give these more weight than BUT PPG's labels bear out. The network sees the same bands.
LEFT_TO_THE_NETWORK = {"ppg": ["spectral_power_ratio", "baseline_wander_ratio"]}
# The odds of "unusable" grow as this power of the harm. The network learns a gentler slope, which teaches it to rank
# slight damage as well.
_LABEL_SHARPNESS, _TARGET_SHARPNESS = 4, 2
_HARM_RANGE = (0.12, 40)


def chance_usable(table: pd.DataFrame, sharpness: float) -> np.ndarray:
    """Return people's labels where there are any, and else what the size of the damage implies."""
    return np.where(
        table["clip"] >= 0, table.harm < 1, 1 / (1 + table.harm.clip(*_HARM_RANGE) ** sharpness)
    )


def row_weights(table: pd.DataFrame) -> np.ndarray:
    """Spread each kind of label's share over its rows."""
    weight, origin = np.empty(len(table)), table.dataset.where(table["clip"] >= 0, "")
    for (name, usable), rows in table.groupby([origin, "usable"]).indices.items():
        weight[rows] = LABELLED_SHARES.get(name, (1, 1))[int(usable)] / len(rows)
    return weight / weight.mean()


def trust_network(table: pd.DataFrame, inputs: np.ndarray) -> Network:
    """Fit on the rows that no veto decides."""
    rows = table[~table.vetoed]
    return fit_trust(
        inputs[rows.index], chance_usable(rows, _TARGET_SHARPNESS), rows.weight.to_numpy()
    )


def explained(table: pd.DataFrame) -> pd.DataFrame:
    """Return the rows that fail for a known cause which no veto gives away."""
    return table[(table.cause != "") & (table.harm > 1) & ~table.vetoed]


def cause_network(table: pd.DataFrame, inputs: np.ndarray) -> Network:
    """Fit on the `explained` rows."""
    return fit_cause(inputs[explained(table).index], explained(table).cause.to_numpy(str))


def right_causes(network: Network, table: pd.DataFrame, inputs: np.ndarray) -> dict[str, float]:
    """Return how often each cause is named rightly."""
    rows = explained(table)
    named = np.take(network.outputs, network(inputs[rows.index]).argmax(axis=1))
    return (rows.cause == named).groupby(rows.cause).mean().round(3).to_dict()


def fuse(table: pd.DataFrame, kind: str) -> FusionModel:
    """Fit the logistic sum and its calibration."""
    rows = table[~table.vetoed & ~table.dataset.isin(NOT_FOR_CALIBRATION)]
    # An indicator that only some rates allow would make the verdict depend on the rate. The network sees the mains.
    always_valid = [indicator.name for indicator in HAND_MADE if rows[indicator.name].notna().all()]
    features = [
        name
        for name in [*always_valid, "waveform_trust"]
        if name not in LEFT_TO_THE_NETWORK.get(kind, ())
    ]
    options = {
        "random_state": SEED,
        "groups": rows.subject.factorize()[0],
        "sample_weight": rows.weight,
    }
    model = fit_fusion_model(
        rows[features], rows.usable, features, name=f"biosqi-{kind}-1", **options
    )
    return replace(model, missing_value=0.0)


def figures_by_dataset(table: pd.DataFrame) -> dict[str, Any]:
    """Out-of-fold figures: per labelled clip where people gave the labels, else per window."""
    figures = {}
    for name, rows in table[~table.altered].groupby("dataset"):
        if name in LABELLED_SHARES:
            rows = rows.groupby("clip")[["usable", "score"]].mean()
        found = score_figures(rows.usable.to_numpy(int), rows.score.to_numpy(), np.ones(len(rows)))
        found["usable_accepted"] = np.mean(rows.score[rows.usable == 1] >= 0.5)
        figures[name] = {"n": len(rows), **{key: round(value, 4) for key, value in found.items()}}
    return figures


def save_networks(kind: str, **networks: Network) -> None:
    """Write a type's networks as compact JSON."""
    stored = {"format_version": 1} | {name: asdict(network) for name, network in networks.items()}
    text = json.dumps(
        stored, separators=(",", ":"), default=lambda array: array.astype(float).round(5).tolist()
    )
    (MODELS / f"{kind}_networks.json").write_text(text + "\n", encoding="utf-8")


def train(folder: Path, kind: str) -> None:
    """Fit and save one type's networks and fusion model."""
    threadpool_limits(1)
    table, inputs = make_examples(kind, folder, EXAMPLES[kind], rng := np.random.default_rng(SEED))
    table["usable"] = rng.random(len(table)) < chance_usable(table, _LABEL_SHARPNESS)
    table["weight"] = row_weights(table)
    folds = make_folds(table.usable.to_numpy(int), table.subject.factorize()[0], SEED)
    for known, held_out in folds:
        log_odds = trust_network(table.iloc[known], inputs)(inputs[held_out])[:, 0]
        table.loc[held_out, "waveform_trust"] = trust_quality(log_odds)
    model = fuse(table, kind)
    table["score"] = model.predict_rows(table[list(model.features)].to_numpy())[1] * ~table.vetoed
    known, held_out = (table.iloc[rows] for rows in folds[0])
    noise = {"nstdb": NOISE_CREDIT} if kind in ("ecg", "eeg") else {}
    provenance = {
        "data": {name: CREDITS[name] for name in sorted(set(table.dataset))} | noise,
        "labels": "The data sets' own where credited; otherwise model-labelled, by the size of simulated damage.",
        "split": "train",
        **model.provenance,
        "out_of_fold_by_dataset": figures_by_dataset(table),
        "held_out_share_of_right_causes": right_causes(
            cause_network(known, inputs), held_out, inputs
        ),
    }
    replace(model, provenance=provenance).save(MODELS / f"{kind}_fusion.json")
    save_networks(kind, trust=trust_network(table, inputs), cause=cause_network(table, inputs))
    print(kind, dict(zip(model.features, np.round(model.weights, 2).tolist(), strict=True)))
    print(provenance["held_out_share_of_right_causes"])
    print(pd.DataFrame(provenance["out_of_fold_by_dataset"]).T.to_string(), flush=True)


def main() -> None:
    """Train the types that are asked for, two at a time."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "data", type=Path, help="the folder that holds splits.csv, quality, mitdb, ..."
    )
    parser.add_argument("types", nargs="*", default=list(EXAMPLES))
    args = parser.parse_args()
    with ProcessPoolExecutor(2) as pool:
        list(pool.map(partial(train, args.data), args.types))


if __name__ == "__main__":
    main()
