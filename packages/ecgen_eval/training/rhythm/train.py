"""Train a rhythm network on the examples of prepare.py: `train.py CACHE beats|tracks`.

With `--fold`, that fold's subjects are left out, so that the result can be judged on them.
"""

import argparse
import json
import pickle
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

import numpy as np
import torch
from fitting import beat_batches, beat_loss, fit, track_batches, track_loss
from networks import BeatNetwork, TrackNetwork, to_onnx
from sources import CREDITS, N_FOLDS

_MODELS = Path(__file__).parents[2] / "src/ecgen_eval/models"
_RECIPES = {
    "beats": (BeatNetwork, beat_batches, beat_loss),
    "tracks": (TrackNetwork, track_batches, track_loss),
}
_STEPS = {"beats": 20000, "tracks": 20000}
# With so few patients, two seeds differ on whole recordings, and their mean beats both.
_MEMBERS = {"beats": 2, "tracks": 1}


def train_one(name: str, rounds: list[Path], fold: int | None, steps: int, seed: int) -> bytes:
    """Return a pickled network that has learnt from the examples outside `fold`."""
    examples = [example for path in rounds for example in pickle.loads(path.read_bytes())]
    examples = [example for example in examples if example.fold != fold]
    torch.set_num_threads(1)
    torch.set_flush_denormal(True)
    torch.manual_seed(seed)
    make_network, batches, loss = _RECIPES[name]
    network = make_network()
    fit(network, batches(examples, np.random.default_rng(seed)), loss, steps)
    return pickle.dumps(network)  # the pool would share its memory, which ends with the worker


def main() -> None:
    """Write the network and its provenance."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cache", type=Path)
    parser.add_argument("network", choices=_RECIPES)
    parser.add_argument("--fold", type=int, choices=range(N_FOLDS))
    parser.add_argument("--steps", type=int)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--out", type=Path, default=_MODELS)
    arguments = parser.parse_args()
    steps = arguments.steps or _STEPS[arguments.network]

    rounds = sorted(arguments.cache.glob("round*.pickle"))
    seeds = [arguments.seed + member for member in range(_MEMBERS[arguments.network])]
    with ProcessPoolExecutor() as pool:
        train = partial(train_one, arguments.network, rounds, arguments.fold, steps)
        networks = list(map(pickle.loads, pool.map(train, seeds)))

    training = {
        "split": "train",
        "left_out_fold": arguments.fold,
        "rounds": [path.stem for path in rounds],
        "seeds": seeds,
        "steps": steps,
    }
    provenance = {"format_version": 1, "training": training, "data": CREDITS}
    target = arguments.out / f"rhythm_{arguments.network}.onnx"
    target.write_bytes(to_onnx(networks))
    target.with_suffix(".json").write_text(json.dumps(provenance, indent=1) + "\n")


if __name__ == "__main__":
    main()
