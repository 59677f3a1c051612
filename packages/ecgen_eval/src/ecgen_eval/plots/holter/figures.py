"""The Holter report's pictures, each as the address of an inline SVG image."""

import base64
import io
from typing import Literal, NamedTuple

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from biocore.intervals import lengths, make_spans, merge_spans
from ecgen_eval.data.dataset import ECGDataset
from ecgen_eval.features.per_recording import median_over_leads
from ecgen_eval.plots import paper
from ecgen_eval.plots.holter.clock import Clock
from ecgen_eval.plots.holter.events import Event, kind_name

_WIDTH_MM = 185.0  # fits both A4 and Letter, so that strips print to scale
_STRIP_SECONDS = (_WIDTH_MM - paper.LEFT_MM) / paper.MM_PER_SECOND
_LEAD_IN = 0.15  # the share of a strip that comes before a long episode
_MOST_LEADS = 2
_LEAD_HEIGHT_MM = 28.0
_MOST_SHAPES = 18
_BEATS_PER_SHAPE = 16
_POINTS_PER_BEAT = 120
_SHAPE_SECONDS = (-0.3, 0.5)
_USUAL_RANGE_MV = 2.0
_LARGEST_RANGE_MV = 50.0
_EPISODE_COLOURS = {
    "atrial_fibrillation": paper.BLUE,
    "atrial_flutter": paper.BLUE,
    "supraventricular_tachycardia": paper.BLUE,
    "ventricular_tachycardia": paper.ORANGE,
    "ventricular_fibrillation": paper.ORANGE,
    "pause": paper.PURPLE,
    "paced": paper.GREEN,
    "unreadable": paper.GREY,
}


class Strip(NamedTuple):
    """A picture of ECG paper, with its first second and its scale in words."""

    image: str
    start: float
    scale: str


class Shape(NamedTuple):
    """A picture of beats that look alike, with their commonest class."""

    image: str
    shape_id: int
    beat_class: str
    n_beats: int


def trend_and_timeline(trend: pd.DataFrame, episodes: pd.DataFrame, clock: Clock) -> str:
    """Draw the rate, the ectopic beats and the episodes over one time axis."""
    kinds = [kind for kind in _EPISODE_COLOURS if (episodes.kind == kind).any()]
    heights_mm = [45, 18, 5 * max(len(kinds), 1)]
    figure = _figure(_WIDTH_MM, sum(heights_mm) + 18, layout="constrained")
    rate, ectopy, timeline = figure.subplots(3, sharex=True, height_ratios=heights_mm)
    _draw_rate(rate, trend)
    _draw_ectopy(ectopy, trend)
    _draw_timeline(timeline, episodes, kinds, clock.duration)
    timeline.set_xticks(*clock.ticks())
    timeline.set_xlim(0, clock.duration or 1)
    timeline.set_xlabel(clock.name, size=8)
    for axes in figure.axes:
        axes.tick_params(labelsize=7.5)
        axes.spines[["top", "right"]].set_visible(False)
        axes.grid(axis="x", color="#e4e4e4", linewidth=0.5)
        axes.set_axisbelow(True)
    return _image(figure)


def strip(recording: ECGDataset, beats: pd.DataFrame, event: Event, pace: float) -> Strip:
    """Draw an event on ECG paper with each beat's class. An episode is underlined."""
    seconds = _STRIP_SECONDS / pace
    before = max((seconds - (event.stop - event.start)) / 2, _LEAD_IN * seconds)
    latest = recording.lengths[0] / recording.fs - seconds
    start = max(min(event.start - before, latest), 0)
    first = round(start * recording.fs)
    leads = _read(recording, first, first + int(seconds * recording.fs))
    gain = _gain_if_not_mv(recording, leads)
    rows = [
        [paper.Trace(name, (gain or 1) * lead)]
        for name, lead in zip(recording.lead_names, leads, strict=False)
    ]

    height_mm = _LEAD_HEIGHT_MM * len(rows) + 7
    figure = _figure(_WIDTH_MM, height_mm)
    axes = figure.add_axes((0, 0, 1, 1))
    human_fs = recording.fs / pace
    sheet = paper.draw_rows(
        axes, rows, human_fs, _STRIP_SECONDS, height_mm=height_mm, in_mv=not gain
    )
    shown = beats[beats.time_s.between(start, start + 0.99 * seconds)]
    x_mm = paper.to_mm(pace * (shown.time_s.to_numpy() - start))
    paper.draw_classes(axes, x_mm, height_mm - 4, shown.beat_class)
    episode_mm = paper.to_mm(pace * (np.array([event.start, event.stop]) - start))
    axes.plot(episode_mm, [1, 1], color="black", linewidth=2, marker="^", markersize=5)
    return Strip(_image(figure), start, paper.scale_text(sheet, pace, in_mv=not gain))


def shape_gallery(recording: ECGDataset, beats: pd.DataFrame, pace: float) -> list[Shape]:
    """Draw the commonest shapes on one scale, each as its median beat over a sample of beats."""
    counts = beats.shape_id.value_counts().head(_MOST_SHAPES)
    members = [beats[beats.shape_id == shape_id] for shape_id in counts.index]
    samples = [_sample_beats(recording, alike.r_sample.to_numpy(), pace) for alike in members]
    medians = [median_over_leads(sample) for sample in samples]
    height = np.nanmax(np.abs(medians), initial=1e-9)
    shapes = []
    for alike, sample, median in zip(members, samples, medians, strict=True):
        beat_class = alike.beat_class.value_counts().idxmax()
        image = _draw_shape(sample, median, 1.15 * height, paper.CLASS_COLOURS[beat_class])
        shapes.append(Shape(image, alike.shape_id.iloc[0], beat_class, len(alike)))
    return shapes


