"""What devices and programs leave unsaid in their text exports.

Each function recognises one kind of file by its first lines or its name, or else returns `None`.
"""

import datetime
import json
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from biocore.errors import InputError, NoWaveformError
from biocore.io.text import bids
from biocore.io.text.dialect import Dialect
from biocore.types import SignalType, guess_type
from biocore.units import seconds_per

type Lines = Sequence[str]

_EMPATICA_UNITS = {"ACC": "1/64 g", "EDA": "uS", "TEMP": "degC", "HR": "bpm"}


@dataclass(frozen=True)
class Convention:
    """Facts that replace what the general reader would work out."""

    skip: int = 0  # lines that hold no samples
    dialect: Dialect | None = None
    comment: str | None = None  # what starts a remark at the end of a row
    names: Sequence[str] = ()
    units: Sequence[str | None] = ()
    unit: str | None = None  # of every column
    rate: float | None = None
    waveforms: dict[int, SignalType | None] = field(default_factory=dict)  # by column, if not all
    signal_type: SignalType = SignalType.GENERIC  # where a name suggests none
    start_time: datetime.datetime | None = None


def find_convention(lines: Lines, path: Path) -> Convention:
    """Return the first convention that recognises the file, or one that adds nothing."""
    recognisers = (
        _apple_watch,
        _polar,
        _empatica,
        _opensignals,
        _openbci,
        _biopac,
        _labchart,
        _biosppy,
        _physionet,
        _bids,
    )
    found = (recognise(lines, path) for recognise in recognisers)
    return next(filter(None, found), Convention())


def _number(text: str) -> float:
    return float(text.replace(",", "."))


def _apple_watch(lines: Lines, path: Path) -> Convention | None:
    """Its keys and words are translated, so values are known by their form and order."""
    head = "\n".join(lines[:16])
    facts = re.search(
        r"""Watch .* \n
        [^,;\n]+ [,;] "? (?P<rate>\d+(?:[.,]\d+)?) \s* [^\W\d] .* \n [\s,;]*
        [^,;\n]+ [,;] "? (?P<lead>[^",;\n]+) .* \n
        [^,;\n\d]+ [,;] "? [^\d\n]+ $""",
        head,
        re.VERBOSE | re.MULTILINE,
    )
    if not facts:
        return None
    skip = head[: facts.end()].count("\n") + 1
    # A decimal comma is not quoted.
    decimal = "," if any(re.search(r"\d,\d", line) for line in lines[skip:]) else "."
    # A spreadsheet leaves these.
    has_spare_comma = any(line.endswith(",") for line in lines[skip : skip + 3])
    return Convention(
        skip,
        Dialect("," if has_spare_comma else ";", decimal),
        names=[facts["lead"].strip()],
        unit="uV",
        rate=_number(facts["rate"]),
        signal_type=SignalType.ECG,
    )


def _polar(lines: Lines, path: Path) -> Convention | None:
    """Polar Sensor Logger numbers its optical channels without saying what they are."""
    is_optical = re.match(r"(?i)phone timestamp.*channel 0.*ambient", lines[0])
    return Convention(signal_type=SignalType.PPG) if is_optical else None


