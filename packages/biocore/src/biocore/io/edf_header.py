"""An EDF or BDF header, mended where writers commonly depart from the standard."""

from dataclasses import dataclass
from pathlib import Path

from biocore.errors import InputError
from biocore.io.limits import MOST_CHANNELS

_BYTES_PER_PART = 256  # of the general part, and of each signal's
_GENERAL_WIDTHS = {
    "version": 8,
    "patient": 80,
    "recording": 80,
    "date": 8,
    "time": 8,
    "header_bytes": 8,
    "variant": 44,
    "n_records": 8,
    "record_seconds": 8,
    "n_signals": 4,
}
_SIGNAL_WIDTHS = {
    "label": 16,
    "transducer": 80,
    "unit": 8,
    "physical_min": 8,
    "physical_max": 8,
    "digital_min": 8,
    "digital_max": 8,
    "filters": 80,
    "samples_per_record": 8,
    "reserved": 32,
}

type Fields = dict[str, str]


@dataclass(frozen=True)
class Header:
    """The fields as stripped text, without the signals that have no samples."""

    general: Fields
    signals: list[Fields]
    n_bytes: int  # in the file

    @property
    def is_bdf(self) -> bool:
        """Whether samples have 24 bits. The first byte says so, whatever the suffix."""
        return self.general["version"].startswith("\xff")

    def signal_bytes(self) -> list[int]:
        """Return how many bytes of a data record each signal takes, annotations included."""
        width = 3 if self.is_bdf else 2
        return [width * int(signal["samples_per_record"]) for signal in self.signals]

    def to_bytes(self, n_records: int) -> bytes:
        """Return a standard header for `n_records` data records."""
        general = self.general | {
            "header_bytes": str(_BYTES_PER_PART * (1 + len(self.signals))),
            "n_records": str(n_records),
            "n_signals": str(len(self.signals)),
        }
        cells = [general[name].ljust(width) for name, width in _GENERAL_WIDTHS.items()]
        for name, width in _SIGNAL_WIDTHS.items():
            cells += [signal[name].ljust(width) for signal in self.signals]
        return "".join(cells).encode("latin-1")


def read_header(path: Path) -> Header:
    """Read the header of an EDF, EDF+ or BDF file."""
    with path.open("rb") as file:
        (general,) = _split(file.read(_BYTES_PER_PART), _GENERAL_WIDTHS, count=1)
        if general["version"][:1] not in ("0", "\xff") or not general["n_signals"].isdecimal():
            raise InputError("it does not start with an EDF or BDF header")
        n_signals = int(general["n_signals"])
        signal_part = file.read(_BYTES_PER_PART * min(n_signals, MOST_CHANNELS))
    if len(signal_part) < _BYTES_PER_PART * n_signals:
        raise InputError(f"its header is truncated, or its count of {n_signals} signals is wrong")

    signals = _split(signal_part, _SIGNAL_WIDTHS, count=n_signals)
    counts = [signal["samples_per_record"] for signal in signals]
    if not all(map(str.isdecimal, counts)) or not any(map(int, counts)):
        raise InputError(
            "its header is corrupt: the samples per data record are not positive numbers"
        )
    general["record_seconds"] = general["record_seconds"].replace(",", ".")
    signals = [signal for signal in signals if int(signal["samples_per_record"])]
    return Header(general, signals, _BYTES_PER_PART * (1 + n_signals))


def is_annotations(signal: Fields) -> bool:
    """Return whether a signal holds annotations instead of samples."""
    return signal["label"] in ("EDF Annotations", "BDF Annotations")


def calibration(signal: Fields) -> tuple[float, float] | None:
    """Return the gain and offset in `(count + offset) * gain`, or `None` if there are none."""
    physical_min, physical_max, digital_min, digital_max = (
        float(signal[name].replace(",", ".") or 0)
        for name in ("physical_min", "physical_max", "digital_min", "digital_max")
    )
    if physical_min == physical_max or digital_min == digital_max:
        return None
    gain = (physical_max - physical_min) / (digital_max - digital_min)
    return gain, physical_max / gain - digital_max


def _split(part: bytes, widths: dict[str, int], count: int) -> list[Fields]:
    """The first field of all `count` items comes first, then their second, and so on."""
    text = part.decode("latin-1")
    items: list[Fields] = [{} for _ in range(count)]
    position = 0
    for name, width in widths.items():
        for item in items:
            # Writers in C end a field with NUL, and leave anything after it.
            item[name] = text[position : position + width].partition("\0")[0].strip(" ")
            position += width
    return items
