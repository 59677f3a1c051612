"""DICOM waveforms: the recorded strip, not the median beat derived from it."""

from pathlib import Path
from typing import Any

import numpy as np

from biocore.errors import InputError, NoWaveformError, require
from biocore.io.contents import Channel, Contents, ReadOptions, from_rows
from biocore.types import SignalType


def open_file(path: Path, options: ReadOptions) -> Contents:
    """Describe the original multiplex groups of a DICOM waveform object."""
    dataset = require("pydicom", "reading DICOM").dcmread(path)
    groups = list(dataset.get("WaveformSequence", ()))
    if not groups:
        raise NoWaveformError("it holds no waveform")
    original = [group for group in groups if group.get("WaveformOriginality") == "ORIGINAL"]
    fallback = SignalType.ECG if dataset.get("Modality") == "ECG" else SignalType.GENERIC
    channels, rows = [], []
    for group in original or [max(groups, key=lambda group: group.NumberOfWaveformSamples)]:
        raw = _raw_samples(group)
        for counts, definition in zip(raw.T, group.ChannelDefinitionSequence, strict=True):
            units = definition.get("ChannelSensitivityUnitsSequence")
            name = definition.ChannelSourceSequence[0].CodeMeaning
            unit = units[0].CodeValue if units else None
            channels.append(
                Channel(name, unit, float(group.SamplingFrequency), len(counts), fallback)
            )
            rows.append(_scaled(counts, definition, group.get("WaveformPaddingValue")))
    return Contents(channels, from_rows(rows))


def _raw_samples(group: Any) -> np.ndarray:
    from pydicom import Dataset
    from pydicom.waveforms import multiplex_array

    needed = (
        group.NumberOfWaveformSamples
        * group.NumberOfWaveformChannels
        * group.WaveformBitsAllocated
        // 8
    )
    if len(group.WaveformData) < needed:
        raise InputError(
            f"it is truncated: the waveform has {len(group.WaveformData)} of its {needed} bytes"
        )
    holder = Dataset()
    holder.WaveformSequence = [group]
    return multiplex_array(holder, 0, as_raw=True)


def _scaled(counts: np.ndarray, definition: Any, padding: bytes | None) -> np.ndarray:
    gain = float(definition.get("ChannelSensitivity", 1)) * float(
        definition.get("ChannelSensitivityCorrectionFactor", 1)
    )
    values = counts * gain + float(definition.get("ChannelBaseline", 0))
    if padding:  # the count that stands for "no sample"
        values[counts == np.frombuffer(padding, counts.dtype, 1)[0]] = np.nan
    return values
