"""One recording on ECG paper, with its waves marked, its median beat and its measurements."""

import os
import textwrap
from dataclasses import replace

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from biocore.errors import InputError
from ecgen_eval.data.dataset import ECGDataset
from ecgen_eval.features.beats import P_OFF, P_ON, QRS_OFF, QRS_ON, T_OFF, T_ON, Beats
from ecgen_eval.features.engine.median_beat import beat_times, median_beats
from ecgen_eval.features.extractor import FeatureExtractor
from ecgen_eval.features.per_recording import medians
from ecgen_eval.plots.paper import (
    BLUE,
    GREEN,
    MM_PER_SECOND,
    ORANGE,
    draw_paper,
    lay_out,
    save_figure,
)

_LONGEST_SECONDS = 60
_MM_PER_INCH = 25.4
_WAVES = {"P": (P_ON, P_OFF, BLUE), "QRS": (QRS_ON, QRS_OFF, ORANGE), "T": (T_ON, T_OFF, GREEN)}
_MEASUREMENTS = {
    "hr_bpm": "Rate {:.0f} bpm",
    "pr_interval_ms": "PR {:.0f} ms",
    "qrs_duration_ms": "QRS {:.0f} ms",
    "qt_interval_ms": "QT {:.0f} ms",
    "qtc_fridericia_ms": "QTcF {:.0f} ms",
    "qrs_axis_deg": "QRS axis {:.0f}°",
    "st_max_elevation_mv": "ST elevation {:.2f} mV",
    "st_max_depression_mv": "ST depression {:.2f} mV",
}


def plot_record(
    dataset: ECGDataset,
    index: int = 0,
    path: str | os.PathLike[str] | None = None,
    *,
    start: float = 0.0,
    seconds: float = 10.0,
    backend: str | None = None,
    lead_for_intervals: str = "II",
) -> Figure:
    """Draw and measure `seconds` of a recording from `start`; save it to `path` (PNG, SVG or PDF) if given."""
    if not 0 <= index < dataset.n_samples:
        raise InputError(f"index must be from 0 to {dataset.n_samples - 1}; got {index}")
    length, fs = int(dataset.lengths[index]), dataset.fs
    if not (0 <= start < (length - 1) / fs and 2 / fs <= seconds <= _LONGEST_SECONDS):
        raise InputError(
            f"start must lie within the {length / fs:g} s recorded, and seconds be at most {_LONGEST_SECONDS}"
        )
    data = dataset.read(
        np.array([index]), round(start * fs), min(length, round((start + seconds) * fs))
    )
    shown = replace(dataset, data=data, file_names=[], lengths=None, in_mv=dataset.in_mv[index])
    extractor = FeatureExtractor(lead_for_intervals, features=list(_MEASUREMENTS), backend=backend)
    _, batch, features = next(extractor.steps(shown))
    scale = (
        np.nan_to_num(1.5 / np.fmax.reduce(batch.qrs_heights[0]), nan=1, posinf=1)
        if batch.wrong_unit[0]
        else 1.0
    )

    paper = (
        np.array([data.shape[2] / fs * MM_PER_SECOND, lay_out(scale * data[0])[2]]) / _MM_PER_INCH
    )
    size = np.array([max(paper[0], 5.5) + 4.2, max(paper[1], 3.6) + 1.2])
    figure = Figure(tuple(size))
    strip = figure.add_axes((0.7 / size[0], 1 - (0.7 + paper[1]) / size[1], *(paper / size)))
    _draw_waves(
        strip,
        draw_paper(strip, scale * data[0], fs, dataset.lead_names, start=start),
        batch.beats,
        fs,
    )
    strip.set_xlabel(
        f"seconds; 25 mm/s, {'10 mm/mV' if scale == 1 else 'amplitude in an unknown unit'}",
        fontsize=8,
    )
    figure.text(
        0.7 / size[0],
        1 - 0.3 / size[1],
        f"{dataset.record_name(index)}: {len(batch.beats.rpeaks)} beats",
        weight="bold",
        parse_math=False,
    )

    left = 1 - 2.8 / size[0]
    beat_axes = figure.add_axes((left, 1 - 2.3 / size[1], 2.6 / size[0], 1.6 / size[1]))
    _draw_median_beat(beat_axes, data, batch.beats, fs, "mV" if scale == 1 else "")
    lines = [
        text.format(value)
        if np.isfinite(value := features.summary[column][0])
        else text.partition("{")[0] + "not measured"
        for column, text in _MEASUREMENTS.items()
    ]
    lines += ["", *textwrap.wrap("; ".join(features.reasons[0]), 44)]
    figure.text(
        left, 1 - 2.85 / size[1], "\n".join(lines), va="top", fontsize=8.5, parse_math=False
    )
    if path:
        save_figure(figure, path)
    return figure


def _spans(beats: Beats, first: int, last: int) -> np.ndarray:
    """A wave's bounds; where a backend gives no T onset, the T wave is shown from its peak."""
    return np.stack([np.fmin.reduce(beats.points[first:last]), beats.points[last]], axis=1)


def _draw_waves(axes: Axes, traces: np.ndarray, beats: Beats, fs: float) -> None:
    samples = np.arange(traces.shape[1])
    for name, (first, last, colour) in _WAVES.items():
        spans = _spans(beats, first, last)
        inside = ((samples >= spans[:, :1]) & (samples <= spans[:, 1:])).any(axis=0)
        axes.plot(
            samples / fs * MM_PER_SECOND,
            np.where(inside, traces, np.nan).T,
            color=colour,
            linewidth=1.0,
        )
        for onset, offset in spans[np.isfinite(spans).all(axis=1)] / fs * MM_PER_SECOND:
            axes.axvspan(onset, offset, color=colour, alpha=0.09, linewidth=0)
            axes.text(
                (onset + offset) / 2,
                axes.get_ylim()[1] + 0.7,
                name,
                color=colour,
                fontsize=5.5,
                ha="center",
            )


def _draw_median_beat(axes: Axes, data: np.ndarray, beats: Beats, fs: float, unit: str) -> None:
    axes.plot(
        1000 * beat_times(fs), median_beats(data, beats, fs, fs)[0].T, color="black", linewidth=0.6
    )
    for first, last, colour in _WAVES.values():
        bounds = (
            1000
            / fs
            * medians(_spans(beats, first, last) - beats.points[QRS_ON][:, None], beats.offsets)[0]
        )
        if np.isfinite(bounds).all():
            axes.axvspan(*bounds, color=colour, alpha=0.18, linewidth=0)
    axes.set_title("Median beat, all leads", fontsize=9)
    axes.set_xlabel("ms from QRS onset", fontsize=8)
    axes.set_ylabel(unit, fontsize=8, labelpad=0)
    axes.tick_params(labelsize=7)
    axes.spines[["top", "right"]].set_visible(False)
