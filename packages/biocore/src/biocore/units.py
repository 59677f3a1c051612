"""Units of voltage, however they are spelt."""

_MILLIVOLTS = {"v": 1e3, "mv": 1.0, "uv": 1e-3, "nv": 1e-6}
_SPELLINGS = (
    ("µ", "u"),
    ("μ", "u"),
    ("micro", "u"),
    ("milli", "m"),
    ("nano", "n"),
    ("volts", "v"),
    ("volt", "v"),
)


def millivolts_per(unit: str | None) -> float | None:
    """Return how many mV one `unit` is, or `None` if it is unknown or no voltage."""
    spelling = (unit or "").strip().lower()
    for long, short in _SPELLINGS:
        spelling = spelling.replace(long, short)
    return _MILLIVOLTS.get(spelling)
