"""A comparison as one offline HTML file, or as figure files."""

import base64
import io
import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from jinja2 import Environment, PackageLoader, StrictUndefined
from matplotlib.figure import Figure

from biocore.output import whole_file
from ecgen_eval import __version__
from ecgen_eval.comparison.result import Comparison
from ecgen_eval.plots.comparison import comparison_figures
from ecgen_eval.plots.paper import save_figure

_MOST_COPIES_LISTED = 200


def write_report(
    comparisons: Comparison | Sequence[Comparison], path: str | os.PathLike[str]
) -> None:
    """Write the findings, scores, distributions, median beats, examples and suspected copies of each comparison."""
    environment = Environment(
        loader=PackageLoader("ecgen_eval.plots", ""),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
    )
    environment.filters["number"] = _number
    generators = [
        one.to_dict()
        | {
            "real_label": one.real.dataset.label,
            "figures": [
                (name, caption, _png(figure)) for name, caption, figure in comparison_figures(one)
            ],
        }
        for one in _listed(comparisons)
    ]
    page = environment.get_template("report.html").render(
        generators=generators, version=__version__, most_copies=_MOST_COPIES_LISTED
    )
    with whole_file(path) as draft:
        draft.write_text(page, encoding="utf-8", errors="replace")


def save_figures(
    comparisons: Comparison | Sequence[Comparison],
    folder: str | os.PathLike[str],
    suffix: str = ".pdf",
) -> None:
    """Write the report's figures into a folder as `.pdf`, `.svg` or `.png`, numbered by generator."""
    for number, one in enumerate(_listed(comparisons), 1):
        for name, _, figure in comparison_figures(one):
            save_figure(figure, Path(folder, f"{number}_{name}{suffix}"))


def _listed(comparisons: Comparison | Sequence[Comparison]) -> Sequence[Comparison]:
    return [comparisons] if isinstance(comparisons, Comparison) else comparisons


def _png(figure: Figure) -> str:
    figure.savefig(file := io.BytesIO(), format="png", dpi=140)
    return base64.b64encode(file.getvalue()).decode()


def _number(value: Any) -> str:
    if value is None:
        return "-"
    return (
        f"{value:.0f}"
        if abs(value) >= 100 or value == np.round(value)
        else f"{value:.1f}"
        if abs(value) >= 10
        else f"{value:.2f}"
        if abs(value) >= 1
        else f"{value:.3f}"
    )
