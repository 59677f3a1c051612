"""What each type's profile asks of a channel."""

import numpy as np
import pytest

from biocore.errors import InputError
from biosqi import Recording, analyze
from biosqi.profiles import SPECIES, get_profile

RATE = 125
TIME = np.arange(90 * RATE) / RATE
NOISE = np.random.default_rng(0).normal(size=len(TIME))
FAULT = (TIME >= 30) & (TIME < 60)


def judged(values, kind, unit=None, name="a", rate=RATE):
    return analyze(Recording(values, rate, [name], kind, units=[unit]))


def cause_of_fault(result):
    return result.to_frame().query("start_seconds == 30").cause.item()


@pytest.fixture(scope="module")
def pressure(clean):
    pulses = clean("ppg", 90, RATE).data[0]
    return 70 + 50 * pulses + 0.1 * NOISE


def test_a_clean_pressure_is_kept_in_any_unit(pressure):
    for unit, mmhg in (("mmHg", 1), ("kPa", 7.5), (None, 0.01)):
        assert judged(pressure / mmhg, "abp", unit).sample_mask().all()


@pytest.mark.parametrize(
    ("cause", "spoil"),
    [
        ("zeroed", lambda x: 0 * x),
        ("zeroed", lambda x: 2 + 0.3 * NOISE),
        ("flush", lambda x: 300 + 0 * x),
        ("damped", lambda x: 85 + 0.2 * np.convolve(x - x.mean(), np.hanning(60) / 30, "same")),
    ],
)
def test_a_faulty_arterial_line_is_masked_and_named(pressure, cause, spoil):
    result = judged(np.where(FAULT, spoil(pressure), pressure), "abp", "mmHg")
    mask = result.sample_mask()[0]
    assert mask[FAULT].mean() < 0.02
    assert mask[~FAULT].mean() > 0.95
    assert cause_of_fault(result) == cause


@pytest.mark.parametrize(
    ("kind", "unit", "values"),
    [
        ("eda", "uS", 2 + 0.002 * NOISE + (TIME > 40) * np.exp(-np.abs(TIME - 42) / 3)),
        ("emg", "uV", NOISE * np.where(TIME % 7 < 1, 300, 3)),
        ("eog", "uV", 3 * NOISE.cumsum() + 200 * (TIME % 3 < 1)),
    ],
    ids=["eda", "emg", "eog"],
)
def test_other_types_fail_only_for_technical_faults(kind, unit, values):
    assert judged(values, kind, unit).sample_mask().mean() >= 0.99
    for cause, filling in (("flat_line", np.median(values)), ("missing_data", np.nan)):
        result = judged(np.where(FAULT, filling, values), kind, unit)
        mask = result.sample_mask()[0]
        assert not mask[FAULT].any()
        assert mask[~FAULT].mean() >= 0.98
        assert cause_of_fault(result) == cause


def test_an_emg_that_is_mostly_mains_fails():
    assert cause_of_fault(judged(NOISE + 9 * np.sin(2 * np.pi * 50 * TIME), "emg")) == "line_noise"


@pytest.mark.parametrize("lost", [0, 127, np.nan])
def test_an_oximeter_is_usable_but_where_it_has_no_reading(lost):
    saturation = np.full(300, 97.0)
    saturation[100:104] = lost
    mask = judged(saturation, "aux", "%", "SpO2", rate=1).sample_mask()[0]
    assert np.flatnonzero(~mask).tolist() == [100, 101, 102, 103]


def test_a_steady_zero_is_a_reading_in_other_auxiliary_channels():
    assert judged(np.zeros(300), "aux", "g", "ACC X", rate=1).sample_mask().all()


@pytest.mark.parametrize("species", ["rabbit", "mouse"])
def test_a_small_animal_is_judged_at_its_own_pace(clean, species):
    lead = clean(seconds=180, heart_rate=100).data[0]
    recording = Recording(lead, 250 * SPECIES[species], signal_type="ecg")
    result = analyze(recording, species=species)
    assert result.sample_mask().mean() > 0.99
    evidence = {i.name: i.evidence for i in result.windows[0].channels[0].indicators}
    rate_bpm = evidence["periodicity_autocorrelation"]["rate_bpm"]
    assert rate_bpm == pytest.approx(100 * SPECIES[species], rel=0.05)


def test_species_leave_other_types_alone_and_unknown_ones_are_refused():
    assert get_profile("eeg", "mouse") is get_profile("eeg")
    with pytest.raises(InputError, match="dog, rabbit"):
        get_profile("ecg", "cat")
