"""Units of voltage and of time, however they are spelt."""

import re
from functools import lru_cache

_MILLIVOLTS = {"v": 1e3, "mv": 1.0, "uv": 1e-3, "nv": 1e-6}
_SPELLINGS = {
    "µ": "u",
    "μ": "u",
    "micro": "u",
    "milli": "m",
    "nano": "n",
    "volts": "v",
    "volt": "v",
}
_SECONDS = {
    "s|secs?|seconds?|sek(unden)?": 1.0,
    "ms|msecs?|milli(sec(ond)?)?s?": 1e-3,
    "[uµμ]s|usecs?|micro(sec(ond)?)?s?": 1e-6,
    "ns|nano(sec(ond)?)?s?": 1e-9,
    "mins?|minutes?": 60.0,
    "h|hrs|hours?": 3600.0,
}
_MICRO_SIGN = re.compile(r"^[^\x00-\x7f]{1,3}(?=[VSs]$)")


@lru_cache(maxsize=256)
def millivolts_per(unit: str | None) -> float | None:
    """Return how many mV one `unit` is, or `None` if it is unknown or no voltage.

    >>> millivolts_per("Microvolts"), millivolts_per("mmHg")
    (0.001, None)
    """
    spelling = (unit or "").strip().lower()
    for long, short in _SPELLINGS.items():
        spelling = spelling.replace(long, short)
    return _MILLIVOLTS.get(spelling)


@lru_cache(maxsize=256)
def seconds_per(unit: str | None) -> float | None:
    """Return how many seconds one `unit` is, or `None` if it is unknown or no time.

    >>> seconds_per("msec"), seconds_per("0.008 sec"), seconds_per("mV")
    (0.001, 0.008, None)
    """
    multiple, _, spelling = (unit or "").strip().lower().rpartition(" ")
    if not re.fullmatch(r"(\d*\.?\d+)?", multiple):
        return None
    for pattern, seconds in _SECONDS.items():
        if re.fullmatch(pattern, spelling):
            return float(multiple or 1) * seconds
    return None


def with_micro_sign(unit: str) -> str:
    """Mend a `unit` whose µ was written in another encoding: no other prefix lies outside ASCII.

    >>> with_micro_sign("ÂµV"), with_micro_sign("mV")
    ('µV', 'mV')
    """
    return _MICRO_SIGN.sub("µ", unit)
