import multiprocessing
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from biosqi import FusionModel, Recording, SignalType, analyze, load_default_model, open_recordings
from biosqi.analysis import analyze_each
from biosqi.profiles import get_profile

ACCEPT_ALL = FusionModel("lenient", ["spectral_entropy"], [0], 20)


def causes(result, channel=0):
    return [window.channels[channel].cause for window in result.windows]


def test_the_result_describes_its_windows(holter):
    result = analyze(holter)
    assert (result.source, result.signal_type, result.channel_names, result.n_samples) == (
        "holter",
        "ecg",
        ("I", "II"),
        30000,
    )
    assert (result.window_seconds, result.step_seconds, result.threshold, result.model_name) == (
        10,
        5,
        0.5,
        load_default_model("ecg").name,
    )
    assert result.scores.tolist() == [window.calibrated_score for window in result.windows]
    assert result.mask.tolist() == [window.usable for window in result.windows]
    window = result.windows[5]
    assert (window.index, window.start, window.stop, window.start_seconds, window.stop_seconds) == (
        5,
        6250,
        8750,
        25,
        35,
    )
    assert [(c.channel, c.usable, c.cause) for c in window.channels] == [
        ("I", False, "muscle_noise"),
        ("II", True, None),
    ]
    assert window.artifacts == {
        name: max(c.artifacts[name] for c in window.channels)
        for name in window.channels[0].artifacts
    }


@pytest.mark.parametrize(
    ("aggregate", "combine"), [("median", np.median), ("worst", np.min), ("best", np.max)]
)
def test_aggregates(holter, aggregate, combine):
    window = analyze(holter, aggregate=aggregate).windows[5]
    assert window.score == pytest.approx(combine([channel.score for channel in window.channels]))
    assert window.calibrated_score == pytest.approx(
        combine([channel.calibrated_score for channel in window.channels])
    )


def test_a_channel_hidden_by_the_median_is_named_once(holter):
    three = Recording(holter.data[[0, 1, 1], :15000], 250, ["bad", "b", "c"], "ecg")
    (warning,) = analyze(three).warnings
    assert "channel bad" in warning


def test_options(clean):
    assert analyze(clean(), window_seconds=4).step_seconds == 2
    assert analyze(
        clean(), profile=replace(get_profile("ecg"), window_seconds=20, step_seconds=20)
    ).scores.shape == (3,)
    assert [
        len(analyze(clean(seconds=17), include_partial=keep).windows) for keep in (True, False)
    ] == [3, 2]
    assert analyze(clean("eeg")).warnings == ()


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"threshold": 1.1}, "threshold"),
        ({"threshold": np.nan}, "threshold"),
        ({"aggregate": "mean"}, "median"),
        ({"model": FusionModel("m", ["x"], [1], 0)}, "no indicator"),
    ],
)
def test_bad_options_raise(clean, options, cause):
    with pytest.raises(ValueError, match=cause):
        analyze(clean(), **options)


def test_an_empty_recording_has_no_windows_and_a_warning():
    result = analyze(Recording(np.empty((2, 0)), 100))
    assert (len(result.windows), result.warnings, result.sample_mask().shape) == (
        0,
        ("the recording is empty",),
        (2, 0),
    )
    assert result.segments().empty
    assert result.to_frame().empty


@pytest.mark.parametrize("kind", [kind for kind in SignalType if kind is not SignalType.AUX])
@pytest.mark.parametrize(
    ("values", "cause"),
    [
        (np.full(3000, 5.0), "flat_line"),
        (np.full(3000, np.nan), "missing_data"),
        (np.resize([np.inf, -np.inf, 1, 2], 3000), "missing_data"),
        (np.resize([-1.0, -1, -1, 1, 1, 1], 3000), "clipping"),
        ([1.0], "too_short"),
        (np.arange(50.0), "too_short"),
    ],
    ids=range(6),
)
def test_hopeless_signals_score_zero_under_any_model(kind, values, cause):
    result = analyze(Recording(values, 100, signal_type=kind), model=ACCEPT_ALL)
    assert set(result.scores) == {0}
    assert set(causes(result)) == {cause}


@given(
    st.lists(st.floats(), min_size=1, max_size=30),
    st.sampled_from([1, 2, 9, 200, 1001, 2600]),
    st.sampled_from([0.5, 4, 25, 100, 333.3]),
    st.sampled_from(SignalType),
)
def test_no_signal_raises_and_scores_are_finite(pattern, n, rate, kind):
    result = analyze(Recording(np.resize(pattern, n), rate, signal_type=kind, units=["mV"]))
    assert ((result.scores >= 0) & (result.scores <= 1)).all()
    assert np.isfinite([window.score for window in result.windows[:2]]).all()
    assert result.sample_mask().shape == (1, n)


def test_the_recording_is_not_changed(clean):
    recording = clean(seconds=10)
    recording.data[0, 7] = np.inf
    before = recording.data.copy()
    analyze(recording)
    np.testing.assert_equal(recording.data, before)


def test_blocks_from_a_file_equal_the_whole_for_any_number_of_jobs(
    holter, write_wfdb, tmp_path, monkeypatch
):
    (lazy,) = open_recordings(write_wfdb(tmp_path / "r", holter.data, 250, holter.channel_names))
    whole = analyze(lazy.load(), n_jobs=1)
    monkeypatch.setattr("biosqi.analysis.blocks.VALUES_PER_BLOCK", 7001)
    monkeypatch.setattr("biosqi.analysis.scorer._SAMPLES_PER_BATCH", 5000)
    assert analyze(lazy, n_jobs=3) == whole


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_threads_and_forked_workers_get_the_same_result(clean):
    recording = clean(seconds=900)
    expected = analyze(recording)
    with ThreadPoolExecutor(4) as threads:
        assert list(threads.map(analyze, [recording] * 4)) == [expected] * 4
    with multiprocessing.get_context("fork").Pool(2) as workers:
        assert workers.map_async(analyze, [recording] * 2).get(120) == [expected] * 2


@pytest.mark.parametrize("options", [{}, {"include_partial": False}])
def test_recordings_scored_side_by_side_equal_those_scored_alone(holter, bedside, clean, options):
    cuts = [replace(holter, data=holter.data[:, at : at + 4000]) for at in range(0, 24000, 4000)]
    recordings = [*cuts[:3], bedside, clean("eeg"), *cuts[3:], replace(holter, data=[[], []])]
    alone = [analyze(recording, **options) for recording in recordings]
    assert analyze_each(recordings, **options) == alone


def test_any_source_gives_the_result_of_the_recording(holter, tmp_path):
    names = list(holter.channel_names)
    np.savez(tmp_path / "a.npz", data=holter.data, fs=250, channel_names=names, unit="mV")
    expected = analyze(holter)
    for result in (
        analyze(tmp_path / "a.npz"),
        analyze(holter.data.T, sample_rate=250, channel_names=names, unit="mV"),
        analyze(pd.DataFrame(holter.data.T, columns=names), sample_rate=250, unit="mV"),
    ):
        assert result.groups == expected.groups
