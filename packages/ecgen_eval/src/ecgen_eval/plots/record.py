"""One recording on a page of ECG paper, with its waves, classes, median beat and measurements."""

import math
import os
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from biocore.errors import InputError
from biocore.intervals import Spans, covered, make_spans, merge_spans
from biocore.leads import STANDARD_LEADS
from ecgen_eval.data.convert import ECGSource, as_dataset
from ecgen_eval.data.dataset import ECGDataset, lead_key
from ecgen_eval.features.beats import P_WAVE, QRS_COMPLEX, QRS_ON, T_WAVE, Beats
from ecgen_eval.features.engine.measurement import Measurement
from ecgen_eval.features.engine.median_beat import beat_times, median_beats
from ecgen_eval.features.extractor import FeatureExtractor
from ecgen_eval.features.extractor.tables import CLASS_LETTERS
from ecgen_eval.plots import paper
from ecgen_eval.plots.readings import READINGS, describe_measurements, gain_to_show

PAGES_MM = {"a4": (297.0, 210.0), "letter": (279.4, 215.9)}
_LONGEST_SECONDS = 60
_ROW_SECONDS = 10.0
_PAPER_WIDTH_MM = float(paper.to_mm(_ROW_SECONDS))
_HEADER_MM = 50.0
_FOOTER_MM = 13.0
_MOST_WHOLE_LEADS = 3  # more go in columns, as on an ECG machine
_MOST_COLUMNS = 4
_WAVES = {"P": (P_WAVE, paper.BLUE), "QRS": (QRS_COMPLEX, paper.ORANGE), "T": (T_WAVE, paper.GREEN)}


class _Cut(NamedTuple):
    """The samples of one lead that make a trace."""

    lead: int
    first: int
    last: int
    is_rhythm_strip: bool


def plot_record(
    dataset: ECGSource,
    index: int = 0,
    path: str | os.PathLike[str] | None = None,
    *,
    start: float = 0.0,
    seconds: float | None = None,
    page: str = "a4",
    backend: str | None = None,
    lead_for_intervals: str = "II",
    fs: float | None = None,
    lead_names: list[str] | None = None,
    unit: str | None = None,
    **options: Any,
) -> Figure:
    """Measure part of a recording, and draw it to scale on one landscape page.

    Up to three leads are drawn whole. More are drawn in columns, as by an ECG machine, above the
    whole primary lead. Tall complexes get more room, and then half the gain.

    Args:
        dataset: Anything that `extract_features` takes; so are `fs`, `lead_names` and `unit`.
        index: Which of its recordings.
        path: Where to save the page, as PNG, SVG or PDF.
        start: Seconds.
        seconds: How much to draw and measure: by default one row, which is 10 s for people, and at
            most six rows.
        page: `a4` or `letter`.
        backend: As in `FeatureExtractor`.
        lead_for_intervals: The primary lead.
        fs: Hz, for a source that does not state it.
        lead_names: Likewise.
        unit: Likewise.
        **options: `boundaries` and `species`, as in `FeatureExtractor`.

    Examples:
        >>> from biocore.simulation import simulate_ecg
        >>> figure = plot_record(simulate_ecg().recording, path="ecg.pdf", page="letter")
        >>> figure.get_size_inches().round(1).tolist()
        [11.0, 8.5]
    """
    if page.lower() not in PAGES_MM:
        raise InputError(f"page must be one of {', '.join(PAGES_MM)}; got {page!r}")
    dataset = as_dataset(dataset, fs=fs, lead_names=lead_names, unit=unit)
    extractor = FeatureExtractor(
        lead_for_intervals, features=list(READINGS), backend=backend, **options
    )
    shown = _excerpt(dataset, index, start, seconds, extractor.settings.pace)
    _, batch, features = next(extractor.steps(shown))

    width_mm, height_mm = PAGES_MM[page.lower()]
    figure = Figure((width_mm / paper.MM_PER_INCH, height_mm / paper.MM_PER_INCH))
    margin_mm = (width_mm - _PAPER_WIDTH_MM) / 2
    paper_height_mm = height_mm - _HEADER_MM - _FOOTER_MM
    strip = _add_axes(figure, margin_mm, _FOOTER_MM, _PAPER_WIDTH_MM, paper_height_mm)
    primary = extractor.primary_lead(dataset.lead_names)
    sheet = _draw_leads(strip, shown.data[0], batch, primary, paper_height_mm)
    _write_scale(strip, sheet, batch)

    title = f"{dataset.record_name(index)}: {start:g} to {start + shown.duration_sec:.6g} s"
    _write_header(strip, title, describe_measurements(batch, features))
    beat_axes = _add_axes(figure, width_mm - margin_mm - 55, height_mm - 40, 55, 27)
    _draw_median_beat(beat_axes, shown.data, batch)
    if path:
        paper.save_figure(figure, path)
    return figure


