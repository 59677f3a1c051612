"""Arterial blood pressure from a catheter."""

from biocore import SignalType
from biosqi.profiles.ppg import PULSES
from biosqi.profiles.traits import Filters, Limits, Traits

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
    filters=Filters(rate=50.0, waveform=(0.5, 8.0), events=(1.2, 5.0), noise=(4.5, 9.0)),
    beats=PULSES,
    network="ppg",
    follows_species=True,
)
