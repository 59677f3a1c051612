"""Labelled windows, described by the product's own code."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd
from corpus import Change, DataSet, Generator, Recipe, Source, Window, log_uniform, pick
from devices import as_recorded, cut, digitised
from scipy.ndimage import maximum_filter1d

from biosqi.analysis.vetoes import find_vetoes
from biosqi.indicators.batch import WindowBatch
from biosqi.indicators.descriptors import describe
from biosqi.indicators.learned import WAVEFORM_TRUST
from biosqi.indicators.registry import INDICATORS, indicator_columns
from biosqi.profiles import SignalProfile

HAND_MADE = [indicator for indicator in INDICATORS if indicator is not WAVEFORM_TRUST]
_BATCH = 100  # windows of one rate and length
_LENGTHS = (*[1.0] * 16, 0.35, 0.5, 0.7, 0.7)  # in usual windows
_MARGIN = 0.4  # frames on each side of damage that are masked with it, so that none of it is left
_KNOWN_UNIT_SHARE = 0.8


class Examples(NamedTuple):
    """Windows of one length. Harm is NaN where it is unknown.

    Attributes:
        of_frames: The descriptors, (windows, frames, descriptors).
        of_window: (windows, descriptors).
        frame_harm: (windows, frames, purposes).
        frame_causes: Indices into `CAUSES`, (windows, frames); 0 where none is known.
        window_harm: (windows, purposes).
        table: Each window's `data_set`, `subject`, `source`, `verdict` on its clip (NaN if there is
            none), whether it `is_spoilt` on purpose or `is_vetoed`, and its hand-made qualities.
    """

    of_frames: np.ndarray
    of_window: np.ndarray
    frame_harm: np.ndarray
    frame_causes: np.ndarray
    window_harm: np.ndarray
    table: pd.DataFrame

    def select(self, rows: np.ndarray) -> Examples:
        """Return the windows that the boolean `rows` choose."""
        return Examples(*(part[rows] for part in self))


def make_examples(recipe: Recipe, profile: SignalProfile) -> list[Examples]:
    """Draw the recipe's examples, and return them grouped by length."""
    n_batches = recipe.n_examples // _BATCH
    return group_by_length([make_batch(recipe, profile, seed) for seed in range(n_batches)])


def group_by_length(batches: list[Examples]) -> list[Examples]:
    """Join the batches whose windows are equally long."""
    by_length: dict[int, list[Examples]] = {}
    for batch in batches:
        by_length.setdefault(batch.of_frames.shape[1], []).append(batch)
    return [_join(alike) for alike in by_length.values()]


def _join(batches: list[Examples]) -> Examples:
    *arrays, tables = zip(*batches, strict=True)
    return Examples(*map(np.concatenate, arrays), pd.concat(tables, ignore_index=True))


def make_batch(recipe: Recipe, profile: SignalProfile, seed: int) -> Examples:
    """Draw some examples of one length and rate."""
    rng = np.random.default_rng(seed)
    seconds = pick(_LENGTHS, rng) * profile.window_seconds
    rate = pick(recipe.rates, rng)
    names = list(recipe.data_sets)
    shares = np.array([data_set.share for data_set in recipe.data_sets.values()])
    windows = []
    facts = []
    for name in rng.choice(names, _BATCH, p=shares / shares.sum()).tolist():
        data_set = recipe.data_sets[name]
        number = rng.integers(len(data_set.sources))
        source = data_set.sources[number]
        window = _play(source, data_set, recipe, profile, round(seconds * rate), rate, rng)
        is_spoilt = rng.random() < data_set.spoilt_share
        if is_spoilt:
            window = _spoil(window, data_set.damage or recipe.damage, rng)
        windows.append(window)
        verdict = np.nan if source.verdict is None else float(source.verdict)
        facts.append((name, source.subject, number, verdict, is_spoilt))
    table = pd.DataFrame(facts, columns=["data_set", "subject", "source", "verdict", "is_spoilt"])
    return _describe(windows, table, recipe, profile, rng)


def _play(
    source: Source,
    data_set: DataSet,
    recipe: Recipe,
    profile: SignalProfile,
    n_samples: int,
    rate: float,
    rng: Generator,
) -> Window:
    window = cut(source, n_samples, rate, log_uniform(*recipe.speeds, rng), rng)
    if source.verdict is not None:  # more noise could undo the verdict
        return window._replace(harm=np.full_like(window.harm, np.nan))
    for chance, change in data_set.physiology:
        if rng.random() < chance:
            window = change(window, rng)
    return as_recorded(window, recipe, profile, rng)


def _spoil(window: Window, damage: Sequence[tuple[float, Change]], rng: Generator) -> Window:
    shares = np.array([share for share, _ in damage])
    for _ in range(pick((1, 1, 1, 2, 2, 3), rng)):
        _, change = damage[rng.choice(len(shares), p=shares / shares.sum())]
        window = change(window, rng)
        if np.isnan(window.values).any():  # nothing can be added to what is missing
            break
    return window


def _describe(
    windows: list[Window],
    table: pd.DataFrame,
    recipe: Recipe,
    profile: SignalProfile,
    rng: Generator,
) -> Examples:
    rows = np.array([digitised(window.values, rng) for window in windows])
    unit_sizes = np.where(rng.random(len(rows)) < _KNOWN_UNIT_SHARE, recipe.unit_size, np.nan)
    batch = WindowBatch(rows, windows[0].rate, profile, unit_sizes)
    columns = indicator_columns(batch, HAND_MADE)
    for indicator in HAND_MADE:
        table[indicator.name] = columns.get(f"{indicator.name}.quality", np.nan)
    table["is_vetoed"] = find_vetoes(batch, np.zeros(len(rows), bool), [], False).windows > 0

    harm = np.array([window.harm for window in windows], np.float32)
    frame_harm = _frame_harm(harm, batch.frame_edges)
    is_known = np.isfinite(harm)
    total_harm = np.where(is_known, np.minimum(harm, recipe.most_harm), 0).sum(axis=2)
    window_harm = total_harm / np.where(is_known.mean(axis=2) > 0.7, is_known.sum(axis=2), np.nan)
    middles = (batch.frame_edges[:-1] + batch.frame_edges[1:]) // 2
    descriptors = describe(batch)
    return Examples(
        descriptors.of_frames.astype(np.float16),
        descriptors.of_window,
        frame_harm.transpose(0, 2, 1),
        np.array([window.causes[middles] for window in windows]),
        window_harm.astype(np.float32),
        table,
    )


def _frame_harm(harm: np.ndarray, edges: np.ndarray) -> np.ndarray:
    """The worst harm in or just beside each frame; unknown if it is slight and some is unknown."""
    margin = round(_MARGIN * edges[-1] / (len(edges) - 1))
    widened = maximum_filter1d(np.nan_to_num(harm), 2 * margin + 1)
    worst = np.maximum.reduceat(widened, edges[:-1], axis=2)
    has_unknown = np.logical_or.reduceat(np.isnan(harm), edges[:-1], axis=2)
    return np.where(has_unknown & (worst < 1), np.nan, worst)
