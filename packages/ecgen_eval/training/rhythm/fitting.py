"""Batches, losses and the optimiser's loop for both rhythm networks."""

from collections.abc import Callable, Iterator

import numpy as np
import torch
from examples import Example
from muon import Muon
from networks import BeatNetwork, TrackNetwork
from torch import Tensor, nn
from torch.nn import functional
from torch.nn.utils.rnn import pad_sequence

from ecgen_eval.features.classification.labels import BeatClass
from ecgen_eval.features.classification.lead_pair import FRAME_SAMPLES, MARK_SAMPLES

type Batch = dict[str, Tensor]

_WINDOW_FRAMES = 40
_WINDOWS_PER_BATCH = 32
_BEATS_PER_BATCH = 1024
_BEAT_FIELDS = ("waveforms", "usable", "timing", "waves", "classes", "rhythms")
_WITHOUT_WAVES_SHARE = 0.08  # other backends and annotations may give no wave bounds
_LEARNING_RATE = 1e-2
_WEIGHT_DECAY = 0.05


def track_batches(examples: list[Example], rng: np.random.Generator) -> Iterator[Batch]:
    """Yield windows for ever, more often from stretches with something in them."""
    examples = [example for example in examples if example.tracks.shape[1] >= _WINDOW_FRAMES - 8]
    weights = np.array([_track_interest(example) for example in examples])
    shares = weights / weights.sum()
    while True:
        for chosen in rng.choice(len(examples), (100, _WINDOWS_PER_BATCH), p=shares):
            windows = [_window(examples[index], rng) for index in chosen]
            leads, marks, tracks = (np.stack(part) for part in zip(*windows, strict=True))
            yield {
                "leads": torch.from_numpy(leads).float(),
                "marks": torch.from_numpy(marks).float(),
                "tracks": torch.from_numpy(tracks).float(),
            }


def _track_interest(example: Example) -> float:
    ventricular, _, unreliable = np.nan_to_num(example.tracks.astype(np.float32))
    return 40 + 0.4 * len(ventricular) + 2 * ventricular.sum() + 1.5 * unreliable.sum()


