"""Respiration: belts, impedance, airflow and capnograms."""

from biocore import SignalType
from biosqi.profiles.traits import Beats, Filters, Limits, Traits

TRAITS = Traits(
    signal_type=SignalType.RESP,
    physiological_band=(0.05, 2.0),
    baseline_band=(0.01, 0.05),
    expected_rate_bpm=(3.0, 60.0),
    window_seconds=30.0,
    step_seconds=15.0,
    limits=Limits(
        least_seconds=10.0,
        least_rate=1.0,
        hold_seconds=1.5,
        flat_seconds=14.0,
        most_clipped=0.75,  # breaths can be counted between two rails
        rail_seconds=5.0,
        rests_on_one_rail=True,
    ),
    filters=Filters(
        rate=10.0,
        waveform=(0.06, 1.0),
        events=(0.45, 1.2),
        noise=(1.2, 3.0),
        frame_seconds=0.5,
        cycle_seconds=8.0,
    ),
    beats=Beats(
        are_spikes=False,
        are_heartbeats=False,
        slope_seconds=0.5,
        snap_seconds=0.5,
        energy_share=0.12,
        span=(0.5, 0.8),
        longest_interval=8.0,
    ),
    kurtosis_quality={0.9: 0, 1.1: 1, 3: 0.9, 10: 0.4, 100: 0},
    network="resp",
    follows_species=True,
)
