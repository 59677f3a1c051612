"""A signal of unknown kind: anything may be real but white noise, mains and technical faults."""

from biocore import SignalType
from biosqi.profiles.traits import Filters, Limits, Traits

FILTERS = Filters(
    rate=100.0, waveform=(0.5, 35.0), events=(0.5, 5.0), noise=(22.0, 42.0), reaches_nyquist=True
)

TRAITS = Traits(
    signal_type=SignalType.GENERIC,
    physiological_band=(0.1, 40.0),
    baseline_band=(0.01, 0.1),
    limits=Limits(
        least_seconds=1.0, least_rate=4.0, hold_seconds=0.2, flat_seconds=0.95, most_clipped=0.25
    ),
    filters=FILTERS,
    network="generic",
)
