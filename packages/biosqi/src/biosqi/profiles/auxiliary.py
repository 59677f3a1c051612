"""Oximetry, temperature, position and the like: steady is normal, so only lost values count."""

import math
import re

from biocore import SignalType
from biosqi.profiles.traits import Filters, Limits, PossibleValues, Traits

_SATURATION = re.compile(r"s[ap]?[o0][_ ]?[2₂]|osat|oxygen.?sat", re.IGNORECASE)
_HEART_RATE = re.compile(r"(hr|pr|pulse|(heart|pulse).?rate)", re.IGNORECASE)
_CELSIUS = {"°c", "degc", "deg c", "deg_c", "celsius", "c", "℃"}


def _possible_values(name: str, unit: str) -> PossibleValues | None:
    """Devices write 0, 127 or 255 while they have no reading."""
    if _SATURATION.search(name):
        return PossibleValues(0.2, 100.5)  # holds for a fraction as well as a percentage
    if _HEART_RATE.fullmatch(name):
        return PossibleValues(1.0, 1500.0)
    if unit.lower() in _CELSIUS:
        return PossibleValues(-60.0, 100.0)
    return None


TRAITS = Traits(
    signal_type=SignalType.AUX,
    physiological_band=(0.0, 5.0),
    baseline_band=(0.0, 0.0),
    window_seconds=30.0,
    step_seconds=15.0,
    limits=Limits(
        least_seconds=0.0,
        least_rate=0.0,
        hold_seconds=math.inf,
        flat_seconds=math.inf,
        most_clipped=math.inf,
        rail_seconds=math.inf,
    ),
    filters=Filters(rate=10.0, waveform=(0.02, 3.0), events=(0.05, 1.0), noise=(1.0, 3.0)),
    possible_values=_possible_values,
)
