"""The `reason` column: each cause of a missing value, with the columns that it explains."""

from collections import defaultdict
from collections.abc import Mapping
from functools import lru_cache

import numpy as np

from ecgen_eval.features.engine.reasons import REASONS, Why
from ecgen_eval.features.groups.base import Summary

# Each group's name with its columns.
type Layout = tuple[tuple[str, tuple[str, ...]], ...]

_MOST_COLUMNS_TO_NAME = 12  # a larger group has one per measure and lead, such as r_amplitude_mv_V1


def explain(summaries: Mapping[str, Summary], n_recordings: int) -> dict[int, str]:
    """Return the reason of each recording that lacks a value in these groups' summaries."""
    columns = [column for summary in summaries.values() for column in summary.values()]
    codes = np.empty((len(columns), n_recordings), np.uint8)
    for row, column in zip(codes, columns, strict=True):
        row[:] = column.why
    codes *= np.isnan([column.values for column in columns]).reshape(codes.shape)
    layout = tuple((name, tuple(summary)) for name, summary in summaries.items())
    return {
        record: _in_words(codes[:, record].tobytes(), layout)
        for record in np.flatnonzero(codes.any(axis=0)).tolist()
    }


@lru_cache(maxsize=1024)  # most recordings of a cohort lack the same few things
def _in_words(codes: bytes, layout: Layout) -> str:
    """Word a `Why` per column, naming a whole family of columns at once where they share it."""
    each_code = iter(codes)
    labels_by_code = defaultdict(list)
    for group, columns in layout:
        unexplained = {column: next(each_code) for column in columns}
        for label, members in _families(group, columns).items():
            shared = {unexplained[member] for member in members if member in unexplained}
            if len(shared) == 1 and Why.MEASURED not in shared:
                labels_by_code[shared.pop()].append(label)
                for member in members:
                    unexplained.pop(member, None)
    return "; ".join(
        f"{REASONS[Why(code)]} ({', '.join(labels)})" for code, labels in labels_by_code.items()
    )


def _families(group: str, columns: tuple[str, ...]) -> dict[str, list[str]]:
    """Labels for sets of columns, widest first: the group, `*_V1`, `r_amplitude_mv_*`, a column."""
    whole = {group: list(columns)} if len(columns) > 1 else {}
    by_lead = defaultdict(list)
    by_measure = defaultdict(list)
    if len(columns) > _MOST_COLUMNS_TO_NAME:
        for column in columns:
            measure, _, lead = column.rpartition("_")
            by_lead[f"*_{lead}"].append(column)
            by_measure[f"{measure}_*"].append(column)
    return whole | by_lead | by_measure | {column: [column] for column in columns}
