"""The training loop.

Part-way through, the network labels the unlabelled records, and goes on to learn from them too.
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
import torch
from corpus import RATE, Record, with_marks
from examples import Example, make_example
from muon import Muon
from network import Delineator, in_time_order, pool, to_onnx
from noise_bank import NoiseBank
from spoiling import LENGTH
from torch.nn import functional
from torch.optim.swa_utils import AveragedModel, get_ema_multi_avg_fn

from ecgen_eval.features.blocks import Block
from ecgen_eval.features.delineator.inference import find_beats
from ecgen_eval.features.runtime import open_network
from ecgen_eval.features.supplied.marks import ABSENT, P_BOUNDS, P_ONSET, PEAK, as_marks, match


class Share(NamedTuple):
    """Part of a batch: so many examples, with one of these lead counts, from weighted data sets."""

    n_examples: int
    lead_counts: tuple[int, ...]
    weights: dict[str, int]


# Every batch mixes lead counts, so that batch normalisation sees the same mixture each time.
BATCH = (
    Share(
        15,
        (1,),
        {
            "ludb": 50,
            "qtdb": 4,
            "mitdb": 26,
            "simulated": 9,
            "ptbxl": 5,
            "cinc2011": 3,
            "cinc2017": 11,
        },
    ),
    Share(
        7, (2,), {"ludb": 10, "qtdb": 50, "mitdb": 26, "simulated": 7, "ptbxl": 4, "cinc2011": 3}
    ),
    Share(1, (3, 4, 6, 8), {"ludb": 55, "simulated": 25, "ptbxl": 10, "cinc2011": 10}),
    Share(5, (12,), {"ludb": 76, "simulated": 16, "ptbxl": 7, "cinc2011": 4}),
)
MODEL_LABELLED = ("ptbxl", "cinc2011", "cinc2017")
ALL_LEADS_READABLE = ("ludb", "ptbxl", "simulated")
FINELY_MARKED = ("ludb", "qtdb")
LABELLING_AT = (0.35, 0.7)  # shares of the steps
LEARNING_RATE, WEIGHT_DECAY = 8e-3, 0.15
TRACK_WEIGHTS = torch.tensor([1.3, 2.0, 1.0, 0.3])[:, None]


def fit(corpus: dict[str, list[Record]], noise: NoiseBank, steps: int, seed: int) -> bytes:
    """Train a network on one thread and return it as ONNX."""
    torch.manual_seed(seed)
    torch.set_num_threads(1)
    rng = np.random.default_rng(seed)
    model = Delineator().to(memory_format=torch.channels_last)
    average = AveragedModel(model, multi_avg_fn=get_ema_multi_avg_fn(0.99))
    optimisers = _optimisers(model)
    active = {name: records for name, records in corpus.items() if name not in MODEL_LABELLED}
    without_p = [
        record for record in corpus["ludb"] if not np.isfinite(record.marks[:, :, P_ONSET]).any()
    ]
    active["ludb"] = corpus["ludb"] + without_p  # rare rhythms count double
    for step in range(steps):
        if step in [int(share * steps) for share in LABELLING_AT]:
            active |= _self_labelled(corpus, _settled(average.module, active, noise, rng))
        loss = _loss(model, _draw_batch(active, noise, rng))
        model.zero_grad()
        loss.backward()
        torch.nn.utils.clip_grad_norm_(model.parameters(), 1.0, foreach=True)
        warm_up = (step + 1) / 200
        cool_down = 1.5 * (1 - step / steps)
        for optimiser in optimisers:
            optimiser.param_groups[0]["lr"] = LEARNING_RATE * min(warm_up, cool_down, 1)
            optimiser.step()
        if step % 4 == 3:
            average.update_parameters(model)
        if step % 1000 == 0:
            print(f"seed {seed}, step {step} of {steps}: loss {loss.item():.4f}", flush=True)
    return _settled(average.module, active, noise, rng)


def _optimisers(model: Delineator) -> list[torch.optim.Optimizer]:
    """Muon for the hidden convolutions; AdamW for the outer ones, the gains and the biases."""
    hidden = [
        p
        for p in model.parameters()
        if p.ndim == 4 and min(p.shape[:2]) > 1 and p is not model.head.weight
    ]
    others = [p for p in model.parameters() if not any(p is weight for weight in hidden)]
    return [
        Muon(hidden, LEARNING_RATE, WEIGHT_DECAY),
        torch.optim.AdamW(others, weight_decay=0.02, fused=True),
    ]


def _settled(
    model: Delineator, corpus: dict[str, list[Record]], noise: NoiseBank, rng: np.random.Generator
) -> bytes:
    """Export with fresh batch statistics: training's are of other weights, with dropout."""
    model.eval()
    for layer in model.modules():
        if isinstance(layer, torch.nn.BatchNorm2d):
            layer.train().reset_running_stats()
            layer.momentum = None
    with torch.no_grad():
        for _ in range(100):
            _loss(model, _draw_batch(corpus, noise, rng))
    return to_onnx(model)


