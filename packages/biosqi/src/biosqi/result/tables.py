"""Results as tables: a row per window and channel, or a row per channel.

Each function takes many results at once, because a cohort of short files has little time for each.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from biosqi.causes import CAUSES
from biosqi.indicators.registry import INDICATOR_NAMES
from biosqi.result.bad_channels import bad_channel_reason
from biosqi.result.masks import STATES, USABLE, ChannelMask
from biosqi.result.verdicts import Verdicts
from biosqi.window_table import WindowTable

SUMMARY_COLUMNS = {
    "file": object,
    "channel": object,
    "signal_type": object,
    "sample_rate": float,
    "duration_seconds": float,
    "usable_share": float,
    "longest_usable_seconds": float,
    "mean_score": float,
    "causes": object,
    "note": object,
    "bad_channel": object,
}
_LEADING_CAUSES = 3


def window_frame(results: Sequence[Verdicts], indicators: bool) -> pd.DataFrame:
    """Return the table of `AnalysisResult.to_frame` for several results."""
    parts = []
    for result in results:
        for group in result.groups:
            parts.append(_window_columns(result.source, group.windows, indicators))
    columns = {key: np.concatenate([part[key] for part in parts]) for key in parts[0]}
    return pd.DataFrame(columns, copy=False)


def summary(results: Sequence[Verdicts]) -> pd.DataFrame:
    """Return the table of `AnalysisResult.summary` for several results."""
    return summary_frame(summary_rows(results))


def summary_frame(rows: Sequence[dict[str, Any]]) -> pd.DataFrame:
    """Make rows into a table whose columns and types do not depend on which cells are filled."""
    columns = {}
    for key, kind in SUMMARY_COLUMNS.items():
        columns[key] = np.array([row.get(key) for row in rows], kind)
    return pd.DataFrame(columns)


def summary_rows(results: Sequence[Verdicts]) -> list[dict[str, Any]]:
    """Return the summary's row for each channel of each result."""
    if not results:
        return []
    totals, longest_usable = _measure([mask for r in results for mask in r.channel_masks])
    rows: list[dict[str, Any]] = []
    for result in results:
        mean_scores = _mean_scores(result)
        for channel, name in enumerate(result.channel_names):
            own_totals = totals[len(rows)]
            usable_share = own_totals.item(USABLE) / max(result.n_samples, 1)
            row = {
                "file": result.source,
                "channel": name,
                "signal_type": result.channel_types[channel].value,
                "sample_rate": result.sample_rate,
                "duration_seconds": result.n_samples / result.sample_rate,
                "usable_share": usable_share,
                "longest_usable_seconds": longest_usable[len(rows)] / result.sample_rate,
                "mean_score": mean_scores.get(channel),
                "causes": None,
                "bad_channel": None,
            }
            if usable_share < 1:
                row["causes"] = _leading_causes(own_totals.tolist())
                row["bad_channel"] = bad_channel_reason(result, channel, own_totals)
            rows.append(row)
    return rows


def _measure(masks: Sequence[ChannelMask]) -> tuple[np.ndarray, list[int]]:
    """Return the samples in each state, as (masks, states), and each one's longest usable run."""
    owners = np.repeat(np.arange(len(masks)), [len(mask.state) for mask in masks])
    states = np.concatenate([mask.state for mask in masks])
    starts = np.concatenate([mask.edges[:-1] for mask in masks])
    stops = np.concatenate([mask.edges[1:] for mask in masks])
    totals = np.zeros((len(masks), len(STATES)), np.int64)
    np.add.at(totals, (owners, states), stops - starts)
    longest_usable = np.zeros(len(masks), np.int64)
    np.maximum.at(longest_usable, owners, (stops - starts) * (states == USABLE))
    return totals, longest_usable.tolist()


def _mean_scores(result: Verdicts) -> dict[int, float]:
    """Return the mean over its own windows for each channel that has any."""
    means: dict[int, float] = {}
    for group in result.groups:
        scores = group.windows.columns["calibrated_score"]
        if len(scores):
            # A running sum rounds alike however many channels lie side by side.
            own_means = scores.cumsum(axis=0)[-1] / len(scores)
            means.update(zip(group.channels, own_means.tolist(), strict=True))
    return means


def _leading_causes(totals: list[int]) -> str | None:
    """Return text such as `motion 12.5%, flat_line <0.1%`."""
    n_samples = sum(totals)
    shares = {
        cause: count / n_samples
        for cause, count in zip(STATES, totals, strict=True)
        if cause and count
    }
    leading = sorted(shares, key=lambda cause: -shares[cause])[:_LEADING_CAUSES]
    return ", ".join(f"{cause} {_percent(shares[cause])}" for cause in leading) or None


def _percent(share: float) -> str:
    return f"{share:.1%}" if share >= 0.0005 else "<0.1%"


def _window_columns(
    source: str | None, windows: WindowTable, indicators: bool
) -> dict[str, np.ndarray]:
    index, start, stop = windows.bounds.repeat(len(windows.channel_names), axis=0).T
    causes = windows.causes.ravel()
    columns = {
        "file": np.full(len(index), source, object),
        "channel": np.array(windows.channel_names * len(windows), object),
        "signal_type": np.full(len(index), windows.signal_type.value, object),
        "window": index,
        "start_seconds": start / windows.sample_rate,
        "stop_seconds": stop / windows.sample_rate,
        "score": windows.columns["score"].ravel(),
        "calibrated_score": windows.columns["calibrated_score"].ravel(),
        "usable": causes == USABLE,
        "cause": np.array(CAUSES, object)[causes],
    }
    if indicators:
        absent = np.full(len(index), np.nan)
        columns["vetoed"] = windows.columns["vetoed"].ravel() > 0
        for name in INDICATOR_NAMES:
            columns[name] = windows.columns.get(f"{name}.quality", absent).ravel()
    return columns
