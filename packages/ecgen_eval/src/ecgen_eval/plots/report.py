"""A comparison as one offline HTML file, or as figure files."""

import base64
import io
import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from jinja2 import Environment, PackageLoader, StrictUndefined
from matplotlib.figure import Figure

from biocore.output import whole_file
from ecgen_eval import __version__
from ecgen_eval.comparison.evidence import Example
from ecgen_eval.comparison.pairs.compare import PairedComparison
from ecgen_eval.comparison.pairs.summary import MAIN_FEATURES
from ecgen_eval.comparison.ranking import leaderboard
from ecgen_eval.comparison.ranking_text import MEANINGS, readable
from ecgen_eval.comparison.result import Comparison, json_rows, listed
from ecgen_eval.plots.comparison.figures import comparison_figures
from ecgen_eval.plots.comparison.pairs import telling_pairs
from ecgen_eval.plots.comparison.panels import Panel, galleries, series_of
from ecgen_eval.plots.comparison.strips import Strip, even_examples, strip_of
from ecgen_eval.plots.paper import MM_PER_INCH, save_figure

_MOST_COPIES_LISTED = 200
_PANEL_INCHES = (2.3, 1.8)
_TICKS_MM = 5.0
_LONGEST_SHORT_STRIP_SECONDS = 5.0


class _Picture(NamedTuple):
    """An image in base 64. A long strip gets the page's whole width."""

    title: str
    png: str
    is_long: bool = False


def write_report(
    comparisons: Comparison | PairedComparison | Sequence[Comparison] | Sequence[PairedComparison],
    path: str | os.PathLike[str],
) -> None:
    """Write each generator's findings with their strips, then all the generators side by side.

    Args:
        comparisons: One result of `compare` or several; or those of `compare_pairs`.
        path: The HTML file. It needs no network, and it prints.

    >>> from ecgen_eval import compare_pairs, demo
    >>> write_report(compare_pairs(demo.cohort(2, seed=1), demo.cohort(2, seed=1)), "report.html")
    """
    results: list[Any] = listed(comparisons)
    if results and isinstance(results[0], PairedComparison):
        page = _render("pairs.html", _paired_content(results))
    else:
        page = _render("report.html", _content(results))
    with whole_file(path) as draft:
        draft.write_text(page, encoding="utf-8", errors="replace")


def save_figures(
    comparisons: Comparison | Sequence[Comparison],
    folder: str | os.PathLike[str],
    suffix: str = ".pdf",
) -> None:
    """Write each generator's figures as files, such as `1_distributions.pdf`.

    Args:
        comparisons: One result of `compare` or several, which are numbered from 1.
        folder: Where to write.
        suffix: `.pdf`, `.svg` or `.png`.

    >>> from ecgen_eval import compare, demo
    >>> one_lead = [demo.cohort(3, seed).select_leads("II") for seed in (1, 2)]
    >>> save_figures(compare(*one_lead), "figures", ".svg")
    >>> Path("figures/1_median_beats.svg").exists()
    True
    """
    for number, one in enumerate(listed(comparisons), 1):
        for name, figure in comparison_figures(one):
            save_figure(figure, Path(folder, f"{number}_{name}{suffix}"))


def _content(comparisons: Sequence[Comparison]) -> dict[str, Any]:
    board = readable(leaderboard(comparisons))
    real_first = np.roll(board.index, 1)  # so that a narrow screen shows it
    series = series_of(comparisons)
    return {
        "generators": [_generator(one) for one in comparisons],
        "board": board.loc[real_first],
        "meanings": MEANINGS,
        "series": series,
        "galleries": [
            (gallery, list(map(_panel_picture, gallery.panels))) for gallery in galleries(series)
        ],
        "most_copies": _MOST_COPIES_LISTED,
    }


def _generator(comparison: Comparison) -> dict[str, Any]:
    def pictures(examples: Sequence[Example]) -> list[_Picture]:
        return [_strip_picture(strip_of(comparison, example)) for example in examples]

    return comparison.to_dict() | {
        "real_label": comparison.real.dataset.label,
        "finding_strips": [pictures(finding.examples) for finding in comparison.findings],
        "example_strips": pictures(even_examples(comparison)),
    }


def _paired_content(comparisons: Sequence[PairedComparison]) -> dict[str, Any]:
    def candidate(one: PairedComparison) -> dict[str, Any]:
        pairs = telling_pairs(one).items()
        return {
            "label": one.label,
            "notes": one.notes,
            "summary": json_rows(one.summary),
            "strips": {heading: list(map(_strip_picture, strips)) for heading, strips in pairs},
        }

    return {"candidates": list(map(candidate, comparisons)), "main_features": MAIN_FEATURES}


def _render(template: str, content: dict[str, Any]) -> str:
    environment = Environment(
        loader=PackageLoader("ecgen_eval.plots.comparison", ""),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
    )
    environment.filters["number"] = _number
    return environment.get_template(template).render(content, version=__version__)


def _panel_picture(panel: Panel) -> _Picture:
    """Each panel is an image of its own, so that they can wrap on a narrow screen."""
    figure = Figure(_PANEL_INCHES)
    panel.draw(figure.add_axes((0.23, 0.24, 0.73, 0.63)))
    return _Picture(panel.title, _png(figure))


def _strip_picture(strip: Strip) -> _Picture:
    figure = Figure()
    axes = figure.add_axes((0, 0, 1, 1))
    strip.draw(axes)
    _, width_mm = axes.get_xlim()
    _, height_mm = axes.get_ylim()
    figure.set_size_inches(width_mm / MM_PER_INCH, (height_mm + _TICKS_MM) / MM_PER_INCH)
    ticks_share = _TICKS_MM / (height_mm + _TICKS_MM)
    axes.set_position((0, ticks_share, 0.975, 1 - ticks_share))
    is_long = strip.leads.shape[1] / strip.fs > _LONGEST_SHORT_STRIP_SECONDS
    if is_long:  # it will be shrunk to a phone's width
        for line in axes.lines:
            line.set_linewidth(1.0)
    return _Picture(strip.title, _png(figure), is_long)


def _png(figure: Figure) -> str:
    file = io.BytesIO()
    figure.savefig(file, format="png", dpi=180)
    return base64.b64encode(file.getvalue()).decode()


def _number(value: float | None) -> str:
    """About three significant digits, and never an exponent."""
    if value is None:
        return "-"
    if abs(value) >= 100 or value == round(value):
        return f"{value:z.0f}"
    if abs(value) >= 10:
        return f"{value:.1f}"
    return f"{value:.2f}" if abs(value) >= 1 else f"{value:z.3f}"
