"""Is some trait of a recording more, or less, common among the synthetic ones?"""

from typing import NamedTuple

import pandas as pd

from ecgen_eval.comparison.evidence import Evidence, Example, Finding, score
from ecgen_eval.comparison.statistics import share_p
from ecgen_eval.comparison.topics import Topic


class Trait(NamedTuple):
    """Something that a recording has or has not.

    Attributes:
        measure: The name of its row in the table of scores.
        wording: Completes "20% of the synthetic recordings ...".
        margin: The least difference between the shares that matters.
        seconds: How long a strip it takes to see it.
        is_fault: Whether only too much of it counts, and not too little.
    """

    kind: str
    topic: Topic
    measure: str
    wording: str
    advice: str
    margin: float = 0.1
    seconds: float = 3.0
    leads: tuple[str, ...] = ()
    is_fault: bool = True


def compare_shares(trait: Trait, real: pd.Series, synthetic: pd.Series) -> Evidence:
    """Test the shares of two boolean columns of `MeasuredSet.table`."""
    excess = synthetic.mean() - real.mean()
    message = (
        f"{synthetic.mean():.0%} of the synthetic recordings {trait.wording}, "
        f"against {real.mean():.0%} of the real ones"
    )
    # Each set is shown by a recording on its own side of the difference.
    shown_real = real.idxmin() if excess > 0 else real.idxmax()
    shown_synthetic = synthetic.idxmax() if excess > 0 else synthetic.idxmin()
    examples = (
        Example("real", int(shown_real), leads=trait.leads, seconds=trait.seconds),
        Example("synthetic", int(shown_synthetic), leads=trait.leads, seconds=trait.seconds),
    )
    size = f"{synthetic.mean():.0%} against {real.mean():.0%}"
    alternative = "greater" if trait.is_fault else "two-sided"
    return Evidence(
        Finding(trait.kind, message, size=size, advice=trait.advice, examples=examples),
        score(trait.measure, synthetic.mean(), real.mean()),
        trait.topic,
        p=share_p(real.to_numpy(), synthetic.to_numpy(), alternative),
        matters=(excess if trait.is_fault else abs(excess)) >= trait.margin,
        severity=abs(excess),
    )
