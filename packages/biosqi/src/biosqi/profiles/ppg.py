"""The photoplethysmogram, from a finger, a watch or a camera."""

from biocore import SignalType
from biosqi.profiles.traits import Beats, Filters, Limits, Traits

PULSES = Beats(
    are_spikes=False,
    slope_seconds=0.1,
    snap_seconds=0.18,
    energy_share=0.1,
    span=(0.4, 0.9),
    longest_interval=1.2,
)

TRAITS = Traits(
    signal_type=SignalType.PPG,
    physiological_band=(0.4, 12.0),
    baseline_band=(0.05, 0.4),
    expected_rate_bpm=(30.0, 220.0),
    limits=Limits(
        least_seconds=3.0,
        least_rate=10.0,
        hold_seconds=0.2,
        flat_seconds=0.9,
        most_clipped=0.25,
        rail_seconds=0.6,  # many monitors let each pulse touch the rail
    ),
    filters=Filters(rate=40.0, waveform=(0.5, 8.0), events=(0.6, 3.5), noise=(4.5, 9.0)),
    beats=PULSES,
    entropy_quality={0.0: 1.0, 0.3: 0.95, 0.65: 0.2, 1.0: 0.0},
    kurtosis_quality={1: 0, 1.4: 1, 3: 0.8, 8: 0.3, 100: 0},
    network="ppg",
    follows_species=True,
)
