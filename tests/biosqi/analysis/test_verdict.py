"""The shipped models, on signals whose right verdict is known."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.signal import resample_poly

from biocore.simulation import EEG_STATES, add_artifact
from biosqi import Recording, analyze, read_recording

RNG = np.random.default_rng(0)
KINDS = ("ecg", "ppg", "resp", "eeg")


def accepted(recording, **changes):
    return analyze(replace(recording, **changes)).mask.mean()


@pytest.mark.parametrize(
    ("kind", "options"),
    [
        *(
            (kind, {"rhythm": rhythm})
            for kind in ("ecg", "ppg")
            for rhythm in ("sinus", "af", "bigeminy", "ectopic", "paced")
        ),
        ("ecg", {"rhythm": "vt", "heart_rate": 180}),
        ("ecg", {"rhythm": "flutter"}),
        *((kind, {"heart_rate": rate}) for kind in ("ecg", "ppg") for rate in (35, 190)),
        *(
            ("resp", options)
            for options in ({"rate": 5}, {"rate": 40}, {"irregularity": 0.3}, {"capnogram": True})
        ),
        *(("eeg", {"state": state}) for state in EEG_STATES),
    ],
    ids=str,
)
def test_physiology_is_not_noise(clean, kind, options):
    assert (
        np.mean(
            [accepted(clean(kind, 120, variety=0.5, seed=seed, **options)) for seed in range(4)]
        )
        >= 0.95
    )


@pytest.mark.parametrize("kind", KINDS)
def test_gain_offset_and_polarity_do_not_move_the_score(clean, kind):
    noisy = add_artifact(clean(kind, 120).data[0], 250, "motion", strength=0.6)
    before, after = (
        analyze(Recording(x, 250, signal_type=kind)).scores for x in (noisy, 900 - 3000 * noisy)
    )
    np.testing.assert_allclose(after, before, atol=0.01)


@pytest.mark.parametrize(
    ("kind", "rates"),
    [("ecg", (100, 125, 2000)), ("ppg", (25, 1000)), ("resp", (5, 500)), ("eeg", (100, 1000))],
)
def test_rate_and_adc_steps_do_not_change_the_verdict(clean, kind, rates):
    recording = clean(kind, 120)
    assert (
        accepted(recording, data=np.round(recording.data / np.ptp(recording.data) * 200), units=())
        == 1
    )
    for rate in rates:
        assert (
            accepted(
                recording,
                data=resample_poly(recording.data[0], rate, 250, padtype="line"),
                sample_rate=rate,
            )
            == 1
        )


@pytest.mark.parametrize(("kind", "gain"), [("ecg", 1000), ("ecg", 0.001), ("eeg", 1000)])
def test_an_impossible_amplitude_counts_only_where_the_unit_is_known(clean, kind, gain):
    recording = replace(clean(kind), data=gain * clean(kind).data)
    assert set(analyze(recording).to_frame().cause) == {"implausible_amplitude"}
    assert accepted(recording, units=()) == 1


@pytest.mark.parametrize("kind", [*KINDS, "generic"])
def test_a_sensor_that_is_off_or_holds_its_last_value_fails(clean, kind):
    values = clean("ppg" if kind == "generic" else kind, 120).data[0]
    index, period = np.arange(len(values)), 2000 if kind == "resp" else 250
    spoilt = {
        "white noise": RNG.normal(size=len(values)),
        "last bit": np.round(0.4 * RNG.normal(size=len(values))),
        "rail to rail": np.sign(np.convolve(RNG.normal(size=len(values)), np.ones(20), "same")),
        "mains": np.sin(2 * np.pi * 50 * index / 250) + 0.01 * RNG.normal(size=len(values)),
        "mostly flat": np.where(index % 2500 < 2250, 0, values),
        "dropouts": values[np.maximum.accumulate(np.where(index % period < period // 2, 0, index))],
    }
    assert [
        name for name, x in spoilt.items() if accepted(Recording(x, 250, signal_type=kind))
    ] == []


def test_breathing_wander_is_harmless_and_clean_ecg_has_no_severe_artifact(clean):
    recording = clean()
    assert (
        accepted(
            recording, data=recording.data + 0.3 * np.sin(2 * np.pi * 0.25 * np.arange(15000) / 250)
        )
        == 1
    )
    assert analyze(recording).windows[0].artifacts.get("morphology_outlier", 0) == 0


def test_generic_passes_anything_without_a_technical_fault(clean):
    for kind in KINDS:
        moving = add_artifact(clean(kind, 120).data[0], 250, "motion")
        assert accepted(Recording([clean(kind, 120).data[0], moving], 250)) >= 0.95


@pytest.mark.parametrize("kind", ["ecg", "eeg", "ppg"])
def test_nothing_but_mains_is_line_noise(kind):
    hum = np.sin(2 * np.pi * 50 * np.arange(5000) / 250 + 0.3)
    assert analyze(Recording(hum, 250, signal_type=kind)).summary().causes[0] == "line_noise 100.0%"


ARTIFACTS = (
    "baseline_wander",
    "line_noise",
    "muscle_noise",
    "motion",
    "electrode_pop",
    "clipping",
    "flat_line",
    "missing_data",
)


def real_clean_windows(folder, kind):
    """Windows that pass, from records that no model was trained on."""
    dataset, suffix, channel = {
        "ecg": ("mitdb", "hea", None),
        "ppg": ("bidmc", "hea", "PLETH"),
        "resp": ("bidmc", "hea", "RESP"),
        "eeg": ("eegmat", "edf", "EEG P3"),
    }[kind]
    for name in (
        pd.read_csv(folder / "splits.csv", dtype=str)
        .query("dataset == @dataset and split == 'check'")
        .record
    ):
        recording = read_recording(
            folder / dataset / f"{name}.{suffix}", channels=channel and [channel], stop=480
        )
        for window in analyze(recording).windows[:24]:
            if window.channels[0].calibrated_score > 0.8:
                yield recording.data[0, window.start : window.stop], recording.sample_rate


def leading_cause(values, rate, kind, cause, seed):
    """What masks the most of a window with this artifact; `None` if nothing is masked."""
    slower = 8 if kind == "resp" and cause in ("baseline_wander", "motion") else 1
    is_dropout = cause in ("flat_line", "missing_data")
    span = {"start": 3, "stop": 0.7 * len(values) / rate} if is_dropout else {}
    strength = 20 if cause == "clipping" else 8
    spoilt = add_artifact(values, slower * rate, cause, strength=strength, seed=seed, **span)
    leading = analyze(Recording(spoilt, rate, signal_type=kind)).summary().causes[0]
    return leading.split()[0] if isinstance(leading, str) else None


@pytest.mark.parametrize("kind", KINDS)
def test_the_cause_is_the_artifact_that_was_added_to_real_signal(real_data, kind):
    windows = list(real_clean_windows(real_data, kind))[:40]
    right = {}
    for cause in ARTIFACTS:
        named = [leading_cause(*window, kind, cause, seed) for seed, window in enumerate(windows)]
        masked = list(filter(None, named))
        assert len(masked) > 0.7 * len(windows), cause
        # A sensor that slips makes a step, just as an electrode's pop does.
        fitting = {cause, "motion"} if cause == "electrode_pop" else {cause}
        right[cause] = np.mean([name in fitting for name in masked])
    assert right.pop("motion") >= 0.6
    assert min(right.values()) >= 0.7, right


def test_a_real_holter_gets_the_same_verdict_at_a_third_of_its_rate(real_data):
    recording = read_recording(real_data / "mitdb/101.hea", channels=["MLII"])
    slow = replace(
        recording,
        data=np.round(200 * resample_poly(recording.data[0], 125, 360)) / 200,
        sample_rate=125,
    )
    assert accepted(recording) > 0.95
    assert np.mean(analyze(recording).mask == analyze(slow).mask) > 0.99
