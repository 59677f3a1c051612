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


def write_annotations(
    results: Sequence[AnalysisResult], path: str | os.PathLike[str], format: str, **tidying: float
) -> None:
    """Write the segments of the parts of one recording.

    Args:
        results: One per rate and signal type.
        path: The file to write. For WFDB its suffix is the annotator, as in `101.sqi`.
        format: `wfdb` marks each change of quality in each channel; `edf` and `mne` list the unusable intervals.
        tidying: The options of `AnalysisResult.segments`.
    """
    if format not in SUFFIXES.values():
        raise InputError(f"format must be one of {', '.join(SUFFIXES.values())}; got {format!r}")
    segments = pd.concat([result.segments(**tidying) for result in results]).sort_values(
        "start_seconds", kind="stable"
    )
    if format == "wfdb":
        _write_wfdb(segments, results, Path(path))
        return
    with whole_file(path) as draft:
        bad = segments[~segments.usable]
        _write_edf(bad, results[0].start_time, draft) if format == "edf" else _write_mne(bad, draft)


def _write_wfdb(segments: pd.DataFrame, results: Sequence[AnalysisResult], path: Path) -> None:
    """`~` is WFDB's mark for a change in signal quality; a set bit of its subtype says that channel is noisy."""
    rate = max(result.sample_rate for result in results)
    numbers = {
        name: number
        for result in results
        for name, number in zip(result.channel_names, result.channel_numbers, strict=True)
    }
    channels, noisy, subtypes = segments.channel.map(numbers).to_numpy(int), 0, []
    for channel, usable in zip(channels.tolist(), segments.usable, strict=True):
        bit = 1 << channel if channel < 4 else 0
        noisy = noisy & ~bit if usable else noisy | bit
        subtypes.append(noisy)
    notes = [
        f"{'usable' if row.usable else row.cause} {row.channel}" for row in segments.itertuples()
    ]
    samples = np.rint(segments.start_seconds.to_numpy() * rate).astype(np.int64)
    write_wfdb_annotations(
        path,
        samples,
        ["~"] * len(samples),
        rate,
        subtype=np.array(subtypes),
        chan=channels,
        notes=notes,
    )


def _write_edf(
    bad: pd.DataFrame, start: datetime.datetime | datetime.time | None, path: Path
) -> None:
    import pyedflib

    unknown_day = datetime.datetime(1985, 1, 1)  # EDF's first date, which stands for none
    moment = (
        datetime.datetime.combine(unknown_day, start)
        if isinstance(start, datetime.time)
        else start or unknown_day
    )
    with pyedflib.EdfWriter(str(path), 0, pyedflib.FILETYPE_EDFPLUS) as file:
        file.setStartdatetime(max(moment.replace(tzinfo=None, microsecond=0), unknown_day))
        for row in bad.itertuples():
            text = (
                _plain(f"BAD_{row.cause} {row.channel}")
                .encode()[:_EDF_TEXT_BYTES]
                .decode(errors="ignore")
            )
            file.writeAnnotation(row.start_seconds, row.duration_seconds, text)
    with pyedflib.EdfReader(
        str(path)
    ) as written:  # the writer reports no failure, not even a full disk
        if written.annotations_in_file < len(bad):
            raise OSError("the EDF+ annotations could not all be written")


def _write_mne(bad: pd.DataFrame, path: Path) -> None:
    """MNE's text format; its CSV format takes onsets for dates."""
    rows = (
        f"{row.start_seconds:.6f},{row.duration_seconds:.6f},BAD_{row.cause},{_mne_name(row.channel)}\n"
        for row in bad.itertuples()
    )
    path.write_text(
        "# MNE-Annotations\n# onset, duration, description, ch_names\n" + "".join(rows),
        encoding="utf-8",
    )


def _plain(text: str) -> str:
    return re.sub(r"[\x00-\x1f\x7f]", " ", text)


def _mne_name(channel: str) -> str:
    return re.sub(r"^[=+\-@]|[,#]", "_", _plain(channel)).replace(":", "{COLON}")
