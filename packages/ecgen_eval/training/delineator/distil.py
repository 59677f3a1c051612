"""Teach a tiny network the delineator's QRS track, for finding beats alone.

python packages/ecgen_eval/training/delineator/distil.py DATA_FOLDER

It takes about two minutes. The pupil need not be right everywhere: where it is unsure, the
delineator is asked. So it learns soft targets, on clean and on noisy signal.
"""

import argparse
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd
import torch
from network import convolution, export
from quantise import FLOAT_WEIGHTS, MODELS
from torch import Tensor, nn
from torch.nn import functional

from ecgen_eval import load_ecg
from ecgen_eval.features.blocks import RATE, band_limit
from ecgen_eval.features.delineator.conditioning import condition
from ecgen_eval.features.runtime import open_network

SEED = 0
WIDTH = 16
STEP = 4  # input samples per step of the pupil
SUBSAMPLES = 2 * STEP  # the track has twice the input's rate
DILATIONS = (1, 2, 5, 12)
CUT = 512  # samples per example
BATCH = 48
LEARNING_RATE = 0.02
SAMPLES_PER_LEAD = {"mitdb": 240 * CUT, "svdb": 48 * CUT, "vfdb": 48 * CUT, "cudb": 24 * CUT}
NOISY_SHARE = 0.4
N_STRIPS = 100


class Pupil(nn.Module):
    """Maps a conditioned lead (N, 1, 1, T) to the logits (N, 2 T) of being in a QRS."""

    def __init__(self) -> None:
        super().__init__()
        # As in the delineator, the absolute value makes it independent of polarity.
        filters = nn.Conv2d(1, WIDTH, (1, 4 * STEP), (1, STEP), (0, 3 * STEP // 2), bias=False)
        self.stem = nn.Sequential(filters, nn.LeakyReLU(-1.0))
        self.layers = nn.Sequential(*(convolution(WIDTH, WIDTH, 3, dilation=d) for d in DILATIONS))
        self.head = nn.Conv2d(WIDTH, SUBSAMPLES, (1, 3), padding=(0, 1))

    def forward(self, leads: Tensor) -> Tensor:
        """Return the logits."""
        features = self.layers[0](self.stem(leads))
        for layer in self.layers[1:]:
            features = features + layer(features)
        return self.head(features).permute(0, 2, 3, 1).flatten(1)


def training_leads(folder: Path, rng: np.random.Generator) -> Iterator[np.ndarray]:
    """Yield single leads of the train split at the network's rate, each a whole number of cuts."""
    for root in (folder, folder / "rhythm"):
        train = pd.read_csv(root / "splits.csv", dtype=str).query("split == 'train'")
        for row in train[train.dataset.isin(SAMPLES_PER_LEAD)].itertuples():
            dataset = load_ecg(root / row.dataset / f"{row.record}.hea")
            size = SAMPLES_PER_LEAD[row.dataset]
            needed = int(size * dataset.fs / RATE) + 8
            start = int(rng.integers(dataset.n_timepoints - needed))
            (signal,) = dataset.read(np.zeros(1, int), start, start + needed)
            yield from band_limit(signal, dataset.fs)[:, :size]
        for number in train.query("dataset == 'ptbxl'").record.astype(int)[:N_STRIPS]:
            strip = load_ecg(root / f"ptbxl/records100/00000/{number:05}_lr.hea")
            yield from rng.permutation(band_limit(strip.data[0], strip.fs)[:, : 2 * CUT])[:6]


def with_noise(lead: np.ndarray, noise: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Add real noise whose level drifts from nothing to overwhelming."""
    start = rng.integers(noise.shape[1])
    added = np.resize(np.roll(noise[rng.integers(len(noise))], start), len(lead))
    knots = np.arange(0, len(lead) + 1, 4 * CUT)
    levels = np.exp(np.interp(np.arange(len(lead)), knots, rng.normal(-0.5, 1.3, len(knots))))
    return lead + added * levels * lead.std()


def examples(folder: Path, rng: np.random.Generator) -> tuple[Tensor, Tensor]:
    """Return conditioned signal and the delineator's track for it, each laid end to end."""
    teacher = open_network(FLOAT_WEIGHTS.read_bytes())
    excerpts = np.load(folder / "noise/nstdb_30s.npz")
    noise = band_limit(np.concatenate([excerpts[kind] for kind in ("em", "ma", "bw")]), 360)
    noise /= noise.std(axis=1, keepdims=True)
    inputs = []
    targets = []
    for lead in training_leads(folder, rng):
        conditioned = condition(
            with_noise(lead, noise, rng) if rng.random() < NOISY_SHARE else lead
        )
        tracks, _ = teacher.run(None, {"leads": conditioned[None, None, None]})
        _, qrs, _, readable = tracks[0]
        inputs.append(conditioned)
        targets.append(np.minimum(qrs, readable))
    return torch.from_numpy(np.concatenate(inputs)), torch.from_numpy(np.concatenate(targets))


def fit(signal: Tensor, track: Tensor, steps: int) -> Pupil:
    """Train on random cuts."""
    pupil = Pupil().to(memory_format=torch.channels_last)
    optimiser = torch.optim.AdamW(pupil.parameters(), weight_decay=0.01, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, LEARNING_RATE, total_steps=steps)
    cuts = signal.unfold(0, CUT, 1)
    target_cuts = track.unfold(0, 2 * CUT, 2)
    for step in range(steps):
        starts = torch.randint(len(cuts), (BATCH,))
        logits = pupil(cuts[starts, None, None])
        loss = functional.binary_cross_entropy_with_logits(logits, target_cuts[starts])
        optimiser.zero_grad()
        loss.backward()
        optimiser.step()
        schedule.step()
        if step % 1000 == 0:
            print(f"step {step} of {steps}: loss {loss.item():.4f}", flush=True)
    return pupil


def main() -> None:
    """Train and save."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "data", type=Path, help="the folder that holds splits.csv, mitdb, rhythm, ..."
    )
    parser.add_argument("--steps", type=int, default=5000)
    args = parser.parse_args()
    torch.manual_seed(SEED)
    pupil = fit(*examples(args.data, np.random.default_rng(SEED)), args.steps)
    axes = {"leads": {3: "t"}, "qrs": {1: "track_samples"}}
    (MODELS / "beat_finder.onnx").write_bytes(export(nn.Sequential(pupil, nn.Sigmoid()), 1, axes))


if __name__ == "__main__":
    main()