def _empatica(lines: Lines, path: Path) -> Convention | None:
    """The first row is the Unix start time and the second the rate; the name says which sensor."""
    start = re.fullmatch(r"(1\d{9})(\.0*)?(,\s*(IBI|\1\.?0*))*\s*", lines[0])
    if start and "IBI" in lines[0]:
        raise NoWaveformError("it holds no waveform: it lists beat intervals")
    rate = re.match(r"(\d{1,3})(\.0*)?(,|\s*$)", lines[1]) if len(lines) > 2 else None
    if not (start and rate):
        return None
    named = re.search(r"BVP|EDA|TEMP|HR", path.stem.upper())
    if "," in lines[0]:
        sensor = "ACC"
    elif named:
        sensor = named[0]
    else:
        sensor = "BVP" if rate[1] == "64" else "ch0"
    return Convention(
        skip=2,
        dialect=Dialect(",", "."),
        names=["x", "y", "z"] if sensor == "ACC" else [sensor],
        unit=_EMPATICA_UNITS.get(sensor),
        rate=float(rate[1]),
        signal_type=guess_type(sensor) or SignalType.GENERIC,
        start_time=datetime.datetime.fromtimestamp(int(start[1]), datetime.UTC),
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
    names: list[str] = []
    sensors = {}  # by column
    for device in devices:
        sensor_of = dict(zip(device["label"], device["sensor"], strict=False))
        for label in device["column"]:
            if label in sensor_of:
                sensors[len(names)] = sensor_of[label]
            names.append(label)
    # BITalino's sensors are called ECGBIT, EDABITREV and so on.
    types = {i: guess_type(re.sub(r"BIT\w*", "", sensor)) for i, sensor in sensors.items()}
    if len(set(types.values())) > 1:
        for i, sensor in sensors.items():
            names[i] += f" {sensor}"
    return Convention(skip=3, names=names, rate=float(devices[0]["sampling rate"]), waveforms=types)


def _openbci(lines: Lines, path: Path) -> Convention | None:
    """Most of its columns are unused inputs."""
    header = next((line for line in lines[:10] if "EXG Channel" in line), None)
    if not header or not lines[0].startswith("%OpenBCI"):
        return None
    columns = [i for i, label in enumerate(header.split(",")) if "EXG" in label]
    return Convention(unit="uV", waveforms=dict.fromkeys(columns), signal_type=SignalType.EEG)


def _biopac(lines: Lines, path: Path) -> Convention | None:
    """AcqKnowledge gives each channel a line for its name and one for its unit."""
    head = re.match(
        r".*\n(?P<step>[\d.,]+) (?P<unit>\w+)/sample\W*\n(?P<count>\d{1,3}) channels?",
        "\n".join(lines[:3]),
    )
    end = 3 + 2 * int(head["count"]) if head else 0
    if not head or len(lines) < end + 3:
        return None
    names = [line.strip() for line in lines[3:end:2]]
    units = [line.strip() for line in lines[4:end:2]]
    header, first_row, second_row = lines[end : end + 3]
    skip = end
    if re.search(r"CH\d", header):
        # Under the header come the channels' sample counts.
        are_whole = re.fullmatch(r"[\s,;]*(\d{2,}[\s,;]*+)++", first_row)
        are_equal = len(set(re.findall(r"\d+", first_row))) == 1
        skip += 2 if are_whole and (are_equal or re.search(r"\d[.,]\d", second_row)) else 1
        time_unit = re.match(r"(?!CH)\w+", header)
        if time_unit:
            names.insert(0, "time")
            units.insert(0, time_unit[0])
    step = _number(head["step"]) * (seconds_per(head["unit"]) or 0)
    return Convention(skip, names=names, units=units, rate=1 / step if step else None)


def _labchart(lines: Lines, path: Path) -> Convention | None:
    """Rows of `Key=` list the channels, with no cell for the time; comments follow the cells."""
    interval = re.match(r"Interval=\s*(?P<step>[\d.,]+) ?(?P<unit>\w+)", lines[0])
    if not interval:
        return None
    skip = next((i for i, line in enumerate(lines) if not re.match(r"\w+=", line)), 0)
    facts = {}
    for line in lines[:skip]:
        key, *cells = line.rstrip("\t").split("\t")
        facts[key] = cells
    names = facts.get("ChannelTitle=", [])
    # The range is the amplifier's; a channel that is converted to another unit names that one.
    units = [cell.rpartition(" ")[2] for cell in facts.get("Range=", [""] * len(names))]
    for i, unit in enumerate(facts.get("UnitName=", [])[: len(units)]):
        if unit.strip("* "):
            units[i] = unit
    n_cells = len(lines[skip].partition("#")[0].rstrip().split("\t"))
    n_clocks = max(0, n_cells - len(names)) if names else 0
    step = _number(interval["step"]) * (seconds_per(interval["unit"]) or 0)
    return Convention(
        skip,
        comment="#",
        names=["time"] * n_clocks + names,
        units=["s"] * n_clocks + units,
        rate=1 / step if step else None,
    )


def _biosppy(lines: Lines, path: Path) -> Convention | None:
    """BioSPPy states its facts in comments of the form `key:= value`."""
    if not lines[0].startswith("# Simple Text Format"):
        return None
    comments = [line.lstrip("# ").partition(":=") for line in lines if line.startswith("#")]
    facts = {key: value.strip() for key, _, value in comments}
    rate = facts.get("Sampling Rate (Hz)")
    return Convention(
        len(comments),
        names=facts.get("Labels", "").split("\t"),
        unit=facts.get("Units"),
        rate=float(rate) if rate else None,
    )


def _physionet(lines: Lines, path: Path) -> Convention | None:
    """rdsamp and the PhysioBank ATM quote with apostrophes."""
    is_export = re.match(r"'(Elapsed time|Time[\w ]*|sample[\w #]*)','", lines[0])
    return Convention(dialect=Dialect(",", ".", "'")) if is_export else None


def _bids(lines: Lines, path: Path) -> Convention | None:
    """The names and the rate are in sidecars."""
    facts: dict[str, Any] = {}
    for sidecar in bids.companions(path):
        try:
            facts |= json.loads(sidecar.read_text(encoding="utf-8-sig"))
        except ValueError as error:
            raise InputError(f"its sidecar {sidecar.name} is not JSON in UTF-8: {error}") from error
    names = facts.get("Columns", ())
    units = [facts.get(name, {}).get("Units") for name in names]
    return Convention(names=names, units=units, rate=facts.get("SamplingFrequency"))
