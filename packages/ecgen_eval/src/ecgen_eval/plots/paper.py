"""Standard ECG paper: 25 mm/s and 10 mm/mV, in squares of 1 and 5 mm. Axes are in mm."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from biocore.output import check_output, whole_file

FIGURE_SUFFIXES = (".png", ".svg", ".pdf")
MM_PER_INCH = 25.4
MM_PER_SECOND = 25.0
MM_PER_MV = 10.0
LEFT_MM = 10.0  # before the first sample; it holds the calibration pulse

# Okabe and Ito's colours, which colour-blind readers can tell apart.
BLUE = "#0072B2"
ORANGE = "#D55E00"
GREEN = "#009E73"
PURPLE = "#CC79A7"
GREY = "#666666"
CLASS_COLOURS = {"N": GREY, "S": BLUE, "V": ORANGE, "F": PURPLE, "Q": GREEN}

_GRID_STYLES: dict[int, dict[str, Any]] = {  # by the side of the square, in mm
    1: {"color": "#f8d9d9", "linewidth": 0.2},
    5: {"color": "#efb0b0", "linewidth": 0.5},
}
_LARGEST_MV = 8.0  # no heart gives more, and an artifact should not shrink the page for nothing
_LEAST_ABOVE_MV = 1.3  # room for the calibration pulse and the lead's name
_LEAST_BELOW_MV = 0.4
_GAP_MM = 2.0
_CLASS_ROW_MM = 5.0
_PULSE_X_MM = (1.0, 2.5, 2.5, 7.5, 7.5, 9.0)
_PULSE_Y_MV = (0, 0, 1, 1, 0, 0)


class Trace(NamedTuple):
    """Part of a lead in mV, drawn `start` seconds from the left of its row."""

    name: str
    millivolts: np.ndarray
    start: float = 0.0


class Drawn(NamedTuple):
    """Where a trace's samples lie on the paper, and the top of its row."""

    x_mm: np.ndarray
    y_mm: np.ndarray
    top_mm: float


class Sheet(NamedTuple):
    """The traces as drawn, row after row, and the gain at which they fit."""

    traces: list[Drawn]
    mm_per_mv: float


def draw_rows(
    axes: Axes,
    rows: Sequence[Sequence[Trace]],
    fs: float,
    seconds: float,
    *,
    height_mm: float | None = None,
    in_mv: bool = True,
    colour: str = "black",
) -> Sheet:
    """Draw rows of traces on paper, each with the room that keeps it clear of its neighbours.

    Args:
        axes: Where to draw.
        rows: From top to bottom.
        fs: Hz.
        seconds: The length of a row.
        height_mm: The paper's height. The gain is halved until the rows fit, as on an ECG machine.
            By default the paper is as tall as they need.
        in_mv: Whether the unit is known, and so a calibration pulse can be drawn.
        colour: Of the traces.
    """
    rows = [[_centred(trace) for trace in row] for row in rows]
    above_mv, below_mv = np.transpose([_reach(row) for row in rows])
    needed_mv = above_mv.sum() + below_mv.sum()
    margins_mm = _CLASS_ROW_MM + _GAP_MM * len(rows)
    height_mm = height_mm or margins_mm + MM_PER_MV * needed_mv
    mm_per_mv = MM_PER_MV
    while mm_per_mv * needed_mv > max(height_mm - margins_mm, height_mm / 2) + 1e-6:
        mm_per_mv /= 2
    gap_mm = (height_mm - _CLASS_ROW_MM - mm_per_mv * needed_mv) / len(rows)

    _draw_grid(axes, LEFT_MM + seconds * MM_PER_SECOND, height_mm)
    drawn = []
    top_mm = height_mm - _CLASS_ROW_MM - gap_mm / 2
    for row, above, below in zip(rows, above_mv, below_mv, strict=True):
        baseline_mm = top_mm - mm_per_mv * above
        if in_mv:
            pulse_mm = baseline_mm + mm_per_mv * np.array(_PULSE_Y_MV)
            axes.plot(_PULSE_X_MM, pulse_mm, color="black", linewidth=0.7, gid="calibration")
        for trace in row:
            x_mm = to_mm(trace.start + np.arange(len(trace.millivolts)) / fs)
            y_mm = baseline_mm + mm_per_mv * trace.millivolts
            axes.plot(x_mm, y_mm, color=colour, linewidth=0.6, label=trace.name, gid="trace")
            _name_trace(axes, trace, baseline_mm)
            drawn.append(Drawn(x_mm, y_mm, top_mm))
        top_mm = baseline_mm - mm_per_mv * below - gap_mm
    return Sheet(drawn, mm_per_mv)


