"""The form that each signal type's file fills in. Times are in seconds and frequencies in Hz."""

from collections.abc import Callable
from dataclasses import dataclass

from biocore import SignalType

type Band = tuple[float, float]


@dataclass(frozen=True, kw_only=True)
class Limits:
    """Beyond these, a window cannot be judged or is faulty, whatever a model says.

    Attributes:
        least_seconds: The shortest window that can be judged.
        least_rate: The lowest sample rate that can.
        hold_seconds: A constant stretch this long, begun or ended abruptly, is a dropout.
        flat_seconds: One this long is a flat line, however it begins.
        most_clipped: The share of a window's samples that may lie on a rail.
        rail_seconds: A stay on a rail this long is masked. The model judges shorter touches.
        rests_on_one_rail: Whether lying on one extreme is normal, as on a capnogram's baseline.
        amplitude_mv: The plausible RMS of a typical second, after filtering.
    """

    least_seconds: float
    least_rate: float
    hold_seconds: float
    flat_seconds: float
    most_clipped: float
    rail_seconds: float = 0.0
    rests_on_one_rail: bool = False
    amplitude_mv: Band | None = None


@dataclass(frozen=True, kw_only=True)
class Filters:
    """The filtered copies in which a window is studied, whatever the file's own rate.

    Attributes:
        rate: The copies' sample rate.
        waveform: The band that ordinary filtering keeps.
        events: The band in which beats, breaths or slow waves stand out.
        noise: A band in which noise does.
        frame_seconds: The grain of the mask.
    """

    rate: float
    waveform: Band
    events: Band
    noise: Band
    frame_seconds: float = 0.25


@dataclass(frozen=True, kw_only=True)
class Beats:
    """How to find and compare a type's beats or breaths.

    Attributes:
        are_spikes: True for brief complexes on a quiet baseline, False for waves that rise fast.
        slope_seconds: How long the steep part of one lasts.
        snap_seconds: How far its peak can be from its steepest part.
        part_seconds: Long enough to hold one at the slowest usual rate.
        energy_share: The least squared slope of one, against that of its neighbours.
        span: How far one reaches before and after its peak, in usual intervals.
        longest_interval: Beyond this, a longer interval makes it no wider.
    """

    are_spikes: bool
    slope_seconds: float
    snap_seconds: float
    part_seconds: float
    energy_share: float
    span: Band
    longest_interval: float


@dataclass(frozen=True, kw_only=True)
class Traits:
    """All that differs from one signal type to another, as it is in humans.

    The first six attributes make its `SignalProfile`.

    Attributes:
        network: Whose network judges the waveform; `None` to check for technical faults only.
        follows_species: Whether it runs faster in smaller animals.
        possible_values: Given a channel's name and unit, the range outside which it cannot lie.
    """

    signal_type: SignalType
    physiological_band: Band
    baseline_band: Band
    expected_rate_bpm: Band | None = None
    window_seconds: float = 10.0
    step_seconds: float = 5.0
    limits: Limits
    filters: Filters
    beats: Beats | None = None
    network: str | None = None
    follows_species: bool = False
    possible_values: Callable[[str, str], Band | None] = lambda name, unit: None
