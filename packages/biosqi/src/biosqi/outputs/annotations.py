"""One recording's segments in the annotation formats of WFDB, EDF+ and MNE."""

import datetime
import os
import re
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from biocore.errors import InputError
from biocore.io.annotations import write_wfdb_annotations
from biocore.output import whole_file
from biosqi.result import AnalysisResult

SUFFIXES = {".sqi": "wfdb", ".edf": "edf", ".txt": "mne"}
_EDF_TEXT_BYTES = 40  # pyedflib cuts longer annotations
_EDF_NO_DATE = datetime.datetime(1985, 1, 1)  # EDF's first date, which stands for none
_WFDB_NOISE_BITS = 4


def write_annotations(
    results: Sequence[AnalysisResult], path: str | os.PathLike[str], format: str, **options: float
) -> None:
    """Write the segments of the parts of one recording.

    Args:
        results: One per part, as `open_recordings` gives them.
        path: The file to write. For WFDB its suffix is the annotator, as in `101.sqi`.
        format: `wfdb` marks each change of quality in each channel; `edf` and `mne` list the
            unusable intervals.
        **options: Those of `AnalysisResult.segments`, in seconds.

    >>> from biosqi.demo import demo_result
    >>> write_annotations([demo_result()], "bad.txt", "mne")
    >>> Path("bad.txt").read_text().endswith("BAD_flat_line,II\\n")
    True
    """
    if format not in SUFFIXES.values():
        raise InputError(f"format must be one of {', '.join(SUFFIXES.values())}; got {format!r}")
    segments = pd.concat([_numbered_segments(result, options) for result in results])
    segments = segments.sort_values("start_seconds", kind="stable")
    if format == "wfdb":
        _write_wfdb(segments, max(result.sample_rate for result in results), Path(path))
        return
    unusable = segments[~segments.usable]
    with whole_file(path) as draft:
        if format == "edf":
            _write_edf(unusable, results[0].start_time, draft)
        else:
            _write_mne(unusable, draft)


def _numbered_segments(result: AnalysisResult, options: dict[str, float]) -> pd.DataFrame:
    """Return the segments, with each channel's position in its file as `number`."""
    segments = result.segments(**options)
    numbers = dict(zip(result.channel_names, result.channel_numbers, strict=True))
    return segments.assign(number=segments.channel.map(numbers))


def _write_wfdb(segments: pd.DataFrame, sample_rate: float, path: Path) -> None:
    """`~` is WFDB's mark for a change in quality; a set bit of its subtype is a noisy channel."""
    noisy_bits = 0
    subtypes = []
    notes = []
    for row in segments.itertuples():
        bit = 1 << row.number if row.number < _WFDB_NOISE_BITS else 0
        noisy_bits = noisy_bits & ~bit if row.usable else noisy_bits | bit
        subtypes.append(noisy_bits)
        notes.append(f"{'usable' if row.usable else row.cause} {row.channel}")
    samples = np.rint(segments.start_seconds.to_numpy() * sample_rate).astype(np.int64)
    write_wfdb_annotations(
        path,
        samples,
        ["~"] * len(samples),
        sample_rate,
        subtype=np.array(subtypes),
        chan=segments.number.to_numpy(int),
        notes=notes,
    )


def _write_edf(
    unusable: pd.DataFrame, start: datetime.datetime | datetime.time | None, path: Path
) -> None:
    import pyedflib

    if isinstance(start, datetime.time):
        start = datetime.datetime.combine(_EDF_NO_DATE, start)
    start = (start or _EDF_NO_DATE).replace(tzinfo=None, microsecond=0)
    with pyedflib.EdfWriter(str(path), 0, pyedflib.FILETYPE_EDFPLUS) as file:
        file.setStartdatetime(max(start, _EDF_NO_DATE))
        for row in unusable.itertuples():
            text = _printable(f"BAD_{row.cause} {row.channel}").encode()[:_EDF_TEXT_BYTES]
            file.writeAnnotation(
                row.start_seconds, row.duration_seconds, text.decode(errors="ignore")
            )
        if unusable.empty:  # a file needs one data record, and a blank annotation makes it
            file.writeAnnotation(0, -1, "")
    # The writer reports no failure, not even a full disk.
    with pyedflib.EdfReader(str(path)) as written:
        if written.annotations_in_file < len(unusable):
            raise OSError("the EDF+ annotations could not all be written")


def _write_mne(unusable: pd.DataFrame, path: Path) -> None:
    """MNE's text format; its CSV format takes onsets for dates."""
    lines = ["# MNE-Annotations", "# onset, duration, description, ch_names"]
    for row in unusable.itertuples():
        times = f"{row.start_seconds:.6f},{row.duration_seconds:.6f}"
        lines.append(f"{times},BAD_{row.cause},{_mne_name(row.channel)}")
    path.write_text("\n".join(lines) + "\n", encoding="utf-8")


def _printable(text: str) -> str:
    return re.sub(r"[\x00-\x1f\x7f]", " ", text)


def _mne_name(channel: str) -> str:
    """Return a name that neither MNE's parser nor a spreadsheet takes for anything else."""
    return re.sub(r"^[=+\-@]|[,#]", "_", _printable(channel)).replace(":", "{COLON}")
