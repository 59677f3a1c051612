"""Results as tables: a row per window and channel, or a row per channel."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from biosqi.causes import CAUSES
from biosqi.indicators.registry import INDICATOR_NAMES
from biosqi.result.masks import STATES, pieces

if TYPE_CHECKING:
    from biosqi.result.verdicts import Verdicts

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
}
_LEADING_CAUSES = 3


def window_frame(results: Sequence[Verdicts], indicators: bool) -> pd.DataFrame:
    """Return the table of `AnalysisResult.to_frame` for several results at once."""
    parts = [_window_columns(result, indicators) for result in results]
    return pd.DataFrame(
        {key: np.concatenate([part[key] for part in parts]) for key in parts[0]}, copy=False
    )


def summary(results: Sequence[Verdicts]) -> pd.DataFrame:
    """Return the table of `AnalysisResult.summary` for several results at once."""
    return summary_frame([row for result in results for row in summary_rows(result)])


def summary_frame(rows: Sequence[dict[str, Any]]) -> pd.DataFrame:
    """Make rows into a table whose columns and types do not depend on which cells are filled."""
    return pd.DataFrame(
        {
            key: np.array([row.get(key) for row in rows], kind)
            for key, kind in SUMMARY_COLUMNS.items()
        }
    )


def summary_rows(result: Verdicts) -> list[dict[str, Any]]:
    """Return each channel's row of the summary."""
    rows, total = [], max(result.n_samples, 1)
    for channel, name in enumerate(result.channel_names):
        cut = pieces(result, channel)
        shares = np.bincount(cut.state, np.diff(cut.edges), len(STATES)) / total
        leading = [
            k for k in 1 + np.argsort(-shares[1:], kind="stable")[:_LEADING_CAUSES] if shares[k]
        ]
        rows.append(
            {
                "file": result.source,
                "channel": name,
                "signal_type": result.signal_type.value,
                "sample_rate": result.sample_rate,
                "duration_seconds": result.n_samples / result.sample_rate,
                "usable_share": shares[0],
                "longest_usable_seconds": np.diff(cut.usable_spans()).max(initial=0)
                / result.sample_rate,
                "mean_score": result.table.columns["calibrated_score"][:, channel].mean()
                if len(result.windows)
                else None,
                "causes": ", ".join(
                    f"{STATES[k]} {shares[k]:.1%}" if shares[k] >= 5e-4 else f"{STATES[k]} <0.1%"
                    for k in leading
                )
                or None,
            }
        )
    return rows


def _window_columns(result: Verdicts, indicators: bool) -> dict[str, np.ndarray]:
    table, n_channels = result.table, len(result.channel_names)
    index, start, stop = np.repeat(table.bounds, n_channels, axis=0).T
    cause = table.columns["cause"].astype(np.int64).ravel()
    columns = {
        "file": np.full(len(index), result.source, object),
        "channel": np.tile(np.array(result.channel_names, object), len(table)),
        "signal_type": np.full(len(index), result.signal_type.value, object),
        "window": index,
        "start_seconds": start / result.sample_rate,
        "stop_seconds": stop / result.sample_rate,
        "score": table.columns["score"].ravel(),
        "calibrated_score": table.columns["calibrated_score"].ravel(),
        "usable": cause == 0,
        "cause": np.array(CAUSES, object)[cause],
    }
    if indicators:
        absent = np.full(len(index), np.nan)
        columns["vetoed"] = table.columns["vetoed"].ravel() > 0
        columns |= {
            name: table.columns.get(f"{name}.quality", absent).ravel() for name in INDICATOR_NAMES
        }
    return columns
