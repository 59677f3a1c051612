"""Recognising the files that the commands write, by their content.

A folder job does not read these as recordings, and a command replaces only its own kind.
"""

import csv
import json
import re
import zipfile
from collections.abc import Sequence
from enum import StrEnum
from pathlib import Path
from typing import IO


class Kind(StrEnum):
    """What a command wrote, as messages call it."""

    WINDOWS = "a table of window scores"
    QUALITY_SUMMARY = "a summary of quality"
    SEGMENTS = "a list of segments"
    MASK = "a mask"
    RESULTS = "saved quality results"
    MODEL = "a quality model"
    EVALUATION = "an evaluation of a model"
    RELIABILITY_PLOT = "a reliability plot"
    QUALITY_REPORT = "a quality report"
    FEATURES = "a table of features"
    BEATS = "a table of beats"
    WAVES = "wave annotations"
    RHYTHM_SUMMARY = "a summary of rhythm"
    BEAT_CLASSES = "a table of beat classes"
    EPISODES = "a table of episodes"
    TRENDS = "a table of trends"
    RHYTHM_ANNOTATIONS = "rhythm annotations"
    HOLTER_REPORT = "a Holter report"
    VALIDATION = "a validation table"
    COMPARISON = "a saved comparison"
    COMPARISON_REPORT = "a comparison report"
    LEADERBOARD = "a leaderboard"
    PAIRED_ERRORS = "a table of paired errors"
    FIGURE = "a figure"


# A table is of the first kind whose columns it has.
_COLUMNS = [
    (Kind.WINDOWS, {"file", "channel", "window", "start_seconds", "calibrated_score"}),
    (Kind.QUALITY_SUMMARY, {"file", "channel", "usable_share", "longest_usable_seconds"}),
    (Kind.SEGMENTS, {"file", "channel", "start_seconds", "duration_seconds", "mean_score"}),
    (Kind.MASK, {"file", "channel", "sample", "usable"}),
    (Kind.EVALUATION, {"figure", "value", "low", "high"}),
    (Kind.BEATS, {"sample_idx", "beat_idx", "lead", "r_sample"}),
    (Kind.FEATURES, {"sample_idx", "n_beats", "n_usable_leads"}),
    (Kind.RHYTHM_SUMMARY, {"sample_idx", "hr_mean_bpm", "longest_pause_s"}),
    (Kind.BEAT_CLASSES, {"sample_idx", "r_sample", "beat_class", "shape_id"}),
    (Kind.EPISODES, {"sample_idx", "kind", "start_s", "confidence"}),
    (Kind.TRENDS, {"sample_idx", "start_s", "analysed_seconds", "hr_bpm"}),
    (Kind.LEADERBOARD, {"generator", "findings", "n_drawn", "measurable_share"}),
    (Kind.PAIRED_ERRORS, {"candidate", "measure", "baseline_mae", "lost_percent"}),
    (Kind.VALIDATION, {"point", "marked", "missed", "f1_percent"}),
]

# Any other file is of the first kind whose pattern is found near its start or its end.
_PATTERNS = [
    (Kind.RESULTS, rb'\A\{\s*"format": ?"biosqi-results"'),
    (Kind.COMPARISON, rb'\A\{\s*"format": ?"ecgen-eval-'),
    (Kind.MODEL, rb'(?s)\A\{\s*"format_version".*?"weights".*?"intercept"'),
    (Kind.QUALITY_REPORT, rb"<title>Signal quality report"),
    (Kind.COMPARISON_REPORT, rb"<title>Synthetic ECGs against real ones"),
    (Kind.HOLTER_REPORT, rb"<title>Holter report"),
    (Kind.RELIABILITY_PLOT, rb'<title>Reliability|viewBox="-65 -50 490 500"'),
    (Kind.LEADERBOARD, rb"\A<!-- ecgen-eval leaderboard.*\n\n(\|.*\n)*\Z"),
    (Kind.LEADERBOARD, rb"(?s)\A% ecgen-eval leaderboard.*\\end\{tabular\}\n\Z"),
    (Kind.FIGURE, rb"(?s)\A(\x89PNG|%PDF|<\?xml).*?Matplotlib"),
]
_SUFFIXES_WITH_PATTERNS = (".json", ".html", ".htm", ".svg", ".png", ".pdf", ".md", ".tex")
_BYTES_SEARCHED = 1 << 18

_MNE_HEADER = b"# MNE-Annotations"
_EDF_SIGNALS = slice(252, 256)
_EDF_FIRST_LABEL = slice(256, 272)


def kind_of(path: Path) -> Kind | None:
    """Return which of our outputs the file at `path` is, or `None` for any other file.

    >>> _ = Path("m.csv").write_text("file,channel,sample,usable")
    >>> kind_of(Path("m.csv"))
    <Kind.MASK: 'a mask'>
    """
    try:
        return _kind_of(path)
    except ValueError, OSError, ImportError, zipfile.BadZipFile, csv.Error:
        return None  # we write no damaged files


