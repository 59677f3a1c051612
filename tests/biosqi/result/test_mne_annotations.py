import datetime

import edfio
import mne
import numpy as np
import pytest

from biosqi import analyze

DATE = datetime.datetime(2024, 5, 6, 23, 59, 30, tzinfo=datetime.UTC)


def marked(raw, channel):
    """Which of the samples that `raw` now holds lie in the channel's annotations."""
    flags = np.zeros(raw.n_times, bool)
    for mark in raw.annotations:
        if channel in mark["ch_names"]:
            times = np.array([0, mark["duration"]]) + mark["onset"] - raw.first_time
            start, stop = np.rint(times * raw.info["sfreq"]).astype(int)
            flags[start:stop] = True
    return flags


@pytest.mark.parametrize("date", [None, DATE])
@pytest.mark.parametrize("cropped_seconds", [0, 12.4])
def test_the_annotations_cover_exactly_what_is_masked(holter, date, cropped_seconds):
    info = mne.create_info(["I", "II"], 250, "ecg")
    raw = mne.io.RawArray(holter.data / 1000, info, first_samp=500, verbose=False)
    raw.set_meas_date(date).crop(cropped_seconds)
    result = analyze(raw)
    raw.set_annotations(result.to_mne())
    assert {"BAD_flat_line", "BAD_muscle_noise"} <= set(raw.annotations.description)
    np.testing.assert_equal([marked(raw, "I"), marked(raw, "II")], ~result.sample_mask())
    assert len(raw.annotations + result.to_mne()) == 2 * len(raw.annotations)


def test_those_of_a_file_fit_mnes_own_reading_of_it_even_when_cropped(holter, tmp_path):
    edfio.Edf(
        [edfio.EdfSignal(holter.data[1], 250, label="II", physical_dimension="mV")],
        recording=edfio.Recording(startdate=DATE.date()),
        starttime=DATE.time().replace(microsecond=400_000),
        annotations=(),
    ).write(tmp_path / "a.edf")
    result = analyze(tmp_path / "a.edf")
    raw = mne.io.read_raw_edf(tmp_path / "a.edf", verbose=False).crop(60)
    raw.set_annotations(result.to_mne())
    np.testing.assert_equal(marked(raw, "II"), ~result.sample_mask()[0, 60 * 250 :])
