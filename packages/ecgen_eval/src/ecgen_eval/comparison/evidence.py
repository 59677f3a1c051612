"""What a check yields, and the finding that it may become."""

from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np

from ecgen_eval.comparison.topics import Topic

type SetName = Literal["real", "synthetic", "train"]

KINDS = (
    "sample_size",
    "measurability",
    "scale",
    "leads",
    "memorisation",
    "dynamics",
    "labels",
    "diversity",
    "features",
)
LEAST_RECORDINGS = 20
# Together 5%. Copies are judged by a threshold of their own, since even one matters.
ALPHA = 0.04
COPY_ALPHA = 0.01


@dataclass(frozen=True)
class Example:
    """A strip that shows a finding.

    Attributes:
        source: The set that it is from.
        record: Its position in that dataset.
        caption: What to see in it.
        leads: The leads to show; if none, a usual choice.
        start_s: Where to begin, in seconds.
        seconds: How much to show, at most.
        corrected: False to show it as it is stored, as far as the paper allows.
    """

    source: SetName
    record: int
    caption: str = ""
    leads: tuple[str, ...] = ()
    start_s: float = 0.0
    seconds: float = 3.0
    corrected: bool = True


@dataclass(frozen=True)
class Finding:
    """A difference that is beyond chance, large enough to matter, and no consequence of another.

    Attributes:
        kind: One of `KINDS`.
        message: One sentence that says what differs, and by how much.
        label: The class, if the finding is about one.
        size: The difference in a few words.
        advice: How to correct it, or where to look.
        explains: The measures that also differ, and are held back as its consequences.
        examples: The strips that show it best.

    >>> Finding("features", "QT is 34 ms longer, 95% CI 27 to 41", size="+34 ms").kind
    'features'
    """

    kind: str
    message: str
    label: str | None = None
    size: str = ""
    advice: str = ""
    explains: tuple[str, ...] = ()
    examples: tuple[Example, ...] = field(default=(), repr=False)


@dataclass(frozen=True)
class Evidence:
    """A row of one of the result's tables, with the test behind it.

    It stands if it `matters` and its `p` survives the correction, or else if it is `certain`.

    Attributes:
        finding: What to say if it stands. Its kind and label are also the row's.
        row: The row's own columns.
        topic: What it is about; `None` for a row that tests nothing.
        severity: Of several on one topic, the greatest is reported.
        is_narrower: Whether it only shows less spread, as follows from a lack of variety.
    """

    finding: Finding
    row: dict[str, Any]
    topic: Topic | None = None
    table: str = "scores"
    p: float = np.nan
    matters: bool = False
    certain: bool = False
    severity: float = 0.0
    is_narrower: bool = False


def score(measure: str, synthetic: float, real: float, **more: float) -> dict[str, Any]:
    """Return a row of the table of scores; `real` is what real recordings give."""
    return {"measure": measure, "synthetic": float(synthetic), "real": float(real), **more}
