"""What to expect of each type of signal."""

from dataclasses import dataclass

from biocore import SignalType

Band = tuple[float, float]


@dataclass(frozen=True)
class SignalProfile:
    """Bands in Hz, the expected rate per minute, whether polarity is arbitrary, and the default windows."""

    signal_type: SignalType
    physiological_band: Band
    baseline_band: Band
    expected_rate_bpm: Band | None
    invertible: bool
    window_seconds: float = 10.0
    step_seconds: float = 5.0


PROFILES = {
    profile.signal_type: profile
    for profile in (
        SignalProfile(SignalType.ECG, (0.5, 40.0), (0.05, 0.5), (30.0, 220.0), True),
        SignalProfile(SignalType.PPG, (0.4, 12.0), (0.05, 0.4), (30.0, 220.0), True),
        SignalProfile(SignalType.EEG, (0.5, 45.0), (0.05, 0.5), None, True),
        SignalProfile(SignalType.RESP, (0.05, 2.0), (0.01, 0.05), (3.0, 60.0), True, 30.0, 15.0),
        SignalProfile(SignalType.GENERIC, (0.1, 40.0), (0.01, 0.1), None, True),
    )
}


@dataclass(frozen=True)
class Limits:
    """Beyond these, a window cannot be judged or is faulty whatever a model says."""

    least_seconds: float
    least_rate: float  # Hz
    hold_seconds: float  # a constant stretch this long, begun or ended abruptly, is a dropout
    flat_seconds: float  # and one this long is a flat line however it begins
    most_clipped: float  # share of the samples
    amplitude_mv: Band | None = None  # of a typical second's RMS after filtering


MOST_LOST = 0.15  # share of a window that may be flat or missing
LIMITS = {
    SignalType.ECG: Limits(3.0, 50.0, 0.15, 0.95, 0.15, (0.004, 5.0)),
    SignalType.PPG: Limits(3.0, 10.0, 0.2, 0.9, 0.25),
    SignalType.EEG: Limits(1.0, 50.0, 0.1, 0.5, 0.1, (0.0002, 1.0)),
    SignalType.RESP: Limits(10.0, 1.0, 1.5, 14.0, 0.75),  # breaths can be counted between two rails
    SignalType.GENERIC: Limits(1.0, 4.0, 0.2, 0.95, 0.25),
}


def get_profile(signal_type: SignalType | str) -> SignalProfile:
    """Return the profile of a type, given as the enum or its name in any letter case."""
    return PROFILES[SignalType(signal_type)]
