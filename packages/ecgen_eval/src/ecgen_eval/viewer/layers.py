"""What ecgen-eval shows on one recording: beats, waves, episodes, rates and shapes."""

from functools import cached_property
from pathlib import Path

import numpy as np

from biocore.errors import InputError
from biocore.intervals import Spans, lengths, make_spans, merge_spans, overlap
from biocore.output.lock import locked
from biocore.viewer.sources import Part, version_of
from biocore.viewer.tool import Query, Reply
from biocore.viewer.viewport import Viewport, column_means, column_shares, neighbour, within
from ecgen_eval.features.beats import P_OFF, P_ON, QRS_OFF, QRS_ON, T_OFF, T_ON
from ecgen_eval.features.classification.labels import BeatClass, EpisodeKind
from ecgen_eval.features.engine.measurement import Measurement
from ecgen_eval.rhythm.shapes import shape_ids
from ecgen_eval.viewer.beat_list import NO_SHAPE, BeatList
from ecgen_eval.viewer.corrections import as_change, to_edit

_WAVES = {"P": (P_ON, P_OFF), "QRS": (QRS_ON, QRS_OFF), "T": (T_ON, T_OFF)}
_WITHOUT_BEATS = ("unreadable", "ventricular_fibrillation")
_LEAST_COLUMNS_PER_BEAT = 5  # closer beats are counted, not drawn one by one
_LEAST_COLUMNS_PER_RATE = 2
_BEATS_PER_PORTRAIT = 7
_PORTRAIT_SECONDS = (0.25, 0.45)  # before and after the beat, in human time