def _excerpt(
    dataset: ECGDataset, index: int, start: float, seconds: float | None, pace: float
) -> ECGDataset:
    if not 0 <= index < dataset.n_samples:
        raise InputError(f"index must be from 0 to {dataset.n_samples - 1}; got {index}")
    n_samples = int(dataset.lengths[index])
    fs = dataset.fs
    if not 0 <= start < (n_samples - 1) / fs:
        raise InputError(f"start must lie within the {n_samples / fs:g} s recorded; got {start:g}")
    seconds = _ROW_SECONDS / pace if seconds is None else seconds
    longest = _LONGEST_SECONDS / pace
    if not 2 / fs <= seconds <= longest:
        raise InputError(f"seconds must be from two samples to {longest:g}; got {seconds:g}")
    stop = min(n_samples, round((start + seconds) * fs))
    recording = dataset.take(np.array([index]))
    data = recording.read(np.array([0]), round(start * fs), stop)
    return replace(recording, data=data, lengths=None)


def _add_axes(figure: Figure, left: float, bottom: float, width: float, height: float) -> Axes:
    """Place axes by mm from the page's lower left corner."""
    page_width, page_height = figure.get_size_inches() * paper.MM_PER_INCH
    return figure.add_axes(
        (left / page_width, bottom / page_height, width / page_width, height / page_height)
    )


def _arrange(names: list[str], n_samples: int, row_samples: int, primary: int) -> list[list[_Cut]]:
    """The cuts in each row of the page."""
    leads = _in_standard_order(names)
    rows: list[list[_Cut]] = []
    if len(leads) > _MOST_WHOLE_LEADS:
        rows = _in_columns(leads, min(n_samples, row_samples))
        leads = [primary]
    for first in range(0, n_samples, row_samples):
        last = min(first + row_samples, n_samples)
        rows += [[_Cut(lead, first, last, is_rhythm_strip=lead == leads[0])] for lead in leads]
    return rows


def _in_standard_order(names: list[str]) -> list[int]:
    rank = {lead: position for position, lead in enumerate(STANDARD_LEADS)}
    return sorted(range(len(names)), key=lambda lead: rank.get(lead_key(names[lead]), len(rank)))


def _in_columns(leads: list[int], n_samples: int) -> list[list[_Cut]]:
    n_rows = max(_MOST_WHOLE_LEADS, math.ceil(len(leads) / _MOST_COLUMNS))
    n_columns = math.ceil(len(leads) / n_rows)
    edges = np.linspace(0, n_samples, n_columns + 1).round().astype(int).tolist()
    rows: list[list[_Cut]] = [[] for _ in range(n_rows)]
    for position, lead in enumerate(leads):
        column, row = divmod(position, n_rows)
        rows[row].append(_Cut(lead, edges[column], edges[column + 1], is_rhythm_strip=False))
    return rows


def _draw_leads(
    axes: Axes, signal: np.ndarray, batch: Measurement, primary: int, height_mm: float
) -> paper.Sheet:
    human_fs = batch.fs / batch.pace  # a faster heart gets faster paper
    row_samples = math.ceil(_ROW_SECONDS * human_fs)
    names = list(batch.lead_names)
    rows = _arrange(names, signal.shape[1], row_samples, primary)
    gain = gain_to_show(batch)

    def trace(cut: _Cut) -> paper.Trace:
        millivolts = gain * signal[cut.lead, cut.first : cut.last]
        return paper.Trace(names[cut.lead], millivolts, cut.first % row_samples / human_fs)

    sheet = paper.draw_rows(
        axes,
        [[trace(cut) for cut in row] for row in rows],
        human_fs,
        _ROW_SECONDS,
        height_mm=height_mm,
        in_mv=not batch.wrong_unit[0],
    )
    cuts = [cut for row in rows for cut in row]
    for cut, drawn in zip(cuts, sheet.traces, strict=True):
        _colour_waves(axes, cut, drawn, batch.beats)
        if cut.is_rhythm_strip:
            _write_classes(axes, cut, drawn, batch)
    return sheet


