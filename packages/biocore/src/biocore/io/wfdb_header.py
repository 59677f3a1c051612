"""A WFDB header.

It is parsed here because `wfdb.read_header` takes five times as long, which a cohort of short
records feels; reports mV where no unit is given; and refuses a byte-order mark or a folder.
"""

import datetime
import re
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from biocore.errors import InputError
from biocore.units import with_micro_sign

NO_FILE = "~"
_DEFAULT_RATE = 250.0
_DEFAULT_GAIN = 200.0
_SIGNAL_LINE = re.compile(
    r"""(?P<file>\S+) \s+
    (?P<format>\d+) (?:x(?P<per_frame>\d+))? (?::(?P<skew>\d+))? (?:\+(?P<offset>\d+))?
    (?: \s+ (?P<gain>[-+]?[\d.]+(?:[eE][-+]?\d+)?) (?:\((?P<baseline>-?\d*)\))? /?(?P<unit>\S*)
        (?: \s+ \d+ (?: \s+ (?P<zero>-?\d+) (?:\s+-?\d+){0,3} )? )?  # bits, zero, ..., block size
        (?: \s+ (?P<name>[^\t]*) .* )?
    )?""",
    re.VERBOSE,
)


class Signal(NamedTuple):
    """A signal line. A physical value is `(count - baseline) / gain`."""

    file: str
    format: str
    samples_per_frame: int
    skew: int
    byte_offset: int
    gain: float
    baseline: int
    unit: str | None
    name: str | None
    line: str


class Segment(NamedTuple):
    """A segment line."""

    name: str
    n_frames: int


@dataclass(frozen=True)
class Header:
    """A record of one segment has `signals`; one of several has `segments`."""

    path: Path
    frame_rate: float
    n_frames: int | None
    start_time: datetime.datetime | datetime.time | None
    signals: list[Signal]
    segments: list[Segment]
    is_standard: bool  # whether wfdb takes it as it is

    def segment_path(self, segment: Segment) -> Path:
        """Return the path of a segment's header."""
        return self.path.with_name(f"{segment.name}.hea")


def read_header(path: Path) -> Header:
    """Parse a header. The files that it names lie beside it, whatever folder it gives."""
    text = path.read_text(encoding="utf-8", errors="replace")  # comments are in any encoding
    lines = [line.strip() for line in text.removeprefix("\ufeff").splitlines()]
    lines = [line for line in lines if line and not line.startswith("#")]
    if not lines:
        raise InputError("it is empty")
    record_line, *lines = lines
    try:
        name, count, *optional = record_line.split()
        rate, length, time, date = [*optional, "", "", "", ""][:4]
        n_signals = int(count)
        frame_rate = float(rate.partition("/")[0] or _DEFAULT_RATE)
        n_frames = int(length or 0)
    except ValueError:
        raise InputError("its first line is no WFDB record line") from None

    has_segments = name.endswith(f"/{len(lines)}") and all(len(s.split()) == 2 for s in lines)
    if not has_segments and len(lines) < n_signals:
        raise InputError(f"it is truncated: it describes {len(lines)} of its {n_signals} signals")
    signals = [] if has_segments else list(map(_signal, lines[:n_signals]))
    segments = list(map(_segment, lines)) if has_segments else []
    names_a_folder = "/" in name or any(not s.line.startswith(s.file) for s in signals)
    has_stray_bytes = text.startswith("\ufeff") or "\ufffd" in text
    is_standard = not (names_a_folder or has_stray_bytes or length == "0")
    start_time = _start_time(time, date)
    return Header(path, frame_rate, n_frames or None, start_time, signals, segments, is_standard)


def companions(path: Path) -> list[Path]:
    """Return a record's signal files, or its segments' headers and their signal files."""
    header = _header_if_sound(path)
    if header is None:
        return []
    segments = [header.segment_path(s) for s in header.segments if s.name != NO_FILE]
    parts = [header, *filter(None, map(_header_if_sound, segments))]
    names = dict.fromkeys(signal.file for part in parts for signal in part.signals)
    return segments + [path.parent / name for name in names if name != NO_FILE]


def _header_if_sound(path: Path) -> Header | None:
    try:
        return read_header(path)
    except OSError, ValueError:
        return None  # reading the record will report it


def _signal(line: str) -> Signal:
    fields = _SIGNAL_LINE.fullmatch(line)
    if not fields:
        raise InputError(f"{line[:60]!r} is no WFDB signal line")
    return Signal(
        file=_without_folder(fields["file"]),
        format=fields["format"],
        samples_per_frame=int(fields["per_frame"] or 1) or 1,
        skew=int(fields["skew"] or 0),
        byte_offset=int(fields["offset"] or 0),
        gain=float(fields["gain"] or 0) or _DEFAULT_GAIN,
        baseline=int(fields["baseline"] or fields["zero"] or 0),
        unit=with_micro_sign(fields["unit"] or "") or None,
        name=fields["name"],
        line=line,
    )


def _segment(line: str) -> Segment:
    name, n_frames = line.split()
    return Segment(_without_folder(name), int(n_frames))


def _without_folder(name: str) -> str:
    return name.replace("\\", "/").rpartition("/")[2]


def _start_time(time: str, date: str) -> datetime.datetime | datetime.time | None:
    """As much as is valid: dates are often anonymised."""
    start: datetime.datetime | datetime.time | None = None
    if time:
        with suppress(ValueError):
            clock = "00:" * (2 - time.count(":")) + time
            start = datetime.time.strptime(clock, "%H:%M:%S.%f" if "." in time else "%H:%M:%S")
            start = datetime.datetime.combine(datetime.date.strptime(date, "%d/%m/%Y"), start)
    return start
