"""Merged intervals: usable and unusable ones per channel, and the best channel over time."""

import datetime
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from biocore.intervals import covered
from biocore.io.assembly import later
from biosqi.result.masks import NOT_ASSESSED, STATES, Tidying, pieces, tidy_spans

if TYPE_CHECKING:
    from biosqi.result.verdicts import Verdicts


def segments(result: Verdicts, tidying: Tidying) -> pd.DataFrame:
    """Return the table of `AnalysisResult.segments`."""
    parts = [
        _channel_segments(result, channel, tidying) for channel in range(len(result.channel_names))
    ]
    start, stop, state, score = (np.concatenate(column) for column in zip(*parts, strict=True))
    return pd.DataFrame(
        {
            "channel": np.repeat(
                np.array(result.channel_names, object), [len(part[0]) for part in parts]
            ),
            **_times(result, start, stop),
            "usable": state == 0,
            "mean_score": score,
            "cause": np.array(STATES, object)[state],
        }
    )


def best_channel(result: Verdicts) -> pd.DataFrame:
    """Return the table of `AnalysisResult.best_channel`."""
    edges = np.unique(result.faults[:, 1:3])
    cuts = [pieces(result, channel, edges) for channel in range(len(result.channel_names))]
    scores, edges = (
        np.array([np.where(cut.state == 0, cut.score, -1) for cut in cuts]),
        cuts[0].edges,
    )
    best = np.where(scores.max(axis=0) < 0, -1, scores.argmax(axis=0))
    first = np.flatnonzero(np.diff(best, prepend=-2))
    score = _weighted_means(np.where(best < 0, np.nan, scores.max(axis=0)), np.diff(edges), first)
    names = np.array([*result.channel_names, None], object)[best[first]]
    return pd.DataFrame(
        {
            "channel": names,
            **_times(result, edges[first], np.append(edges[first], edges[-1])[1:]),
            "mean_score": score,
        }
    )


def _channel_segments(result: Verdicts, channel: int, tidying: Tidying) -> tuple[np.ndarray, ...]:
    usable_spans = tidy_spans(pieces(result, channel), tidying, result.sample_rate)
    cut = pieces(result, channel, usable_spans.ravel())
    usable, lengths = covered(cut.edges[:-1], usable_spans), np.diff(cut.edges)
    is_first = np.diff(np.where(usable, 0, 1 + (cut.state == NOT_ASSESSED)), prepend=-1) != 0
    first, totals = np.flatnonzero(is_first), np.zeros((is_first.sum(), len(STATES)))
    np.add.at(totals, (np.cumsum(is_first) - 1, cut.state), lengths)
    state = np.where(usable[first], 0, 1 + totals[:, 1:].argmax(axis=1))
    return (
        cut.edges[first],
        np.append(cut.edges[first], cut.edges[-1])[1:],
        np.where(~usable[first] & ~totals[:, 1:].any(axis=1), STATES.index("too_short"), state),
        _weighted_means(cut.score, lengths, first),
    )


def _weighted_means(values: np.ndarray, weights: np.ndarray, first: np.ndarray) -> np.ndarray:
    return np.add.reduceat(values * weights, first) / np.add.reduceat(weights, first)


def _times(result: Verdicts, start: np.ndarray, stop: np.ndarray) -> dict[str, Any]:
    seconds = start / result.sample_rate, stop / result.sample_rate
    return {
        "start": start,
        "stop": stop,
        "start_seconds": seconds[0],
        "stop_seconds": seconds[1],
        "duration_seconds": (stop - start) / result.sample_rate,
        "start_time": _clock_times(result.start_time, seconds[0]),
        "stop_time": _clock_times(result.start_time, seconds[1]),
    }


def _clock_times(
    origin: datetime.datetime | datetime.time | None, seconds: np.ndarray
) -> np.ndarray:
    """ISO 8601 text, because a cohort mixes dates, times of day, time zones and none at all in one column."""
    return np.array(
        [origin and later(origin, s).isoformat(timespec="milliseconds") for s in seconds.tolist()],
        object,
    )
