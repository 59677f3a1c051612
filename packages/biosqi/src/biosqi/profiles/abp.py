"""Arterial blood pressure from a catheter."""

from biocore import SignalType
from biosqi.profiles.ppg import PULSES
from biosqi.profiles.traits import Filters, Limits, PossibleValues, Traits

_MMHG = {"mmhg": 1.0, "torr": 1.0, "kpa": 7.50062, "cmh2o": 0.735559}


def _mmhg_per(unit: str) -> float | None:
    return _MMHG.get("".join(filter(str.isalnum, unit.lower())))


def _possible_values(name: str, unit: str) -> PossibleValues | None:
    """A transducer that is open to the air reads about 0 mmHg, and the flush bag about 300."""
    mmhg = _mmhg_per(unit)
    return PossibleValues(10 / mmhg, 280 / mmhg, "zeroed", "flush") if mmhg else None


TRAITS = Traits(
    signal_type=SignalType.ABP,
    physiological_band=(0.4, 15.0),
    baseline_band=(0.05, 0.4),
    expected_rate_bpm=(30.0, 220.0),
    limits=Limits(
        least_seconds=3.0,
        least_rate=25.0,
        hold_seconds=0.3,
        flat_seconds=1.5,
        most_clipped=0.12,  # a clipped systole is a wrong pressure
        rail_seconds=0.6,
    ),
    filters=Filters(rate=40.0, waveform=(0.5, 8.0), events=(2.5, 6.0), noise=(6.0, 12.0)),
    beats=PULSES,
    entropy_quality={0.0: 1.0, 0.45: 0.95, 0.75: 0.2, 1.0: 0.0},
    kurtosis_quality={1: 0, 1.4: 1, 4: 0.9, 10: 0.3, 100: 0},
    unit_size=_mmhg_per,
    usual_size=10.0,
    has_absolute_level=True,
    possible_values=_possible_values,
    network="abp",
    follows_species=True,
)