class RhythmLayers:
    """ecgen-eval's `biocore.viewer.tool.Layers`.

    Args:
        leads: The ECG.
        measurement: Of that one recording.
        path: The file of its corrected beats.
        version: That file's `version_of` when the measurement began.
    """

    def __init__(
        self, leads: Part, measurement: Measurement, path: Path, version: tuple[int, ...] | None
    ) -> None:
        self._leads = leads
        self._fs = measurement.fs
        self._pace = measurement.pace
        self._found = measurement.beats
        self._path = path
        self._version = version
        self._is_edited = False
        self._rhythm = str(measurement.prevailing_rhythm[0] or "")
        self._problem = measurement.problems.get(0)
        self._episodes = _episode_spans(measurement)
        classes = measurement.classes.astype(np.int64)
        self._set_beats(BeatList(self._found.rpeaks, classes, shape_ids(measurement.shapes)))

    def row(self) -> Reply:
        """Return the beats, their mean rate, the rhythm and the kinds of episode."""
        counts = self._beats.class_counts
        kinds = [kind.replace("_", " ") for kind in self._episodes if kind != self._rhythm]
        return {
            "beats": sum(counts.values()),
            "rate": self._mean_rate(),
            "s": counts["S"],
            "v": counts["V"],
            "rhythm": self._problem or self._rhythm.replace("_", " "),
            "episodes": ", ".join(kinds),
            "corrected": "corrected" if self._version else "",
        }

    def overview(self, viewport: Viewport, query: Query) -> Reply:
        """Return the columns of the whole recording, with its totals."""
        totals = {
            kind: {"count": len(spans), "seconds": float(lengths(spans).sum())}
            for kind, spans in self._episodes.items()
        }
        return self._columns(viewport) | {
            "classCounts": self._beats.class_counts,
            "episodeTotals": totals,
            "meanRate": self._mean_rate(),
            "problem": self._problem,
            "labelsPath": str(self._path),
            "isEdited": self._is_edited,
        }

    def view(self, viewport: Viewport, query: Query) -> Reply:
        """Return the columns on screen and, where there is room, each beat with its waves."""
        beats = self._beats
        inside = self._rows_in(viewport)
        reply: Reply = self._columns(viewport) | {"beats": None, "waves": {}}
        if (inside.stop - inside.start) * _LEAST_COLUMNS_PER_BEAT > viewport.width:
            return reply
        rows = slice(max(inside.start - 1, 0), inside.stop + 1)  # waves reach in from outside
        shown = beats.select(rows)
        reply["beats"] = [
            {
                "sample": sample,
                "time": sample / self._fs,
                "class": BeatClass(kind).name,
                "shape": shape,
            }
            for sample, kind, shape in zip(*as_change(shown).values(), strict=True)
        ]
        points = self._points(shown.samples)
        reply["waves"] = {
            wave: {"onsets": points[onset], "offsets": points[offset]}
            for wave, (onset, offset) in _WAVES.items()
        }
        return reply

    def finding(self, time: float, forward: bool, query: Query) -> list[float] | None:
        """Return the neighbouring beat of a `shape`, or of what is `sought`: a class or a kind."""
        beats = self._beats
        sought = query.get("sought") or None
        if query.get("shape") is not None:
            is_sought = beats.shapes == query["shape"]
            episodes = []
        else:
            is_sought = (
                beats.classes == BeatClass.__members__.get(sought, -1)
                if sought
                else beats.classes != BeatClass.N
            )
            episodes = [spans for kind, spans in self._episodes.items() if sought in (None, kind)]
        times = beats.samples[is_sought] / self._fs
        return neighbour([make_spans(times, times), *episodes], time, forward)

    def details(self, query: Query) -> Reply:
        """Return the beats grouped by shape: each group's classes, and its median beat."""
        beats = self._beats
        groups = []
        for shape, portrait in self._portraits.items():
            counts = beats.select(beats.shapes == shape).class_counts
            if any(counts.values()):
                groups.append({"shape": shape, "classCounts": counts, "portrait": portrait})
        return {"groups": groups}

    def edit(self, change: Query) -> Reply:
        """Make a change that `to_edit` takes, and save all the beats."""
        edit = to_edit(change, self._beats, self._leads, self._pace)
        undo = self._beats.at(edit.samples)
        beats = self._beats.edited(edit)
        with locked(self._path):
            if version_of(self._path) != self._version:
                raise InputError("Another program has changed these beats; press Measure again.")
            beats.save(self._path, self._fs)
            self._version = version_of(self._path)
        self._is_edited = True
        self._set_beats(beats)
        return as_change(undo)

    def _set_beats(self, beats: BeatList) -> None:
        times = beats.samples / self._fs
        intervals = make_spans(times[:-1], times[1:])
        gaps = [self._episodes[kind] for kind in _WITHOUT_BEATS if kind in self._episodes]
        is_rr = overlap(intervals, merge_spans(np.concatenate([np.empty((0, 2)), *gaps]))) == 0
        self._rr = (times[1:][is_rr], lengths(intervals)[is_rr])  # each ends at its time
        self._beats = beats

    def _rows_in(self, viewport: Viewport) -> slice:
        ends = np.ceil(np.array([viewport.start, viewport.stop]) * self._fs).astype(np.int64)
        return slice(*np.searchsorted(self._beats.samples, ends))

    def _mean_rate(self) -> float | None:
        _, seconds = self._rr
        return float(60 / seconds.mean()) if len(seconds) else None

    def _columns(self, viewport: Viewport) -> Reply:
        """Each column's share of each episode and of each class of beat, and the rate."""
        beats = self._beats
        edges = viewport.edges()
        shown = beats.select(self._rows_in(viewport))
        classes = {}
        for beat_class in list(BeatClass)[1:]:
            shares = column_means(shown.samples, shown.classes == beat_class, edges * self._fs)
            classes[beat_class.name] = np.nan_to_num(shares)
        in_view = {
            kind: within(spans, viewport.start, viewport.stop)[: viewport.width].tolist()
            for kind, spans in self._episodes.items()
        }
        return {
            "episodeShares": column_shares(self._episodes, edges),
            "episodes": in_view,
            "classShares": classes,
            "rate": self._rate(viewport),
        }

    def _rate(self, viewport: Viewport) -> Reply:
        """Beats a minute: for each interval, or for each column where intervals are many."""
        times, seconds = self._rr
        first, last = np.searchsorted(times, [viewport.start, viewport.stop])
        if (last - first) * _LEAST_COLUMNS_PER_RATE > viewport.width:
            edges = np.linspace(viewport.start, viewport.stop, viewport.width // 3 + 2)
            return {"times": edges[:-1], "values": 60 / column_means(times, seconds, edges)}
        shown = slice(first, last + 1)
        steps = make_spans(times[shown] - seconds[shown], times[shown]).ravel()
        values = (60 / seconds[shown]).repeat(2)
        breaks = 2 * (np.flatnonzero(steps[2::2] - steps[1:-1:2] > 1e-6) + 1)
        return {
            "times": np.insert(steps, breaks, steps[breaks]),
            "values": np.insert(values, breaks, np.nan),
        }

    def _points(self, samples: np.ndarray) -> np.ndarray:
        """The wave points in seconds of the beats at `samples`; NaN for one that was added."""
        found = self._found
        points = np.full((len(found.points), len(samples)), np.nan)
        rows = np.searchsorted(found.rpeaks, samples)
        was_found = np.searchsorted(found.rpeaks, samples, side="right") > rows
        points[:, was_found] = found.points[:, rows[was_found]] / self._fs
        return points

    @cached_property
    def _portraits(self) -> dict[int, np.ndarray]:
        """The median of a few beats of each shape, in the first lead."""
        before, after = (round(seconds / self._pace * self._fs) for seconds in _PORTRAIT_SECONDS)
        beats = self._beats
        portraits = {}
        for shape in np.setdiff1d(beats.shapes, [NO_SHAPE]).tolist():
            members = beats.samples[beats.shapes == shape]
            step = -(-len(members) // _BEATS_PER_PORTRAIT)
            stretches = [
                self._read(sample - before, sample + after) for sample in members[::step].tolist()
            ]
            signals = np.ma.masked_invalid(stretches)
            levelled = signals - np.ma.median(signals, axis=1, keepdims=True)
            portraits[shape] = np.ma.median(levelled, axis=0).filled(np.nan)
        return portraits

    def _read(self, start: int, stop: int) -> np.ndarray:
        first = max(start, 0)
        last = min(stop, self._leads.n_samples)
        signal = self._leads.read(first, last)[0]
        return np.pad(signal, (first - start, stop - last), constant_values=np.nan)


def _episode_spans(measurement: Measurement) -> dict[str, Spans]:
    """Each kind's episodes in seconds, in order. Pauses that touch stay apart, to be counted."""
    episodes = measurement.episodes
    spans = {}
    for kind in np.unique(episodes.kind).tolist():
        own = np.sort(episodes.spans[episodes.kind == kind], axis=0)
        spans[EpisodeKind(kind).name.lower()] = own / measurement.fs
    return spans
