"""How does each interval, axis, amplitude and band of the spectrum differ?"""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np

from ecgen_eval.comparison.checks.picking import telling_rows
from ecgen_eval.comparison.distributions import distribution_p, wasserstein
from ecgen_eval.comparison.evidence import LEAST_RECORDINGS, Evidence, Example, Finding, score
from ecgen_eval.comparison.sets.measured_set import MeasuredSet, comparable_values
from ecgen_eval.comparison.sets.measures import CLINICAL, Measure
from ecgen_eval.comparison.statistics import mean_difference
from ecgen_eval.comparison.topics import Topic

_LEAST_VALUES = 10
_RESAMPLES = 10
_DECIMALS = {"mV": 2, "dB": 1}
_GROSS_DB = 8.0
_LEAST_STRETCH = 1.1
# The sign that makes each one's logarithm that of a duration.
_TIMES = {"hr_bpm": -1, "pr_interval_ms": 1, "qrs_duration_ms": 1, "qt_interval_ms": 1}
_SPECTRAL_FAULTS = {
    Topic.BLUR: ("The waves are blurred", "Look for smoothing, upsampling or a tight bottleneck."),
    Topic.NOISE: ("The signal is noisier", "Look for noise left over from sampling or decoding."),
    Topic.WANDER: ("The baseline wanders differently", "Filter both sets alike, or neither."),
}


def distributions(
    real: MeasuredSet, synthetic: MeasuredSet, rng: np.random.Generator
) -> Iterator[Evidence]:
    """Test each measure's distribution; the size of a difference is the Wasserstein distance."""
    all_real, all_synthetic = comparable_values([real, synthetic])
    distances = wasserstein(all_real, all_synthetic)
    by_chance = _distances_by_chance(all_real, len(synthetic), rng)
    p = distribution_p(all_real, all_synthetic)
    for column, measure in enumerate(real.measures):
        in_real = all_real[:, column]
        in_synthetic = all_synthetic[:, column]
        known = [values[np.isfinite(values)] for values in (in_real, in_synthetic)]
        if min(map(len, known)) < _LEAST_VALUES:
            continue
        row = _describe(measure, *known) | {
            "wasserstein": distances[column],
            "real_wasserstein": by_chance[column],
            "margin": measure.margin,
        }
        examples = _examples(measure, real, synthetic, in_real, in_synthetic)
        topic = _topic(measure, row["difference"])
        yield Evidence(
            _finding(measure, topic, row, examples),
            row,
            topic,
            "features",
            p=p[column],
            matters=distances[column] >= measure.margin,
            severity=distances[column] / measure.margin,
            is_narrower=not _is_shift(row) and row["synthetic_sd"] < row["real_sd"],
        )


def time_scale(real: MeasuredSet, synthetic: MeasuredSet) -> Iterator[Evidence]:
    """Test whether RR, PR, QRS and QT are all stretched alike, as a wrong sample rate does it."""
    columns = [real.measures.index(CLINICAL[name]) for name in _TIMES]
    in_real, in_synthetic = (_log_durations(one.values[:, columns]) for one in (real, synthetic))
    if min(len(in_real), len(in_synthetic)) < LEAST_RECORDINGS:
        return
    stretches = np.median(in_synthetic, axis=0) - np.median(in_real, axis=0)
    # A heart that is merely slower has nearly the same PR and QRS.
    stretch = stretches.mean()
    is_alike = abs(stretch) >= np.log(_LEAST_STRETCH) and (stretches / stretch > 0.6).all()
    factor = np.exp(stretch)
    stated = synthetic.dataset.fs
    qt = CLINICAL["qt_interval_ms"]
    real_qt, synthetic_qt = (one.values[:, one.measures.index(qt)] for one in (real, synthetic))
    finding = Finding(
        "features",
        f"Everything takes {factor:.2f} times as long as in real recordings: RR, PR, QRS and QT",
        size=f"{factor:.2f} times",
        advice=f"The sample rate may be nearer {stated * factor:.0f} Hz than {stated:g} Hz; "
        "check it, and give the right one with --synthetic-fs.",
        examples=_examples(qt, real, synthetic, real_qt, synthetic_qt),
    )
    yield Evidence(
        finding,
        score("stretch of time", factor, 1),
        Topic.TIME_SCALE,
        p=mean_difference(in_real.mean(axis=1), in_synthetic.mean(axis=1)).p,
        matters=is_alike,
    )


