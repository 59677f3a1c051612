"""The electromyogram. It looks like noise, at rest and at work, so only technical faults count."""

from biocore import SignalType
from biosqi.profiles.generic import FILTERS
from biosqi.profiles.traits import Limits, Traits

TRAITS = Traits(
    signal_type=SignalType.EMG,
    physiological_band=(10.0, 500.0),
    baseline_band=(0.05, 10.0),
    limits=Limits(
        least_seconds=1.0,
        least_rate=0.0,  # older polysomnograms store only the envelope, at 1 Hz
        hold_seconds=0.3,
        flat_seconds=1.0,
        most_clipped=0.1,
    ),
    filters=FILTERS,
)
