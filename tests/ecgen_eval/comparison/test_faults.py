"""Each planted fault gives one finding, which names it."""

import numpy as np
import pytest
from scipy import signal

from ecgen_eval import ECGDataset, compare_many

RNG = np.random.default_rng(0)
GENERATOR_ORDER = [0, 1, 6, 7, 8, 9, 10, 11, 2, 3, 4, 5]


def of_the_next(data):
    return np.roll(data, 1, axis=0)


def disguised(data):
    moved = [RNG.uniform(0.9, 1.1) * np.roll(x, RNG.integers(20, 600), axis=1) for x in data]
    return np.array(moved)


def quiet_from_six_seconds(data):
    return np.where(np.arange(2500) < 1500, data, RNG.normal(0, 0.005, data.shape))


def with_wandering_gain(data):
    gains = signal.resample(RNG.uniform(0.6, 1.4, (len(data), 1, 10)), 2500, axis=2)
    return data * gains


FAULTS = {
    "all zero": (lambda x: 0 * x, "measurability", "100% of the synthetic recordings show no"),
    "a third diverged": (
        lambda x: np.concatenate([x[:20], np.nan * x[:6], 1e30 * x[:6]]),
        "measurability",
        "38% of",
    ),
    "quiet tails": (quiet_from_six_seconds, "measurability", "stop beating"),
    "microvolts": (lambda x: 1000 * x, "scale", "--synthetic-unit uV"),
    "half the gain": (lambda x: x / 2, "scale", "no slip of the unit"),
    "z-scored": (lambda x: x / x.std(axis=2, keepdims=True), "scale", "same standard deviation"),
    "lead III doubled": (lambda x: x * (1 + (np.arange(12) == 2))[:, None], "leads", "add up"),
    "leads in another order": (
        lambda x: x[:, GENERATOR_ORDER],
        "leads",
        "--synthetic-lead-names I,II,V1,V2,V3,V4,V5,V6,III,aVR,aVL,aVF",
    ),
    "inverted": (lambda x: -x, "leads", "upside down in every lead"),
    "chest leads of another": (
        lambda x: np.concatenate([x[:, :6], of_the_next(x[:, 6:])], axis=1),
        "leads",
        "different times",
    ),
    "three hearts": (lambda x: disguised(x[np.arange(32) % 3]), "diversity", "near twins"),
    "blurred": (
        lambda x: signal.sosfiltfilt(signal.butter(4, 12, fs=250, output="sos"), x),
        "features",
        "blurred",
    ),
    "slowed": (lambda x: signal.resample_poly(x, 5, 4, axis=2)[..., :2500], "features", "Hz"),
    "each beat at its own gain": (with_wandering_gain, "dynamics", "too much in size"),
    "another patient halfway": (
        lambda x: np.where(np.arange(2500) < 1250, x, of_the_next(x)),
        "dynamics",
        "change shape too much",
    ),
}


@pytest.fixture(scope="module")
def results(sets):
    real, other, _ = sets
    generators = {name: spoil(other.data) for name, (spoil, _, _) in FAULTS.items()}
    generators["two slips"] = 1000 * other.data[:, GENERATOR_ORDER]
    generators["a wrong header"] = ECGDataset(
        other.data / 1000, real.lead_names, 250, assumed_unit=None
    )
    compared = compare_many(real, generators, fs=250, lead_names=real.lead_names)
    return {result.label: result for result in compared}


@pytest.mark.parametrize("fault", FAULTS)
def test_a_fault_is_named_once_with_its_size_and_strips(results, fault):
    _, kind, words = FAULTS[fault]
    (finding,) = results[fault].findings
    assert finding.kind == kind
    assert words in f"{finding.message} {finding.advice}"
    assert finding.size
    assert "synthetic" in {example.source for example in finding.examples}


def test_one_slip_does_not_hide_another(results):
    assert [finding.kind for finding in results["two slips"].findings] == ["scale", "leads"]


def test_no_option_is_advised_that_the_files_would_overrule(results):
    (finding,) = results["a wrong header"].findings
    assert "multiply them by 1000" in finding.advice
    assert "--" not in finding.advice


def test_what_is_held_back_stays_in_the_tables_with_its_cause(results):
    result = results["blurred"]
    held_back = result.tables["features"].dropna(subset="follows_from")
    assert held_back.finding.all()
    assert {"R amplitude in II"} < set(held_back.measure) <= set(result.findings[0].explains)


def test_the_strip_of_a_fault_is_a_recording_that_has_it(results):
    _, synthetic = results["a third diverged"].findings[0].examples
    assert synthetic.record >= 20
