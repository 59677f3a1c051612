import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from biocore import InputError, Recording
from biocore.viewer.display_filter import DisplayFilter
from biocore.viewer.envelope import Envelope
from biocore.viewer.viewport import Viewport, column_shares

RATE = 100
NOISE = np.random.default_rng(0).normal(size=(2, 700_003))
NOISE[0, 1000:90_000] = np.nan
ENVELOPE = Envelope(Recording(NOISE, RATE), DisplayFilter())


@given(st.floats(0, 7000), st.floats(-2, 4), st.integers(1, 2000))
def test_every_sample_in_view_lies_within_its_column(start, log_span, width):
    viewport = Viewport(start, start + 10**log_span, width)
    times, low, high, _ = ENVELOPE.extremes(viewport)
    high = low if high is None else high
    in_view = np.arange(int(start * RATE), min(int(viewport.stop * RATE) + 1, NOISE.shape[1]))
    columns = np.searchsorted(np.rint(times * RATE), in_view, side="right") - 1
    samples = NOISE[:, in_view]
    is_inside = (low[:, columns] <= samples) & (samples <= high[:, columns])
    assert (is_inside | np.isnan(samples)).all()
    assert np.isin(high[1], NOISE[1]).all()


def test_a_wide_view_arrives_in_instalments():
    envelope = Envelope(Recording(NOISE, RATE), DisplayFilter())
    whole = Viewport(0, 7001, 50)
    first = envelope.extremes(whole, deadline=0)
    assert not first.is_complete
    assert np.isnan(first.high[1, -1])
    second = envelope.extremes(whole, deadline=0)
    assert second.is_complete
    assert second.high[1].max() == NOISE[1].max()


def test_a_filtered_stretch_matches_the_whole_and_keeps_gaps_and_levels():
    data = NOISE[:, :100_000] + 50
    recording = Recording(data, RATE, ["II", "SpO2"])
    display_filter = DisplayFilter(highpass=0.5, lowpass=15, notch=60)
    whole = display_filter.read(recording, 0, 100_000)
    stretch = display_filter.read(recording, 89_000, 95_000)
    assert np.isnan(stretch[0, :1000]).all()
    np.testing.assert_allclose(stretch[0, 1500:], whole[0, 90_500:95_000], atol=0.01)
    assert abs(np.nanmean(stretch[0])) < 0.1
    np.testing.assert_array_equal(stretch[1], data[1, 89_000:95_000])


@pytest.mark.parametrize("width", [1, 7, 390, 4000])
def test_the_shares_of_columns_add_up_to_the_total(width):
    spans = np.sort(np.random.default_rng(1).uniform(0, 1000, 5000)).reshape(-1, 2)
    shares = column_shares({"noise": spans}, Viewport(0, 1000, width).edges())["noise"]
    assert 1000 * shares.mean() == pytest.approx(np.diff(spans).sum())


@pytest.mark.parametrize("view", [(5, 5, 10), (-1, 5, 10), (0, np.inf, 10), (0, 5, 10**9)])
def test_a_view_that_no_screen_has_is_refused(view):
    with pytest.raises(InputError, match="a view"):
        Viewport(*view)
