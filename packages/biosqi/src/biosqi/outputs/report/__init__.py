"""One offline HTML file: every file's timeline and totals, and examples of its verdicts."""

import os
import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from importlib.resources import files
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from biocore.output import whole_file
from biosqi import __version__
from biosqi.cohort import ScoredFile
from biosqi.outputs.report import drawing
from biosqi.outputs.report.sections import Contents, Scored
from biosqi.result.timeline import COLOURS, USABLE, in_words

_IMPORT = re.compile(r"(?m)^import .*;$")


def write_report(
    recordings: Iterable[Sequence[Scored]],
    path: str | os.PathLike[str],
    summary: Sequence[dict[str, Any]] | None = None,
) -> None:
    """Write a report, with the least usable files first.

    Args:
        recordings: For each file, its (recording, result) pairs.
        path: The HTML file.
        summary: Rows of a cohort's summary. Their notes are shown, and their other files listed.

    >>> from biocore.simulation import simulate_ppg
    >>> from biosqi import analyze
    >>> pulse = simulate_ppg(60, 64)
    >>> write_report([[(pulse, analyze(pulse))]], "report.html")
    """
    rows_by_file = defaultdict(list)
    for row in summary or ():
        rows_by_file[row["file"]].append(row)
    scored = list(recordings)
    contents = Contents(len(scored))
    for parts in scored:
        _, result = parts[0]
        contents.add(parts, rows_by_file.pop(result.source, []))
    for name, rows in rows_by_file.items():
        contents.add_listed(name, rows)
    _write(contents, path)


def write_cohort_report(
    scored: Iterable[ScoredFile],
    failures: Mapping[str, str],
    path: str | os.PathLike[str],
    n_files: int = 1,
) -> None:
    """Write the report of a job, keeping no file's results longer than it takes to draw them.

    Args:
        scored: The files as they are scored.
        failures: The message of each file that failed, complete once `scored` ends.
        path: The HTML file.
        n_files: About how many there are; the more, the coarser each timeline.
    """
    contents = Contents(n_files)
    for file in scored:
        contents.add(list(zip(file.parts, file.results, strict=True)), file.summary)
    for name, message in failures.items():
        contents.add_listed(name, [{"note": f"failed: {message.removeprefix(f'{name}: ')}"}])
    _write(contents, path)


def _write(contents: Contents, path: str | os.PathLike[str]) -> None:
    environment = Environment(
        loader=PackageLoader(__name__, ""),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {"words": in_words, "span": _span, "percent": _percent}
    shared = files("biocore.viewer") / "page"
    own = files(__name__)
    script = (shared / "format.js").read_text("utf-8") + (own / "report.js").read_text("utf-8")
    page = environment.get_template("report.html").stream(
        version=__version__,
        contents=contents,
        colours=COLOURS | {USABLE: "var(--usable)"},
        drawing=drawing,
        style=(shared / "theme.css").read_text("utf-8") + (own / "report.css").read_text("utf-8"),
        script=_IMPORT.sub("", script),  # one file holds both modules
    )
    with whole_file(path) as draft:
        page.dump(str(draft), encoding="utf-8", errors="replace")


def _span(seconds: float) -> str:
    if seconds < 10 and seconds != round(seconds):
        return f"{seconds:.2g} s"
    minutes, rest = divmod(round(seconds), 60)
    return f"{minutes // 60}:{minutes % 60:02}:{rest:02}"


def _percent(share: float) -> str:
    """A share that is not quite all or nothing never reads as either."""
    if 0 < share < 0.0005:
        return "<0.1%"
    return ">99.9%" if 0.9995 <= share < 1 - 1e-12 else f"{share:.1%}"
