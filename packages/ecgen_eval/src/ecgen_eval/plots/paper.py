"""Standard ECG paper: 25 mm/s and 10 mm/mV, in squares of 1 and 5 mm."""

import os
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from biocore.output import check_output, whole_file

FIGURE_SUFFIXES = (".png", ".svg", ".pdf")
MM_PER_SECOND, MM_PER_MV = 25.0, 10.0
_ROW_MM, _SQUARE_MM = 20.0, 5.0
_MARGIN_MM = (
    15.0,
    60.0,
)  # beyond the outer leads; at most enough for the tallest QRS, not for every artifact
BLUE, ORANGE, GREEN = (
    "#0072B2",
    "#D55E00",
    "#009E73",
)  # Okabe and Ito's, safe for colour-blind readers


def lay_out(leads: np.ndarray) -> tuple[np.ndarray, np.ndarray, float]:
    """Return the heights in mm of each trace's samples, of each lead's baseline, and of the paper that holds them."""
    leads = np.ma.masked_invalid(leads)
    rows = _ROW_MM * np.arange(len(leads))[::-1]
    traces = rows[:, None] + MM_PER_MV * (
        leads - np.ma.median(leads, axis=1, keepdims=True)
    ).filled(np.nan)
    reach = np.array([-np.nanmin(traces, initial=0), np.nanmax(traces - rows[0], initial=0)])
    below, above = np.clip(_SQUARE_MM * np.ceil(reach / _SQUARE_MM), *_MARGIN_MM)
    return traces + below, rows + below, below + rows[0] + above


def draw_paper(
    axes: Axes,
    leads: np.ndarray,
    fs: float,
    names: Sequence[str],
    *,
    start: float = 0.0,
    colour: str = "black",
) -> np.ndarray:
    """Draw (leads, samples) in mV, one under another, in mm. Return each trace's height as drawn."""
    width, (traces, rows, height) = leads.shape[1] / fs * MM_PER_SECOND, lay_out(leads)
    for step, line_width in ((1, 0.2), (_SQUARE_MM, 0.55)):
        axes.vlines(
            np.arange(0, width + 0.01, step),
            0,
            height,
            color="#f2b8b8",
            linewidth=line_width,
            zorder=0,
        )
        axes.hlines(
            np.arange(0, height + 0.01, step),
            0,
            width,
            color="#f2b8b8",
            linewidth=line_width,
            zorder=0,
        )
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
