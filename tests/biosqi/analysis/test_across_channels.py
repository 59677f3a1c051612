import numpy as np
import pytest
from scipy.signal import butter, sosfiltfilt

from biosqi import Recording, analyze, load_results, save_results

RATE = 128


@pytest.fixture(scope="module")
def cap(clean):
    """A minute of twelve electrodes in a row, each of which hears the sources near it."""
    sources = np.vstack([clean("eeg", 60, RATE, seed=seed).data for seed in range(12)])
    distance = np.subtract.outer(np.arange(12), np.arange(12))
    mixing = np.exp(-np.abs(distance) / 2)
    return mixing @ sources / np.linalg.norm(mixing, axis=1, keepdims=True)


def score(data):
    return analyze(Recording(data, RATE, signal_type="eeg"))


def with_fault(cap, reason):
    noise = np.random.default_rng(0).normal(size=cap.shape[1]) * cap[4].std()
    data = cap.copy()
    data[4] = {
        "flat": 0.003 * noise,
        "noisy": cap[4] + 2 * sosfiltfilt(butter(2, 15, "high", fs=RATE, output="sos"), noise),
        "bridged": cap[5] + 0.02 * noise,
        "uncorrelated": cap[4, ::-1],
        "amplitude": 10 * cap[4],
    }[reason]
    return data


def test_a_sound_cap_has_no_bad_channel(cap):
    assert score(cap).bad_channels == {}


def test_channels_that_are_all_independent_are_not_named(clean):
    depth_electrodes = np.vstack([clean("eeg", 30, RATE, seed=seed).data for seed in range(8)])
    assert score(depth_electrodes).bad_channels == {}


@pytest.mark.parametrize("reason", ["flat", "noisy", "bridged", "uncorrelated", "amplitude"])
def test_a_bad_electrode_is_named_and_masked(cap, reason):
    result = score(with_fault(cap, reason))
    named = ["ch4", "ch5"] if reason == "bridged" else ["ch4"]
    assert result.bad_channels == dict.fromkeys(named, reason)
    assert not result.sample_mask()[4].any()


@pytest.mark.parametrize("repeats", [1, 10])
def test_it_is_masked_only_where_it_is_bad(cap, repeats, tmp_path):
    data = np.tile(with_fault(cap, "uncorrelated"), repeats)
    data[:, : 15 * RATE] = cap[:, : 15 * RATE]
    result = score(data)
    assert result.sample_mask()[4, : 10 * RATE].mean() > 0.9
    assert not result.sample_mask()[4, 15 * RATE :].any()
    save_results(result, tmp_path / "r.json")
    assert load_results(tmp_path / "r.json")[0].bad_channels == {"ch4": "uncorrelated"}


def test_a_fault_for_less_than_half_of_the_time_names_no_channel(cap):
    data = cap.copy()
    data[:, : 20 * RATE] = with_fault(cap, "amplitude")[:, : 20 * RATE]
    assert score(data).bad_channels == {}


def test_missing_and_extreme_samples_condemn_no_other_channel(cap):
    data = cap.copy()
    data[0] = np.nan
    data[1, 1000] = 1e300
    assert score(data).bad_channels == {"ch0": "flat"}


def test_among_few_channels_only_flat_and_noisy_are_named(clean):
    noise = np.random.default_rng(0).normal(size=15000)
    data = [clean().data[0], clean().data[0], noise, 1e-4 * noise]
    result = analyze(data, sample_rate=250, signal_type="ecg", unit="mV")
    assert result.bad_channels == {"ch2": "noisy", "ch3": "flat"}
