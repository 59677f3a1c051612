"""The sets' distributions, median beats and spectra, with all the generators on the same axes."""

from collections.abc import Callable, Sequence
from functools import partial
from itertools import compress, cycle
from typing import NamedTuple

import numpy as np
from matplotlib.axes import Axes

from ecgen_eval.comparison.result import Comparison
from ecgen_eval.comparison.sets.common_format import COARSE_RATE
from ecgen_eval.comparison.sets.measured_set import MeasuredSet, comparable_values
from ecgen_eval.comparison.sets.measures import CLINICAL, Measure
from ecgen_eval.features.engine.median_beat import beat_times
from ecgen_eval.plots.paper import BLUE, GREEN, GREY, ORANGE, PURPLE

# Each generator differs from the others in its line too, for print in grey.
_GENERATOR_STYLES = ((ORANGE, "--"), (GREEN, "-."), (PURPLE, ":"), (GREY, "--"), ("#E69F00", "-."))
_MOST_LEADS = 12
_BINS = 20


class Series(NamedTuple):
    """A set, and how it is drawn."""

    name: str
    measured: MeasuredSet
    colour: str
    line: str


class Panel(NamedTuple):
    """One small plot: what it shows, and the function that draws it."""

    title: str
    draw: Callable[[Axes], None]


class Gallery(NamedTuple):
    """Panels that belong together. `name` is that of their figure file."""

    name: str
    heading: str
    caption: str
    panels: list[Panel]


def series_of(comparisons: Sequence[Comparison]) -> list[Series]:
    """Return the real set, and then each generator."""
    real = max((one.real for one in comparisons), key=lambda measured: len(measured.measures))
    styles = zip(comparisons, cycle(_GENERATOR_STYLES))
    generators = [Series(one.label, one.synthetic.usable, *style) for one, style in styles]
    return [Series("real", real.usable, BLUE, "-"), *generators]


def galleries(series: Sequence[Series]) -> list[Gallery]:
    """Return the panels that compare the sets."""
    leads = series[0].measured.aligned.common.leads[:_MOST_LEADS]
    return [
        Gallery(
            "distributions",
            "Heart rate, intervals and axes",
            "How often each value occurs among the measurable recordings. Each outline has the "
            "same area.",
            [Panel(one.name, partial(_distribution, series, one)) for one in CLINICAL.values()],
        ),
        Gallery(
            "median_beats",
            "The typical beat",
            "The line is the median over recordings; the band holds the middle 80% of them.",
            [Panel(f"lead {lead}", partial(_median_beat, series, lead)) for lead in leads],
        ),
        Gallery(
            "spectrum",
            "Noise and detail",
            "Power in each band against that from 0.6 to 25 Hz: the median and the middle 80%.",
            [Panel("spectrum", partial(_spectrum, series))],
        ),
    ]


def _distribution(series: Sequence[Series], measure: Measure, axes: Axes) -> None:
    _style(axes, f"{measure.name} ({measure.unit})")
    axes.set_yticks([])
    axes.spines["left"].set_visible(False)
    # Every set starts with the clinical measures, whatever its leads.
    clinical = [one.measured.with_first_measures(len(CLINICAL)) for one in series]
    column = clinical[0].measures.index(measure)
    columns = [values[:, column] for values in comparable_values(clinical)]
    known = [values[np.isfinite(values)] for values in columns]
    if not any(map(len, known)):
        return
    low, high = np.quantile(np.concatenate(known), [0.005, 0.995])
    edges = np.linspace(low - measure.margin / 2, high + measure.margin / 2, _BINS + 1)
    for one, values in zip(series, known, strict=True):
        if len(values):
            heights, _ = np.histogram(values.clip(low, high), edges, density=True)
            axes.stairs(heights, edges, color=one.colour, alpha=_fill(one, series), fill=True)
            axes.stairs(heights, edges, color=one.colour, linestyle=one.line, label=one.name)


def _median_beat(series: Sequence[Series], lead: str, axes: Axes) -> None:
    _style(axes, "ms from QRS onset", "mV")
    axes.set_title(lead, fontsize=10, loc="left", weight="bold", parse_math=False)
    for one in series:
        leads = one.measured.aligned.common.leads
        if lead in leads:
            beats = one.measured.median_beats[:, leads.index(lead)]
            _band(axes, 1000 * beat_times(COARSE_RATE), beats, one, _fill(one, series))


def _spectrum(series: Sequence[Series], axes: Axes) -> None:
    _style(axes, "lower edge of the band (Hz)", "dB")
    edges: list[float] = []
    for one in series:
        is_band = [measure.section == "spectrum" for measure in one.measured.measures]
        own_edges = [measure.lowest_hz for measure in compress(one.measured.measures, is_band)]
        _band(
            axes,
            np.arange(len(own_edges)),
            one.measured.values[:, is_band],
            one,
            _fill(one, series),
        )
        edges = max(edges, own_edges, key=len)
    axes.set_xticks(range(len(edges)), [f"{edge:g}" for edge in edges])


def _band(axes: Axes, x: np.ndarray, rows: np.ndarray, one: Series, alpha: float) -> None:
    whole = rows[np.isfinite(rows).all(axis=1)]
    if len(whole):
        low, middle, high = np.quantile(whole, [0.1, 0.5, 0.9], axis=0)
        axes.fill_between(x, low, high, color=one.colour, alpha=alpha, linewidth=0)
        axes.plot(x, middle, label=one.name, color=one.colour, linestyle=one.line, linewidth=1.2)


def _fill(one: Series, series: Sequence[Series]) -> float:
    """The areas of several generators would hide each other, so theirs are fainter."""
    return 0.2 if one is series[0] or len(series) == 2 else 0.07


def _style(axes: Axes, x_label: str, y_label: str = "") -> None:
    axes.spines[["top", "right"]].set_visible(False)
    axes.tick_params(labelsize=8)
    axes.set_xlabel(x_label, fontsize=9)
    axes.set_ylabel(y_label, fontsize=9)