def _wave_spans(beats: Beats, wave: slice) -> Spans:
    """A wave's bounds in each beat. Where a backend gives no onset, it is shown from its peak."""
    points = beats.points[wave]
    return make_spans(np.fmin.reduce(points[:-1]), points[-1])


def _colour_waves(axes: Axes, cut: _Cut, drawn: paper.Drawn, beats: Beats) -> None:
    samples = np.arange(cut.first, cut.last)
    for wave, colour in _WAVES.values():
        spans = _wave_spans(beats, wave)
        is_known = np.isfinite(spans).all(axis=1)
        is_inside = covered(samples, merge_spans(spans[is_known]))
        axes.plot(drawn.x_mm, np.where(is_inside, drawn.y_mm, np.nan), color=colour, linewidth=0.9)


def _write_classes(axes: Axes, cut: _Cut, drawn: paper.Drawn, batch: Measurement) -> None:
    rpeaks = batch.beats.rpeaks
    is_shown = (rpeaks >= cut.first) & (rpeaks < cut.last)
    x_mm = drawn.x_mm[rpeaks[is_shown] - cut.first]
    paper.draw_classes(axes, x_mm, drawn.top_mm + 0.7, CLASS_LETTERS[batch.classes[is_shown]])


def _write_scale(axes: Axes, sheet: paper.Sheet, batch: Measurement) -> None:
    scale = paper.scale_text(sheet, batch.pace, in_mv=not batch.wrong_unit[0])
    axes.text(0, -4.5, scale, size=8, weight="bold")
    for position, (name, (_, colour)) in enumerate(_WAVES.items()):
        axes.text(100 + 8 * position, -4.5, name, size=8, weight="bold", color=colour, ha="center")
    key = "N normal, S supraventricular, V ventricular, F fusion, Q paced. For research only."
    axes.text(_PAPER_WIDTH_MM, -4.5, key, size=8, color=paper.GREY, ha="right")


def _write_header(axes: Axes, title: str, columns: list[list[str]]) -> None:
    top_mm = axes.get_ylim()[1] + _HEADER_MM - 10
    axes.text(0, top_mm, title, size=11, weight="bold", va="top", parse_math=False)
    for position, lines in enumerate(columns):
        text = axes.text(48 * position, top_mm - 7, "\n".join(lines), gid="measurements")
        text.set(size=8.5, va="top", linespacing=1.45, parse_math=False)


def _draw_median_beat(axes: Axes, data: np.ndarray, batch: Measurement) -> None:
    human_fs = batch.fs / batch.pace
    dominant = batch.beats.select(batch.is_dominant)
    times_ms = 1000 * beat_times(human_fs) / batch.pace
    leads = median_beats(data, dominant, human_fs, human_fs)[0]
    axes.plot(times_ms, leads.T, color="black", linewidth=0.5)
    for wave, colour in _WAVES.values():
        from_onset = _wave_spans(batch.beats, wave) - batch.beats.points[QRS_ON][:, None]
        bounds_ms = 1000 / batch.fs * batch.typical(from_onset)[0]
        is_measured = wave != P_WAVE or not batch.why_no_p[0]
        if is_measured and np.isfinite(bounds_ms).all():
            axes.axvspan(*bounds_ms, color=colour, alpha=0.18, linewidth=0)
    axes.set_title("Median beat, all leads", size=8, pad=2)
    axes.set_xlabel("ms from QRS onset", size=7, labelpad=1)
    axes.set_ylabel("" if batch.wrong_unit[0] else "mV", size=7, labelpad=1)
    axes.tick_params(labelsize=6.5, length=2, pad=1)
    axes.spines[["top", "right"]].set_visible(False)
