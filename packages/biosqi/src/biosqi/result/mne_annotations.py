"""A result's unusable intervals as MNE's annotations."""

import datetime
from typing import Any

from biocore.errors import require
from biosqi.result.segments import SegmentOptions, segments
from biosqi.result.verdicts import Verdicts


def to_mne(result: Verdicts, options: SegmentOptions) -> Any:
    """Return the `mne.Annotations` of `AnalysisResult.to_mne`."""
    mne = require("mne", "to_mne")
    table = segments(result, options)
    unusable = table[~table.usable]
    onsets = unusable.start_seconds.to_numpy()
    origin = _measurement_date(result)
    # MNE counts from the measurement's date where there is one, and else from the first sample.
    if origin:
        onsets = onsets + result.offset_seconds
    return mne.Annotations(
        onset=onsets,
        duration=unusable.duration_seconds.to_numpy(),
        description=[f"BAD_{cause}" for cause in unusable.cause],
        orig_time=origin,
        ch_names=[(name,) for name in unusable.channel],
    )


def _measurement_date(result: Verdicts) -> datetime.datetime | None:
    """When the whole measurement began. Like MNE's readers, it takes a plain clock for UTC."""
    if not isinstance(result.start_time, datetime.datetime):
        return None
    began = result.start_time - datetime.timedelta(seconds=result.offset_seconds)
    if (result.source or "").lower().endswith((".edf", ".bdf")):
        began = began.replace(microsecond=0)  # MNE dates an EDF+ file's first sample by its header
    return began.astimezone(datetime.UTC) if began.tzinfo else began.replace(tzinfo=datetime.UTC)