def draw_paper(
    axes: Axes,
    leads: np.ndarray,
    fs: float,
    names: Sequence[str],
    *,
    start: float = 0.0,
    colour: str = "black",
) -> Sheet:
    """Draw (leads, samples) in mV one under another, over an axis of seconds from `start`."""
    rows = [[Trace(name, lead)] for name, lead in zip(names, leads, strict=True)]
    seconds = leads.shape[1] / fs
    sheet = draw_rows(axes, rows, fs, seconds, colour=colour)
    ticks = np.arange(int(seconds) + 1)
    axes.set_xticks(to_mm(ticks), [f"{start + tick:g}" for tick in ticks])
    return sheet


def draw_classes(axes: Axes, x_mm: np.ndarray, y_mm: float, classes: Sequence[str]) -> None:
    """Write each beat's class above it."""
    for x, beat_class in zip(x_mm, classes, strict=True):
        weight = "normal" if beat_class == "N" else "bold"
        colour = CLASS_COLOURS[beat_class]
        axes.text(x, y_mm, beat_class, color=colour, weight=weight, size=7, ha="center")


def scale_text(sheet: Sheet, pace: float, in_mv: bool) -> str:
    """Return the speed and gain of a sheet whose time was stretched by a species' `pace`."""
    gain = f"{sheet.mm_per_mv:g} mm/mV" if in_mv else "amplitude in an unknown unit"
    return f"{MM_PER_SECOND * pace:.4g} mm/s, {gain}"


def to_mm(seconds: np.ndarray | float) -> np.ndarray:
    """Return how far from the paper's left edge a time within a row lies."""
    return LEFT_MM + MM_PER_SECOND * np.asarray(seconds)


def save_figure(figure: Figure, path: str | os.PathLike[str]) -> None:
    """Write a figure as PNG, SVG or PDF, by the suffix of `path`."""
    suffix = check_output(Path(path), FIGURE_SUFFIXES)
    # TrueType: journals refuse matplotlib's default Type 3 fonts.
    with whole_file(path) as draft, matplotlib.rc_context({"pdf.fonttype": 42}):
        figure.savefig(draft, format=suffix[1:], dpi=150)


def _centred(trace: Trace) -> Trace:
    known = trace.millivolts[np.isfinite(trace.millivolts)]
    level = np.median(known) if len(known) else 0.0
    return trace._replace(millivolts=np.clip(trace.millivolts - level, -_LARGEST_MV, _LARGEST_MV))


def _reach(row: Sequence[Trace]) -> tuple[float, float]:
    """How many mV the row needs above its baseline, and below."""
    samples = np.concatenate([trace.millivolts for trace in row])
    return np.nanmax(samples, initial=_LEAST_ABOVE_MV), np.nanmax(-samples, initial=_LEAST_BELOW_MV)


def _draw_grid(axes: Axes, width_mm: float, height_mm: float) -> None:
    for side, style in _GRID_STYLES.items():
        x_mm, y_mm = _parallel_lines(side, width_mm, length=height_mm)
        axes.plot(x_mm, y_mm, zorder=0, **style)
        y_mm, x_mm = _parallel_lines(side, height_mm, length=width_mm)
        axes.plot(x_mm, y_mm, zorder=0, **style)
    axes.set(xlim=(0, width_mm), ylim=(0, height_mm), xticks=[], yticks=[], aspect="equal")
    axes.tick_params(length=0, labelsize=8)
    axes.spines[:].set_visible(False)


def _parallel_lines(spacing: float, extent: float, length: float) -> tuple[np.ndarray, np.ndarray]:
    """Positions across and along lines, as one broken line, which keeps an SVG small."""
    across = np.arange(0, extent + 0.01, spacing)
    return across.repeat(3), np.tile([0, length, np.nan], len(across))


def _name_trace(axes: Axes, trace: Trace, baseline_mm: float) -> None:
    x_mm = float(to_mm(trace.start))
    axes.text(x_mm + 1, baseline_mm + 6, trace.name, size=8, weight="bold", parse_math=False)
    if trace.start:  # where one lead gives way to the next
        axes.vlines(x_mm, baseline_mm - 3, baseline_mm + 3, color="black", linewidth=0.9)
