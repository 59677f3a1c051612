"""One generator's panels and strips, laid out as figures for a paper."""

import math
from collections.abc import Iterator, Sequence

from matplotlib.figure import Figure

from ecgen_eval.comparison.evidence import Example
from ecgen_eval.comparison.result import Comparison
from ecgen_eval.plots.comparison.panels import Gallery, galleries, series_of
from ecgen_eval.plots.comparison.strips import closest_copies, even_examples, strip_of

FIGURE_NAMES = ("distributions", "median_beats", "spectrum", "examples", "findings", "copies")
_COLUMNS = {"distributions": 5, "median_beats": 6}
_PANEL_INCHES = 2.1
_STRIP_INCHES = (5.5, 2.6)


def comparison_figures(comparison: Comparison) -> Iterator[tuple[str, Figure]]:
    """Yield those of `FIGURE_NAMES` that have something to show, each with its figure."""
    for gallery in galleries(series_of([comparison])):
        yield gallery.name, _grid(gallery)
    strips = {
        "examples": even_examples(comparison),
        "findings": [one for finding in comparison.findings for one in finding.examples[-2:]],
        "copies": closest_copies(comparison),
    }
    for name, examples in strips.items():
        if examples:
            yield name, _strips(comparison, examples)


def _grid(gallery: Gallery) -> Figure:
    n_columns = min(len(gallery.panels), _COLUMNS.get(gallery.name, 1))
    n_rows = math.ceil(len(gallery.panels) / n_columns)
    size = (_PANEL_INCHES * max(n_columns, 2), _PANEL_INCHES * n_rows + 0.3)
    figure = Figure(size, layout="constrained")
    for number, panel in enumerate(gallery.panels, 1):
        panel.draw(figure.add_subplot(n_rows, n_columns, number))
    lines, _ = figure.axes[0].get_legend_handles_labels()
    if len(lines) == 2:
        names = ["real", "synthetic"]
        figure.legend(lines, names, loc="outside upper right", ncols=2, frameon=False, fontsize=9)
    return figure


def _strips(comparison: Comparison, examples: Sequence[Example]) -> Figure:
    """Two to a row."""
    n_rows = len(examples) // 2
    width, height = _STRIP_INCHES
    figure = Figure((2 * width, n_rows * height), layout="constrained")
    for number, example in enumerate(examples, 1):
        axes = figure.add_subplot(n_rows, 2, number)
        strip = strip_of(comparison, example)
        strip.draw(axes)
        axes.set_title(strip.title, fontsize=9, loc="left", parse_math=False)
    return figure
