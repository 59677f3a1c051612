"""Merged intervals: usable and unusable ones per channel, and the best channel over time."""

import datetime
from dataclasses import astuple, dataclass
from typing import Any

import numpy as np
import pandas as pd

from biocore import SignalType
from biocore.errors import InputError
from biocore.intervals import (
    Spans,
    complement,
    covered,
    lengths,
    make_spans,
    merge_spans,
    overlap,
)
from biocore.io.assembly import later
from biosqi.result.masks import NOT_ASSESSED, STATES, USABLE
from biosqi.result.verdicts import Verdicts

_MOST_SECONDS = 1e12
_NO_CHANNEL = -1


@dataclass(frozen=True)
class SegmentOptions:
    """The options of `AnalysisResult.segments`, in seconds."""

    min_seconds: float = 0.0
    pad_seconds: float = 0.0
    bridge_seconds: float = 0.0

    def __post_init__(self) -> None:
        if not all(0 <= seconds < _MOST_SECONDS for seconds in astuple(self)):
            raise InputError(
                "the minimum length, padding and bridging must be 0 or more seconds; "
                f"got {astuple(self)}"
            )


def segments(result: Verdicts, options: SegmentOptions) -> pd.DataFrame:
    """Return the table of `AnalysisResult.segments`."""
    channels = range(len(result.channel_names))
    parts = [_channel_segments(result, channel, options) for channel in channels]
    spans, states, scores = (np.concatenate(column) for column in zip(*parts, strict=True))
    counts = [len(own_spans) for own_spans, _, _ in parts]
    return pd.DataFrame(
        {
            "channel": np.repeat(np.array(result.channel_names, object), counts),
            **_time_columns(result, spans),
            "usable": states == USABLE,
            "mean_score": scores,
            "cause": np.array(STATES, object)[states],
        }
    )


def best_channel(result: Verdicts) -> pd.DataFrame:
    """Return the table of `AnalysisResult.best_channel`.

    Usable channels are ranked by their windows' scores: by their frames', the choice would flicker.
    """
    cuts = [mask.edges for mask in result.channel_masks]
    for group in result.groups:
        centres = group.windows.centres
        cuts.append(np.ceil((centres[:-1] + centres[1:]) / 2).astype(np.int64))
    edges = np.unique(np.concatenate(cuts))
    middles = edges[:-1] + 0.5
    best = np.full(len(middles), _NO_CHANNEL)
    best_score = np.full(len(middles), np.nan)
    for channel in _candidates(result):
        windows, column = result.own_windows(channel)
        scores = windows.columns["calibrated_score"][windows.nearest(middles), column]
        is_usable = result.channel_mask(channel).state_at(middles) == USABLE
        is_better = is_usable & ((best == _NO_CHANNEL) | (scores > best_score))
        best[is_better] = channel
        best_score[is_better] = scores[is_better]
    firsts = _run_starts(best)
    return pd.DataFrame(
        {
            "channel": np.array([*result.channel_names, None], object)[best[firsts]],
            **_time_columns(result, _run_spans(edges, firsts)),
            "mean_score": _run_means(best_score, edges, firsts),
        }
    )


def _candidates(result: Verdicts) -> list[int]:
    """The channels that have windows; an `aux` channel only if there is no other kind."""
    types = dict(enumerate(result.channel_types))
    signals = [channel for channel, kind in types.items() if kind is not SignalType.AUX]
    return [channel for channel in signals or types if len(result.own_windows(channel)[0])]


def _channel_segments(
    result: Verdicts, channel: int, options: SegmentOptions
) -> tuple[Spans, np.ndarray, np.ndarray]:
    """Return the span, the leading state and the mean score of each of a channel's segments."""
    mask = result.channel_mask(channel)
    group, column = result.group_of(channel)
    columns, starts, stops, _ = group.faults.T
    faulty = merge_spans(make_spans(starts, stops)[columns == column])
    usable_spans = _apply_options(mask.usable_spans(), faulty, options, result)

    edges = np.unique(np.concatenate([mask.edges, usable_spans.ravel(), faulty.ravel()]))
    starts = edges[:-1]
    states = mask.state_at(starts)
    scores = group.frames.mean_scores(column, edges)
    scores[covered(starts, faulty)] = 0
    scores[states == NOT_ASSESSED] = np.nan
    is_usable = covered(starts, usable_spans)

    firsts = _run_starts(np.where(is_usable, 0, np.where(states == NOT_ASSESSED, 1, 2)))
    leading = np.where(is_usable[firsts], USABLE, _leading_causes(states, edges, firsts))
    return _run_spans(edges, firsts), leading, _run_means(scores, edges, firsts)


def _apply_options(
    usable: Spans, faulty: Spans, options: SegmentOptions, result: Verdicts
) -> Spans:
    """Return the usable spans after bridging, padding and dropping the short ones."""
    rate = result.sample_rate
    starts, stops = usable.T
    gaps = make_spans(stops[:-1], starts[1:])
    is_bridged = (lengths(gaps) <= options.bridge_seconds * rate) & (overlap(gaps, faulty) == 0)
    bridged = merge_spans(np.concatenate([usable, gaps[is_bridged]]))

    pad = round(options.pad_seconds * rate)
    unusable = complement(bridged, 0, result.n_samples)
    padded = merge_spans(unusable + np.array([-pad, pad]))
    kept = complement(padded, 0, result.n_samples)
    return kept[lengths(kept) >= options.min_seconds * rate]


def _leading_causes(states: np.ndarray, edges: np.ndarray, firsts: np.ndarray) -> np.ndarray:
    """Return the cause that lasts longest in each run; `too_short` in one that has none."""
    run = np.searchsorted(firsts, np.arange(len(states)), side="right") - 1
    totals = np.zeros((len(firsts), len(STATES)))
    np.add.at(totals, (run, states), np.diff(edges))
    totals[:, USABLE] = 0
    return np.where(totals.any(axis=1), totals.argmax(axis=1), STATES.index("too_short"))


def _run_starts(values: np.ndarray) -> np.ndarray:
    """Return where each run of equal values begins."""
    return np.flatnonzero(np.diff(values, prepend=values[:1] - 1))


def _run_spans(edges: np.ndarray, firsts: np.ndarray) -> Spans:
    run_edges = np.append(edges[firsts], edges[-1])
    return make_spans(run_edges[:-1], run_edges[1:])


def _run_means(values: np.ndarray, edges: np.ndarray, firsts: np.ndarray) -> np.ndarray:
    weights = np.diff(edges)
    return np.add.reduceat(values * weights, firsts) / np.add.reduceat(weights, firsts)


def _time_columns(result: Verdicts, spans: Spans) -> dict[str, Any]:
    starts, stops = spans.T
    start_seconds, stop_seconds = spans.T / result.sample_rate
    return {
        "start": starts,
        "stop": stops,
        "start_seconds": start_seconds,
        "stop_seconds": stop_seconds,
        "duration_seconds": lengths(spans) / result.sample_rate,
        "start_time": _clock_times(result.start_time, start_seconds),
        "stop_time": _clock_times(result.start_time, stop_seconds),
    }


def _clock_times(
    origin: datetime.datetime | datetime.time | None, seconds: np.ndarray
) -> np.ndarray:
    """ISO 8601 text: in one column, a cohort mixes dates, times of day, time zones and none."""
    if origin is None:
        return np.full(len(seconds), None, object)
    moments = (later(origin, elapsed) for elapsed in seconds.tolist())
    return np.array([moment.isoformat(timespec="milliseconds") for moment in moments], object)
