"""Rebuild the native delineator: python packages/ecgen_eval/training/delineator/train.py DATA_FOLDER

Trains one network per cross-validation fold and the shipped one, two at a time, and writes the weights with a
record of the data and the cross-validated figures.
"""

import argparse
import json
import multiprocessing
from collections import defaultdict
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np
from corpus import CREDITS, RATE, Record, load
from fitting import fit
from noise_bank import NoiseBank

from ecgen_eval.features.beats import P_ON
from ecgen_eval.features.blocks import Block
from ecgen_eval.features.delineator.inference import find_beats
from ecgen_eval.features.engine.measurement import LEAST_P_SHARE
from ecgen_eval.features.runtime import open_network
from ecgen_eval.features.supplied.marks import consensus
from ecgen_eval.validation.scoring import Tally

MODELS = Path(__file__).resolve().parents[2] / "src/ecgen_eval/models"
ANNOTATED = ("cinc2017", "ludb", "qtdb", "mitdb")
SEED = 0


def split(
    corpus: dict[str, list[Record]], fold: int, folds: int
) -> tuple[dict[str, list[Record]], ...]:
    """Return the records to train on and those held out. Subjects are dealt in turn; fold `folds` holds out none."""
    subjects = dict.fromkeys(
        record.subject for name in reversed(ANNOTATED) for record in corpus[name]
    )
    held_out = {subject for i, subject in enumerate(subjects) if i % folds == fold}
    return (
        corpus
        | {name: [r for r in corpus[name] if r.subject not in held_out] for name in ANNOTATED},
        {name: [r for r in corpus[name] if r.subject in held_out] for name in ANNOTATED},
    )


def train_fold(folder: Path, fold: int, folds: int, steps: int) -> bytes:
    """Train without one fold's subjects."""
    rng = np.random.default_rng(SEED)
    return fit(split(load(folder, rng), fold, folds)[0], NoiseBank(folder, rng), steps, SEED + fold)


def score(model: bytes, held_out: dict[str, list[Record]], tallies: dict[str, Tally]) -> None:
    """Add one fold's results to the tallies."""
    network = open_network(model)

    def add(name: str, record: Record, leads: slice, marks: np.ndarray) -> None:
        beats = find_beats(network, Block(record.signal[None, leads], RATE))
        peaks = np.nanmedian(record.marks[:, :, 0], axis=0)
        unmarked = np.stack([peaks[:-1], peaks[1:]], axis=1)[~record.complete[:-1]]
        tallies[name].add(beats, marks[np.isfinite(marks[:, 0])], RATE, unmarked=unmarked)

    for record in held_out["ludb"]:
        add("LUDB, 12 leads", record, slice(None), consensus(record.marks))
        for lead, marks in enumerate(record.marks):
            add("LUDB, 1 lead", record, slice(lead, lead + 1), marks)
    for record in held_out["qtdb"]:
        add("QT Database", record, slice(None), record.marks[0])
    for record in held_out["mitdb"]:
        beats_only = record.marks[0] * [1, *[np.nan] * 6]
        add("MIT-BIH, both leads", record, slice(None), beats_only)
        add("MIT-BIH, first lead", record, slice(1), beats_only)


def given_a_pr(model: bytes, records: list[Record]) -> list[bool]:
    """Return whether each fibrillating record has enough P waves for a PR, which none should."""
    network = open_network(model)
    found = (
        find_beats(network, Block(record.signal[None], RATE))
        for record in records
        if record.fibrillating
    )
    return [
        np.isfinite(beats.points[P_ON]).sum() > LEAST_P_SHARE * len(beats.rpeaks) for beats in found
    ]


def main() -> None:
    """Train, cross-validate and save."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "data", type=Path, help="the folder that holds splits.csv, ludb, qtdb, mitdb, ..."
    )
    parser.add_argument("--steps", type=int, default=16_000)
    parser.add_argument("--folds", type=int, default=3)
    parser.add_argument("--output", type=Path, default=MODELS)
    args = parser.parse_args()
    args.output.mkdir(parents=True, exist_ok=True)
    with ProcessPoolExecutor(2, multiprocessing.get_context("spawn")) as pool:
        jobs = [
            pool.submit(train_fold, args.data, k, args.folds, args.steps)
            for k in range(args.folds, -1, -1)
        ]
        (args.output / "delineator.onnx").write_bytes(jobs[0].result())
        models = [job.result() for job in reversed(jobs[1:])]

    corpus, tallies = load(args.data, np.random.default_rng(SEED)), defaultdict[str, Tally](Tally)
    with_pr = []
    for fold, model in enumerate(models):
        held_out = split(corpus, fold, args.folds)[1]
        score(model, held_out, tallies)
        with_pr += given_a_pr(model, held_out["cinc2017"])
    figures = {
        name: tally.table().round(2).set_index("point").to_dict("index")
        for name, tally in tallies.items()
    }
    figures["CinC 2017, atrial fibrillation"] = {
        "records": len(with_pr),
        "given_a_pr": int(sum(with_pr)),
    }
    card = {
        "format_version": 1,
        "training": {"seed": SEED, "steps": args.steps, "split": "train"},
        "data": {
            name: {"credit": credit, "records": len(corpus.get(name, ())) or None}
            for name, credit in CREDITS.items()
        },
        "cross_validation": {"folds_by_subject": args.folds, "figures": figures},
    }
    (args.output / "delineator.json").write_text(
        json.dumps(card, indent=1) + "\n", encoding="utf-8"
    )


if __name__ == "__main__":
    main()
