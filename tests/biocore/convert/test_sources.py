import datetime

import edfio
import mne
import numpy as np
import pandas as pd
import pytest
import wfdb

from biocore import (
    InputError,
    LazyRecording,
    Recording,
    as_recording,
    as_recordings,
    read_recordings,
)

pytestmark = pytest.mark.usefixtures("here")
DATA = np.random.default_rng(0).integers(-900, 900, (2, 1000)) / 1000
NAMES = ["II", "PLETH"]
LABELS = {"sample_rate": 125, "channel_names": NAMES}
FRAME = pd.DataFrame(DATA.T, columns=NAMES)
SECONDS = np.arange(1000) / 125


def check(parts):
    assert [(p.channel_names, p.signal_type, p.sample_rate) for p in parts] == [
        (("II",), "ecg", 125),
        (("PLETH",), "ppg", 125),
    ]
    np.testing.assert_allclose(np.vstack([part.data for part in parts]), DATA)


SOURCES = {
    "array": (DATA, LABELS),
    "time first": (DATA.T, LABELS),
    "lists": (DATA.tolist(), LABELS),
    "rows": (list(DATA), LABELS),
    "frame": (FRAME, {"sample_rate": 125}),
    "unlabelled frame": (pd.DataFrame(DATA.T), LABELS),
    "frame of rows": (FRAME.T, {"sample_rate": 125, "channel_axis": 0}),
    "time column": (FRAME.assign(time=SECONDS), {}),
    "seconds index": (FRAME.set_index(SECONDS), {}),
    "duration index": (FRAME.set_index(pd.to_timedelta(SECONDS, "s")), {}),
    "date index": (FRAME.set_index(pd.date_range("2024", periods=1000, freq="8ms", tz="CET")), {}),
    "arrow types": (
        FRAME.assign(time=pd.date_range("2024", periods=1000, freq="8ms")).convert_dtypes(
            dtype_backend="pyarrow"
        ),
        {},
    ),
    "recording": (Recording(DATA, 125, NAMES), {}),
    "renamed recording": (Recording(DATA, 125), {"channel_names": NAMES}),
}


@pytest.mark.parametrize(("source", "keywords"), SOURCES.values(), ids=SOURCES)
def test_every_source_in_memory_gives_the_same(source, keywords):
    check(as_recordings(source, **keywords))
    assert as_recording(source, **keywords).channel_types == ("ecg", "ppg")


def test_a_tensor_with_gradients():
    torch = pytest.importorskip("torch")
    check(as_recordings(torch.tensor(DATA, requires_grad=True), **LABELS))


def test_a_series_keeps_its_name_its_start_and_its_gaps():
    times = pd.date_range("2024-05-01 08:00", periods=1000, freq="8ms")
    (recording,) = as_recordings(
        pd.Series(DATA[0], times, name="ecg").drop(times[300:320]), unit="mV"
    )
    assert (recording.channel_names, recording.units) == (("ecg",), ("mV",))
    assert recording.metadata["start_time"] == datetime.datetime(2024, 5, 1, 8)
    assert np.flatnonzero(np.isnan(recording.data[0])).tolist() == list(range(300, 320))


def test_a_path_stays_on_disk(write_wfdb):
    parts = as_recordings(write_wfdb("r", DATA, 125, NAMES))
    assert isinstance(parts[0], LazyRecording)
    check(parts)


@pytest.mark.parametrize("kind", ["physical", "digital"])
@pytest.mark.parametrize("layout", ["uniform", "expanded"])
def test_a_wfdb_record(write_wfdb, kind, layout):
    record = wfdb.read_record(write_wfdb("r", DATA, 125, NAMES), layout=layout, kind=kind)
    check(as_recordings(record))
    check(as_recordings(record.to_legacy_record()))


@pytest.mark.parametrize("preload", [False, True])
def test_an_mne_raw_equals_its_file(preload):
    signals = [
        edfio.EdfSignal(DATA[0], 125, label="ECG", physical_dimension="mV"),
        edfio.EdfSignal(DATA[1], 125, label="SpO2", physical_dimension="%"),
    ]
    edfio.Edf(signals).write("a.edf")
    ecg, spo2 = as_recordings(mne.io.read_raw("a.edf", preload=preload, verbose="error"))
    from_file = read_recordings("a.edf")
    assert isinstance(ecg, Recording if preload else LazyRecording)
    assert (ecg.signal_type, ecg.units, spo2.signal_type) == ("ecg", ("V",), "aux")
    assert spo2.units != ("V",)
    np.testing.assert_allclose(1000 * ecg.data, from_file[0].data, atol=1e-9)
    np.testing.assert_allclose(spo2.data, from_file[1].data, atol=1e-9)


def test_a_raws_types_crop_and_pauses():
    info = mne.create_info(["a", "b", "STI"], 100, ["eog", "ecg", "stim"])
    raw = mne.io.RawArray(np.ones((3, 1000)), info, verbose="error")
    raw.set_annotations(mne.Annotations([5], [1], ["BAD_ACQ_SKIP"]))
    recording = as_recording(raw.crop(2))
    assert (recording.channel_types, recording.metadata["start_seconds"]) == (("eog", "ecg"), 2)
    assert np.flatnonzero(np.isnan(recording.data[0])).tolist() == list(range(300, 400))


def test_a_recording_passes_through_untouched():
    recording = Recording(DATA, 125, NAMES)
    assert as_recording(recording) is recording


@pytest.mark.parametrize(
    ("source", "keywords", "cause"),
    [
        (DATA, {}, "sample_rate="),
        (DATA, {"sample_rate": 125, "channel_names": ["II"]}, "1 entries for 2 channels"),
        (np.zeros((2, 3, 400)), {"sample_rate": 125}, "batch of records"),
        ([[1, 2], [3]], {"sample_rate": 125}, "array of real numbers"),
        (DATA * 1j, {"sample_rate": 125}, "complex"),
        ({"II": DATA[0]}, {"sample_rate": 125}, "got dict"),
        (None, {"sample_rate": 125}, "got NoneType"),
        (Recording(DATA, 125), {"sample_rate": 250}, "125 Hz"),
    ],
)
def test_refusals_name_the_cause(source, keywords, cause):
    with pytest.raises(InputError, match=cause):
        as_recordings(source, **keywords)


def test_no_library_is_imported_for_an_array(python):
    imported = python(
        "import sys, biocore\n"
        "biocore.as_recordings([1, 2, 3], sample_rate=1)\n"
        "print(sorted({'mne', 'pandas', 'torch', 'wfdb'} & set(sys.modules)))"
    )
    assert imported.strip() == "[]"