def _draw_batch(
    corpus: dict[str, list[Record]], noise: NoiseBank, rng: np.random.Generator
) -> list[list[Example]]:
    batch = []
    for n_examples, lead_counts, weights in BATCH:
        shares = np.array([weight * (name in corpus) for name, weight in weights.items()])
        n_leads = rng.choice(lead_counts)
        names = rng.choice(list(weights), n_examples, p=shares / shares.sum())
        records = [corpus[name][rng.integers(len(corpus[name]))] for name in names]
        examples = []
        for name, record in zip(names, records, strict=True):
            quality = {"clean": name in ALL_LEADS_READABLE, "finely_marked": name in FINELY_MARKED}
            examples.append(make_example(record, n_leads, noise, rng, **quality))
        batch.append(examples)
    return batch


def _loss(model: Delineator, batch: list[list[Example]]) -> torch.Tensor:
    """All leads go through the stem together, and are then pooled within each example."""
    examples = [example for group in batch for example in group]
    leads = torch.from_numpy(np.concatenate([example.leads for example in examples]))
    tracks = torch.from_numpy(np.stack([example.tracks for example in examples]))
    gates = torch.from_numpy(np.concatenate([example.gates for example in examples]))
    features, weights, gate_logits = model.weigh(leads.view(-1, 1, 1, LENGTH))
    rows_by_group = [len(group) * len(group[0].leads) for group in batch]
    pooled = []
    for group, own_features, own_weights in zip(
        batch, features.split(rows_by_group), weights.split(rows_by_group), strict=True
    ):
        pooled.append(pool(_by_example(own_features, group), _by_example(own_weights, group)))
    trunk_input = torch.cat(pooled).contiguous(memory_format=torch.channels_last)
    logits = in_time_order(model.trunk(trunk_input))
    # The median of twelve leads' marks is far less noisy than one lead's, so it counts for more.
    trust = torch.tensor([2.0 if len(example.leads) == 12 else 1.0 for example in examples])
    track_loss = (_known_loss(logits, tracks) * TRACK_WEIGHTS * trust[:, None, None]).mean()
    gate_loss = _known_loss(gate_logits.view_as(gates), gates).mean()
    return 4 * track_loss + 0.05 * gate_loss


def _by_example(rows: torch.Tensor, group: list[Example]) -> torch.Tensor:
    """Turn (examples x leads, channels, 1, time) into (examples, channels, leads, time)."""
    return rows.squeeze(2).unflatten(0, (len(group), -1)).transpose(1, 2)


def _known_loss(logits: torch.Tensor, targets: torch.Tensor) -> torch.Tensor:
    known = targets.nan_to_num()
    losses = functional.binary_cross_entropy_with_logits(logits, known, reduction="none")
    return losses * ~targets.isnan()


def _self_labelled(corpus: dict[str, list[Record]], model: bytes) -> dict[str, list[Record]]:
    """Label each unlabelled record from all its leads, and aim MIT-BIH's cuts at the mistakes."""
    network = open_network(model)

    def label(record: Record) -> Record:
        beats = find_beats(network, Block(record.signal[None], RATE))
        marks = as_marks(beats)
        no_lead_shows_p = len(record.signal) > 1 and np.isnan(marks[:, P_ONSET]).all()
        if record.fibrillating or no_lead_shows_p:
            marks[:, P_BOUNDS] = ABSENT
        labelled = with_marks(record.signal, marks[None], beats.unbroken)
        return replace(labelled, fibrillating=record.fibrillating)

    def refocus(record: Record) -> Record:
        found = find_beats(network, Block(record.signal[None, :1], RATE)).rpeaks
        marked = record.marks[0, :, PEAK]
        partners = match(found, marked, 0.1 * RATE)
        mistakes = np.concatenate([marked[partners < 0], np.delete(found, partners[partners >= 0])])
        extra_focus = np.repeat(mistakes, 30)[: len(record.focus)]
        return replace(record, focus=np.concatenate([record.focus, extra_focus]))

    updated = {"mitdb": [refocus(record) for record in corpus["mitdb"]]}
    for name in MODEL_LABELLED:
        records = [record for record in map(label, corpus[name]) if len(record.focus) >= 5]
        fibrillating = [record for record in records if record.fibrillating]
        if records:
            updated[name] = records + 2 * fibrillating  # few other records show it
    return updated
