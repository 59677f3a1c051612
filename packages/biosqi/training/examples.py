"""Labelled windows, measured by the product's own code."""

from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
from clean import RATES, Generator, as_recorded, cut, log_uniform, simulated
from damage import Spoiler
from sources import Source, load

from biosqi.analysis.verdict import veto
from biosqi.indicators.batch import WindowBatch
from biosqi.indicators.learned import descriptors
from biosqi.indicators.registry import INDICATORS, indicator_columns
from biosqi.profiles import get_profile

HAND_MADE = INDICATORS[:8]
_SIMULATED_SHARE = {"ecg": 0.25, "ppg": 0.55, "resp": 0.6, "eeg": 0.55, "generic": 0.5}


class Window(NamedTuple):
    """One example. `clip` numbers the labelled clip that it is from, and `altered` says that its speed was changed."""

    values: np.ndarray
    rate: float
    dataset: str
    subject: str
    harm: float  # under 1 is usable; 0 or infinite where people gave the label
    cause: str = ""
    clip: int = -1
    altered: bool = False


def make_examples(
    kind: str, folder: Path, count: int, rng: Generator
) -> tuple[pd.DataFrame, np.ndarray]:
    """Return a table of labels and hand-made qualities, and the networks' descriptors for the same rows."""
    clean, labelled = load(folder, kind)
    spoiler = Spoiler(
        kind, folder, [clip for clips in labelled.values() for clip in clips if not clip.usable]
    )
    groups = defaultdict(list)
    for window in (*_spoilt(kind, clean, spoiler, count, rng), *_labelled(labelled, rng)):
        groups[window.rate, len(window.values)].append(window)
    parts = [
        _measure(kind, group[i : i + 256])
        for group in groups.values()
        for i in range(0, len(group), 256)
    ]
    return pd.concat([table for table, _ in parts], ignore_index=True), np.concatenate(
        [inputs for _, inputs in parts]
    )


def _spoilt(
    kind: str, clean: dict[str, list[Source]], spoil: Spoiler, count: int, rng: Generator
) -> Iterator[Window]:
    for number in range(count):
        usual, rate = get_profile(kind).window_seconds, float(rng.choice(RATES[kind]))
        seconds = (
            usual
            if rng.random() < 0.75
            else rng.choice(
                [
                    max(get_profile(kind).limits.least_seconds, 0.2 * usual) + 0.2,
                    0.5 * usual,
                    0.7 * usual,
                    2 * usual,
                ]
            )
        )
        if rng.random() < _SIMULATED_SHARE[kind] or (kind == "generic" and rate < 100):
            dataset, subject, values = (
                "simulated",
                f"simulated {number}",
                simulated(kind, seconds, rate, rng),
            )
        else:
            dataset = str(rng.choice(list(clean)))
            source = clean[dataset][rng.integers(len(clean[dataset]))]
            subject, values = (
                source.subject,
                cut(source, seconds, rate, 1.1 if kind == "eeg" else 1.16, rng),
            )
        values, harm, cause = as_recorded(values, kind, rate, rng), 0.0, ""
        if rng.random() < 0.72:
            values, harm, cause = spoil(values, rate, rng)
        if rng.random() < 0.25:
            step = (np.ptp(values) or 1) / log_uniform(40, 2000, rng)
            values = np.round(values / step) * step
        yield Window(values.astype(np.float32), rate, dataset, subject, harm, cause)


def _labelled(labelled: dict[str, list[Source]], rng: Generator) -> Iterator[Window]:
    """Each clip's windows as `analyze` would cut them, and some more at other speeds."""
    for dataset, clips in labelled.items():
        for number, clip in enumerate(clips):
            length, facts = (
                round(10 * clip.rate),
                (clip.rate, dataset, clip.subject, 0.0 if clip.usable else np.inf),
            )
            starts = range(0, max(len(clip.values) - length, 0) + 1, length // 2)
            for start in starts:
                yield Window(clip.values[start : start + length], *facts, clip=number)
            for _ in range(min(len(starts) + 1, 5)):
                yield Window(
                    cut(clip, rng.choice([7, 10, 10]), clip.rate, 1.08, rng),
                    *facts,
                    clip=number,
                    altered=True,
                )


def _measure(kind: str, windows: list[Window]) -> tuple[pd.DataFrame, np.ndarray]:
    rows, unknown = (
        np.array([window.values for window in windows], dtype=np.float64),
        np.full(len(windows), np.nan),
    )
    batch = WindowBatch(rows, windows[0].rate, get_profile(kind), unknown)
    columns = indicator_columns(batch, HAND_MADE)
    table = pd.DataFrame([window[2:] for window in windows], columns=Window._fields[2:])
    qualities = {
        indicator.name: columns.get(f"{indicator.name}.quality", unknown) for indicator in HAND_MADE
    }
    return table.assign(
        **qualities, vetoed=veto(batch, np.zeros(len(rows), bool)) > 0
    ), descriptors(batch)
