import tracemalloc

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from biocore import InputError
from biosqi import QualityStream, analyze


@given(
    st.lists(st.integers(0, 30000), max_size=12), st.sampled_from([(None, None), (4, 7), (7, 1.3)])
)
def test_a_stream_equals_the_offline_result_for_any_chunking(holter, cuts, grid):
    options = {"window_seconds": grid[0], "step_seconds": grid[1]}
    stream, offline = (
        QualityStream(250, "ecg", holter.channel_names, holter.units, **options),
        analyze(holter, **options),
    )
    live, seen = [], 0
    for chunk in np.split(holter.data, sorted(cuts), axis=1):
        windows = stream.push(chunk)
        # Each comes as soon as it can.
        assert all(seen < stop <= seen + chunk.shape[1] for stop in windows.bounds[:, 2])
        live, seen = [*live, windows], seen + chunk.shape[1]
    assert [window for part in [*live, stream.finish()] for window in part] == list(offline.windows)


def test_a_stream_keeps_constant_memory(clean):
    stream, chunk = QualityStream(250, "ecg"), clean(seconds=3).data
    tracemalloc.start()
    held = []
    for _ in range(3):
        for _ in range(200):
            stream.push(chunk)
        held.append(tracemalloc.get_traced_memory()[0])
    tracemalloc.stop()
    assert held[2] - held[1] < 20 * chunk.nbytes


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"window_seconds": 12, "step_seconds": 12, "threshold": 0.8},
        {"window_seconds": 11, "step_seconds": 17},
        {"include_partial": False, "purpose": "rate"},
    ],
)
@settings(max_examples=5)
@given(cuts=st.lists(st.integers(0, 97 * 125), min_size=3, max_size=30))
def test_the_mask_follows_a_fixed_delay_behind_and_equals_the_whole(bedside, options, cuts):
    stream = QualityStream(125, channel_names=bedside.channel_names, **options)
    windows = []
    masks = []
    seen = 0
    for chunk in np.split(bedside.data, sorted(cuts), axis=1):
        windows += stream.push(chunk)
        masks.append(stream.take_mask())
        seen += chunk.shape[1]
        assert np.hstack(masks).shape[1] == max(0, seen - round(stream.delay_seconds * 125))
    windows += stream.finish()
    whole = analyze(bedside, **options)
    np.testing.assert_equal(np.hstack([*masks, stream.take_mask()]), whole.sample_mask())
    assert windows == list(whole.windows)


@pytest.mark.parametrize("n_samples", [0, 1, 300])
@pytest.mark.parametrize("include_partial", [True, False])
def test_a_stream_shorter_than_a_window_has_an_unusable_mask(clean, n_samples, include_partial):
    stream = QualityStream(250, "ecg", include_partial=include_partial)
    stream.push(clean().data[0, :n_samples])
    stream.finish()
    assert stream.take_mask().tolist() == [[False] * n_samples]


def test_chunks_may_be_frames_or_masked_arrays(holter):
    stream = QualityStream(250, channel_names=["I", "II"])
    stream.push(pd.DataFrame(holter.data[:, :2000].T))
    stream.push(np.ma.masked_all((2, 500)))
    stream.finish()
    mask = stream.take_mask()
    assert mask[:, :1500].all()
    assert not mask[:, 2000:].any()
    with pytest.raises(InputError, match="finished"):
        stream.push(holter.data)
