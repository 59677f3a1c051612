"""The figures of a comparison. Real is blue and solid; synthetic is orange and dashed."""

from collections.abc import Iterator

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from ecgen_eval.comparison.features import measure_values
from ecgen_eval.comparison.measures import BEAT_RATE
from ecgen_eval.comparison.profiles import Profile
from ecgen_eval.comparison.result import Comparison
from ecgen_eval.features.engine.median_beat import beat_times
from ecgen_eval.plots.paper import BLUE, ORANGE, draw_paper

_STYLES = (("real", BLUE, "-"), ("synthetic", ORANGE, "--"))
_WIDTH_INCHES = 11.0
_MOST_LEADS = 12
_EXAMPLES, _EXAMPLE_SECONDS = 3, 5.0
_MOST_COPIES = 4


def comparison_figures(comparison: Comparison) -> Iterator[tuple[str, str, Figure]]:
    """Yield each figure's name, caption and the figure."""
    yield (
        "distributions",
        "Rate, intervals and axes of the measurable recordings. Each curve has unit area.",
        _distributions(comparison),
    )
    yield (
        "median_beats",
        "Median beats: the median over recordings, and the band from the 10th to the 90th percentile.",
        _median_beats(comparison),
    )
    yield (
        "spectrum",
        "Power per band against that from 0.6 to 25 Hz: medians, with the 10th to the 90th percentile.",
        _spectrum(comparison),
    )
    yield (
        "examples",
        "Recordings taken at even steps through each set, at 25 mm/s and 10 mm/mV.",
        _examples(comparison),
    )
    if comparison.train and len(comparison.tables["copies"]):
        yield (
            "copies",
            "The closest suspected copies, beside their training recordings and aligned in time.",
            _copies(comparison, comparison.train),
        )


def _panels(count: int, columns: int, height: float) -> tuple[Figure, list[Axes]]:
    rows = -(-count // columns)
    figure = Figure((_WIDTH_INCHES, height * rows + 0.3), layout="constrained")
    panels = [figure.add_subplot(rows, columns, k + 1) for k in range(count)]
    for axes in panels:
        axes.spines[["top", "right"]].set_visible(False)
        axes.tick_params(labelsize=8)
    return figure, panels


def _with_legend(figure: Figure, axes: Axes) -> Figure:
    if axes.get_legend_handles_labels()[0]:
        figure.legend(
            *axes.get_legend_handles_labels(),
            loc="outside upper right",
            ncols=2,
            frameon=False,
            fontsize=9,
        )
    return figure


def _distributions(comparison: Comparison) -> Figure:
    values = measure_values(comparison.real, comparison.synthetic)
    shown = [
        (k, measure)
        for k, measure in enumerate(comparison.real.measures)
        if measure.section == "intervals"
    ]
    figure, panels = _panels(len(shown), 5, 2.0)
    for axes, (k, measure) in zip(panels, shown, strict=True):
        known = [own[np.isfinite(own[:, k]), k] for own in values]
        axes.set_xlabel(f"{measure.name} ({measure.unit})", fontsize=9)
        axes.set_yticks([])
        axes.spines["left"].set_visible(False)
        for own, (label, colour, line) in zip(known, _STYLES, strict=True):
            if own.size:
                low, high = np.quantile(np.concatenate(known), [0.005, 0.995])
                edges = np.linspace(low - measure.margin / 2, high + measure.margin / 2, 21)
                heights = np.histogram(own.clip(low, high), edges, density=True)[0]
                axes.stairs(heights, edges, color=colour, alpha=0.18, fill=True)
                axes.stairs(heights, edges, color=colour, linestyle=line, label=label)
    return _with_legend(figure, panels[0])


def _band(axes: Axes, x: np.ndarray, rows: np.ndarray, style: tuple[str, str, str]) -> None:
    if len(whole := rows[np.isfinite(rows).all(axis=1)]):
        low, middle, high = np.quantile(whole, [0.1, 0.5, 0.9], axis=0)
        axes.fill_between(x, low, high, color=style[1], alpha=0.2, linewidth=0)
        axes.plot(x, middle, label=style[0], color=style[1], linestyle=style[2], linewidth=1.2)


def _median_beats(comparison: Comparison) -> Figure:
    leads = comparison.real.ground.leads[:_MOST_LEADS]
    figure, panels = _panels(len(leads), min(len(leads), 6), 2.3)
    for k, axes in enumerate(panels):
        for profile, style in zip((comparison.real, comparison.synthetic), _STYLES, strict=True):
            _band(axes, 1000 * beat_times(BEAT_RATE), profile["beats"][:, k], style)
        axes.set_title(leads[k], fontsize=9, parse_math=False)
    figure.supxlabel("ms from QRS onset", fontsize=9)
    figure.supylabel("mV", fontsize=9)
    return _with_legend(figure, panels[0])


def _spectrum(comparison: Comparison) -> Figure:
    bands = [
        k for k, measure in enumerate(comparison.real.measures) if measure.section == "spectrum"
    ]
    figure, (axes,) = _panels(1, 1, 2.4)
    for profile, style in zip((comparison.real, comparison.synthetic), _STYLES, strict=True):
        _band(axes, np.arange(len(bands)), profile["values"][:, bands], style)
    axes.set_xticks(
        range(len(bands)),
        [comparison.real.measures[k].name.removeprefix("power at ") for k in bands],
    )
    axes.set_ylabel("dB", fontsize=9)
    return _with_legend(figure, axes)


def _strip(
    axes: Axes, profile: Profile, row: int, title: str, colour: str, start: float = 0.0
) -> None:
    leads, fs = profile.ground.leads, profile.ground.fs
    shown = [leads.index(lead) for lead in ("II", "V2", "V5") if lead in leads] or list(
        range(min(3, len(leads)))
    )
    samples = slice(round(start * fs), round((start + _EXAMPLE_SECONDS) * fs))
    draw_paper(
        axes,
        profile.recording(row)[shown, samples],
        fs,
        [leads[k] for k in shown],
        start=round(start, 2),
        colour=colour,
    )
    axes.set_title(
        f"{title} {profile.dataset.record_name(row)}", fontsize=9, loc="left", parse_math=False
    )


def _examples(comparison: Comparison) -> Figure:
    figure, panels = _panels(2 * _EXAMPLES, 2, 3.1)
    for k, axes in enumerate(panels):
        profile, (label, colour, _) = (comparison.real, comparison.synthetic)[k % 2], _STYLES[k % 2]
        _strip(axes, profile, (k // 2) * len(profile) // _EXAMPLES, label, colour)
    return figure


def _copies(comparison: Comparison, train: Profile) -> Figure:
    pairs = comparison.tables["copies"].head(_MOST_COPIES)
    figure, panels = _panels(2 * len(pairs), 2, 3.1)
    for pair, left, right in zip(pairs.itertuples(), panels[::2], panels[1::2], strict=True):
        _strip(left, train, pair.train_idx, "training", BLUE, max(pair.shift_seconds, 0))
        _strip(
            right,
            comparison.synthetic,
            pair.synthetic_idx,
            f"correlation {pair.correlation:.3f}: synthetic",
            ORANGE,
            max(-pair.shift_seconds, 0),
        )
    return figure
