"""Which moments of a recording get a strip."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from ecgen_eval.plots.holter.clock import duration_text

_ECTOPIC_NAMES = {"V": "Ventricular beat", "S": "Supraventricular beat"}


class Event(NamedTuple):
    """A moment, or an episode from `start` to `stop`, in seconds."""

    title: str
    detail: str
    start: float
    stop: float


def choose_events(summary: pd.Series, beats: pd.DataFrame, episodes: pd.DataFrame) -> list[Event]:
    """Return the fastest and slowest moments, each kind's longest episode, and ectopic beats."""
    return [*_extreme_rates(summary), *_longest_episodes(episodes), *_ectopic_beats(beats)]


def kind_name(kind: str) -> str:
    """Return a kind of episode in words."""
    return kind.replace("_", " ").capitalize()


def _extreme_rates(summary: pd.Series) -> list[Event]:
    extremes = [
        ("Fastest", summary.hr_max_bpm, summary.hr_max_at_s),
        ("Slowest", summary.hr_min_bpm, summary.hr_min_at_s),
    ]
    return [
        Event(title, f"{bpm:.0f} bpm", at, at) for title, bpm, at in extremes if np.isfinite(at)
    ]


def _longest_episodes(episodes: pd.DataFrame) -> list[Event]:
    events = []
    for kind, of_kind in episodes.groupby("kind", observed=True):
        seconds = of_kind.stop_s - of_kind.start_s
        longest = of_kind.loc[seconds.idxmax()]
        details = [duration_text(seconds.max())]
        if kind != "pause" and np.isfinite(longest.hr_bpm):
            details.append(f"{longest.hr_bpm:.0f} bpm")
        if len(of_kind) > 1:
            details.append(f"the longest of {len(of_kind):,}")
        title = "Longest pause" if kind == "pause" else kind_name(kind)
        events.append(Event(title, ", ".join(details), longest.start_s, longest.stop_s))
    return events


def _ectopic_beats(beats: pd.DataFrame) -> list[Event]:
    events = []
    for beat_class, title in _ECTOPIC_NAMES.items():
        of_class = beats[beats.beat_class == beat_class]
        if len(of_class):
            at = of_class.time_s[of_class.confidence.idxmax()]
            events.append(Event(title, f"the surest of {len(of_class):,}", at, at))
    return events
