"""What the report says of each file: a row for every one, and details while there is room."""

import bisect
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from biocore import LazyRecording, Recording, SignalType
from biocore.intervals import Spans, lengths
from biocore.viewer.traces import clock_start
from biosqi.outputs.report.drawing import box_paths, line_path
from biosqi.outputs.report.examples import Example, choose_examples
from biosqi.result import AnalysisResult
from biosqi.result.timeline import USABLE, score_line, state_boxes, state_spans

type Scored = tuple[Recording | LazyRecording, AnalysisResult]
type SummaryRow = Mapping[str, Any]

# These keep the report small enough to send and quick to open.
_MOST_DETAIL_BYTES = 8_000_000
_BYTES_PER_CHANNEL = 1500  # its markup, without the paths
_ALL_COLUMNS = 100_000  # shared by all the timelines
_COLUMNS_PER_TIMELINE = (200, 2880)
_COLUMNS_PER_ROW = 100
_MOST_CHANNELS_WITH_EXAMPLES = 120
_LEAST_CHANNELS_WITH_EXAMPLES = 3  # per file


@dataclass
class Channel:
    """One channel's details.

    Attributes:
        totals: Its seconds in each state, the commonest first.
        bad: Why it is a bad channel, if it is.
        bar: The SVG path of each state.
        scores: The SVG path of its scores.
    """

    name: str
    signal_type: SignalType
    sample_rate: float
    threshold: float
    totals: dict[str, float]
    longest_usable: float
    bad: str | None
    bar: dict[str, str]
    scores: str
    examples: list[Example] = field(default_factory=list)

    @property
    def usable(self) -> float:
        """The usable share."""
        return self.totals.get(USABLE, 0) / (sum(self.totals.values()) or 1)


@dataclass
class File:
    """One file's row and, while they fit in the report, its details.

    Attributes:
        usable: The usable share of all its channels but `aux`, unless it has none or failed.
        worst: That of its worst such channel.
        bar: The SVG path of each state, over those channels together.
        settings: How each type of channel was judged, in words.
    """

    name: str
    notes: list[str]
    has_failed: bool = False
    duration: float | None = None
    clock: Mapping[str, Any] | None = None
    usable: float | None = None
    worst: float | None = None
    causes: list[str] = field(default_factory=list)
    bar: dict[str, str] = field(default_factory=dict)
    settings: list[str] = field(default_factory=list)
    channels: list[Channel] = field(default_factory=list)

    def rank(self) -> tuple[float, float]:
        """Return its place in the report: failed files, then the least usable."""
        if self.usable is None or self.worst is None:
            return (-1, -1) if self.has_failed else (2, 2)
        return self.usable, self.worst

    def detail_bytes(self) -> int:
        """Return about how much its details add to the report."""
        paths = [len(one.scores) + sum(map(len, one.bar.values())) for one in self.channels]
        return sum(paths) + _BYTES_PER_CHANNEL * len(paths)


