"""DICOM waveforms: the recorded strip, not the median beat derived from it."""

import re
from pathlib import Path
from typing import Any

import numpy as np

from biocore import intervals
from biocore.errors import InputError, NoWaveformError, require
from biocore.io.contents import Channel, Contents, ReadOptions, from_rows
from biocore.leads import standard_lead
from biocore.types import SignalType

_WAVEFORM_CLASSES = "1.2.840.10008.5.1.4.1.1.9."
_LEAD_CODE = re.compile(r"(?:5\.6\.3-9-|2:)(\d+)")  # SCPECG and MDC number the leads alike
_LEADS = {1: "I", 2: "II", 61: "III", 62: "aVR", 63: "aVL", 64: "aVF"}
_LEADS |= {number + 2: f"V{number}" for number in range(1, 7)}
_LEAST_PADDING_SECONDS = 0.2
_LEAST_END_PADDING_SECONDS = 0.02


def open_file(path: Path, options: ReadOptions) -> Contents:
    """Describe the original multiplex groups of a DICOM waveform object."""
    pydicom = require("pydicom", "reading DICOM")
    dataset = pydicom.dcmread(path, force=True)  # some archives leave out the preamble
    _, is_little_endian = dataset.original_encoding
    fallback = SignalType.ECG if dataset.get("Modality") == "ECG" else SignalType.GENERIC
    channels = []
    rows = []
    for group in _recorded_groups(dataset):
        rate = float(group.SamplingFrequency)
        stored = _stored_counts(group)
        padding = np.frombuffer(group.get("WaveformPaddingValue") or b"", stored.dtype)
        if not is_little_endian:  # pydicom leaves these bytes as they are
            stored = stored.byteswap()
            padding = padding.byteswap()
        for counts, definition in zip(stored.T, group.ChannelDefinitionSequence, strict=True):
            units = definition.get("ChannelSensitivityUnitsSequence")
            unit = units[0].get("CodeValue") if units else None
            channels.append(Channel(_name(definition), unit, rate, len(counts), fallback))
            values = _scaled(counts, definition)
            if len(padding):
                values[_is_padding(counts, padding[0], rate)] = np.nan
            rows.append(values)
    return Contents(channels, from_rows(rows))


def _recorded_groups(dataset: Any) -> list[Any]:
    groups = list(dataset.get("WaveformSequence") or ())
    if not groups:
        if str(dataset.get("SOPClassUID", _WAVEFORM_CLASSES)).startswith(_WAVEFORM_CLASSES):
            raise InputError("it is truncated, or is no DICOM file")
        raise NoWaveformError("it holds no waveform")
    original = [group for group in groups if group.get("WaveformOriginality") == "ORIGINAL"]
    return original or [max(groups, key=lambda group: group.NumberOfWaveformSamples)]


def _stored_counts(group: Any) -> np.ndarray:
    """(samples, channels), taken as little-endian."""
    from pydicom import Dataset
    from pydicom.waveforms import multiplex_array

    n_values = group.NumberOfWaveformSamples * group.NumberOfWaveformChannels
    needed = n_values * group.WaveformBitsAllocated // 8
    if len(group.WaveformData) < needed:
        raise InputError(
            f"it is truncated: the waveform has {len(group.WaveformData)} of its {needed} bytes"
        )
    holder = Dataset()
    holder.WaveformSequence = [group]
    return multiplex_array(holder, 0, as_raw=True)


def _name(definition: Any) -> str | None:
    """The source's meaning, unless that is empty or translated and its code names a lead."""
    sources = definition.get("ChannelSourceSequence") or [{}]
    meaning = sources[0].get("CodeMeaning") or ""
    code = _LEAD_CODE.fullmatch(sources[0].get("CodeValue") or "")
    if code and int(code[1]) in _LEADS and not standard_lead(meaning):
        return _LEADS[int(code[1])]
    return meaning or definition.get("ChannelLabel")


def _scaled(counts: np.ndarray, definition: Any) -> np.ndarray:
    sensitivity = float(definition.get("ChannelSensitivity") or 1)
    correction = float(definition.get("ChannelSensitivityCorrectionFactor") or 1)
    baseline = float(definition.get("ChannelBaseline") or 0)
    return counts * (sensitivity * correction) + baseline


def _is_padding(counts: np.ndarray, padding: int, rate: float) -> np.ndarray:
    """Where the count stands for "no sample". If the signal also takes it, only long runs do."""
    matches = counts == padding
    others = counts[~matches]
    if not len(others) or not int(others.min()) - 1 <= padding <= int(others.max()) + 1:
        return matches
    runs = intervals.runs(matches)
    starts, stops = runs.T
    is_at_end = (starts == 0) | (stops == len(counts))
    least_seconds = np.where(is_at_end, _LEAST_END_PADDING_SECONDS, _LEAST_PADDING_SECONDS)
    return intervals.to_mask(runs[stops - starts >= least_seconds * rate], 0, len(counts))
