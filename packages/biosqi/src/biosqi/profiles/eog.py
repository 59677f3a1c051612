"""The electro-oculogram. Blinks and glances are its signal, so only technical faults count."""

from biocore import SignalType
from biosqi.profiles.generic import FILTERS
from biosqi.profiles.traits import Limits, Traits

TRAITS = Traits(
    signal_type=SignalType.EOG,
    physiological_band=(0.1, 35.0),
    baseline_band=(0.01, 0.1),
    limits=Limits(
        least_seconds=1.0,
        least_rate=10.0,
        hold_seconds=0.3,
        flat_seconds=1.0,
        most_clipped=0.2,
        amplitude_mv=(0.0002, 5.0),
    ),
    filters=FILTERS,
    network="generic",
)
