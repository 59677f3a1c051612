"""Standard ECG paper: 25 mm/s and 10 mm/mV, in squares of 1 and 5 mm."""

import os
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from biocore.output import check_output, whole_file

FIGURE_SUFFIXES = (".png", ".svg", ".pdf")
MM_PER_SECOND, MM_PER_MV, ROW_MM = 25.0, 10.0, 20.0
BLUE, ORANGE, GREEN = "#0072B2", "#D55E00", "#009E73"  # Okabe and Ito's, safe for colour-blind readers


def draw_paper(
    axes: Axes, leads: np.ndarray, fs: float, names: Sequence[str], *, start: float = 0.0, colour: str = "black"
) -> np.ndarray:
    """Draw (leads, samples) in mV, one under another, in mm. Return each trace's height as drawn."""
    width, height = leads.shape[1] / fs * MM_PER_SECOND, ROW_MM * (len(leads) + 0.5)
    for step, line_width in ((1, 0.2), (5, 0.55)):
        axes.vlines(np.arange(0, width + 0.01, step), 0, height, color="#f2b8b8", linewidth=line_width, zorder=0)
        axes.hlines(np.arange(0, height + 0.01, step), 0, width, color="#f2b8b8", linewidth=line_width, zorder=0)
    rows = height - ROW_MM * (np.arange(len(leads)) + 0.75)
    centred = np.array(
        [lead - (np.median(lead[np.isfinite(lead)]) if np.isfinite(lead).any() else 0) for lead in leads]
    )
    traces = rows[:, None] + MM_PER_MV * centred
    axes.plot(np.arange(leads.shape[1]) / fs * MM_PER_SECOND, traces.T, color=colour, linewidth=0.6)
    axes.set(xlim=(0, width), ylim=(0, height), aspect="equal")
    axes.set_yticks(rows, list(names), parse_math=False)
    seconds = np.arange(int(leads.shape[1] / fs) + 1)
    axes.set_xticks(seconds * MM_PER_SECOND, [f"{start + second:g}" for second in seconds])
    axes.tick_params(length=0, labelsize=8)
    axes.spines[:].set_visible(False)
    return traces


def save_figure(figure: Figure, path: str | os.PathLike[str]) -> None:
    """Write a figure as PNG, SVG or PDF, by the suffix."""
    suffix = check_output(Path(path), FIGURE_SUFFIXES)
    with whole_file(path) as draft:
        figure.savefig(draft, format=suffix[1:], dpi=150)
