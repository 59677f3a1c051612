"""The electrocardiogram."""

from biocore import SignalType
from biosqi.profiles.traits import Beats, Filters, Limits, Traits

TRAITS = Traits(
    signal_type=SignalType.ECG,
    physiological_band=(0.5, 40.0),
    baseline_band=(0.05, 0.5),
    expected_rate_bpm=(30.0, 220.0),
    limits=Limits(
        least_seconds=3.0,
        least_rate=50.0,
        hold_seconds=0.15,
        flat_seconds=0.95,
        most_clipped=0.15,
        rail_seconds=0.15,
        amplitude_mv=(0.004, 5.0),
    ),
    filters=Filters(rate=80.0, waveform=(0.8, 22.0), events=(5.0, 18.0), noise=(22.0, 35.0)),
    beats=Beats(
        are_spikes=True,
        slope_seconds=0.1,
        snap_seconds=0.07,
        energy_share=0.11,
        span=(0.35, 0.65),
        longest_interval=0.7,
    ),
    # Movement gathers the power at the lowest frequencies, and muscle spreads it.
    entropy_quality={0.2: 0.0, 0.8: 1.0, 0.9: 1.0, 1.0: 0.0},
    # Complexes on a quiet baseline give a high kurtosis; noise has 3, and a lone spike hundreds.
    kurtosis_quality={1: 0, 3: 0.4, 12: 1, 70: 1, 250: 0},
    network="ecg",
    follows_species=True,
)
