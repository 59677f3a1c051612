"""What devices and programs leave unsaid in their text exports. Each convention recognises its own files."""

import datetime
import json
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from biocore.errors import InputError, NoWaveformError
from biocore.io.text import bids
from biocore.io.text.dialect import Dialect
from biocore.types import SignalType, guess_type

Lines = Sequence[str]


@dataclass(frozen=True)
class Convention:
    """Facts that replace what the general reader would work out."""

    skip: int = 0  # lines that hold no samples
    dialect: Dialect | None = None
    names: Sequence[str] = ()
    units: Sequence[str | None] = ()
    unit: str | None = None  # of every column
    rate: float | None = None
    signals: str | None = None  # a pattern for the names of the waveform columns
    signal_type: SignalType = SignalType.GENERIC
    start_time: datetime.datetime | None = None


def _apple_watch(lines: Lines, path: Path) -> Convention | None:
    """Its keys are translated, so they are known by their values and order. The decimal comma is not quoted."""
    head = "\n".join(lines[:16])
    rate = re.search(r"(?im)^[^,;\n]+[,;]\"?(\d+(?:[.,]\d+)?)\s+(hertz|hz)", head)
    lead = re.search(r"(?m)^[^,;\n]+[,;](.+)\n[^,;\n]+[,;]([µμu]V)\W*$", head)
    if not (rate and lead and "Watch" in head):
        return None
    skip = head[: lead.end(2)].count("\n") + 1
    dialect = Dialect(";", "," if any(re.search(r"\d,\d", line) for line in lines[skip:]) else ".")
    hertz = float(rate[1].replace(",", "."))
    return Convention(
        skip, dialect, [lead[1].strip('"')], unit="uV", rate=hertz, signal_type=SignalType.ECG
    )


def _polar(lines: Lines, path: Path) -> Convention | None:
    """Polar Sensor Logger numbers its optical channels without saying what they are."""
    optical = re.match(r"(?i)phone timestamp.*channel 0.*ambient", lines[0])
    return Convention(signal_type=SignalType.PPG) if optical else None


def _empatica(lines: Lines, path: Path) -> Convention | None:
    """The first row is the Unix start time and the second the rate; the file's name says which sensor it is."""
    if not (start := re.match(r"(1\d{9})(\.0*)?(,\s*(IBI|\1\.?0*))*\s*$", lines[0])):
        return None
    if "IBI" in lines[0]:
        raise NoWaveformError("it holds no waveform: it lists beat intervals")
    if len(lines) < 3 or not (rate := re.match(r"(\d{1,3})(\.0*)?(,|\s*$)", lines[1])):
        return None
    sensor = re.search(r"(?i)bvp|eda|temp|acc|hr", path.stem)
    name = (
        "x y z"
        if "," in lines[0]
        else sensor[0].upper()
        if sensor
        else "BVP"
        if rate[1] == "64"
        else "ch0"
    )
    unit = {"x y z": "1/64 g", "EDA": "uS", "TEMP": "degC", "HR": "bpm"}.get(name)
    moment = datetime.datetime.fromtimestamp(int(start[1]), datetime.UTC)
    return Convention(
        2, Dialect(",", "."), name.split(), unit=unit, rate=float(rate[1]), start_time=moment
    )


def _opensignals(lines: Lines, path: Path) -> Convention | None:
    """A line of JSON describes each device's columns."""
    if not lines[0].startswith("# OpenSignals"):
        return None
    try:
        return _from_opensignals_json(json.loads(lines[1].lstrip("# ")))
    except AttributeError, LookupError, TypeError, ValueError:
        raise InputError(
            "line 2: the OpenSignals header does not give the columns, sensors and rate"
        ) from None


def _from_opensignals_json(header: dict[str, Any]) -> Convention:
    devices = sorted(header.values(), key=lambda device: device.get("position", 0))
    sensors = {
        label: sensor
        for d in devices
        for label, sensor in zip(d["label"], d["sensor"], strict=False)
    }
    types = {guess_type(sensor) or SignalType.GENERIC for sensor in sensors.values()}
    named = {
        label: label if len(types) == 1 else f"{label} {sensor}"
        for label, sensor in sensors.items()
    }
    return Convention(
        3,
        names=[named.get(column, column) for device in devices for column in device["column"]],
        rate=float(devices[0]["sampling rate"]),
        signals=f"^({'|'.join(map(re.escape, named.values()))})$",
        signal_type=types.pop() if len(types) == 1 else SignalType.GENERIC,
    )


def _openbci(lines: Lines, path: Path) -> Convention | None:
    """Most of its columns are unused inputs."""
    labelled = lines[0].startswith("%OpenBCI") and any("EXG Channel" in line for line in lines[:10])
    return Convention(unit="uV", signals="^EXG", signal_type=SignalType.EEG) if labelled else None


def _biopac(lines: Lines, path: Path) -> Convention | None:
    """AcqKnowledge gives a name line and a unit line per channel, a header, and then a row of sample counts."""
    head = re.match(r".*\n([\d.,]+) (m?)sec/sample\W*\n(\d{1,3}) channels?", "\n".join(lines[:3]))
    if not head or len(lines) < 6 + 2 * int(head[3]):
        return None
    end = 3 + 2 * int(head[3])
    names, units = list(lines[3:end:2]), list(lines[4:end:2])
    if clock := re.match(r"(?!CH)(\w+)", lines[end]):
        names, units = ["time", *names], [clock[1], *units]
    skip = end + bool(re.search(r"CH\d", lines[end])) * (
        1 + bool(re.fullmatch(r"\W*(\d{2,})(\W+\1)*\W*", lines[end + 1]))
    )
    return Convention(
        skip,
        names=names,
        units=units,
        rate=(1000 if head[2] else 1) / float(head[1].replace(",", ".")),
    )


def _physionet(lines: Lines, path: Path) -> Convention | None:
    """rdsamp and the PhysioBank ATM quote with apostrophes."""
    return (
        Convention(dialect=Dialect(",", ".", "'"))
        if re.match(r"'(Elapsed time|Time[\w ]*|sample[\w #]*)','", lines[0])
        else None
    )


def _bids(lines: Lines, path: Path) -> Convention | None:
    """The names and the rate are in JSON files beside or above it whose name has a subset of its entities."""
    facts: dict[str, Any] = {}
    for sidecar in bids.companions(path):
        facts |= json.loads(sidecar.read_text(encoding="utf-8-sig"))
    names = facts.get("Columns", ())
    return Convention(
        names=names,
        units=[facts.get(name, {}).get("Units") for name in names],
        rate=facts.get("SamplingFrequency"),
    )


CONVENTIONS: tuple[Callable[[Lines, Path], Convention | None], ...] = (
    _apple_watch,
    _polar,
    _empatica,
    _opensignals,
    _openbci,
    _biopac,
    _physionet,
    _bids,
)


def find_convention(lines: Lines, path: Path) -> Convention:
    """Return the first convention that recognises the file, or one that adds nothing."""
    return next(
        (found for recognise in CONVENTIONS if (found := recognise(lines, path))), Convention()
    )
