"""An MNE `Raw`, whether the caller's or one that MNE opened for us."""

import threading
from collections.abc import Sequence
from typing import Any

import numpy as np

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
    lock = threading.Lock()  # MNE's log level is global, and its readers promise no thread safety

    def read(indices: Sequence[int], start: int, stop: int) -> np.ndarray:
        with lock:
            return raw.get_data([picks[i] for i in indices], start, stop, verbose="error")

    return Contents(channels, read, _start_metadata(raw))


def _unit(raw: Any, index: int) -> str | None:
    """MNE says volts even for a channel in % or mmHg, whose values it leaves as they are."""
    in_file = getattr(raw, "_orig_units", {}).get(raw.ch_names[index])
    if in_file and not millivolts_per(in_file):
        return None if in_file == "n/a" else in_file
    return _UNITS.get(raw.info["chs"][index]["unit"])


def _start_metadata(raw: Any) -> dict[str, Any]:
    metadata = {"start_seconds": raw.first_time} if raw.first_time else {}
    if raw.info["meas_date"] is not None:
        metadata["start_time"] = later(raw.info["meas_date"], raw.first_time)
    return metadata
