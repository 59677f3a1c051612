"""The training loop. Part-way through, the network labels the unlabelled records and goes on to learn from them too."""

from dataclasses import replace

import numpy as np
import torch
from augment import LENGTH, Example, make_example
from corpus import RATE, Record, with_marks
from muon import Muon
from network import SUBSAMPLES, TRACKS, Delineator, pool, to_onnx
from noise_bank import NoiseBank
from torch.nn import functional
from torch.optim.swa_utils import AveragedModel, get_ema_multi_avg_fn

from ecgen_eval.features.blocks import Block
from ecgen_eval.features.delineator.inference import find_beats
from ecgen_eval.features.runtime import open_network
from ecgen_eval.features.supplied.marks import ABSENT, match

# Every batch mixes lead counts, so that batch normalisation sees the same mixture each time.
# Each entry: examples, the lead counts to draw from, and the weight of each data set.
BATCH = (
    (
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
    (7, (2,), {"ludb": 10, "qtdb": 50, "mitdb": 26, "simulated": 7, "ptbxl": 4, "cinc2011": 3}),
    (1, (3, 4, 6, 8), {"ludb": 55, "simulated": 25, "ptbxl": 10, "cinc2011": 10}),
    (5, (12,), {"ludb": 76, "simulated": 16, "ptbxl": 7, "cinc2011": 4}),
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
        record for record in corpus["ludb"] if not np.isfinite(record.marks[:, :, 1]).any()
    ]
    active["ludb"] = corpus["ludb"] + without_p  # rare rhythms count double
    for step in range(steps):
        if step in [int(share * steps) for share in LABELLING_AT]:
            active |= _self_labelled(corpus, _settled(average.module, active, noise, rng))
        loss = _loss(model, _draw_batch(active, noise, rng))
        model.zero_grad()
        loss.backward()
        torch.nn.utils.clip_grad_norm_(model.parameters(), 1.0, foreach=True)
        for optimiser in optimisers:
            optimiser.param_groups[0]["lr"] = LEARNING_RATE * min(
                (step + 1) / 200, 1.5 * (1 - step / steps), 1
            )
            optimiser.step()
        if step % 4 == 3:
            average.update_parameters(model)
        if step % 1000 == 0:
            print(f"seed {seed}, step {step} of {steps}: loss {loss.item():.4f}", flush=True)
    return _settled(average.module, active, noise, rng)


def _optimisers(model: Delineator) -> list[torch.optim.Optimizer]:
    """Muon for the hidden convolutions; AdamW for the first and last ones, the gains and the biases."""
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
    """Export with batch statistics measured afresh: those of training fit neither averaged weights nor no dropout."""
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
    for count, lead_counts, weights in BATCH:
        shares = np.array([weight * (name in corpus) for name, weight in weights.items()])
        n_leads, names = (
            rng.choice(lead_counts),
            rng.choice(list(weights), count, p=shares / shares.sum()),
        )
        records = [corpus[name][rng.integers(len(corpus[name]))] for name in names]
        batch.append(
            [
                make_example(
                    record,
                    n_leads,
                    noise,
                    rng,
                    clean=name in ALL_LEADS_READABLE,
                    finely_marked=name in FINELY_MARKED,
                )
                for name, record in zip(names, records, strict=True)
            ]
        )
    return batch


def _loss(model: Delineator, batch: list[list[Example]]) -> torch.Tensor:
    examples = [example for group in batch for example in group]
    leads, tracks, gates = (
        torch.from_numpy(np.concatenate(part)) for part in zip(*examples, strict=True)
    )
    sizes = [len(group) * len(group[0].leads) for group in batch]
    weighted, weight, gate_logits = model.weigh(leads.view(-1, 1, 1, LENGTH))
    pooled = [
        pool(*(part.squeeze(2).unflatten(0, (len(group), -1)).transpose(1, 2) for part in parts))
        for group, *parts in zip(batch, weighted.split(sizes), weight.split(sizes), strict=True)
    ]
    logits = model.trunk(torch.cat(pooled).contiguous(memory_format=torch.channels_last))
    logits = logits.reshape(len(examples), TRACKS, SUBSAMPLES, -1).transpose(2, 3).flatten(2)
    # The median of twelve leads' marks is far less noisy than one lead's, so it counts for more.
    trust = torch.tensor([2.0 if len(example.leads) == 12 else 1.0 for example in examples])[
        :, None, None
    ]
    track_loss = (_known_loss(logits, tracks.view_as(logits)) * TRACK_WEIGHTS * trust).mean()
    return 4 * track_loss + 0.05 * _known_loss(gate_logits.view_as(gates), gates).mean()


def _known_loss(logits: torch.Tensor, targets: torch.Tensor) -> torch.Tensor:
    known = ~targets.isnan()
    return (
        functional.binary_cross_entropy_with_logits(logits, targets.nan_to_num(), reduction="none")
        * known
    )


def _self_labelled(corpus: dict[str, list[Record]], model: bytes) -> dict[str, list[Record]]:
    """Label each unlabelled record from all its leads, and aim MIT-BIH's cuts at the model's mistakes."""
    network = open_network(model)

    def marks_of(signal: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        beats = find_beats(network, Block(signal[None], RATE))
        return np.vstack([beats.rpeaks, beats.points[[0, 2, 3, 4, 5, 7]]]).T, beats.unbroken

    def label(record: Record) -> Record:
        marks, unbroken = marks_of(record.signal)
        if record.fibrillating or (len(record.signal) > 1 and np.isnan(marks[:, 1]).all()):
            marks[:, 1:3] = ABSENT
        return replace(
            with_marks(record.signal, marks[None], unbroken), fibrillating=record.fibrillating
        )

    def refocus(record: Record) -> Record:
        found, marked = marks_of(record.signal[:1])[0][:, 0], record.marks[0, :, 0]
        pairs = match(found, marked, 0.1 * RATE)
        wrong = np.concatenate([marked[pairs < 0], np.delete(found, pairs[pairs >= 0])])
        return replace(
            record, focus=np.concatenate([record.focus, np.repeat(wrong, 30)[: len(record.focus)]])
        )

    labelled = {
        name: [r for r in map(label, corpus[name]) if len(r.focus) >= 5] for name in MODEL_LABELLED
    }
    for records in labelled.values():
        records += 2 * [
            record for record in records if record.fibrillating
        ]  # few other records show it
    return {name: records for name, records in labelled.items() if records} | {
        "mitdb": [*map(refocus, corpus["mitdb"])]
    }
