"""What `compare` returns."""

import json
import os
from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from typing import Any

import pandas as pd

from biocore.output import whole_file
from ecgen_eval.comparison.evidence import ALPHA, KINDS, Finding, Test, holm
from ecgen_eval.comparison.profiles import Profile

_FORMAT, _FORMAT_VERSION = "ecgen-eval-comparison", 1
_MOST_FINDINGS_PER_SECTION = {"amplitudes": 4, "median beat": 3}
_TABLES = ("scores", "features", "giveaways", "copies")


@dataclass(frozen=True, eq=False)
class Comparison:
    """One generator against the real recordings.

    Attributes:
        label: The synthetic set's name.
        findings: The differences that are beyond chance and large enough to matter, the most basic first.
        tables: `scores` (each beside its real-against-real level), `features`, `giveaways` and `copies`.
        notes: How the sets were brought to common ground, and what could not be judged.
        real: The real set's measurements, from which the report draws; likewise `synthetic` and `train`.
    """

    label: str
    findings: list[Finding]
    tables: dict[str, pd.DataFrame]
    notes: list[str]
    real: Profile = field(repr=False)
    synthetic: Profile = field(repr=False)
    train: Profile | None = field(repr=False)

    def to_dict(self) -> dict[str, Any]:
        """Return the JSON form."""
        return {
            "label": self.label,
            "n_real": len(self.real),
            "n_synthetic": len(self.synthetic),
            "n_train": len(self.train) if self.train else 0,
            "findings": [asdict(finding) for finding in self.findings],
            "notes": self.notes,
            "tables": {
                name: json.loads(table.to_json(orient="records", double_precision=15))
                for name, table in self.tables.items()
            },
        }


def save_comparisons(comparisons: Sequence[Comparison], path: str | os.PathLike[str]) -> None:
    """Write comparisons as versioned JSON."""
    stored = {
        "format": _FORMAT,
        "format_version": _FORMAT_VERSION,
        "comparisons": [one.to_dict() for one in comparisons],
    }
    with whole_file(path) as draft:
        draft.write_text(json.dumps(stored, indent=1) + "\n", encoding="utf-8")


def conclude(tests: Sequence[Test]) -> tuple[list[Finding], dict[str, pd.DataFrame]]:
    """Correct all the tests together, and return the findings and the tables."""
    rows: dict[str, list[dict[str, Any]]] = {name: [] for name in _TABLES}
    found = []
    for test, corrected in zip(tests, holm([test.p for test in tests]), strict=True):
        is_finding = bool(test.certain or (test.matters and corrected < ALPHA))
        verdict = (
            {"p_corrected": corrected, "finding": is_finding}
            if test.table in ("scores", "features")
            else {}
        )
        rows[test.table].append(
            {"class": test.label or "all", "kind": test.kind, **test.row, **verdict}
        )
        found += [test] * is_finding
    return _worded(found), {name: pd.DataFrame(own) for name, own in rows.items()}


def _worded(found: Sequence[Test]) -> list[Finding]:
    """One fault moves dozens of amplitudes, so only the largest are spelt out."""
    sections = ["", "intervals", "spectrum", *_MOST_FINDINGS_PER_SECTION]
    totals, seen, findings = (
        Counter((t.label, t.row.get("section")) for t in found),
        Counter[Any](),
        [],
    )
    for test in sorted(
        found,
        key=lambda t: (
            t.label or "",
            KINDS.index(t.kind),
            sections.index(t.row.get("section", "")),
            -t.size,
        ),
    ):
        key = test.label, test.row.get("section")
        seen[key] += 1
        message, most = (
            test.message,
            _MOST_FINDINGS_PER_SECTION.get(test.row.get("section", ""), len(found)),
        )
        if seen[key] == most < totals[key]:
            message += f" (and {totals[key] - most} smaller differences in the {key[1]}; see the table of features)"
        if seen[key] <= most:
            findings.append(
                Finding(
                    test.kind,
                    f"In class {test.label}: {message}" if test.label else message,
                    test.label,
                )
            )
    return findings
