"""What biosqi shows on one file: masks, scores, indicators and the user's labels."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from biocore import SignalType
from biocore.errors import InputError
from biocore.intervals import Spans, complement, lengths, merge_spans
from biocore.viewer.sources import Part, Source
from biocore.viewer.tool import Query, Reply
from biocore.viewer.traces import channel_places
from biocore.viewer.viewport import Viewport, column_means, column_shares, neighbour, within
from biosqi.cohort import ScoredFile
from biosqi.result import AnalysisResult
from biosqi.result.masks import STATES
from biosqi.result.timeline import COLOURS, USABLE, in_words, state_spans
from biosqi.viewer.labels import LABELS, LabelTable, Row, applies_to, erase


class _Judged(NamedTuple):
    """A channel's `result`, its `row` there, and the seconds that it spends in each state."""

    result: AnalysisResult
    row: int
    spans: dict[str, Spans]

    @property
    def duration(self) -> float:
        return self.result.n_samples / self.result.sample_rate

    @property
    def totals(self) -> dict[str, float]:
        return {state: float(lengths(spans).sum()) for state, spans in self.spans.items()}


class QualityLayers:
    """biosqi's `biocore.viewer.tool.Layers`. A query may hold another `threshold`.

    Args:
        source: The file.
        parts: All its parts.
        scored: The results of those that could be judged.
        labels: Where labels are kept.
    """

    def __init__(
        self, source: Source, parts: Sequence[Part], scored: ScoredFile, labels: LabelTable
    ) -> None:
        self._source = source
        self._parts = parts
        self._scored = scored
        self._labels = labels
        self._places = channel_places(parts)
        self._names = [parts[place.part].channel_names[place.row] for place in self._places]
        self._threshold = scored.results[0].threshold
        self._as_scored = self._judge(scored.results)
        self._latest = (self._threshold, self._as_scored)

    def row(self) -> Reply:
        """Return the usable share, the worst channel, the leading causes and the label count."""
        counted = {
            self._names[channel]: judged
            for channel, judged in self._as_scored.items()
            if judged.result.channel_types[judged.row] is not SignalType.AUX
        }
        seconds: Counter[str] = Counter()
        for judged in counted.values():
            seconds.update(judged.totals)
        shares = {
            name: judged.totals.get(USABLE, 0) / judged.duration for name, judged in counted.items()
        }
        causes = [in_words(state) for state, _ in seconds.most_common() if state != USABLE]
        return {
            "usable": seconds[USABLE] / seconds.total() if counted else None,
            "worst": min(shares.values(), default=None),
            "causes": ", ".join(causes[:3]),
            "labels": len(self._labels.rows_of(self._source)),
        }

    def overview(self, viewport: Viewport, query: Query) -> Reply:
        """Return each state's share of each column, and every channel's totals in seconds."""
        judged = self._at_threshold(query)
        summaries = {}
        for channel, own in judged.items():
            reason = own.result.bad_channels.get(self._names[channel])
            summaries[channel] = {"totals": own.totals, "bad": reason}
        return {
            "channels": {
                channel: self._marks(channel, judged, viewport) for channel in viewport.channels
            },
            "summaries": summaries,
            "threshold": self._threshold,
            "colours": COLOURS,
            "labelsPath": str(self._labels.path),
        }

    def view(self, viewport: Viewport, query: Query) -> Reply:
        """Return the mask, the frames' scores and the labels of each channel on screen."""
        judged = self._at_threshold(query)
        channels = {}
        for channel in viewport.channels:
            scores = _scores(judged[channel], viewport) if channel in judged else None
            channels[channel] = self._marks(channel, judged, viewport) | {"scores": scores}
        threshold = query.get("threshold", self._threshold)
        return {"channels": channels, "colours": COLOURS, "threshold": threshold}

    def finding(self, time: float, forward: bool, query: Query) -> list[float] | None:
        """Return the neighbouring stretch in which any of the query's channels is unusable."""
        found = []
        for channel, own in self._at_threshold(query).items():
            if channel in query["channels"]:
                unusable = complement(own.spans.get(USABLE, np.empty((0, 2))), 0, own.duration)
                found.append(neighbour([unusable], time, forward))
        return neighbour([np.array([span]) for span in found if span], time, forward)

    def details(self, query: Query) -> Reply:
        """Return a channel's state at a time, and the indicators of its window nearest to it."""
        judged = self._at_threshold(query).get(query["channel"])
        if judged is None:
            return {"window": None}
        result = judged.result
        table, column = result.own_windows(judged.row)
        if not len(table):
            return {"window": None}
        sample = min(int(query["time"] * result.sample_rate), result.n_samples - 1)
        _, starts, stops = table.bounds.T
        window = int(np.abs((starts + stops) / 2 - sample).argmin())
        verdict = table.channel(window, column)
        state = STATES[result.channel_mask(judged.row).state_at(np.array(sample))]
        return {
            "state": state or USABLE,
            "window": [int(edges[window]) / result.sample_rate for edges in (starts, stops)],
            "score": verdict.calibrated_score,
            "windowState": verdict.cause or USABLE,
            "indicators": [
                {name: getattr(indicator, name) for name in ("name", "value", "quality", "reason")}
                for indicator in verdict.indicators
            ],
        }

    def edit(self, change: Query) -> Reply:
        """Set the `label` of `channels` from `start` to `stop`, or `remove` and `add` rows."""
        if "label" in change:
            removed, added = self._relabel(change)
        else:
            removed = change["remove"]
            added = change["add"]
        self._labels.replace(removed, added)
        return {"remove": added, "add": removed}

    def _relabel(self, change: Query) -> tuple[list[Row], list[Row]]:
        start = round(change["start"], 4)
        stop = round(change["stop"], 4)
        label = change["label"]
        if not 0 <= start < stop or label not in (None, *LABELS):
            raise InputError("a label needs a stretch of some length, and is usable or unusable")
        rows = self._labels.rows_of(self._source)
        channels = [self._names[channel] for channel in change["channels"]]
        others = []
        if any(not row["channel"] for row in rows):
            others = [name for name in self._all_names() if name not in channels]
        removed, added = erase(rows, (start, stop), channels, others)
        if label:
            shared = self._labels.new_row(self._source)
            shared |= {"start": start, "stop": stop, "label": label}
            added += [shared | {"channel": channel} for channel in channels]
        return removed, added

    def _all_names(self) -> list[str]:
        """The file's channels, including any that the viewer was told to leave out."""
        names: list[str] = []
        for part in self._source.open(channels=None):
            names += part.channel_names
        return names

    def _marks(self, channel: int, judged: dict[int, _Judged], viewport: Viewport) -> Reply:
        spans = judged[channel].spans if channel in judged else {}
        rows = [
            row
            for row in self._labels.rows_of(self._source)
            if applies_to(row, self._names[channel])
        ]
        labels = {}
        for label in LABELS:
            own = np.array([(row["start"], row["stop"]) for row in rows if row["label"] == label])
            merged = merge_spans(own.reshape(-1, 2))
            labels[label] = within(merged, viewport.start, viewport.stop).tolist()
        return {"shares": column_shares(spans, viewport.edges()), "labels": labels}

    def _at_threshold(self, query: Query) -> dict[int, _Judged]:
        threshold = query.get("threshold", self._threshold)
        if threshold == self._threshold:
            return self._as_scored
        latest_threshold, judged = self._latest
        if threshold != latest_threshold:
            judged = self._judge([one.with_threshold(threshold) for one in self._scored.results])
            self._latest = (threshold, judged)
        return judged

    def _judge(self, results: Sequence[AnalysisResult]) -> dict[int, _Judged]:
        by_names = {tuple(result.channel_names): result for result in results}
        judged = {}
        for channel, place in enumerate(self._places):
            result = by_names.get(tuple(self._parts[place.part].channel_names))
            if result and result.n_samples:
                judged[channel] = _Judged(result, place.row, state_spans(result, place.row))
        return judged


def _scores(judged: _Judged, viewport: Viewport) -> Reply:
    """The frames' scores as steps or, where frames outnumber the columns, each column's mean."""
    group, column = judged.result.group_of(judged.row)
    frames = group.frames
    rate = judged.result.sample_rate
    edges = viewport.edges()
    first, last = frames.at(np.array([viewport.start * rate, viewport.stop * rate]).astype(int))
    starts = frames.starts[first : last + 1]
    scores = frames.scores[column, first : last + 1]
    if len(starts) > viewport.width:
        return {"times": edges[:-1], "values": column_means(starts, scores, edges * rate)}
    stops = np.append(starts[1:], min(viewport.stop * rate, judged.result.n_samples))
    return {"times": np.column_stack([starts, stops]).ravel() / rate, "values": scores.repeat(2)}
