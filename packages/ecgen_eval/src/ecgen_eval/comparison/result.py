"""What `compare` returns."""

import json
import os
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

import pandas as pd

from biocore.output import whole_file
from ecgen_eval.comparison.evidence import Finding
from ecgen_eval.comparison.sets.common_format import AlignedSet
from ecgen_eval.comparison.sets.measured_set import MeasuredSet

_FORMAT = "ecgen-eval-comparison"
_FORMAT_VERSION = 1  # keys may be added; none is removed or changes its meaning


@dataclass(frozen=True, eq=False)
class Comparison:
    """One generator against the real recordings.

    Attributes:
        label: The synthetic set's name.
        findings: The differences that are beyond chance and large enough to matter, the most basic
            first, without those that merely follow from another.
        tables: `scores` (each beside its real-against-real level), `features`, `giveaways` and
            `copies`. In the first two, `finding` marks every difference that stands, and
            `follows_from` names the cause of one that is held back.
        notes: How the sets were brought to one format, and what could not be judged.
        real: The real set's measurements, from which the report draws; likewise `synthetic`.
        train: The training set, if one was given.

    >>> from ecgen_eval import compare, demo
    >>> result = compare(demo.cohort(5, seed=1), demo.cohort(5, seed=2))
    >>> [finding.kind for finding in result.findings], list(result.tables)
    (['sample_size'], ['scores', 'features', 'giveaways', 'copies'])
    """

    label: str
    findings: list[Finding]
    tables: dict[str, pd.DataFrame]
    notes: list[str]
    real: MeasuredSet = field(repr=False)
    synthetic: MeasuredSet = field(repr=False)
    train: AlignedSet | None = field(repr=False)

    def to_dict(self) -> dict[str, Any]:
        """Return the JSON form."""
        return {
            "label": self.label,
            "n_real": len(self.real),
            "n_synthetic": len(self.synthetic),
            "n_train": len(self.train) if self.train else 0,
            "findings": json.loads(json.dumps([asdict(finding) for finding in self.findings])),
            "notes": self.notes,
            "tables": {name: json_rows(table) for name, table in self.tables.items()},
        }


def save_comparisons(
    comparisons: Comparison | Sequence[Comparison], path: str | os.PathLike[str]
) -> None:
    """Write comparisons as versioned JSON.

    Args:
        comparisons: One or several.
        path: The file to write.

    >>> from ecgen_eval import compare, demo
    >>> save_comparisons(compare(demo.cohort(5, seed=1), demo.cohort(5, seed=2)), "result.json")
    >>> list(json.loads(Path("result.json").read_text()))
    ['format', 'format_version', 'comparisons']
    """
    save_json(_FORMAT, _FORMAT_VERSION, [one.to_dict() for one in listed(comparisons)], path)


def listed[T](comparisons: T | Sequence[T]) -> list[T]:
    """Return one comparison or several as a list."""
    return list(comparisons) if isinstance(comparisons, Sequence) else [comparisons]


def json_rows(table: pd.DataFrame) -> list[dict[str, Any]]:
    """Return a table's rows in JSON's own types, with `None` for NaN and infinity."""
    return json.loads(table.to_json(orient="records", double_precision=15))


def save_json(
    name: str, version: int, comparisons: list[dict[str, Any]], path: str | os.PathLike[str]
) -> None:
    """Write the JSON forms of comparisons under the name and version of their format."""
    stored = {"format": name, "format_version": version, "comparisons": comparisons}
    with whole_file(Path(path)) as draft:
        draft.write_text(json.dumps(stored, indent=1) + "\n", encoding="utf-8")
