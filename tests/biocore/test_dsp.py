import numpy as np
import pytest
from scipy import signal

from biocore.dsp import bandpass, bridge_gaps, find_peaks, highpass, resample
from biocore.intervals import covered, merge_spans, runs


def test_bandpass_equals_scipy():
    x = np.random.default_rng(0).normal(size=(2, 2000))
    expected = signal.sosfiltfilt(signal.butter(4, (0.5, 40), "band", fs=250, output="sos"), x)
    np.testing.assert_allclose(bandpass(x, 250, 0.5, 40), expected, atol=1e-9)


def test_highpass_equals_scipy_away_from_the_ends():
    x = np.random.default_rng(0).normal(size=(3, 5000)) + 50
    expected = signal.sosfiltfilt(signal.butter(2, 0.67, "high", fs=125, output="sos"), x)
    np.testing.assert_allclose(
        highpass(x, 125, 0.67)[:, 1000:-1000], expected[:, 1000:-1000], atol=1e-6
    )


@pytest.mark.parametrize(("rate", "target"), [(360, 125), (100, 125), (249.89, 100), (4000, 125)])
def test_resampling_keeps_a_tone_on_time(rate, target):
    def tone(at):
        return 1e4 + np.sin(2 * np.pi * 7 * np.arange(np.ceil(4 * at)) / at)

    edge = target // 2
    np.testing.assert_allclose(
        resample(tone(rate), rate, target)[edge : 7 * edge],
        tone(target)[edge : 7 * edge],
        atol=5e-3,
    )


def test_resampling_does_not_alias():
    assert (
        np.abs(resample(np.sin(2 * np.pi * 90 * np.arange(2000) / 500), 500, 100)[50:-50]).max()
        < 0.01
    )


def test_gaps_become_straight_lines():
    bridged = bridge_gaps(np.array([[np.nan, 1, np.inf, np.nan, 4], [np.nan] * 5]))
    assert bridged.tolist() == [[1, 1, 2, 3, 4], [0] * 5]


def test_the_higher_of_two_close_peaks_stays():
    peaks = find_peaks(np.array([[0, 2, 0, 3, 0, 0, 0, 0.5, 0, 2, 0]], float), np.ones((1, 1)), 3)[
        0
    ]
    assert peaks[peaks >= 0].tolist() == [3, 9]


def test_spans():
    assert runs(np.array([1, 1, 0, 0, 1], bool)).tolist() == [[0, 2], [4, 5]]
    assert merge_spans(np.array([[5, 9], [0, 2], [2, 3], [6, 7]])).tolist() == [[0, 3], [5, 9]]
    assert covered(np.arange(5), np.array([[1, 3]])).tolist() == [False, True, True, False, False]
