"""The zoomable timeline: each channel's score, with a bar that shows what is usable and why the rest is not."""

from collections.abc import Sequence
from html import escape
from typing import TYPE_CHECKING, Any

import numpy as np

from biosqi.result.masks import STATES, ChannelMask

if TYPE_CHECKING:
    from plotly.graph_objects import Figure

    from biosqi.result.verdicts import Verdicts

# Paul Tol's muted and Okabe and Ito's colours. Usable is also told by position: it alone is drawn as a thin bar.
COLOURS = {
    None: "#88CCEE",
    "missing_data": "#000000",
    "flat_line": "#332288",
    "clipping": "#882255",
    "too_short": "#BBBBBB",
    "implausible_amplitude": "#661100",
    "no_signal": "#666666",
    "baseline_wander": "#999933",
    "line_noise": "#AA4499",
    "muscle_noise": "#E69F00",
    "motion": "#D55E00",
    "electrode_pop": "#117733",
    "eye_movement": "#44AA99",
    "bridged": "#CC6677",
    "uncorrelated": "#6699CC",
    "not_assessed": "#DDDDDD",
}
_ROW_PIXELS = 110
MOST_POINTS = (
    150_000  # over all channels; beyond that, neighbouring windows are shown by their worst
)


def label(state: str | None) -> str:
    """Return a cause as words."""
    return (state or "usable").replace("_", " ")


def timeline(results: Sequence[Verdicts]) -> Figure:
    """Return the timeline of the parts of one recording."""
    from plotly.graph_objects import Figure

    return Figure(timeline_spec(results, MOST_POINTS))


def timeline_spec(results: Sequence[Verdicts], most_points: int) -> dict[str, Any]:
    """Return the figure as Plotly's JSON; building the object itself takes longer than scoring a night."""
    rows = [(result, channel) for result in results for channel in range(len(result.channel_names))]
    duration = max(result.n_samples / result.sample_rate for result in results)
    unit, seconds = next(
        (u, s)
        for u, s, limit in (("s", 1, 600), ("min", 60, 10_800), ("h", 3600, np.inf))
        if duration <= limit
    )
    layout: dict[str, Any] = {
        "template": {},
        "height": 110 + _ROW_PIXELS * len(rows),
        "margin": {"l": 60, "r": 15, "t": 60, "b": 45},
        "legend": {
            "orientation": "h",
            "y": 1 + 18 / (_ROW_PIXELS * len(rows)),
            "yanchor": "bottom",
        },
        "xaxis": {
            "title": {"text": f"time ({unit})"},
            "anchor": f"y{len(rows)}".removesuffix("1" * (len(rows) == 1)),
            "range": [0, duration / seconds],
        },
        "annotations": [],
        "shapes": [],
    }
    traces: list[dict[str, Any]] = []
    for k, (result, channel) in enumerate(rows):
        axis, top, per_sample = (
            str(k + 1) if k else "",
            1 - k / len(rows),
            1 / (result.sample_rate * seconds),
        )
        domain = [max(top - 1 / len(rows), 0), top - 0.18 / len(rows)]
        layout[f"yaxis{axis}"] = {
            "domain": domain,
            "range": [-0.36, 1.08],
            "tickvals": [0, 0.5, 1],
            "fixedrange": True,
            "zeroline": False,
            "title": {"text": "score"},
        }
        title = f"<b>{escape(result.channel_names[channel], quote=False)}</b> ({result.signal_type.value})"
        layout["annotations"].append(
            {
                "text": title,
                "xref": "paper",
                "yref": "paper",
                "x": 0,
                "y": domain[1],
                "xanchor": "left",
                "yanchor": "bottom",
                "showarrow": False,
            }
        )
        layout["shapes"].append(
            {
                "type": "line",
                "xref": "paper",
                "yref": f"y{axis}",
                "x0": 0,
                "x1": 1,
                "y0": result.threshold,
                "y1": result.threshold,
                "line": {"dash": "dot", "width": 1, "color": "#777"},
            }
        )
        budget = max(most_points // len(rows), 100)
        own = [
            _score_trace(result, channel, per_sample, budget),
            *_state_traces(result.channel_mask(channel), per_sample, budget // 4),
        ]
        for trace in own:
            is_new = "legendgroup" in trace and all(
                trace["name"] != earlier["name"] for earlier in traces
            )
            traces.append(trace | {"yaxis": f"y{axis}", "showlegend": is_new})
    return {"data": traces, "layout": layout}


def _score_trace(result: Verdicts, channel: int, per_sample: float, budget: int) -> dict[str, Any]:
    table = result.table
    first = np.arange(0, len(table), max(1, -(-len(table) // budget)))
    scores = np.minimum.reduceat(table.columns["calibrated_score"][:, channel], first)
    return {
        "type": "scatter",
        "name": "score",
        "mode": "lines+markers" if len(first) < 60 else "lines",
        "x": (table.bounds[first, 1:].mean(axis=1) * per_sample).round(5).tolist(),
        "y": scores.round(2).tolist(),
        "line": {"width": 1, "color": "#004488"},
        "hovertemplate": "score %{y}<extra></extra>",
    }


def _state_traces(cut: ChannelMask, per_sample: float, budget: int) -> list[dict[str, Any]]:
    edges, state = cut.edges, cut.state
    if np.count_nonzero(np.diff(state)) > budget:
        edges = np.linspace(0, edges[-1], budget + 1)
        state = np.maximum.reduceat(state, np.searchsorted(cut.edges, edges[:-1], side="right") - 1)
    first = np.flatnonzero(np.diff(state, prepend=-1))
    edges, state = (np.append(edges[first], edges[-1]) * per_sample).round(6), state[first]
    traces = []
    for code in np.unique(state):
        at, name, (low, high) = (
            np.flatnonzero(state == code),
            label(STATES[code]),
            (-0.32, -0.08) if code else (-0.24, -0.16),
        )
        corners = [
            (start, start, stop, stop, start, None)
            for start, stop in zip(edges[at].tolist(), edges[at + 1].tolist(), strict=True)
        ]
        colour = COLOURS[STATES[code]]
        traces.append(
            {
                "type": "scatter",
                "name": name,
                "legendgroup": name,
                "mode": "lines",
                "x": [x for box in corners for x in box],
                "y": [low, high, high, low, low, None] * len(at),
                "fill": "toself",
                "fillcolor": colour,
                "line": {
                    "width": 0.8 if code else 0,
                    "color": colour,
                },  # the outline keeps a brief fault visible
                "hoverinfo": "text",
                "text": name,
            }
        )
    return traces
