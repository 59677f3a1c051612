"""Opening the viewer with ecgen-eval's layers."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from biocore.errors import InputError
from biocore.viewer.server import Viewer, show
from biocore.viewer.sources import Part, Source, find_files, version_of
from biocore.viewer.tool import Column, Tool
from ecgen_eval.data.beat_files import beats_path
from ecgen_eval.data.convert import ECGSource, as_dataset
from ecgen_eval.data.files import LoadOptions
from ecgen_eval.features.extractor import FeatureExtractor
from ecgen_eval.rhythm import analyze_rhythm
from ecgen_eval.viewer.layers import RhythmLayers
from ecgen_eval.viewer.sources import dataset_sources, file_sources

_COLUMNS = (
    Column("beats", "Beats", ""),
    Column("rate", "Mean rate", "/min"),
    Column("s", "S beats", ""),
    Column("v", "V beats", ""),
    Column("rhythm", "Rhythm"),
    Column("episodes", "Other episodes"),
    Column("corrected", "Labels"),
)


def view(
    source: ECGSource,
    *,
    fs: float | None = None,
    lead_names: Sequence[str] | None = None,
    unit: str | None = None,
    labels: str | os.PathLike[str] = "ecgen-eval-labels",
    port: int = 0,
    browser: bool | None = None,
    block: bool | None = None,
    **options: Any,
) -> Viewer:
    """Show ECGs with their beats and episodes, and correct the beats. A notebook shows it inline.

    Args:
        source: Files, folders or glob patterns, or anything else that `as_dataset` takes.
        fs: Hz, where the source states none.
        lead_names: In place of the source's own.
        unit: `mV`, `uV` or `V`, where the source states none.
        labels: The folder of corrected beats, which `from_annotations=` takes.
        port: Where to listen on the loopback address; by default any free port.
        browser: Whether to open the browser; by default yes, except in a notebook.
        block: Whether to serve until Ctrl+C; by default yes, except in a notebook or at a prompt.
        **options: Those of `analyze_rhythm`.

    >>> from biocore.simulation import simulate_ecg
    >>> ecg = simulate_ecg(10).recording
    >>> viewer = view(ecg, browser=False, block=False)  # doctest: +ELLIPSIS
    http://127.0.0.1:...
    >>> viewer.close()
    """
    tool = rhythm_tool(options, Path(labels))
    files = find_files(source)
    if files:
        sources = file_sources(files, LoadOptions(fs, lead_names, unit))
    else:
        sources = dataset_sources(as_dataset(source, fs=fs, lead_names=lead_names, unit=unit))
    return show(tool, sources, port=port, browser=browser, block=block)


def rhythm_tool(options: Mapping[str, Any], labels: Path) -> Tool:
    """Return ecgen-eval as the viewer's tool.

    Args:
        options: Those of `analyze_rhythm`.
        labels: The folder of corrected beats. A recording that has a file there is measured at
            those beats.

    >>> rhythm_tool({}, Path("labels")).name
    'ecgen-eval'
    """
    FeatureExtractor(**options)  # refuses a bad option now, and not for every file
    if labels.is_file():
        raise InputError(f"{labels}: the corrected beats need a folder, and this is a file")
    folder = labels.resolve()

    def analyse(source: Source, parts: Sequence[Part]) -> RhythmLayers:
        leads = parts[0]
        path = beats_path(folder, source.path, leads.metadata["record"])
        version = version_of(path)
        corrected: dict[str, Any] = {"from_annotations": path} if version else {}
        rhythm = analyze_rhythm(leads, **({**options} | corrected))
        return RhythmLayers(leads, rhythm.measurement, path, version)

    return Tool("ecgen-eval", "ecgen_eval.viewer", _COLUMNS, analyse)
