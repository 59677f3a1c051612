"""Rebuild the native delineator.

python packages/ecgen_eval/training/delineator/train.py DATA_FOLDER

It trains a network per cross-validation fold and the final one, two at a time, and writes the
weights with a record of the data and the cross-validated figures. Run distil.py afterwards.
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
from quantise import FLOAT_WEIGHTS, MODELS, quantise

from ecgen_eval.features.beats import P_ON
from ecgen_eval.features.blocks import Block
from ecgen_eval.features.delineator.inference import find_beats
from ecgen_eval.features.engine.measurement import LEAST_P_SHARE
from ecgen_eval.features.runtime import open_network
from ecgen_eval.features.supplied.marks import N_MARKS, PEAK, consensus
from ecgen_eval.validation.scoring import Tally

ANNOTATED = ("cinc2017", "ludb", "qtdb", "mitdb")
SEED = 0


def split(
    corpus: dict[str, list[Record]], fold: int, folds: int
) -> tuple[dict[str, list[Record]], ...]:
    """Return the records to train on and those held out.

    Subjects are dealt to the folds in turn. Fold number `folds` holds out none.
    """
    records = [record for name in reversed(ANNOTATED) for record in corpus[name]]
    subjects = list(dict.fromkeys(record.subject for record in records))
    held_out_subjects = set(subjects[fold::folds]) if fold < folds else set()
    training = dict(corpus)
    held_out = {}
    for name in ANNOTATED:
        training[name] = [r for r in corpus[name] if r.subject not in held_out_subjects]
        held_out[name] = [r for r in corpus[name] if r.subject in held_out_subjects]
    return training, held_out


def train_fold(folder: Path, fold: int, folds: int, steps: int) -> bytes:
    """Train without one fold's subjects."""
    rng = np.random.default_rng(SEED)
    training, _ = split(load(folder, rng), fold, folds)
    return fit(training, NoiseBank(folder, rng), steps, SEED + fold)


def score(model: bytes, held_out: dict[str, list[Record]], tallies: dict[str, Tally]) -> None:
    """Add one fold's results to the tallies."""
    network = open_network(model)

    def add(name: str, record: Record, leads: slice, marks: np.ndarray) -> None:
        beats = find_beats(network, Block(record.signal[None, leads], RATE))
        peaks = np.nanmedian(record.marks[:, :, PEAK], axis=0)
        unmarked = np.stack([peaks[:-1], peaks[1:]], axis=1)[~record.complete[:-1]]
        tallies[name].add(beats, marks[np.isfinite(marks[:, PEAK])], RATE, unmarked=unmarked)

    for record in held_out["ludb"]:
        add("LUDB, 12 leads", record, slice(None), consensus(record.marks))
        for lead, marks in enumerate(record.marks):
            add("LUDB, 1 lead", record, slice(lead, lead + 1), marks)
    for record in held_out["qtdb"]:
        add("QT Database", record, slice(None), record.marks[0])
    for record in held_out["mitdb"]:
        beats_only = np.where(np.arange(N_MARKS) == PEAK, record.marks[0], np.nan)
        add("MIT-BIH, both leads", record, slice(None), beats_only)
        add("MIT-BIH, first lead", record, slice(1), beats_only)


def given_a_pr(model: bytes, records: list[Record]) -> list[bool]:
    """Return whether each fibrillating record has enough P waves for a PR, which none should."""
    network = open_network(model)
    verdicts = []
    for record in records:
        if record.fibrillating:
            beats = find_beats(network, Block(record.signal[None], RATE))
            verdicts.append(
                np.isfinite(beats.points[P_ON]).sum() > LEAST_P_SHARE * len(beats.rpeaks)
            )
    return verdicts


def cross_validate(corpus: dict[str, list[Record]], models: list[bytes]) -> dict:
    """Return the figures of each fold's network on the subjects that it never saw."""
    tallies: dict[str, Tally] = defaultdict(Tally)
    with_pr = []
    for fold, model in enumerate(models):
        _, held_out = split(corpus, fold, len(models))
        score(model, held_out, tallies)
        with_pr += given_a_pr(model, held_out["cinc2017"])
    figures = {
        name: tally.table().round(2).set_index("point").to_dict("index")
        for name, tally in tallies.items()
    }
    fibrillation = {"records": len(with_pr), "given_a_pr": int(sum(with_pr))}
    return figures | {"CinC 2017, atrial fibrillation": fibrillation}


def main() -> None:
    """Train, cross-validate and save."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds splits.csv, ludb, qtdb, ...")
    parser.add_argument("--steps", type=int, default=16_000)
    parser.add_argument("--folds", type=int, default=3)
    args = parser.parse_args()
    with ProcessPoolExecutor(2, multiprocessing.get_context("spawn")) as pool:
        final = pool.submit(train_fold, args.data, args.folds, args.folds, args.steps)
        folds = [
            pool.submit(train_fold, args.data, fold, args.folds, args.steps)
            for fold in range(args.folds)
        ]
        FLOAT_WEIGHTS.write_bytes(final.result())
        models = [fold.result() for fold in folds]
    quantise(args.data, MODELS / "delineator.onnx")

    corpus = load(args.data, np.random.default_rng(SEED))
    figures = cross_validate(corpus, models)
    card = {
        "format_version": 1,
        "training": {"seed": SEED, "steps": args.steps, "split": "train"},
        "data": {
            name: {"credit": credit, "records": len(corpus.get(name, ())) or None}
            for name, credit in CREDITS.items()
        },
        "cross_validation": {"folds_by_subject": args.folds, "figures": figures},
    }
    (MODELS / "delineator.json").write_text(json.dumps(card, indent=1) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()
