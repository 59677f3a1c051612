"""The Holter report: one page of HTML that works offline and prints."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import jinja2
import numpy as np
import pandas as pd
from markupsafe import Markup

from biocore.errors import InputError
from biocore.output import check_output, whole_file
from ecgen_eval import __version__
from ecgen_eval.data.convert import ECGSource, as_dataset
from ecgen_eval.data.dataset import ECGDataset
from ecgen_eval.plots.holter import figures, tables
from ecgen_eval.plots.holter.clock import Clock, duration_text
from ecgen_eval.plots.holter.events import choose_events
from ecgen_eval.rhythm import Rhythm, analyze_rhythm

REPORT_SUFFIXES = (".html", ".htm")
MOST_RECORDINGS = 100  # each takes about a megabyte and several pages
_TREND_POINTS = 360
_SHORTEST_TREND_SECONDS = 5

_templates = jinja2.Environment(loader=jinja2.PackageLoader(__name__, "."), autoescape=True)


def write_holter_report(
    dataset: ECGSource,
    path: str | os.PathLike[str],
    *,
    fs: float | None = None,
    lead_names: Sequence[str] | None = None,
    unit: str | None = None,
    **options: Any,
) -> None:
    """Analyse up to 100 recordings, and write their Holter report.

    Each gets its totals, rate trend, rhythm timeline, hourly table, beats by shape, and strips.

    Args:
        dataset: Anything that `analyze_rhythm` takes.
        path: An .html file.
        fs: Hz, for a source that does not state it.
        lead_names: Likewise.
        unit: Likewise.
        **options: Those of `analyze_rhythm`.

    Examples:
        >>> from biocore.simulation import simulate_ecg
        >>> write_holter_report(simulate_ecg(30, leads=["II"]).recording, "holter.html")
        >>> "Fastest" in Path("holter.html").read_text(encoding="utf-8")
        True
    """
    check_output(Path(path), REPORT_SUFFIXES)
    dataset = as_dataset(dataset, fs=fs, lead_names=lead_names, unit=unit)
    check_report_size(dataset.n_samples)
    rhythm = analyze_rhythm(dataset, **options)
    sections = [render_section(dataset, rhythm, index) for index in range(dataset.n_samples)]
    write_page(rhythm.summary.assign(record=_names(dataset), section=sections), path)


def check_report_size(n_recordings: int) -> None:
    """Refuse more recordings than a page can hold."""
    if n_recordings > MOST_RECORDINGS:
        raise InputError(
            f"a Holter report holds at most {MOST_RECORDINGS} recordings; got {n_recordings}. "
            "Write a table first, and then the report of those that matter"
        )


def render_section(dataset: ECGDataset, rhythm: Rhythm, index: int) -> str:
    """Return the HTML for one recording of `dataset`, of which `rhythm` is the analysis."""

    def rows_of(table: pd.DataFrame) -> pd.DataFrame:
        return table[table.sample_idx == index]

    recording = dataset.take(np.array([index]))
    summary = rows_of(rhythm.summary).iloc[0]
    beats = rows_of(rhythm.beats)
    episodes = rows_of(rhythm.episodes)
    clock = Clock(dataset.start_times[index], summary.duration_seconds)
    trend_seconds = max(summary.duration_seconds // _TREND_POINTS, _SHORTEST_TREND_SECONDS)
    trend = rows_of(rhythm.trends(trend_seconds))
    strips = [
        (event, figures.strip(recording, beats, event, rhythm.measurement.pace))
        for event in choose_events(summary, beats, episodes)
    ]
    return _templates.get_template("recording.html").render(
        facts=_facts(dataset, summary, clock),
        reason=summary.reason,
        totals=tables.totals(summary, clock),
        episodes=tables.episode_kinds(episodes, summary, clock),
        trend=figures.trend_and_timeline(trend, episodes, clock) if len(trend) else "",
        hours=tables.hourly(rows_of(rhythm.trends(3600)), episodes, clock),
        shapes=figures.shape_gallery(recording, beats, rhythm.measurement.pace),
        n_shapes=beats.shape_id.nunique(),
        strips=strips,
        clock=clock,
    )


def write_page(summary: pd.DataFrame, path: str | os.PathLike[str]) -> None:
    """Write rows of `Rhythm.summary` that also have a `record` name and a rendered `section`."""
    sections = [Markup(section) for section in summary.section.fillna("")]
    page = _templates.get_template("page.html").render(
        overview=tables.overview(summary),
        recordings=list(zip(summary.record, sections, summary.reason, strict=True)),
        version=__version__,
    )
    with whole_file(path) as draft:
        draft.write_text(page, encoding="utf-8", errors="backslashreplace")


def _names(dataset: ECGDataset) -> list[str]:
    return [dataset.record_name(index) for index in range(dataset.n_samples)]


def _facts(dataset: ECGDataset, summary: pd.Series, clock: Clock) -> dict[str, str]:
    return {
        "Start": clock.start_text(),
        "Length": duration_text(summary.duration_seconds),
        "Analysed": tables.time_and_share(summary.analysed_seconds, summary.duration_seconds),
        "Leads": f"{', '.join(dataset.lead_names)} at {dataset.fs:g} Hz",
        "Prevailing rhythm": summary.prevailing_rhythm.replace("_", " "),
    }
