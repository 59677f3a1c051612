"""Single recordings on ECG paper."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from matplotlib.axes import Axes

from ecgen_eval.comparison.checks.memorisation import copy_examples
from ecgen_eval.comparison.evidence import Example
from ecgen_eval.comparison.result import Comparison
from ecgen_eval.comparison.sets.common_format import AlignedSet
from ecgen_eval.comparison.sets.corrections import GROSS_RATIO
from ecgen_eval.data.dataset import lead_key
from ecgen_eval.plots.paper import BLUE, ORANGE, draw_paper

_USUAL_LEADS = ("II", "V2")
_MOST_COPIES = 4
_TYPICAL_EXAMPLES = 3
_SOURCES = {"real": "Real", "synthetic": "Synthetic", "train": "Training"}


class Strip(NamedTuple):
    """Part of a recording, (leads, samples) in mV, with what to say about it."""

    title: str
    leads: np.ndarray
    names: list[str]
    fs: float
    start: float
    colour: str

    def draw(self, axes: Axes) -> None:
        """Draw it at 25 mm/s and 10 mm/mV."""
        draw_paper(axes, self.leads, self.fs, self.names, start=self.start, colour=self.colour)


def strip_of(comparison: Comparison, example: Example) -> Strip:
    """Read the strip that an example points to."""
    aligned = _source(comparison, example)
    common = aligned.common
    rows = lead_rows_to_show(common.leads, example.leads)
    start = round(example.start_s * common.fs)
    samples = slice(start, start + round(example.seconds * common.fs))
    leads = aligned.read(np.array([example.record]))[0, rows, samples]
    title = f"{_SOURCES[example.source]} {aligned.dataset.record_name(example.record)}"
    if example.caption:
        title += f": {example.caption}"
    if aligned.gain != 1:
        title += f" (drawn times {aligned.gain:.3g})"
    names = [common.leads[row] for row in rows]
    colour = ORANGE if example.source == "synthetic" else BLUE
    return Strip(title, leads, names, common.fs, round(example.start_s, 2), colour)


def lead_rows_to_show(names: Sequence[str], wanted: Sequence[str] = ()) -> list[int]:
    """Return the positions of the `wanted` leads, or else of a limb lead and a chest lead."""
    keys = [lead_key(name) for name in names]
    rows = [keys.index(key) for key in map(lead_key, wanted or _USUAL_LEADS) if key in keys]
    return rows or list(range(min(len(names), len(_USUAL_LEADS))))


def even_examples(comparison: Comparison) -> list[Example]:
    """Return real and synthetic recordings in turn, taken at even steps and so not picked."""
    examples = []
    for step in range(_TYPICAL_EXAMPLES):
        examples.append(Example("real", step * len(comparison.real) // _TYPICAL_EXAMPLES))
        examples.append(Example("synthetic", step * len(comparison.synthetic) // _TYPICAL_EXAMPLES))
    return examples


def closest_copies(comparison: Comparison) -> list[Example]:
    """Return the closest copies, each after its training recording."""
    examples: list[Example] = []
    for pair in comparison.tables["copies"].head(_MOST_COPIES).itertuples():
        examples += copy_examples(
            pair.synthetic_idx, pair.train_idx, pair.correlation, pair.shift_seconds
        )
    return examples


def _source(comparison: Comparison, example: Example) -> AlignedSet:
    if example.source == "train" and comparison.train:
        return comparison.train
    aligned = (comparison.real if example.source == "real" else comparison.synthetic).aligned
    if example.corrected:
        return aligned
    fits_paper = 1 / GROSS_RATIO < aligned.gain < GROSS_RATIO
    return replace(aligned, order=None, signs=None, gain=1.0 if fits_paper else aligned.gain)