def _window(example: Example, rng: np.random.Generator) -> tuple[np.ndarray, ...]:
    start = rng.integers(max(1, example.tracks.shape[1] - _WINDOW_FRAMES + 1))

    def cut(values: np.ndarray, per_frame: int, fill: float) -> np.ndarray:
        window = np.full((*values.shape[:-1], _WINDOW_FRAMES * per_frame), fill, values.dtype)
        part = values[..., start * per_frame : (start + _WINDOW_FRAMES) * per_frame]
        window[..., : part.shape[-1]] = part
        return window

    marks = cut(example.marks, FRAME_SAMPLES // MARK_SAMPLES, 0)
    tracks = cut(example.tracks, 1, np.nan)
    if (tracks[0] == 1).all() and rng.random() < 0.3:  # other detectors mark beats in VF
        marks = (rng.random(len(marks)) < rng.uniform(0, 0.3)).astype(marks.dtype)
    return cut(example.leads, FRAME_SAMPLES, 0), marks, tracks


def track_loss(network: TrackNetwork, batch: Batch) -> Tensor:
    """Cross-entropy over the frames whose targets are known."""
    gains = (0.25 * torch.randn(len(batch["leads"]), 2, 1)).exp()
    logits = network(batch["leads"] * gains, batch["marks"])
    targets = batch["tracks"]
    losses = functional.binary_cross_entropy_with_logits(
        logits, targets.nan_to_num(), reduction="none"
    )
    return (losses * ~targets.isnan()).mean()


def pad_beats(examples: list[Example]) -> Batch:
    """Return the examples' beats side by side."""
    return {
        name: pad_sequence(
            [torch.from_numpy(getattr(example, name)) for example in examples], batch_first=True
        ).float()
        for name in _BEAT_FIELDS
    }


def beat_batches(examples: list[Example], rng: np.random.Generator) -> Iterator[Batch]:
    """Yield batches of stretches with about as many beats each, for ever."""
    examples = [example for example in examples if not example.classes.all()]
    counts = np.array([len(example.classes) for example in examples])
    chances = np.array([_beat_interest(example) for example in examples])
    while True:
        order = np.argsort(counts * rng.lognormal(0, 0.05, len(counts)))
        order = order[rng.random(len(order)) < chances[order]]
        filled = np.cumsum(counts[order] + 12) // _BEATS_PER_BATCH  # fewer strips to a batch
        groups = np.split(order, np.flatnonzero(np.diff(filled)) + 1)
        for group in rng.permutation(len(groups)):
            yield pad_beats([examples[index] for index in groups[group]])


def _beat_interest(example: Example) -> float:
    """The chance of a stretch in a pass: long ones with little to learn from are mostly skipped."""
    is_never_normal = ~example.classes[:, BeatClass.N] & example.classes[:, :-1].any(axis=1)
    is_never_sinus = ~example.rhythms[:, 0]
    if example.dataset in ("vfdb", "cudb"):
        return 0.4 if is_never_normal.any() or is_never_sinus.any() else 0.05
    if len(example.classes) < 60 or is_never_sinus.any():
        return 1.0
    return min(1.0, 0.3 + 10 * is_never_normal.mean())


def _set_loss(logits: Tensor, allowed: Tensor) -> Tensor:
    """Minus the log of the probability given to the allowed answers."""
    return logits.logsumexp(-1) - (logits - 1e4 * (1 - allowed)).logsumexp(-1)


def beat_loss(network: BeatNetwork, batch: Batch) -> Tensor:
    """The losses of the classes, the rhythms and the choice of usual beats."""
    n_examples = len(batch["waves"])
    gains = (0.15 * torch.randn(n_examples, 1, 2, 1)).exp()
    waves = batch["waves"] * (torch.rand(n_examples, 1, 1) > _WITHOUT_WAVES_SHARE)
    classes, rhythms, usualness = network(
        batch["waveforms"] * gains, batch["usable"], batch["timing"], waves
    )
    present = batch["usable"].amax(dim=-1)
    normal, _, _, _, paced, _ = batch["classes"].unbind(dim=-1)
    is_usual = torch.maximum(normal, paced)
    is_certain = batch["classes"].sum(dim=-1) == 1

    rhythm_weights = 3 * present / present.sum(dim=1, keepdim=True).sqrt()  # a strip is a person
    usual_losses = functional.binary_cross_entropy_with_logits(
        usualness, is_usual, reduction="none"
    )
    losses = (
        present * _set_loss(classes, batch["classes"])
        + rhythm_weights * _set_loss(rhythms, batch["rhythms"])
        + 0.2 * is_certain * usual_losses
    )
    return losses.sum() / _BEATS_PER_BATCH


def _optimisers(network: nn.Module) -> list[torch.optim.Optimizer]:
    """Muon for the hidden matrices, which it trains in far fewer steps, and AdamW for the rest."""
    matrices = []
    others = []
    for weight in network.parameters():
        is_hidden = weight.ndim == 2 and min(weight.shape) >= 16
        (matrices if is_hidden else others).append(weight)
    return [
        Muon(matrices, _LEARNING_RATE, _WEIGHT_DECAY),
        torch.optim.AdamW(others, _LEARNING_RATE, weight_decay=0, fused=True),
    ]


def fit(network: nn.Module, batches: Iterator[Batch], loss_of: Callable, steps: int) -> None:
    """Train in place, with a short warm-up and a linear decay."""
    optimisers = _optimisers(network)
    losses = []
    for step in range(steps):
        network.zero_grad()
        loss = loss_of(network, next(batches))
        loss.backward()
        losses.append(loss.item())
        nn.utils.clip_grad_norm_(network.parameters(), 1.0, foreach=True)
        rate = _LEARNING_RATE * min((step + 1) / 30, 1 - step / steps)
        for optimiser in optimisers:
            optimiser.param_groups[0]["lr"] = rate
            optimiser.step()
        if (step + 1) % 500 == 0:
            print(f"step {step + 1} of {steps}: loss {np.mean(losses[-500:]):.4f}", flush=True)
