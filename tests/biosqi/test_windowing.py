import numpy as np
import pytest

from biosqi import Recording, SignalType
from biosqi.profiles import PROFILES, SignalProfile, get_profile
from biosqi.windowing import iter_windows, seconds_to_samples, window_bounds


def test_profiles():
    table = {
        "ecg": ((0.5, 40), (0.05, 0.5), (30, 220), True),
        "ppg": ((0.4, 12), (0.05, 0.4), (30, 220), True),
        "eeg": ((0.5, 45), (0.05, 0.5), None, True),
        "resp": ((0.05, 2), (0.01, 0.05), (3, 60), True, 30, 15),
        "generic": ((0.1, 40), (0.01, 0.1), None, True, 10, 5),
    }
    assert {kind: SignalProfile(SignalType(kind), *row) for kind, row in table.items()} == {
        kind: PROFILES[kind] for kind in table
    }
    assert get_profile("PPG") is get_profile(SignalType.PPG)
    with pytest.raises(ValueError, match="ecg, ppg"):
        get_profile("ekg2")


def test_seconds_round_half_up():
    assert [seconds_to_samples(seconds, 1) for seconds in (0.5, 1.49, 2.5)] == [1, 1, 3]


@pytest.mark.parametrize(
    ("seconds", "rate"), [(0, 1), (-1, 1), (np.nan, 1), (np.inf, 1), (0.4, 1), (1, 0)]
)
def test_impossible_durations_raise(seconds, rate):
    with pytest.raises(ValueError, match="hop" if rate else "sample_rate"):
        seconds_to_samples(seconds, rate, name="hop")


@pytest.mark.parametrize(
    ("n", "window", "step", "expected"),
    [
        (20, 10, 5, ((0, 10), (5, 15), (10, 20))),
        (17, 10, 5, ((0, 10), (5, 15), (10, 17))),
        (4, 10, 5, ((0, 4),)),
        (0, 10, 5, ()),
        (14, 3, 10, ((0, 3), (10, 13))),
        (12, 3, 10, ((0, 3), (10, 12))),
    ],
)
def test_window_bounds(n, window, step, expected):
    assert window_bounds(n, 1, window, step) == expected
    assert window_bounds(n, 1, window, step, include_partial=False) == tuple(
        w for w in expected if w[1] - w[0] == window
    )


def test_a_negative_length_raises():
    with pytest.raises(ValueError, match="n_samples"):
        window_bounds(-1, 1, 1, 1)


def test_windows_are_views():
    recording = Recording(np.arange(34.0), 2)
    last = list(iter_windows(recording, 10, 5))[-1]
    assert (last.index, last.start, last.stop, last.start_seconds, last.stop_seconds) == (
        2,
        20,
        34,
        10,
        17,
    )
    assert np.shares_memory(last.data, recording.data)
