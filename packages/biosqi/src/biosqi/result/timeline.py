"""A channel's states and scores over time, drawn so that each state's area equals its total."""

from collections.abc import Mapping, Sequence
from html import escape
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from biocore.intervals import Spans, make_spans
from biocore.viewer.viewport import column_means, column_shares
from biosqi.result.masks import STATES
from biosqi.result.verdicts import Verdicts

if TYPE_CHECKING:
    from plotly.graph_objects import Figure

USABLE = "usable"
# Chosen to stay apart under simulated protanopia, deuteranopia and tritanopia.
COLOURS = {
    USABLE: "#d6e8f4",
    "missing_data": "#817699",
    "flat_line": "#5133c4",
    "clipping": "#c70c77",
    "too_short": "#99c896",
    "implausible_amplitude": "#62231a",
    "no_signal": "#4f1d7a",
    "baseline_wander": "#b0b359",
    "line_noise": "#d796e0",
    "muscle_noise": "#f7a500",
    "motion": "#e73800",
    "electrode_pop": "#269d64",
    "eye_movement": "#4777cc",
    "damped": "#fff062",
    "flush": "#4bcdba",
    "zeroed": "#b35841",
    "not_assessed": "#a9adb2",
    "bridged": "#8874ff",
    "uncorrelated": "#a0f89d",
}

_MOST_EXACT_SPANS = 200  # more would be thinner than a pixel
_FIGURE_COLUMNS = 2000
_ROW_PIXELS = 110
_BAR_BOTTOM = -0.5  # on the axis of scores
_BAR_HEIGHT = 0.4


class Boxes(NamedTuple):
    """The rectangles of one state: in seconds, and from 0 at the bar's bottom to 1 at its top."""

    starts: np.ndarray
    stops: np.ndarray
    bottoms: np.ndarray
    tops: np.ndarray


def in_words(name: str | None) -> str:
    """Return the `name` of a state or an indicator as words.

    >>> in_words("flat_line"), in_words(None)
    ('flat line', 'usable')
    """
    return (name or USABLE).replace("_", " ")


def state_spans(result: Verdicts, channel: int) -> dict[str, Spans]:
    """Return the stretches, in seconds, that the `channel` at a position spends in each state.

    >>> from biosqi import analyze
    >>> state_spans(analyze([0.0] * 2500, sample_rate=250), 0)["flat_line"].tolist()
    [[0.0, 10.0]]
    """
    mask = result.channel_mask(channel)
    runs = make_spans(mask.edges[:-1], mask.edges[1:]) / result.sample_rate
    return {STATES[state] or USABLE: runs[mask.state == state] for state in np.unique(mask.state)}


def state_boxes(channels: Sequence[Mapping[str, Spans]], n_columns: int) -> dict[str, Boxes]:
    """Return one bar for the `state_spans` of some `channels`, with the causes below `usable`.

    A few stretches are drawn exactly. Many are counted in `n_columns` equal columns, in which
    each state has the height of its share.

    >>> half_flat = {"flat_line": np.array([[0, 4]]), "usable": np.array([[4, 8]])}
    >>> flat = state_boxes([half_flat, {"usable": np.array([[0, 8]])}], 100)["flat_line"]
    >>> [side.tolist() for side in flat]
    [[0.0], [4.0], [0.0], [0.5]]
    """
    all_edges = [spans.ravel() for channel in channels for spans in channel.values()]
    edges = np.unique(np.concatenate([[0.0], *all_edges]))
    if len(edges) > min(_MOST_EXACT_SPANS, n_columns):
        edges = np.linspace(0, edges[-1], n_columns + 1)
    shares: dict[str, np.ndarray] = {}
    for channel in channels:
        for state, own in column_shares(channel, edges).items():
            shares[state] = shares.get(state, 0) + own / len(channels)
    boxes = {}
    bottoms = np.zeros(len(edges) - 1)
    for state in sorted(shares, key=lambda state: (state == USABLE, state)):
        tops = bottoms + shares[state]
        boxes[state] = _joined_boxes(edges, bottoms.round(4), tops.round(4))
        bottoms = tops
    return boxes


def score_line(result: Verdicts, channel: int, n_columns: int) -> tuple[np.ndarray, np.ndarray]:
    """Return the seconds and scores of a `channel`'s windows, averaged if over `n_columns`.

    >>> from biosqi.demo import demo_result
    >>> score_line(demo_result(), 0, 100)[0].tolist()
    [5.0, 10.0, 15.0, 20.0, 25.0]
    """
    table, column = result.own_windows(channel)
    middles = table.spans.mean(axis=1) / result.sample_rate
    scores = table.columns["calibrated_score"][:, column]
    if len(table) <= n_columns:
        return middles, scores
    edges = np.linspace(0, result.n_samples / result.sample_rate, n_columns + 1)
    means = column_means(middles, scores, edges)
    is_known = ~np.isnan(means)
    return (edges[:-1] + np.diff(edges) / 2)[is_known], means[is_known]


