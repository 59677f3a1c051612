import decimal

import numpy as np
import pandas as pd
import pytest

from biocore import InputError, read_recording

pytestmark = pytest.mark.usefixtures("here")
DATA = np.random.default_rng(0).integers(-900, 900, (2, 1000)) / 1000


TIMES = pd.date_range("2024-05-01 08:00", periods=1000, freq="2ms")


@pytest.mark.parametrize(
    "times",
    [
        TIMES.as_unit("ms"),
        TIMES.tz_localize("+02:00"),
        TIMES.astype(str),
        TIMES.time,
        TIMES - TIMES[0],
    ],
    ids=["dates", "zoned", "text", "times of day", "durations"],
)
def test_any_kind_of_parquet_time_gives_the_rate(times):
    pd.DataFrame({"time": times, "ecg": DATA[0]}).to_parquet("a.parquet")
    recording = read_recording("a.parquet")
    assert (recording.sample_rate, recording.channel_names, recording.n_samples) == (
        500,
        ("ecg",),
        1000,
    )


@pytest.mark.parametrize("convert", [str, lambda value: decimal.Decimal(str(value))])
def test_numbers_stored_as_text_or_decimals_are_channels(convert):
    pd.DataFrame({"I": DATA[0], "II": map(convert, DATA[1]), "note": "rest"}).to_parquet(
        "a.parquet"
    )
    np.testing.assert_allclose(read_recording("a.parquet", sample_rate=100).data, DATA)


def test_a_word_among_numbers_is_refused():
    pd.DataFrame({"II": [*map(str, DATA[1]), "off"]}).to_parquet("a.parquet")
    with pytest.raises(InputError, match="'II': 'off' is not a number"):
        read_recording("a.parquet", sample_rate=100)


@pytest.mark.parametrize(
    "index",
    [
        pd.RangeIndex(0, 2000, 2, name="time_ms"),
        TIMES,
        TIMES - TIMES[0],
        pd.Index(np.arange(1000) / 500),
    ],
    ids=["range", "dates", "durations", "seconds"],
)
def test_the_index_may_be_the_time(index, monkeypatch):
    monkeypatch.setattr("biocore.io.parquet._ROWS_PER_CHUNK", 300)
    pd.DataFrame({"ecg": DATA[0]}, index=index).to_parquet("a.parquet")
    recording = read_recording("a.parquet")
    assert recording.sample_rate == 500
    np.testing.assert_equal(recording.data, DATA[:1])
