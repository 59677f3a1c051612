import pytest

from biocore.types import guess_type

NAMES = {
    "ecg": ["MLII", "V5", "ECG 1", "avf", "Rat ECG", "ECG left leg", "Derivación I"],
    "ppg": ["PLETH", "BVP", "ppg_green", "Pulse"],
    "eeg": ["EEG Fpz-Cz", "C3-M2", "O1", "EEG temporal", "T8-P8-1"],
    "resp": ["Resp", "CO2", "Thor", "ECG_RESP", "Nasal pressure"],
    "abp": ["ABP", "ART", "Blood pressure"],
    "eda": ["EDA", "GSR"],
    "emg": ["EMG submental", "Chin1-Chin2", "Chest EMG", "LAT"],
    "eog": ["EOG left", "HEOG", "LOC-A2", "E1-M2"],
    "aux": ["SpO2", "Resp rate", "ECG HR", "Temp rectal", "acc_x", "Position", "ABPsys"],
    "generic": ["PAP", "Snore"],
    None: ["ch0", "x"],
}


@pytest.mark.parametrize(("expected", "names"), NAMES.items())
def test_types_from_names(expected, names):
    assert {name: guess_type(name) for name in names} == dict.fromkeys(names, expected)


def test_a_rate_that_is_named_after_its_waveform():
    assert guess_type("RESP", "pm") == "aux"
    assert guess_type("Pulse", rate=1) == "aux"
    assert guess_type("Pulse", rate=100) == "ppg"
