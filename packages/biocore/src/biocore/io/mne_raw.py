"""An MNE `Raw`, whether the caller's or one that MNE opened for us."""

import threading
from collections.abc import Sequence
from typing import Any

import numpy as np

from biocore import intervals
from biocore.io.assembly import later
from biocore.io.contents import Channel, Contents
from biocore.types import SignalType
from biocore.units import millivolts_per

_STATED_TYPES = {
    "ecg": SignalType.ECG,
    "eog": SignalType.EOG,
    "emg": SignalType.EMG,
    "resp": SignalType.RESP,
    "gsr": SignalType.EDA,
    "temperature": SignalType.AUX,
}
# MNE calls every channel of an EDF file "eeg", so for these kinds the name has the first word.
_ASSUMED_TYPES = dict.fromkeys(("eeg", "seeg", "ecog", "dbs"), SignalType.EEG)
_NO_SIGNALS = ("stim", "chpi", "syst", "ias", "exci")
_JOINS = ("New Segment/", "boundary", "EDGE boundary")  # by BrainVision, EEGLAB and MNE
_UNITS = {107: "V", 110: "S", 112: "T", 114: "degC", 201: "T/m"}  # by their FIFF codes


def raw_contents(raw: Any) -> Contents:
    """Describe the channels, in MNE's SI units. Samples are read only when asked for."""
    kinds = raw.get_channel_types()
    picks = [i for i, kind in enumerate(kinds) if kind not in _NO_SIGNALS]
    channels = [
        Channel(
            raw.ch_names[i],
            _unit(raw, i),
            raw.info["sfreq"],
            int(raw.n_times),
            fallback_type=_ASSUMED_TYPES.get(kinds[i], SignalType.GENERIC),
            signal_type=_STATED_TYPES.get(kinds[i]),
        )
        for i in picks
    ]
    scales = np.array([[_scale(raw, i)] for i in picks])
    skipped = _skipped_spans(raw)
    lock = threading.Lock()  # MNE's log level is global, and its readers promise no thread safety

    def read(indices: Sequence[int], start: int, stop: int) -> np.ndarray:
        with lock:
            values = raw.get_data([picks[i] for i in indices], start, stop, verbose="error")
        values = values * scales[list(indices)]
        if len(skipped):
            values[:, intervals.to_mask(skipped, start, stop)] = np.nan
        return values

    return Contents(channels, read, _start_metadata(raw) | {"warnings": _notes(raw)})


def _unit(raw: Any, index: int) -> str | None:
    """MNE says volts even for a channel in % or mmHg, so the file's own word comes first."""
    in_file = _unit_in_file(raw, index)
    if not in_file:
        return _UNITS.get(raw.info["chs"][index]["unit"])
    if millivolts_per(in_file):
        return "V"
    return None if in_file == "n/a" else in_file


def _unit_in_file(raw: Any, index: int) -> str | None:
    return getattr(raw, "_orig_units", {}).get(raw.ch_names[index])  # MNE has no public way


def _scale(raw: Any, index: int) -> float:
    """Back to the file's unit, where MNE has taken off its prefix, as for µS in BrainVision."""
    in_file = _unit_in_file(raw, index)
    return 1 / raw.info["chs"][index]["range"] if in_file and not millivolts_per(in_file) else 1.0


def _skipped_spans(raw: Any) -> intervals.Spans:
    """Where the acquisition paused; MNE fills that with zeros."""
    skips = raw.annotations[raw.annotations.description == "BAD_ACQ_SKIP"]
    starts = np.rint((skips.onset - raw.first_time) * raw.info["sfreq"]).astype(int)
    stops = starts + np.rint(skips.duration * raw.info["sfreq"]).astype(int)
    return intervals.merge_spans(intervals.make_spans(starts, stops))


def _notes(raw: Any) -> list[str]:
    is_join = np.isin(raw.annotations.description, _JOINS)
    n_joins = np.count_nonzero(is_join & (raw.annotations.onset > raw.first_time))
    if not n_joins:
        return []
    return [f"it is joined from {n_joins + 1} pieces, and the time between them is not counted"]


def _start_metadata(raw: Any) -> dict[str, Any]:
    metadata = {"start_seconds": raw.first_time} if raw.first_time else {}
    if raw.info["meas_date"] is not None:
        metadata["start_time"] = later(raw.info["meas_date"], raw.first_time)
    return metadata
