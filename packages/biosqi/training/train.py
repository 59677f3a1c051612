"""Rebuild the quality models: python packages/biosqi/training/train.py DATA_FOLDER [TYPE ...]

Each network learns from five sixths of the train subjects. The rest show how well it does, and
fit the fusion model, which must not see the network at its best.
"""

import argparse
import importlib
import pickle
import zlib
from concurrent.futures import ProcessPoolExecutor
from dataclasses import asdict, replace
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
from corpus import Recipe
from examples import Examples, make_examples
from threadpoolctl import threadpool_limits

from biosqi.profiles import PROFILES, get_profile

MODELS = Path(__file__).resolve().parents[1] / "src/biosqi/models"
NETWORKS = ("ppg", "ecg", "eeg", "resp", "abp", "generic")  # the slowest first
_FOLDS = 6
_LABELS = (
    "People's verdicts on clips where credited. Otherwise model-labelled: by the size of the real "
    "or simulated damage that was added, or by an ECG beside the signal."
)


class Prepared(NamedTuple):
    """A type's examples, and its recipe without the signals."""

    groups: list[Examples]
    recipe: Recipe
    credits: dict[str, str]


def prepare(folder: Path, cache: Path | None, kind: str) -> Prepared:
    """Make a type's examples, or take them from the `cache` folder."""
    stored = cache and cache / f"{kind}.pickle"
    if stored and stored.exists():
        return Prepared(*pickle.loads(stored.read_bytes()))
    rng = np.random.default_rng(0)
    recipe = importlib.import_module(f"recipes.{kind}").recipe(folder, rng)
    credits = {name: data_set.credit for name, data_set in recipe.data_sets.items()}
    prepared = Prepared(
        make_examples(recipe, get_profile(kind)),
        replace(recipe, data_sets={}, damage=()),
        credits | recipe.noise_credits,
    )
    if stored:
        stored.parent.mkdir(parents=True, exist_ok=True)
        stored.write_bytes(pickle.dumps(tuple(prepared)))
    return prepared


def is_held_out(examples: Examples) -> np.ndarray:
    """Return which examples are of a subject that the network does not learn from."""
    folds = [zlib.crc32(subject.encode()) % _FOLDS for subject in examples.table.subject]
    return np.equal(folds, 1) & (examples.table.subject != "").to_numpy()


def train(folder: Path, cache: Path | None, kind: str) -> None:
    """Fit and save a network, and the fusion model of each type that uses it."""
    from bundling import fuse, judge_held_out
    from networks import fit_network

    threadpool_limits(1)
    groups, recipe, credits = prepare(folder, cache, kind)
    known = [examples.select(~is_held_out(examples)) for examples in groups]
    network = fit_network(known, recipe.units, recipe.spacings, recipe.steps)
    np.savez(MODELS / f"{kind}_network.npz", **asdict(network))

    held_out = [examples.select(is_held_out(examples)) for examples in groups]
    model = fuse(judge_held_out(network, held_out), kind)
    provenance = {"data": credits, "labels": _LABELS, "split": "train", **model.provenance}
    for user, profile in PROFILES.items():
        if profile.traits.network == kind:
            own = replace(model, name=f"biosqi-{user.value}-2", signal_type=user)
            replace(own, provenance=provenance).save(MODELS / f"{user.value}_fusion.json")
    print(kind, dict(zip(model.features, np.round(model.weights, 1).tolist(), strict=True)))
    print(pd.DataFrame(provenance["held_out_by_data_set"]).T.to_string(na_rep=""), flush=True)


def save_technical_models() -> None:
    """Write the models of the types that have no network."""
    from bundling import technical_model

    for kind, profile in PROFILES.items():
        if profile.traits.network is None:
            technical_model(kind.value).save(MODELS / f"{kind.value}_fusion.json")


def main() -> None:
    """Train the networks that are asked for, two at a time."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds splits.csv, masks, ...")
    parser.add_argument("types", nargs="*", default=NETWORKS)
    parser.add_argument("--cache", type=Path, help="a folder in which to keep the examples")
    args = parser.parse_args()
    with ProcessPoolExecutor(2) as pool:
        list(pool.map(partial(train, args.data, args.cache), args.types))
    save_technical_models()


if __name__ == "__main__":
    main()
