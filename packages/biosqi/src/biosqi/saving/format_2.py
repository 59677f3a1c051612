"""One result in the saved form.

What another program would look for is plain JSON: each window's score, each channel's scores,
unusable intervals and `bad_channels`. The many other numbers stay arrays, which are packed.
"""

import datetime
from collections.abc import Sequence
from typing import Any

import numpy as np

from biocore import SignalType
from biocore.intervals import make_spans
from biosqi.fusion import FusionModel
from biosqi.result import AnalysisResult
from biosqi.result.masks import STATES, USABLE, ChannelMask, FrameTable
from biosqi.result.mixed_windows import mix_windows
from biosqi.result.verdicts import ChannelGroup
from biosqi.window_table import WindowTable

type Stored = dict[str, Any]

_PLAIN_FIELDS = (
    "source",
    "sample_rate",
    "n_samples",
    "window_seconds",
    "step_seconds",
    "threshold",
    "model_name",
    "offset_seconds",
    "purpose",
    "species",
)


def to_dict(result: AnalysisResult) -> Stored:
    """Return the saved form of one result."""
    # `item` turns a NumPy number, which the caller may have given, into Python's.
    plain = {name: np.asarray(getattr(result, name)).item() for name in _PLAIN_FIELDS}
    return plain | {
        "signal_type": result.signal_type.value,
        "channel_names": list(result.channel_names),
        "channel_types": [signal_type.value for signal_type in result.channel_types],
        "channel_numbers": list(result.channel_numbers),
        "start_time": result.start_time and result.start_time.isoformat(),
        "warnings": list(result.warnings),
        "aggregate": result.table.aggregate,
        "windows": result.table.bounds.tolist(),
        "scores": result.scores.tolist(),
        "channel_scores": result.channel_scores.tolist(),
        "unusable": [_unusable_intervals(mask) for mask in result.channel_masks],
        "bad_channels": result.bad_channels,
        "causes": STATES,
        "groups": [_group_to_dict(group) for group in result.groups],
    }


def from_dict(stored: Stored) -> AnalysisResult:
    """Rebuild a result from its saved form."""
    groups = tuple(_group_from_dict(group, stored) for group in stored["groups"])
    tables = [group.windows for group in groups]
    return AnalysisResult(
        **{name: stored[name] for name in _PLAIN_FIELDS},
        signal_type=SignalType(stored["signal_type"]),
        channel_names=tuple(stored["channel_names"]),
        channel_numbers=tuple(stored["channel_numbers"]),
        windows=mix_windows(tables[0], tables, [group.channels for group in groups]),
        groups=groups,
        warnings=tuple(stored["warnings"]),
        start_time=_parse_time(stored["start_time"]),
    )


def _unusable_intervals(mask: ChannelMask) -> list[tuple[int, int, str | None]]:
    """Return the start and stop, in samples, and the cause of each."""
    is_unusable = mask.state != USABLE
    spans = make_spans(mask.edges[:-1], mask.edges[1:])[is_unusable].tolist()
    states = mask.state[is_unusable].tolist()
    return [
        (start, stop, STATES[state]) for (start, stop), state in zip(spans, states, strict=True)
    ]


def _group_to_dict(group: ChannelGroup) -> Stored:
    windows = group.windows
    return {
        "signal_type": windows.signal_type.value,
        "channels": list(group.channels),
        "model": windows.model.to_dict(),
        "outliers": dict(group.outliers),
        "windows": windows.bounds,
        "columns": dict(windows.columns),
        "frame_starts": group.frames.starts,
        "frame_scores": group.frames.scores,
        "frame_causes": group.frames.causes,
        "faults": group.faults,
    }


def _group_from_dict(stored: Stored, result: Stored) -> ChannelGroup:
    channels = tuple(stored["channels"])
    columns = stored["columns"]
    columns["cause"] = _current_codes(columns["cause"], result["causes"])
    windows = WindowTable(
        bounds=stored["windows"],
        columns=columns,
        channel_names=tuple(result["channel_names"][channel] for channel in channels),
        signal_type=SignalType(stored["signal_type"]),
        sample_rate=result["sample_rate"],
        model=FusionModel.from_dict(stored["model"]),
        threshold=result["threshold"],
        aggregate=result["aggregate"],
    )
    frames = FrameTable(
        starts=stored["frame_starts"],
        scores=stored["frame_scores"],
        causes=_current_codes(stored["frame_causes"], result["causes"]),
    )
    *places, states = stored["faults"].T
    faults = np.column_stack([*places, _current_codes(states, result["causes"])])
    return ChannelGroup(channels, windows, frames, faults, stored["outliers"])


def _current_codes(codes: np.ndarray, names: Sequence[str | None]) -> np.ndarray:
    """Turn indices into a file's `names` into indices into `STATES`, which may have grown."""
    current = np.array([STATES.index(name) for name in names], codes.dtype)
    return current[codes.astype(np.intp)]


def _parse_time(text: str | None) -> datetime.datetime | datetime.time | None:
    if text is None:
        return None
    kind = datetime.datetime if "T" in text else datetime.time
    return kind.fromisoformat(text)
