import datetime

import numpy as np
import pandas as pd
import pytest

from biocore import InputError, RecordingWarning, read_csv, read_numpy

pytestmark = pytest.mark.usefixtures("here")


def samples(n):
    return np.random.default_rng(0).integers(-900, 900, n).astype(float)


def read_table(columns, **options):
    pd.DataFrame(columns).to_csv("a.csv", index=False, **options)
    return read_csv("a.csv")


def gap_of(recording):
    missing = np.flatnonzero(np.isnan(recording.data[0]))
    return (missing[0], len(missing)) if len(missing) else None


@pytest.fixture(params=[1 << 21, 3000], ids=["one block", "many blocks"])
def any_blocks(request, monkeypatch):
    monkeypatch.setattr("biocore.io.text.source._BYTES_PER_BLOCK", request.param)


@pytest.mark.parametrize(("rate", "start"), [(360, 980), (250, 9990), (1000, 95), (128, 900)])
def test_stamps_that_grow_coarse_make_no_gaps(rate, start, monkeypatch):
    monkeypatch.setattr("biocore.io.text.source._BYTES_PER_BLOCK", 50_000)
    times = start + np.arange(20_000) / rate
    recording = read_table({"time [s]": times, "ecg": samples(20_000)}, float_format="%.6g")
    assert (recording.sample_rate, recording.n_samples) == (rate, 20_000)


def test_coarse_stamps_without_a_header_are_no_channel():
    times = 995 + np.arange(2000) / 250
    recording = read_table({"t": times, "ecg": samples(2000)}, float_format="%.6g", header=False)
    assert (recording.sample_rate, recording.data.shape) == (250, (1, 2000))


def test_a_true_gap_among_coarse_stamps_is_found():
    times = 980 + np.r_[:15_000, 15_360:20_360] / 360
    first, length = gap_of(
        read_table({"time [s]": times, "ecg": samples(20_000)}, float_format="%.6g")
    )
    assert first == 15_000
    assert length == pytest.approx(360, abs=4)  # the stamps move in steps of 3.6 samples


@pytest.mark.parametrize("start", [16_200, 32_600, 65_400])
def test_stamps_of_32_bits_make_no_gaps(start):
    times = (start + np.arange(300_000) / 500).astype(np.float32)
    np.savez("a.npz", ecg=samples(300_000), time=times)
    recording = read_numpy("a.npz")
    assert (recording.sample_rate, recording.n_samples) == (500, 300_000)


@pytest.mark.usefixtures("any_blocks")
def test_single_dropped_samples_are_gaps():
    kept = np.delete(np.arange(2000), [300, 340, 1500, 1997])
    recording = read_table({"t": kept / 250, "ecg": samples(2000)[kept]})
    assert np.flatnonzero(np.isnan(recording.data[0])).tolist() == [300, 340, 1500, 1997]


@pytest.mark.usefixtures("any_blocks")
@pytest.mark.parametrize("blank", [[0], [700], [700, 701, 702, 703], [1999]], ids=str)
@pytest.mark.parametrize("as_text", [False, True])
def test_blank_time_cells_lose_nothing(blank, as_text):
    dates = pd.date_range("2024-03-01", periods=2000, freq="4ms")
    times = pd.Series(dates.astype(str) if as_text else np.arange(2000) / 250)
    times[blank] = None
    recording = read_table({"time": times, "ecg": samples(2000)})
    assert recording.sample_rate == 250
    np.testing.assert_equal(recording.data[0], samples(2000))


@pytest.mark.usefixtures("any_blocks")
@pytest.mark.parametrize("jitter_ms", [0, 15])
def test_a_stamp_per_packet_gives_the_rate_and_a_lost_packet(jitter_ms):
    kept = np.r_[: 30 * 73, 31 * 73 : 60 * 73]
    jitter = np.random.default_rng(0).uniform(-jitter_ms, jitter_ms, len(kept))
    stamps = np.where(kept % 73, np.nan, np.rint(1.6e12 + 1000 * kept / 130 + jitter))
    recording = read_table({"ecg": samples(len(kept)), "time": stamps})
    assert recording.sample_rate == pytest.approx(130, rel=2e-3)
    assert gap_of(recording) == (30 * 73, pytest.approx(73, abs=jitter_ms / 3))


def with_gap(start):
    """Five minutes at 1 Hz, with a day and 10 s missing in the middle."""
    seconds = np.r_[:150, 150 + 86_410 : 300 + 86_410]
    return pd.Timestamp(start) + pd.to_timedelta(seconds, "s")


@pytest.mark.parametrize(
    "spelling", ["%d/%m/%Y", "%m/%d/%Y", "%d.%m.%y", "%d-%b-%Y", "%Y/%m/%d", "%b %d, %Y"]
)
@pytest.mark.parametrize("own_column", [False, True])
def test_dates_count_towards_a_gap(spelling, own_column):
    times = with_gap("2024-03-13 10:00")
    if own_column:
        columns = {"date": times.strftime(spelling), "time": times.strftime("%H:%M:%S")}
    else:
        columns = {"time": times.strftime(f"{spelling} %H:%M:%S")}
    recording = read_table(columns | {"ecg": samples(300)})
    assert gap_of(recording) == (150, 86_410)
    assert recording.metadata["start_time"] == datetime.datetime(2024, 3, 13, 10)


@pytest.mark.parametrize("spelling", ["%d/%m/%Y %H:%M:%S", "%m/%d/%Y %H:%M:%S"])
def test_of_two_readings_of_a_date_the_nearer_is_taken_and_said(spelling):
    with pytest.warns(RecordingWarning, match="day or the month first"):
        recording = read_table(
            {"time": with_gap("2024-02-01").strftime(spelling), "ecg": samples(300)}
        )
    assert gap_of(recording) == (150, 86_410)


def test_a_date_that_stays_in_doubt_gives_only_the_time_of_day():
    times = pd.date_range("2024-02-01 10:00", periods=300, freq="s").strftime("%d/%m/%Y %H:%M:%S")
    assert read_table({"time": times, "ecg": samples(300)}).metadata["start_time"] == datetime.time(
        10
    )


def test_elapsed_time_gains_its_hours():
    seconds = 3500 + np.arange(300)
    stamps = [
        f"{s // 60}:{s % 60:02}" if s < 3600 else f"1:{s // 60 - 60:02}:{s % 60:02}"
        for s in seconds
    ]
    recording = read_table({"time": stamps, "ecg": samples(300)})
    assert (recording.sample_rate, recording.n_samples) == (1, 300)


def test_an_impossible_date_names_its_line():
    times = pd.date_range("2024-03-13", periods=300, freq="s").astype(str).tolist()
    times[100] = times[100].replace("-03-", "-33-")
    with pytest.raises(InputError, match="line 102: the time column 'time' has no valid time"):
        read_table({"time": times, "ecg": samples(300)})
