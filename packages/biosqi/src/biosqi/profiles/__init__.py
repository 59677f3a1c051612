"""What to expect of each type of signal. Each type has one file here, which fills in `Traits`."""

from dataclasses import dataclass
from functools import cached_property

from biocore import SignalType
from biocore.errors import InputError
from biosqi.profiles import abp, auxiliary, ecg, eda, eeg, emg, eog, generic, ppg, resp
from biosqi.profiles.traits import Band, Beats, Filters, Limits, Traits, scale_band

# `auxiliary`, because Windows allows no file named aux.
_TYPE_FILES = (ecg, ppg, eeg, resp, abp, eda, emg, eog, auxiliary, generic)
_TRAITS: dict[SignalType, Traits] = {file.TRAITS.signal_type: file.TRAITS for file in _TYPE_FILES}

#: How many times faster than a human's each species' heart and breathing are taken to run.
SPECIES = {"human": 1.0, "dog": 1.5, "rabbit": 3.0, "rat": 4.0, "mouse": 6.0}


@dataclass(frozen=True)
class SignalProfile:
    """The bands, rates and windows with which a type of signal is judged.

    Attributes:
        signal_type: The type, which also decides the limits, filters and models.
        physiological_band: Where the signal's power lies, Hz.
        baseline_band: Where the baseline's wander lies, Hz.
        expected_rate_bpm: The least and most beats or breaths a minute, if it has any.
        invertible: Whether its polarity is arbitrary.
        window_seconds: The default length of a window.
        step_seconds: The default time from one window to the next.
        pace: How many times faster than a human's it runs; see `SPECIES`.

    >>> get_profile("resp").window_seconds
    30.0
    """

    signal_type: SignalType
    physiological_band: Band
    baseline_band: Band
    expected_rate_bpm: Band | None
    invertible: bool
    window_seconds: float = 10.0
    step_seconds: float = 5.0
    pace: float = 1.0

    @cached_property
    def traits(self) -> Traits:
        """All else that is known of the type, at a human's pace."""
        return _TRAITS[SignalType(self.signal_type)]

    @cached_property
    def limits(self) -> Limits:
        """The type's limits, at this profile's pace."""
        return self.traits.limits.at_pace(self.pace)

    @cached_property
    def filters(self) -> Filters:
        """The type's filters, at this profile's pace."""
        return self.traits.filters.at_pace(self.pace)

    @cached_property
    def beats(self) -> Beats | None:
        """How to find the type's beats or breaths at this profile's pace, if it has any."""
        return self.traits.beats and self.traits.beats.at_pace(self.pace)


def _make_profile(traits: Traits, pace: float) -> SignalProfile:
    return SignalProfile(
        traits.signal_type,
        scale_band(traits.physiological_band, pace),
        scale_band(traits.baseline_band, pace),
        traits.expected_rate_bpm and scale_band(traits.expected_rate_bpm, pace),
        invertible=True,
        window_seconds=traits.window_seconds,
        step_seconds=traits.step_seconds,
        pace=pace,
    )


PROFILES = {kind: _make_profile(traits, pace=1.0) for kind, traits in _TRAITS.items()}


def get_profile(signal_type: SignalType | str, species: str = "human") -> SignalProfile:
    """Return the profile of a signal type.

    Args:
        signal_type: The enum, or its name in any letter case.
        species: One of `SPECIES`. It scales the bands and rates of ECG, PPG, ABP and respiration.

    >>> get_profile("ECG").expected_rate_bpm
    (30.0, 220.0)
    >>> get_profile("ECG", species="mouse").expected_rate_bpm
    (180.0, 1320.0)
    """
    profile = PROFILES[SignalType(signal_type)]
    pace = SPECIES.get(str(species).strip().lower())
    if pace is None:
        raise InputError(f"species must be one of {', '.join(SPECIES)}; got {species!r}")
    if pace == 1 or not profile.traits.follows_species:
        return profile
    return _make_profile(profile.traits, pace)
