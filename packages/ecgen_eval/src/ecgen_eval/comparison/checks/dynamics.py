"""Do beats follow one another as real ones do, in size, shape, timing, ectopy and rhythm?"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd

from ecgen_eval.comparison.checks.picking import telling_rows
from ecgen_eval.comparison.checks.shares import Trait, compare_shares
from ecgen_eval.comparison.distributions import distribution_p, wasserstein
from ecgen_eval.comparison.evidence import (
    LEAST_RECORDINGS,
    Evidence,
    Example,
    Finding,
    SetName,
    score,
)
from ecgen_eval.comparison.sets.measured_set import MeasuredSet
from ecgen_eval.comparison.topics import Topic

_STRIP_SECONDS = 30
# A change of shape this large is to another heart, which upsets every other measure too.
_OTHER_HEART_PERCENT = 40
_TOO_FREE = "The generator loses track of earlier beats; look at its receptive field or context."
_TOO_RIGID = "The generator repeats one beat too exactly; real beats change with each breath."
_MIX = "Compare with the training set, whose share the generator should keep."


class _Variation(NamedTuple):
    """A column of `beat_to_beat`. It is compared as a ratio, after `floor` is added.

    Attributes:
        subject: Opens the sentence.
        floor: What noise and rounding alone may give, so that ratios below it count for little.
        factor: The least ratio that matters.
    """

    topic: Topic
    measure: str
    subject: str
    unit: str
    floor: float
    factor: float


_VARIATIONS = {
    "size_variation": _Variation(
        Topic.SIZE_VARIATION,
        "variation in beat size, %",
        "Beats vary {} in size within a recording",
        "%",
        floor=1,
        factor=1.6,
    ),
    "shape_variation": _Variation(
        Topic.SHAPE_VARIATION,
        "variation in beat shape, %",
        "Beats vary {} in shape within a recording",
        "%",
        floor=2,
        factor=1.7,
    ),
    "shape_change": _Variation(
        Topic.DRIFT,
        "change of shape from start to end, %",
        "Beats change shape {} between a recording's start and its end",
        "%",
        floor=10,
        factor=1.4,
    ),
    "rr_variation": _Variation(
        Topic.RR_VARIATION,
        "change from one RR interval to the next, %",
        "The time between beats changes {} from one beat to the next",
        "%",
        floor=0.5,
        factor=1.6,
    ),
    "rr_roughness": _Variation(
        Topic.RR_ORDER,
        "RMSSD over the SD of RR",
        "The time between beats jumps about {}, for its overall spread",
        "",
        floor=0.1,
        factor=1.22,
    ),
    "pr_variation": _Variation(
        Topic.INTERVAL_VARIATION,
        "variation in PR, ms",
        "PR varies {} within a recording",
        " ms",
        floor=3,
        factor=1.6,
    ),
}
_ECTOPY = {"has_s_beats": "supraventricular", "has_v_beats": "ventricular"}
_RHYTHMS = {
    "atrial_fibrillation": "in atrial fibrillation",
    "atrial_flutter": "in atrial flutter",
    "supraventricular_tachycardia": "in supraventricular tachycardia",
    "ventricular_tachycardia": "in ventricular tachycardia",
    "paced": "paced",
}


def dynamics(real: MeasuredSet, synthetic: MeasuredSet) -> Iterator[Evidence]:
    """Compare each kind of variation within recordings, and the shares of ectopy and rhythms."""
    for column, variation in _VARIATIONS.items():
        known = [measured.table[column].dropna() for measured in (real, synthetic)]
        if min(map(len, known)) >= LEAST_RECORDINGS:
            yield _compare_variation(variation, *known)
    for column, origin in _ECTOPY.items():
        trait = _trait(Topic.ECTOPY, f"with {origin} ectopy", f"have {origin} ectopic beats")
        yield compare_shares(trait, real.table[column], synthetic.table[column])
    for rhythm, words in _RHYTHMS.items():
        in_real, in_synthetic = (measured.table.rhythm == rhythm for measured in (real, synthetic))
        if in_real.any() or in_synthetic.any():
            yield compare_shares(_trait(Topic.RHYTHM, words, f"are {words}"), in_real, in_synthetic)


def _trait(topic: Topic, name: str, wording: str) -> Trait:
    measure = f"share {name}"
    return Trait("dynamics", topic, measure, wording, _MIX, 0.05, _STRIP_SECONDS, is_fault=False)


def _compare_variation(variation: _Variation, real: pd.Series, synthetic: pd.Series) -> Evidence:
    real_logs = np.log(real.to_numpy() + variation.floor)
    logs = np.log(synthetic.to_numpy() + variation.floor)
    picked = telling_rows(real_logs, logs)
    is_more = logs[picked.synthetic] > real_logs[picked.real]
    examples = (
        _example("real", real, picked.real, variation.unit),
        _example("synthetic", synthetic, picked.synthetic, variation.unit),
    )
    in_real, in_synthetic = (example.caption for example in examples)
    subject = variation.subject.format("too much" if is_more else "too little")
    where = (
        "typically"
        if picked.quantile == 0.5
        else f"at the {100 * picked.quantile:.0f}th percentile"
    )
    finding = Finding(
        "dynamics",
        f"{subject}: {where} {in_synthetic}, against {in_real} in real recordings",
        size=f"{in_synthetic} against {in_real}",
        advice=_TOO_FREE if is_more else _TOO_RIGID,
        examples=examples,
    )
    # Keeping its shape better than a real recording does is no fault in itself.
    is_fault = is_more or variation.topic is not Topic.DRIFT
    is_other_heart = (
        variation.topic is Topic.DRIFT and synthetic.iloc[picked.synthetic] > _OTHER_HEART_PERCENT
    )
    distance = wasserstein(real_logs, logs)
    return Evidence(
        finding,
        score(variation.measure, synthetic.median(), real.median()),
        Topic.CHANGE_OF_HEART if is_other_heart else variation.topic,
        p=distribution_p(real_logs, logs).item(),
        matters=is_fault and distance >= np.log(variation.factor),
    )


def _example(source: SetName, values: pd.Series, row: int, unit: str) -> Example:
    value = values.iloc[row]
    decimals = 0 if value >= 10 else 1
    caption = f"{value:.{decimals}f}{unit}"
    return Example(source, int(values.index[row]), caption, seconds=_STRIP_SECONDS)
