import dataclasses
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import biocore
import biosqi.io
import biosqi.types
from biocore import OptionalDependencyError, Recording, SignalType, source_name
from biocore.leads import standard_lead
from biocore.units import millivolts_per


def test_signal_types_are_strings():
    assert list(SignalType) == [
        "ecg",
        "ppg",
        "eeg",
        "resp",
        "abp",
        "eda",
        "emg",
        "eog",
        "aux",
        "generic",
    ]


def test_one_dimension_is_one_float_channel_with_defaults():
    recording = Recording([1, 2, 3, 4], 2)
    assert recording.data.dtype == np.float64
    assert (recording.n_channels, recording.n_samples, recording.duration) == (1, 4, 2.0)
    assert (recording.channel_names, recording.units, recording.source) == (("ch0",), (None,), None)
    assert recording.signal_type is SignalType.GENERIC


def test_a_type_is_taken_in_any_letter_case():
    assert Recording([1], 1, signal_type="EcG").signal_type is SignalType.ECG
    with pytest.raises(ValueError, match="ecg, ppg, eeg, resp, abp"):
        Recording([1], 1, signal_type="meg")


def test_a_recording_is_frozen_and_may_be_empty():
    recording = Recording(np.empty((2, 0)), 100)
    assert recording.duration == 0
    with pytest.raises(dataclasses.FrozenInstanceError):
        recording.sample_rate = 1


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"data": np.zeros((1, 2, 3))}, "shape"),
        ({"data": np.zeros((0, 3))}, "at least one channel"),
        *(({"sample_rate": rate}, "sample_rate") for rate in (0, -1, np.nan, np.inf)),
        ({"channel_names": ["a"]}, "channel_names"),
        ({"units": ["mV"] * 3}, "units"),
    ],
)
def test_invalid_recordings_raise(arguments, cause):
    with pytest.raises(ValueError, match=cause):
        Recording(**{"data": np.zeros((2, 3)), "sample_rate": 1} | arguments)


def test_source_name():
    assert source_name(None) is None
    assert source_name("a//b/./c.csv") == str(Path("a/b/c.csv"))


def test_biosqi_re_exports_the_same_objects():
    assert issubclass(OptionalDependencyError, ImportError)
    assert biosqi.types.Recording is biosqi.Recording is Recording
    assert all(getattr(biosqi.io, name) is getattr(biocore, name) for name in biosqi.io.__all__)


@pytest.mark.parametrize(
    ("spelling", "lead"),
    [
        ("ii", "II"),
        ("MLII", "II"),
        ("DIII", "III"),
        ("Lead I", "I"),
        ("ECG AVR", "aVR"),
        ("v5", "V5"),
        ("V", None),
    ],
)
def test_lead_spellings(spelling, lead):
    assert standard_lead(spelling) == lead


def test_voltage_spellings():
    assert [millivolts_per(unit) for unit in ("µV", "Microvolts", "mv", "V", "mmHg", None)] == [
        0.001,
        0.001,
        1,
        1000,
        None,
        None,
    ]


def test_each_channel_has_the_type_of_its_name_unless_one_is_given():
    assert Recording([1], 360, ["MLII"]).signal_type == "ecg"
    mixed = Recording(np.zeros((3, 4)), 125, ["II", "PLETH", "x"])
    assert (mixed.signal_type, mixed.channel_types) == ("generic", ("ecg", "ppg", "generic"))
    assert (
        Recording(mixed.data, 125, mixed.channel_names, "generic").channel_types == ("generic",) * 3
    )


def test_a_copy_keeps_its_channels_types():
    mixed = Recording(np.zeros((2, 4)), 125, ["II", "PLETH"])
    assert dataclasses.replace(mixed, data=np.ones((2, 9))).channel_types == ("ecg", "ppg")
    assert dataclasses.replace(mixed, signal_type="eeg").channel_types == ("eeg", "eeg")
    one = dataclasses.replace(mixed, data=mixed.data[1], channel_names=["PLETH"], units=())
    assert one.signal_type == "ppg"


def test_masked_elements_are_missing():
    masked = np.ma.masked_equal([1, 0, 3], 0)
    np.testing.assert_equal(Recording(masked, 1).data, [[1, np.nan, 3]])
    np.testing.assert_equal(Recording([[4, 5, 6], masked], 1).data[1], [1, np.nan, 3])


def test_a_dataframe_gives_a_channel_per_column():
    frame = pd.DataFrame({"II": [1, 2, 3], "PLETH": pd.array([4, None, 6], "Int64")})
    recording = Recording(frame, 125)
    assert recording.channel_names == ("II", "PLETH")
    np.testing.assert_equal(recording.data, [[1, 2, 3], [4, np.nan, 6]])
