"""One offline HTML file: a timeline, totals by cause, and example windows with the indicators behind each verdict."""

import os
from collections.abc import Iterable, Mapping, Sequence
from importlib.resources import files
from typing import Any

import numpy as np
from jinja2 import Environment, PackageLoader, StrictUndefined

from biocore import LazyRecording, Recording
from biocore.output import whole_file
from biosqi import __version__
from biosqi.cohort import ScoredFile, failure_row
from biosqi.result import AnalysisResult
from biosqi.result.masks import STATES
from biosqi.result.tables import summary_rows
from biosqi.result.timeline import COLOURS, MOST_POINTS, label, timeline_spec

Scored = tuple[Recording | LazyRecording, AnalysisResult]
_MOST_RECORDINGS = 12  # shown in full; the summary lists every file
_MOST_CHANNELS_WITH_STRIPS = 100
_MOST_SUMMARY_ROWS = 5000
_STRIP_WIDTH, _STRIP_HEIGHT = 600, 100


def write_report(
    recordings: Iterable[Sequence[Scored]],
    path: str | os.PathLike[str],
    summary: Sequence[dict[str, Any]] | None = None,
) -> None:
    """Write a report.

    Args:
        recordings: For each file to show in full, its (recording, result) pairs.
        path: The HTML file.
        summary: The rows of the opening table; by default those of the results.
    """
    shown = list(recordings)
    rows = list(
        summary or (row for parts in shown for _, result in parts for row in summary_rows([result]))
    )
    environment = Environment(
        loader=PackageLoader("biosqi.outputs", ""),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
    )
    environment.filters |= {"label": label, "clock": _clock}
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    page = environment.get_template("report.html").render(
        version=__version__,
        summary=rows[:_MOST_SUMMARY_ROWS],
        rows_left_out=max(0, len(rows) - _MOST_SUMMARY_ROWS),
        n_files=len({row["file"] for row in rows}),
        sections=[_section(parts, len(shown)) for parts in shown],
        colours=COLOURS,
        plotly=(files("plotly") / "package_data/plotly.min.js").read_text(encoding="utf-8"),
        strip_size=(_STRIP_WIDTH, _STRIP_HEIGHT),
    )
    with whole_file(path) as draft:
        draft.write_text(page, encoding="utf-8", errors="replace")


def write_cohort_report(
    scored: Iterable[ScoredFile], failures: Mapping[str, str], path: str | os.PathLike[str]
) -> None:
    """Write a report that lists every file and shows the least usable ones in full."""
    summary: list[dict[str, Any]] = []
    shown: list[ScoredFile] = []
    for file in scored:
        summary += file.summary
        shown = sorted(
            [*shown, file],
            key=lambda file: np.mean(
                [row["usable_share"] for row in file.summary if "usable_share" in row]
            ),
        )
        del shown[_MOST_RECORDINGS:]
    summary += [failure_row(name, message) for name, message in failures.items()]
    write_report(
        [list(zip(file.parts, file.results, strict=True)) for file in shown], path, summary
    )


def _section(parts: Sequence[Scored], n_sections: int) -> dict[str, Any]:
    results = [result for _, result in parts]
    channels = [
        _channel(result, k) | {"at": (recording, result, k)}
        for recording, result in parts
        for k in range(len(result.channel_names))
    ]
    for channel in sorted(channels, key=lambda channel: channel["usable"])[
        : _MOST_CHANNELS_WITH_STRIPS // n_sections
    ]:
        channel["strips"] = _strips(*channel["at"])
    return {
        "source": results[0].source or "recording",
        "results": results,
        "timeline": timeline_spec(results, MOST_POINTS // n_sections),
        "channels": channels,
    }


def _channel(result: AnalysisResult, channel: int) -> dict[str, Any]:
    cut = result.channel_mask(channel)
    samples = np.bincount(cut.state, np.diff(cut.edges), len(STATES))
    totals = {
        state: (count / result.sample_rate, count / result.n_samples)
        for state, count in zip(STATES, samples, strict=True)
        if count
    }
    return {
        "name": result.channel_names[channel],
        "totals": totals,
        "usable": samples[0] / max(result.n_samples, 1),
        "strips": [],
    }


def _strips(
    recording: Recording | LazyRecording, result: AnalysisResult, channel: int
) -> list[dict[str, Any]]:
    table, strips = result.table, []
    if not len(table):
        return []
    scores, raw = table.columns["calibrated_score"][:, channel], table.columns["score"][:, channel]
    order = np.lexsort((raw, scores))
    for title, window in (
        ("Best", order[-1]),
        ("Nearest the threshold", np.abs(scores - result.threshold).argmin()),
        ("Worst", order[0]),
    ):
        _, start, stop = table.bounds[window].tolist()
        values = recording.read(start, stop)[channel]
        finite = values[np.isfinite(values)]
        strips.append(
            {
                "title": title,
                "start": start / result.sample_rate,
                "stop": stop / result.sample_rate,
                "verdict": table.channel(window, channel),
                "path": _svg_path(values, finite.min(), finite.max()) if finite.size else "",
                "range": f"{finite.min():.3g} to {finite.max():.3g} {recording.units[channel] or ''}"
                if finite.size
                else "no samples",
            }
        )
    return strips


def _svg_path(values: np.ndarray, low: float, high: float) -> str:
    """Each pixel column's lowest and highest sample, so that no spike is lost; the pen lifts at missing samples."""
    first = np.unique(np.arange(_STRIP_WIDTH) * len(values) // _STRIP_WIDTH)
    share = (
        (np.where(np.isfinite(values), values, np.nan) / 2 - low / 2) / (high / 2 - low / 2)
        if high > low
        else 0 * values + 0.5
    )
    heights = (1 - share) * (_STRIP_HEIGHT - 4) + 2
    commands, pen = [], "M"
    for x, top, bottom in zip(
        first * _STRIP_WIDTH / len(values),
        np.fmin.reduceat(heights, first),
        np.fmax.reduceat(heights, first),
        strict=True,
    ):
        if not np.isnan(top):
            commands.append(
                f"{pen}{x:.0f} {top:.1f}" + (f"V{bottom:.0f}" if bottom - top > 1.5 else "")
            )
        pen = "M" if np.isnan(top) else "L"
    return "".join(commands)


def _clock(seconds: float) -> str:
    minutes, rest = divmod(round(seconds), 60)
    return (
        f"{minutes // 60}:{minutes % 60:02}:{rest:02}"
        if seconds >= 10 or seconds == round(seconds)
        else f"{seconds:.2g} s"
    )
