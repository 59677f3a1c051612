"""Opening the viewer with biosqi's layers."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from biocore.convert import Source as AnySource
from biocore.convert import as_recordings
from biocore.viewer.server import Viewer, show
from biocore.viewer.sources import Part, Source, file_sources, find_files, memory_source
from biocore.viewer.tool import Column, Tool
from biosqi.analysis.settings import Options
from biosqi.cohort import Settings, score_parts
from biosqi.viewer.labels import LabelTable
from biosqi.viewer.layers import QualityLayers

_COLUMNS = (
    Column("usable", "Usable", "share"),
    Column("worst", "Worst channel", "share"),
    Column("causes", "Leading causes"),
    Column("labels", "Labels", ""),
)


def view(
    source: AnySource,
    *,
    sample_rate: float | None = None,
    channel_names: Sequence[str] | None = None,
    signal_type: str | None = None,
    unit: str | None = None,
    labels: str | os.PathLike[str] | None = None,
    port: int = 0,
    browser: bool | None = None,
    block: bool | None = None,
    **options: Any,
) -> Viewer:
    """Show recordings under their masks, and label them. A notebook shows the result inline.

    Args:
        source: Files, folders or glob patterns, or anything that `biocore.as_recordings` takes.
        sample_rate: Hz, where the source states none.
        channel_names: In place of the source's own.
        signal_type: The type of every channel; by default from each one's name.
        unit: That of the samples, where the source states none.
        labels: The CSV table of labels; by default `biosqi-labels.csv` in the current folder.
            A recording in memory has no file for `biosqi fit` to read, and gets a table of its own.
        port: Where to listen on the loopback address; by default any free port.
        browser: Whether to open the browser; by default yes, except in a notebook.
        block: Whether to serve until Ctrl+C; by default yes, except in a notebook or at a prompt.
        **options: Those of `analyze`.

    >>> from biocore.simulation import simulate_ppg
    >>> viewer = view(simulate_ppg(60, 64), browser=False, block=False)  # doctest: +ELLIPSIS
    http://127.0.0.1:...
    >>> viewer.close()
    """
    Options(**options)  # refuses a bad one now, and not for every file
    reading: dict[str, Any] = {
        "sample_rate": sample_rate,
        "channel_names": channel_names,
        "signal_type": signal_type,
        "unit": unit,
    }
    settings = Settings(reading, options)
    files = find_files(source)
    if files:
        settings = settings.for_files(files)
        sources = file_sources(files, settings.reading)
    else:
        sources = [memory_source(as_recordings(source, **reading))]
    owner = "biosqi" if files else sources[0].name
    tool = quality_tool(settings, Path(labels or f"{owner}-labels.csv"))
    return show(tool, sources, port=port, browser=browser, block=block)


def quality_tool(settings: Settings, labels: Path) -> Tool:
    """Return biosqi as the viewer's tool, which scores with `settings` and saves to `labels`.

    >>> quality_tool(Settings(), Path("labels.csv")).name
    'biosqi'
    """
    table = LabelTable(labels)

    def analyse(source: Source, parts: Sequence[Part]) -> QualityLayers:
        return QualityLayers(source, parts, score_parts(parts, source.name, settings), table)

    return Tool("biosqi", "biosqi.viewer", _COLUMNS, analyse)
