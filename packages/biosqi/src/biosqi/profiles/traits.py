"""The form that each signal type's file fills in. Times are in seconds and frequencies in Hz."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from biocore import SignalType
from biocore.units import millivolts_per

type Band = tuple[float, float]
type Curve = dict[float, float]  # from values, in rising order, to qualities; straight in between


def scale_band(band: Band, factor: float) -> Band:
    """Multiply both edges of `band` by `factor`."""
    low, high = band
    return factor * low, factor * high


class PossibleValues(NamedTuple):
    """The values that a channel can truly take, in its own unit, and what leaving them means."""

    low: float
    high: float
    cause_below: str = "implausible_amplitude"
    cause_above: str = "implausible_amplitude"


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

    def at_pace(self, pace: float) -> Limits:
        """Return the limits for a signal that runs `pace` times faster."""
        return replace(
            self,
            least_seconds=self.least_seconds / pace,
            least_rate=self.least_rate * pace,
            hold_seconds=self.hold_seconds / pace,
            flat_seconds=self.flat_seconds / pace,
            rail_seconds=self.rail_seconds / pace,
        )


@dataclass(frozen=True, kw_only=True)
class Filters:
    """The filtered copies in which a window is studied, whatever the file's own rate.

    Attributes:
        rate: The copies' sample rate.
        waveform: The band that ordinary filtering keeps.
        events: The band in which beats or spindles stand out.
        noise: A band in which noise does.
        frame_seconds: The grain of the mask.
        cycle_seconds: Long enough to hold a beat, breath or wave at the slowest usual rate.
        reaches_nyquist: Whether the spectrum is also studied up to half of the file's own rate.
    """

    rate: float
    waveform: Band
    events: Band
    noise: Band
    frame_seconds: float = 0.25
    cycle_seconds: float = 2.0
    reaches_nyquist: bool = False

    def at_pace(self, pace: float) -> Filters:
        """Return the filters for a signal that runs `pace` times faster."""
        return replace(
            self,
            rate=self.rate * pace,
            waveform=scale_band(self.waveform, pace),
            events=scale_band(self.events, pace),
            noise=scale_band(self.noise, pace),
            frame_seconds=self.frame_seconds / pace,
            cycle_seconds=self.cycle_seconds / pace,
        )


@dataclass(frozen=True, kw_only=True)
class Beats:
    """How to find and compare a type's beats or breaths.

    Attributes:
        are_spikes: True for brief complexes on a quiet baseline, False for waves that rise fast.
        are_heartbeats: False for breaths.
        slope_seconds: How long the steep part of one lasts.
        snap_seconds: How far its peak can be from its steepest part.
        energy_share: The least squared slope of one, against that of its neighbours.
        span: How far one reaches before and after its peak, in usual intervals.
        longest_interval: Beyond this, a longer interval makes it no wider.
    """

    are_spikes: bool
    are_heartbeats: bool = True
    slope_seconds: float
    snap_seconds: float
    energy_share: float
    span: Band
    longest_interval: float

    def at_pace(self, pace: float) -> Beats:
        """Return the settings for beats that come `pace` times faster."""
        return replace(
            self,
            slope_seconds=self.slope_seconds / pace,
            snap_seconds=self.snap_seconds / pace,
            longest_interval=self.longest_interval / pace,
        )


@dataclass(frozen=True, kw_only=True)
class Traits:
    """All that differs from one signal type to another, as it is in humans.

    The first six attributes make its `SignalProfile`.

    Attributes:
        network: Whose network judges the waveform; `None` to check for technical faults only.
        follows_species: Whether it runs faster in smaller animals.
        entropy_quality: The quality that goes with each spectral entropy.
        kurtosis_quality: The quality that goes with each kurtosis.
        unit_size: Given a unit, its size in the type's standard one, or `None` if it is unknown.
        usual_size: A usual RMS in that unit, if the size tells good from bad.
        has_absolute_level: Whether the level in that unit does.
        possible_values: Given a channel's name and unit, what it can truly take, if that is known.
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
    entropy_quality: Curve = field(default_factory=lambda: {0.0: 1.0, 0.85: 0.8, 1.0: 0.0})
    # A sine has 1.5 and a slow clean ECG up to 60. Two rails have 1, and a lone spike hundreds.
    kurtosis_quality: Curve = field(default_factory=lambda: {1: 0, 1.3: 1, 70: 1, 250: 0})
    unit_size: Callable[[str], float | None] = millivolts_per
    usual_size: float | None = None
    has_absolute_level: bool = False
    possible_values: Callable[[str, str], PossibleValues | None] = lambda name, unit: None