def _draw_rate(axes: Axes, trend: pd.DataFrame) -> None:
    edges = _edges(trend)
    slowest = trend.hr_min_bpm.to_numpy()
    fastest = trend.hr_max_bpm.to_numpy()
    middles = (edges[:-1] + edges[1:]) / 2
    axes.fill_between(
        middles, slowest, fastest, linewidth=0, color="#c9d6df", label="slowest to fastest"
    )
    axes.stairs(trend.hr_bpm, edges, baseline=None, color="black", linewidth=0.8, label="mean")
    axes.set_ylim(bottom=0)
    axes.set_ylabel("Rate, bpm", size=8)
    _legend(axes)


def _draw_ectopy(axes: Axes, trend: pd.DataFrame) -> None:
    edges = _edges(trend)
    both = trend.v_beat_count + trend.s_beat_count
    axes.stairs(both, edges, fill=True, color=paper.CLASS_COLOURS["S"], label="S")
    axes.stairs(trend.v_beat_count, edges, fill=True, color=paper.CLASS_COLOURS["V"], label="V")
    axes.set_ylim(0, max(both.max(), 1))
    axes.locator_params(axis="y", integer=True, nbins=3)
    axes.set_ylabel(f"Ectopic beats\nin {edges[1] - edges[0]:.0f} s", size=8)
    _legend(axes)


def _draw_timeline(axes: Axes, episodes: pd.DataFrame, kinds: list[str], duration: float) -> None:
    finest = duration / 3000  # gaps that no screen or printer shows only make the file large
    for lane, kind in enumerate(kinds):
        of_kind = episodes[episodes.kind == kind]
        spans = merge_spans(make_spans(of_kind.start_s, of_kind.stop_s), max_gap=finest)
        starts, _ = spans.T
        bars = list(zip(starts, lengths(spans), strict=True))
        # The outline keeps the shortest episode visible.
        axes.broken_barh(bars, (lane - 0.35, 0.7), color=_EPISODE_COLOURS[kind], linewidth=0.4)
    names = [kind_name(kind).replace("tachycardia", "tach.") for kind in kinds] or ["No episodes"]
    axes.set_yticks(range(len(names)), names)
    axes.set_ylim(len(names) - 0.5, -0.5)


def _draw_shape(beats: np.ndarray, median: np.ndarray, height: float, colour: str) -> str:
    figure = _figure(28, 28)
    axes = figure.add_axes((0, 0, 1, 1), ylim=(-height, height))
    steps = np.arange(0, len(median), max(1, len(median) // _POINTS_PER_BEAT))
    axes.plot(steps, beats[:, steps].T, color="#bbbbbb", linewidth=0.3)
    axes.plot(median, color=colour, linewidth=1.2)
    axes.set_axis_off()
    return _image(figure)


def _sample_beats(recording: ECGDataset, rpeaks: np.ndarray, pace: float) -> np.ndarray:
    """The first lead around some evenly spread beats, as (beats, samples) about its mean."""
    before, after = np.rint(np.array(_SHAPE_SECONDS) * recording.fs / pace).astype(int)
    chosen = np.unique(np.linspace(0, len(rpeaks) - 1, _BEATS_PER_SHAPE).astype(int))
    cuts = np.array([_read(recording, peak + before, peak + after)[0] for peak in rpeaks[chosen]])
    return cuts - median_over_leads(cuts.T)[:, None]


def _read(recording: ECGDataset, first: int, last: int) -> np.ndarray:
    """The first leads as (leads, samples), with NaN beyond the recording's ends."""
    inner_first, inner_last = np.clip([first, last], 0, recording.lengths[0])
    leads = recording.read(np.array([0]), inner_first, inner_last)[0, :_MOST_LEADS]
    padding = (inner_first - first, last - inner_last)
    return np.pad(leads, [(0, 0), padding], constant_values=np.nan)


def _gain_if_not_mv(recording: ECGDataset, leads: np.ndarray) -> float | None:
    """The factor that gives values in an unknown unit a usual height."""
    largest_range = np.fmax.reduce(np.fmax.reduce(leads, axis=1) - np.fmin.reduce(leads, axis=1))
    if recording.in_mv[0] and not largest_range > _LARGEST_RANGE_MV:
        return None
    return _USUAL_RANGE_MV / largest_range if largest_range > 0 else 1.0


def _edges(trend: pd.DataFrame) -> np.ndarray:
    return np.append(trend.start_s, trend.stop_s.iloc[-1])


def _legend(axes: Axes) -> None:
    axes.legend(
        loc="lower right",
        bbox_to_anchor=(1, 0.97),
        ncols=2,
        fontsize=7.5,
        frameon=False,
        borderpad=0,
    )


def _figure(
    width_mm: float, height_mm: float, layout: Literal["constrained"] | None = None
) -> Figure:
    return Figure((width_mm / paper.MM_PER_INCH, height_mm / paper.MM_PER_INCH), layout=layout)


def _image(figure: Figure) -> str:
    svg = io.BytesIO()
    figure.savefig(svg, format="svg", metadata={"Date": None})
    return f"data:image/svg+xml;base64,{base64.b64encode(svg.getvalue()).decode()}"
