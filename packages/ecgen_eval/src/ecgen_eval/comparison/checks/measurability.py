"""Are there enough recordings, and are they ECGs from start to end?"""

from collections.abc import Iterator
from dataclasses import replace

from ecgen_eval.comparison.checks.shares import Trait, compare_shares
from ecgen_eval.comparison.evidence import LEAST_RECORDINGS, Evidence, Finding, score
from ecgen_eval.comparison.sets.measured_set import MeasuredSet
from ecgen_eval.comparison.topics import Topic

_FAULTS = {
    "unmeasurable": Trait(
        "measurability",
        Topic.UNMEASURABLE,
        "share that cannot be measured",
        "show no heartbeats that can be measured",
        "Look for flat, noisy or diverged output, and check the sample rate and the array's axes.",
        margin=0.05,
    ),
    "stops_beating": Trait(
        "measurability",
        Topic.STOPS_BEATING,
        "share that stop beating",
        "stop beating for part of their length",
        "If the quiet part is padding, cut it off. If not, look at how the generator ends a "
        "recording, and at padding in its training set.",
        margin=0.05,
        seconds=30,
    ),
    "implausible": Trait(
        "measurability",
        Topic.IMPLAUSIBLE,
        "share outside plausible ranges",
        "have a heart rate, QRS or QTc that no heart has",
        "Check the sample rate first.",
        margin=0.05,
    ),
}
_NO_P_WAVES = Trait(
    "measurability",
    Topic.NO_P,
    "share without P waves",
    "have no P waves",
    "P waves are small, so a loss that weighs all samples alike hardly notices them.",
)


def sample_size(real: MeasuredSet, synthetic: MeasuredSet) -> Evidence:
    """Say so if a set is too small to show anything."""
    n_real = len(real.usable)
    message = (
        f"Too few recordings to judge: {n_real} measurable real and {len(synthetic)} synthetic, "
        f"where each set needs {LEAST_RECORDINGS}"
    )
    fewest = min(n_real, len(synthetic))
    advice = "Give more recordings; hundreds show smaller differences."
    return Evidence(
        Finding("sample_size", message, size=f"{fewest} of {LEAST_RECORDINGS}", advice=advice),
        score("recordings", len(synthetic), len(real)),
        Topic.SAMPLE_SIZE,
        certain=fewest < LEAST_RECORDINGS,
    )


def measurability(real: MeasuredSet, synthetic: MeasuredSet) -> Iterator[Evidence]:
    """Compare the shares that cannot be measured, stop, are implausible, or have no P waves."""
    for column, trait in _FAULTS.items():
        yield compare_shares(trait, real.table[column], synthetic.table[column])
    no_p = compare_shares(_NO_P_WAVES, real.table.no_p_waves, synthetic.table.no_p_waves)
    # Fibrillation rightly has no P waves, and too much of it is a finding of dynamics.
    in_real, in_synthetic = (
        (table.no_p_waves & table.is_regular).mean() for table in (real.table, synthetic.table)
    )
    yield replace(no_p, matters=no_p.matters and in_synthetic - in_real >= _NO_P_WAVES.margin / 2)