def table_columns(path: Path) -> list[str]:
    """Return the columns of a table in one of the forms that we write; none for any other file."""
    suffix = path.suffix.lower()
    if suffix == ".parquet":
        import pyarrow.parquet

        with path.open("rb") as binary:
            return pyarrow.parquet.read_schema(binary).names
    if suffix == ".json":
        return list(_first_json_record(path))
    if suffix not in (".csv", ".tsv"):
        return []
    with path.open(encoding="utf-8-sig", errors="replace", newline="") as text:
        header = text.readline(_BYTES_SEARCHED)
    return next(csv.reader([header], delimiter="\t" if suffix == ".tsv" else ","), [])


def is_edf_without_signals(path: Path) -> bool:
    """Return whether the file at `path` is an EDF+ file of annotations alone."""
    with path.open("rb") as file:
        header = file.read(_EDF_FIRST_LABEL.stop)
    return header[_EDF_SIGNALS].strip() == b"1" and b"DF Annotations" in header[_EDF_FIRST_LABEL]


def _kind_of(path: Path) -> Kind | None:
    suffix = path.suffix.lower()
    if suffix in (".npy", ".npz"):
        return Kind.MASK if _holds_booleans(path) else None
    columns = table_columns(path)
    if columns:
        for kind, required in _COLUMNS:
            if required.issubset(columns):
                return kind
        if _holds_zeros_and_ones(path, columns):
            return Kind.MASK
    if suffix in _SUFFIXES_WITH_PATTERNS:
        ends = _both_ends(path)
        return next((kind for kind, pattern in _PATTERNS if re.search(pattern, ends)), None)
    return _annotation_kind(path)


def _both_ends(path: Path) -> bytes:
    with path.open("rb") as file:
        start = file.read(_BYTES_SEARCHED)
        file.seek(max(len(start), path.stat().st_size - _BYTES_SEARCHED))
        return start + file.read()


def _first_json_record(path: Path) -> dict[str, object]:
    with path.open(encoding="utf-8", errors="replace") as file:
        start = file.read(_BYTES_SEARCHED)
    return json.JSONDecoder().raw_decode(start, 1)[0] if start.startswith("[{") else {}


def _holds_booleans(path: Path) -> bool:
    def is_boolean(array: IO[bytes]) -> bool:
        return b"'descr': '|b1'" in array.read(64)

    if path.suffix.lower() == ".npy":
        with path.open("rb") as file:
            return is_boolean(file)
    with zipfile.ZipFile(path) as archive:
        names = archive.namelist()
        return bool(names) and all(is_boolean(archive.open(name)) for name in names)


def _holds_zeros_and_ones(path: Path, columns: Sequence[str]) -> bool:
    """Whether a table is a mask with a column per channel. A signal fails in its first rows."""
    suffix = path.suffix.lower()
    if suffix == ".json":
        return all(value in (0, 1) for value in _first_json_record(path).values())
    with path.open("rb") as file:
        if suffix == ".parquet":
            import pyarrow.parquet

            table = pyarrow.parquet.ParquetFile(file)
            if any(kind != "uint8" for kind in table.schema_arrow.types):
                return False
            return all(batch.to_pandas().max(axis=None) <= 1 for batch in table.iter_batches())
        file.readline()
        block = file.read(4096)
        has_rows = bool(block) and not all(name.isdigit() for name in columns)
        while block and not re.search(rb"[^01,\t\n]|[01][01]", block):
            block = file.read(_BYTES_SEARCHED)
    return has_rows and not block


def _annotation_kind(path: Path) -> Kind | None:
    """The caller may choose any suffix for these, so they are told by their content alone."""
    with path.open("rb") as file:
        start = file.read(128)
    if start.startswith(_MNE_HEADER):
        labels = re.findall(rb"(?m)^[^#,]+,[^,]+,([^,\n]*)", path.read_bytes())
    elif start.startswith(b"0   ") and is_edf_without_signals(path):
        labels = re.findall(rb"\d\x14([^\x14\0]+)\x14", path.read_bytes())
    elif b"ecgen-eval rhythm" in start:
        return Kind.RHYTHM_ANNOTATIONS
    elif b"## time resolution" in start:
        return _wfdb_annotation_kind(path)
    else:
        return None
    return Kind.SEGMENTS if all(label.startswith(b"BAD_") for label in labels) else None


def _wfdb_annotation_kind(path: Path) -> Kind | None:
    if path.suffix == ".wave":
        return Kind.WAVES
    import wfdb

    symbols = set(wfdb.read_annotations(path.absolute()).symbol)
    return Kind.SEGMENTS if symbols <= {"~"} else None