def _log_durations(rate_and_intervals: np.ndarray) -> np.ndarray:
    whole = rate_and_intervals[np.isfinite(rate_and_intervals).all(axis=1)]
    return np.log(whole) * list(_TIMES.values())


def _distances_by_chance(real: np.ndarray, n_other: int, rng: np.random.Generator) -> np.ndarray:
    """Between two resamples of the real set that are as large as the two sets."""
    distances = [
        wasserstein(rng.choice(real, len(real)), rng.choice(real, n_other))
        for _ in range(_RESAMPLES)
    ]
    return np.mean(distances, axis=0)


def _describe(measure: Measure, real: np.ndarray, synthetic: np.ndarray) -> dict[str, Any]:
    difference = mean_difference(real, synthetic)
    return {
        "section": measure.section,
        "measure": measure.name,
        "unit": measure.unit,
        "n_real": len(real),
        "real_mean": real.mean(),
        "real_sd": real.std(ddof=1),
        "n_synthetic": len(synthetic),
        "synthetic_mean": synthetic.mean(),
        "synthetic_sd": synthetic.std(ddof=1),
        "difference": difference.value,
        "low": difference.low,
        "high": difference.high,
    }


def _topic(measure: Measure, difference: float) -> Topic:
    """A gross loss or gain of the higher frequencies is a cause, which distorts the waves."""
    if 15 <= measure.lowest_hz < 40 and difference < -_GROSS_DB:
        return Topic.BLUR
    if measure.lowest_hz >= 25 and difference > _GROSS_DB:
        return Topic.NOISE
    return measure.topic


def _is_shift(row: dict[str, Any]) -> bool:
    """Whether the means tell most of the difference, as opposed to the spreads."""
    excludes_zero = row["low"] * row["high"] >= 0
    return excludes_zero and abs(row["difference"]) >= 0.6 * row["wasserstein"]


def _finding(
    measure: Measure, topic: Topic, row: dict[str, Any], examples: tuple[Example, ...]
) -> Finding:
    number = partial(_number, measure=measure)
    if _is_shift(row):
        word = measure.more if row["difference"] > 0 else measure.less
        size = f"{number(abs(row['difference']))} {measure.unit} {word}"
        low, high = sorted(np.abs([row["low"], row["high"]]))
        message = f"{measure.name} is {size}, 95% CI {number(low)} to {number(high)}"
    else:
        size = f"SD {number(row['synthetic_sd'])} against {number(row['real_sd'])} {measure.unit}"
        how = "less" if row["synthetic_sd"] < row["real_sd"] else "more"
        message = f"{measure.name} differs {how} between recordings than it should: {size}"
    headline, advice = _SPECTRAL_FAULTS.get(topic, ("", ""))
    message = f"{headline}: {message}" if headline else message[0].upper() + message[1:]
    return Finding("features", message, size=size, advice=advice, examples=examples)


def _examples(
    measure: Measure,
    real: MeasuredSet,
    synthetic: MeasuredSet,
    real_values: np.ndarray,
    synthetic_values: np.ndarray,
) -> tuple[Example, ...]:
    def caption(value: float) -> str:
        return f"{measure.name} {_number(value, measure)} {measure.unit}"

    leads: tuple[str, ...] = ("I", "aVF") if measure.unit == "deg" else ()
    if measure.lead:
        leads = (measure.lead,)
    takes_many_beats = measure.topic in (Topic.WANDER, Topic.RR_SPREAD, Topic.HEART_RATE)
    example = partial(Example, leads=leads, seconds=10 if takes_many_beats else 3)
    real_row, row, _ = telling_rows(real_values, synthetic_values)
    return (
        example("real", int(real.records[real_row]), caption(real_values[real_row])),
        example("synthetic", int(synthetic.records[row]), caption(synthetic_values[row])),
    )


def _number(value: float, measure: Measure) -> str:
    return f"{value:.{_DECIMALS.get(measure.unit, 0)}f}"
