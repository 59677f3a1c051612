"""HL7 aECG, SCP-ECG, Philips and Mortara, through ecgdatakit: the strip, not its median beats."""

from pathlib import Path
from typing import Any

from biocore.errors import InputError, require
from biocore.io.contents import Channel, Contents, ReadOptions, from_rows
from biocore.io.vendors.notes import library_notes
from biocore.types import SignalType


def open_file(path: Path, options: ReadOptions) -> Contents:
    """Describe the leads, in µV where the file gives a scale."""
    leads, metadata = parse_ecg(path, scaled=True)
    channels = [
        Channel(
            lead.label, lead.units, lead.sampling_rate or None, len(lead.samples), SignalType.ECG
        )
        for lead in leads
    ]
    return Contents(channels, from_rows([lead.samples for lead in leads]), metadata)


def parse_ecg(path: Path, *, scaled: bool) -> tuple[list[Any], dict[str, Any]]:
    """Return ecgdatakit's leads and our metadata. What it learns of the patient goes no further."""
    ecgdatakit = require("ecgdatakit", "reading HL7 aECG, SCP-ECG, Philips, Mortara and ISHNE")
    detected = ecgdatakit.FileParser.detect_format(path)
    if detected is None:
        raise InputError("it is not in a known ECG format")
    with library_notes("ecgdatakit") as notes:
        try:
            if scaled:
                record = ecgdatakit.FileParser.parse(path, units="uV")
            else:
                record = detected["parser_class"]().parse(path)
        except ecgdatakit.ECGDataKitError as error:
            raise InputError(f"the file is truncated or corrupt ({error})") from error
    metadata: dict[str, Any] = {"warnings": notes}
    if record.recording.date:
        metadata["start_time"] = record.recording.date
    return record.leads, metadata
