"""GE MUSE XML: the rhythm strip, not the median beat that comes before it."""

import base64
from pathlib import Path

import numpy as np
from defusedxml import DefusedXmlException, ElementTree

from biocore.errors import InputError
from biocore.io.contents import Channel, Contents, ReadOptions, from_rows
from biocore.types import SignalType


def open_file(path: Path, options: ReadOptions) -> Contents:
    """Describe the stored leads of the rhythm strip."""
    try:
        root = ElementTree.parse(path).getroot()
    except DefusedXmlException as error:
        raise InputError("it declares XML entities, which are not read") from error
    strip = root.find("Waveform[WaveformType='Rhythm']")
    if strip is None:
        raise InputError("it is not a GE MUSE export with a rhythm strip")
    rate = float(strip.findtext("SampleBase")) * 10.0 ** int(strip.findtext("SampleExponent") or 0)
    channels, rows = [], []
    for lead in strip.iterfind("LeadData"):
        name, counts = (
            lead.findtext("LeadID"),
            np.frombuffer(base64.b64decode(lead.findtext("WaveFormData")), "<i2"),
        )
        if len(counts) != int(lead.findtext("LeadSampleCountTotal") or len(counts)):
            raise InputError(f"lead {name} is truncated: it holds {len(counts)} samples")
        unit = lead.findtext("LeadAmplitudeUnits")
        channels.append(
            Channel(name, "uV" if unit == "MICROVOLTS" else unit, rate, len(counts), SignalType.ECG)
        )
        rows.append(counts * float(lead.findtext("LeadAmplitudeUnitsPerBit").replace(",", ".")))
    return Contents(channels, from_rows(rows))