class Contents:
    """The files of a report, of which about `n_files` are to come.

    Attributes:
        detailed: The files that are shown channel by channel, the worst first.
        states: Those that occur in any file.
    """

    def __init__(self, n_files: int) -> None:
        self._n_files = max(n_files, 1)
        self._files: list[File] = []
        self._detail_bytes = 0
        self._first_left_out = (np.inf, np.inf)
        self._illustrated: list[File] = []
        self._channels_with_examples = max(
            _LEAST_CHANNELS_WITH_EXAMPLES, _MOST_CHANNELS_WITH_EXAMPLES // self._n_files
        )
        self.detailed: list[File] = []
        self.states: set[str] = set()

    def files(self) -> list[File]:
        """Return every file, the worst first."""
        return sorted(self._files, key=File.rank)

    def add(self, parts: Sequence[Scored], summary: Sequence[SummaryRow]) -> None:
        """Add a scored file. Its rows of the cohort's `summary`, if any, give further notes."""
        results = [result for _, result in parts]
        places = []
        for recording, result in parts:
            places += [(recording, result, row) for row in range(len(result.channel_names))]
        spans = [state_spans(result, row) for _, result, row in places]
        file = _row(results, spans, summary)
        self._files.append(file)
        self.states.update(*spans)
        if not file.duration or file.rank() >= self._first_left_out:
            return
        bad = {name: why for result in results for name, why in result.bad_channels.items()}
        share = _ALL_COLUMNS // (self._n_files * len(places))
        n_columns = int(np.clip(share, *_COLUMNS_PER_TIMELINE))
        for (_, result, row), own in zip(places, spans, strict=True):
            file.channels.append(_channel(result, row, own, bad, file.duration, n_columns))
        self._keep_details(file)
        if self._has_room_for_examples(file):
            ranked = sorted(zip(file.channels, places, strict=True), key=lambda at: at[0].usable)
            for channel, place in ranked[: self._channels_with_examples]:
                channel.examples = choose_examples(*place, is_bad=bool(channel.bad))

    def add_listed(self, name: str, summary: Sequence[SummaryRow]) -> None:
        """Add a file of which there are only rows of a `summary`, such as one that failed."""
        shares = [row["usable_share"] for row in summary if row.get("usable_share") is not None]
        file = File(name, _notes(summary), has_failed=not shares)
        if shares:
            file.usable = float(np.mean(shares))
            file.worst = min(shares)
        self._files.append(file)

    def _keep_details(self, file: File) -> None:
        bisect.insort(self.detailed, file, key=File.rank)
        self._detail_bytes += file.detail_bytes()
        while self._detail_bytes > _MOST_DETAIL_BYTES and len(self.detailed) > 1:
            best = self.detailed.pop()
            self._detail_bytes -= best.detail_bytes()
            self._first_left_out = best.rank()
            best.channels = []

    def _has_room_for_examples(self, file: File) -> bool:
        bisect.insort(self._illustrated, file, key=File.rank)
        if len(self._illustrated) <= _MOST_CHANNELS_WITH_EXAMPLES // self._channels_with_examples:
            return True
        best = self._illustrated.pop()
        for channel in best.channels:
            channel.examples = []
        return best is not file


def _row(
    results: Sequence[AnalysisResult],
    spans: Sequence[Mapping[str, Spans]],
    summary: Sequence[SummaryRow],
) -> File:
    warnings = [warning for result in results for warning in result.warnings]
    file = File(
        name=results[0].source or "recording",
        notes=list(dict.fromkeys(_notes(summary) + warnings)),
        duration=max(result.n_samples / result.sample_rate for result in results),
        clock=clock_start(results[0].start_time),
        settings=_settings(results),
    )
    types = [kind for result in results for kind in result.channel_types]
    counted = [
        own for own, kind in zip(spans, types, strict=True) if own and kind != SignalType.AUX
    ]
    if not counted or not file.duration:
        return file
    totals = [_totals(own) for own in counted]
    seconds = sum(totals, Counter[str]())
    file.usable = seconds[USABLE] / seconds.total()
    file.worst = min(own[USABLE] / own.total() for own in totals)
    file.causes = [state for state, _ in seconds.most_common() if state != USABLE]
    file.bar = box_paths(state_boxes(counted, _COLUMNS_PER_ROW), file.duration)
    return file


def _channel(
    result: AnalysisResult,
    row: int,
    spans: Mapping[str, Spans],
    bad: Mapping[str, str],
    duration: float,
    n_columns: int,
) -> Channel:
    name = result.channel_names[row]
    return Channel(
        name=name,
        signal_type=result.channel_types[row],
        sample_rate=result.sample_rate,
        threshold=result.threshold,
        totals=dict(_totals(spans).most_common()),
        longest_usable=lengths(spans[USABLE]).max() if USABLE in spans else 0,
        bad=bad.get(name),
        bar=box_paths(state_boxes([spans], n_columns), duration),
        scores=line_path(*score_line(result, row, n_columns // 2), duration),
    )


def _totals(spans: Mapping[str, Spans]) -> Counter[str]:
    return Counter({state: lengths(own).sum().item() for state, own in spans.items()})


def _notes(summary: Sequence[SummaryRow]) -> list[str]:
    """Each note once, after the channels that it is about."""
    channels: dict[str, list[str]] = {}
    for row in summary:
        if row.get("note"):
            channels.setdefault(row["note"], []).append(row.get("channel") or "")
    return [f"{', '.join(names)}: {note}".removeprefix(": ") for note, names in channels.items()]


def _settings(results: Sequence[AnalysisResult]) -> list[str]:
    lines = []
    for result in results:
        for group in result.groups:
            table = group.windows
            lines.append(f"{table.signal_type.value} by {table.model.name}")
    first = results[0]
    return [*dict.fromkeys(lines), f"threshold {first.threshold:g}", f"purpose {first.purpose}"]
