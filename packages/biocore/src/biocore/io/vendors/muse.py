"""GE MUSE XML: the rhythm strip, not the median beat that comes before it."""

import base64
from pathlib import Path
from typing import Any

import numpy as np
from defusedxml import ElementTree

from biocore.errors import InputError, NoWaveformError
from biocore.io.contents import Channel, Contents, ReadOptions, from_rows
from biocore.types import SignalType


def open_file(path: Path, options: ReadOptions) -> Contents:
    """Describe the stored leads of the rhythm strip."""
    strip = ElementTree.parse(path).getroot().find("Waveform[WaveformType='Rhythm']")
    if strip is None:
        raise NoWaveformError("it is a GE MUSE export without a rhythm strip")
    rate = float(strip.findtext("SampleBase")) * 10.0 ** int(strip.findtext("SampleExponent") or 0)
    channels = []
    rows = []
    for lead in strip.iterfind("LeadData"):
        values = _values(lead)
        unit = lead.findtext("LeadAmplitudeUnits")
        unit = "uV" if unit == "MICROVOLTS" else unit
        channels.append(Channel(lead.findtext("LeadID"), unit, rate, len(values), SignalType.ECG))
        rows.append(values)
    return Contents(channels, from_rows(rows))


def _values(lead: Any) -> np.ndarray:
    counts = np.frombuffer(base64.b64decode(lead.findtext("WaveFormData")), "<i2")
    if len(counts) != int(lead.findtext("LeadSampleCountTotal") or len(counts)):
        name = lead.findtext("LeadID")
        raise InputError(f"lead {name} is truncated: it holds {len(counts)} samples")
    return counts * float(lead.findtext("LeadAmplitudeUnitsPerBit").replace(",", "."))