def timeline(results: Sequence[Verdicts]) -> Figure:
    """Return a zoomable Plotly figure of the parts of one recording: `AnalysisResult.plot`."""
    from plotly.graph_objects import Figure

    rows = []
    for result in results:
        rows += [(result, channel) for channel in range(len(result.channel_names))]
    duration = max(result.n_samples / result.sample_rate for result in results)
    unit, seconds = _time_unit(duration)
    layout: dict[str, Any] = {
        "template": {},
        "height": 110 + _ROW_PIXELS * len(rows),
        "margin": {"l": 60, "r": 15, "t": 60, "b": 45},
        "legend": {"orientation": "h", "yref": "container", "y": 1, "yanchor": "top"},
        "xaxis": {"title": f"time ({unit})", "anchor": "free", "range": [0, duration / seconds]},
        "annotations": [],
        "shapes": [],
    }
    traces = []
    in_legend = {"score"}
    for row, (result, channel) in enumerate(rows):
        axis = str(row + 1) if row else ""
        domain = [max(1 - (row + 1) / len(rows), 0), 1 - (row + 0.18) / len(rows)]
        _add_row(layout, axis, domain, result, channel)
        for trace in _traces(result, channel, seconds):
            traces.append(
                trace | {"yaxis": f"y{axis}", "showlegend": trace["name"] not in in_legend}
            )
            in_legend.add(trace["name"])
    return Figure({"data": traces, "layout": layout})


def _joined_boxes(edges: np.ndarray, bottoms: np.ndarray, tops: np.ndarray) -> Boxes:
    """Neighbouring columns of one height become one box, and empty ones none."""
    differs = (np.diff(bottoms, prepend=-1) != 0) | (np.diff(tops, prepend=-1) != 0)
    firsts = np.flatnonzero(differs)
    stops = np.append(edges[firsts[1:]], edges[-1])
    boxes = Boxes(edges[firsts], stops, bottoms[firsts], tops[firsts])
    return Boxes(*(side[boxes.tops > boxes.bottoms] for side in boxes))


def _time_unit(duration: float) -> tuple[str, int]:
    if duration <= 600:
        return "s", 1
    return ("min", 60) if duration <= 3 * 3600 else ("h", 3600)


def _add_row(
    layout: dict[str, Any], axis: str, domain: list[float], result: Verdicts, channel: int
) -> None:
    """Add a channel's axis, name and threshold."""
    layout[f"yaxis{axis}"] = {
        "domain": domain,
        "range": [_BAR_BOTTOM, 1.08],
        "tickvals": [0, 0.5, 1],
        "fixedrange": True,
        "zeroline": False,
        "title": "score",
    }
    name = escape(result.channel_names[channel], quote=False)
    title = {
        "text": f"<b>{name}</b> ({result.channel_types[channel].value})",
        "showarrow": False,
        "xref": "paper",
        "yref": "paper",
        "xanchor": "left",
        "yanchor": "bottom",
        "x": 0,
        "y": max(domain),
    }
    threshold = {
        "type": "line",
        "line": {"dash": "dot", "width": 1, "color": "#777"},
        "xref": "paper",
        "yref": f"y{axis}",
        "x0": 0,
        "x1": 1,
        "y0": result.threshold,
        "y1": result.threshold,
    }
    layout["annotations"].append(title)
    layout["shapes"].append(threshold)


def _traces(result: Verdicts, channel: int, seconds_per_unit: int) -> list[dict[str, Any]]:
    times, scores = score_line(result, channel, _FIGURE_COLUMNS)
    score = {
        "name": "score",
        "mode": "lines+markers" if len(times) < 60 else "lines",
        "x": times / seconds_per_unit,
        "y": scores.round(2),
        "line": {"width": 1, "color": "#004488"},
    }
    traces = [score]
    for state, boxes in state_boxes([state_spans(result, channel)], _FIGURE_COLUMNS).items():
        gap = np.full(len(boxes.starts), np.nan)
        xs = np.column_stack([boxes.starts, boxes.starts, boxes.stops, boxes.stops, gap])
        ys = np.column_stack([boxes.bottoms, boxes.tops, boxes.tops, boxes.bottoms, gap])
        bar = {
            "name": in_words(state),
            "legendgroup": state,
            "mode": "none",  # an outline would make brief faults look larger than they are
            "x": xs.ravel() / seconds_per_unit,
            "y": _BAR_BOTTOM + _BAR_HEIGHT * ys.ravel(),
            "fill": "toself",
            "fillcolor": COLOURS[state],
            "hoverinfo": "name",
        }
        traces.append(bar)
    return traces
