"""The electroencephalogram, awake or asleep."""

from biocore import SignalType
from biosqi.profiles.traits import Filters, Limits, Traits

TRAITS = Traits(
    signal_type=SignalType.EEG,
    physiological_band=(0.5, 45.0),
    baseline_band=(0.05, 0.5),
    limits=Limits(
        least_seconds=1.0,
        least_rate=50.0,
        hold_seconds=0.1,
        flat_seconds=0.5,
        most_clipped=0.1,
        amplitude_mv=(0.0002, 1.0),
    ),
    filters=Filters(rate=100.0, waveform=(0.6, 35.0), events=(7.0, 16.0), noise=(22.0, 42.0)),
    # The background has 3. Blinks, pops and movements are far rarer and larger.
    kurtosis_quality={1: 0, 1.4: 1, 2.5: 1, 5: 0.7, 15: 0.2, 100: 0},
    usual_size=0.03,
    network="eeg",
)
