"""Electrodermal activity. It may be almost steady for minutes, so only technical faults count."""

from biocore import SignalType
from biosqi.profiles.traits import Filters, Limits, PossibleValues, Traits

_MICROSIEMENS = {"us", "µs", "μs", "microsiemens", "umho", "µmho", "μmho"}


def _possible_values(name: str, unit: str) -> PossibleValues | None:
    """Dry skin conducts more than an open circuit does, and wet skin less than a short."""
    return PossibleValues(0.01, 100.0) if unit.lower() in _MICROSIEMENS else None


TRAITS = Traits(
    signal_type=SignalType.EDA,
    physiological_band=(0.02, 3.0),
    baseline_band=(0.0, 0.02),
    window_seconds=30.0,
    step_seconds=15.0,
    limits=Limits(
        least_seconds=2.0,
        least_rate=0.0,
        hold_seconds=3.0,
        flat_seconds=10.0,
        most_clipped=0.25,
        rail_seconds=1.0,
    ),
    filters=Filters(rate=10.0, waveform=(0.02, 3.0), events=(0.05, 1.0), noise=(1.0, 3.0)),
    possible_values=_possible_values,
)
