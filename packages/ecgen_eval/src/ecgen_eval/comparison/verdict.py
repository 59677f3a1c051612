"""From all the evidence to a few findings: what stands, and of that what is a cause."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from ecgen_eval.comparison.evidence import ALPHA, Evidence, Finding
from ecgen_eval.comparison.statistics import holm
from ecgen_eval.comparison.topics import Topic, consequences

_SHARE_FOR_LABELS = 0.4  # of the chance of a false alarm
_TABLES = ("scores", "features", "giveaways", "copies")
_TABLES_OF_TESTS = ("scores", "features")
# Each of their tests is about a different thing, so one does not speak for another.
_TOPICS_OF_SEVERAL_FINDINGS = (Topic.ECTOPY, Topic.RHYTHM)


def conclude(evidence: Sequence[Evidence]) -> tuple[list[Finding], dict[str, pd.DataFrame]]:
    """Correct all the tests together, and return the findings and the tables."""
    corrected = _corrected_p(evidence)
    standing = [
        k for k, one in enumerate(evidence) if one.certain or (one.matters and corrected[k] < ALPHA)
    ]
    cause_of = _causes(evidence, standing)
    rows: dict[str, list[dict[str, Any]]] = {name: [] for name in _TABLES}
    for k, one in enumerate(evidence):
        row = {"class": one.finding.label or "all", "kind": one.finding.kind, **one.row}
        if one.table in _TABLES_OF_TESTS:
            row["p_corrected"] = corrected[k]
            row["finding"] = k in cause_of
            is_held_back = cause_of.get(k, k) != k
            row["follows_from"] = evidence[cause_of[k]].row["measure"] if is_held_back else None
        rows[one.table].append(row)
    findings = [
        _finding(evidence[k], [evidence[j] for j in cause_of if cause_of[j] == k and j != k])
        for k, cause in cause_of.items()
        if k == cause
    ]
    return findings, {name: pd.DataFrame(table) for name, table in rows.items()}


def _corrected_p(evidence: Sequence[Evidence]) -> np.ndarray:
    """The few tests of labels get their own share, or the many of features would drown them."""
    p = np.array([one.p for one in evidence])
    is_of_labels = np.array([one.topic is Topic.LABELS for one in evidence], bool)
    if not is_of_labels.any():
        return holm(p)
    corrected = np.empty(len(p))
    corrected[is_of_labels] = holm(p[is_of_labels]) / _SHARE_FOR_LABELS
    corrected[~is_of_labels] = holm(p[~is_of_labels]) / (1 - _SHARE_FOR_LABELS)
    return np.minimum(corrected, 1)


def _causes(evidence: Sequence[Evidence], standing: Sequence[int]) -> dict[int, int]:
    """For each position that stands, that of its cause, or its own; the most basic come first."""

    def precedence(k: int) -> tuple[str, int, float]:
        one = evidence[k]
        return one.finding.label or "", one.topic.value if one.topic else 0, -one.severity

    causes: list[int] = []
    cause_of = {}
    for k in sorted(standing, key=precedence):
        explaining = (cause for cause in causes if _explains(evidence[cause], evidence[k]))
        cause_of[k] = next(explaining, k)
        if cause_of[k] == k:
            causes.append(k)
    return cause_of


def _explains(cause: Evidence, other: Evidence) -> bool:
    if cause.finding.label not in (None, other.finding.label) or cause.topic is None:
        return False
    if cause.topic is Topic.LABELS and other.finding.label is not None:
        return True  # a class that is not what it is said to be differs in any number of ways
    if cause.topic is other.topic:
        is_same_test = cause.row["measure"] == other.row["measure"]
        return is_same_test or cause.topic not in _TOPICS_OF_SEVERAL_FINDINGS
    if cause.topic in (Topic.NARROW, Topic.REPEATS) and other.is_narrower:
        return True
    return other.topic in consequences(cause.topic)


def _finding(cause: Evidence, held_back: Sequence[Evidence]) -> Finding:
    finding = cause.finding
    explains = tuple(dict.fromkeys(one.row["measure"] for one in held_back))
    message = f"In class {finding.label}: {finding.message}" if finding.label else finding.message
    return replace(finding, message=message, explains=explains)
