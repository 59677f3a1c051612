"""What was measured in a batch of recordings: enough for every built-in group, with no samples."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np

from biocore.errors import InputError
from biocore.intervals import Spans, lengths, make_spans
from ecgen_eval.features import per_recording
from ecgen_eval.features.beats import P_ON, T_OFF, Beats
from ecgen_eval.features.classification.labels import BeatClass, EpisodeKind, Episodes
from ecgen_eval.features.delineator import LEAST_RATE_FOR_WAVES
from ecgen_eval.features.engine import amplitudes
from ecgen_eval.features.engine.reasons import Why
from ecgen_eval.features.engine.timeline import intervals_in, samples_in

# Of the beats: somewhere in a long spell of fibrillation, a few waves always look like P.
LEAST_P_SHARE = 0.25
RR_BOUNDS_MS = (300, 2000)  # of a normal-to-normal interval
_SAME_INTERVAL = 0.15  # the relative difference
_BEAT_COLUMNS = ("classes", "confidence", "is_unchecked", "shapes", "amplitudes")


@dataclass
class Measurement:
    """B beats of N recordings with L leads.

    Attributes:
        beats: Where the beats and their waves are.
        classes: uint8 (B,). Each beat's `BeatClass`.
        confidence: (B,). In that class.
        is_unchecked: bool (B,). Neither we found the beat nor the user classed it.
        shapes: (B, size). Beats that look alike are close here.
        amplitudes: float32 (B, L, measures), from `measure_amplitudes`.
        episodes: The recordings' episodes, in samples.
        extents: (N, 2). The samples that each recording spans.
        in_mv: (N,). False where the unit is known to be no voltage.
        lead_names: One per lead.
        fs: The true rate, Hz.
        pace: That of the species, by which limits in human time are divided.
        problems: By recording, one reason that explains all that is missing there.
    """

    beats: Beats
    classes: np.ndarray
    confidence: np.ndarray
    is_unchecked: np.ndarray
    shapes: np.ndarray
    amplitudes: np.ndarray
    episodes: Episodes
    extents: Spans
    in_mv: np.ndarray
    lead_names: Sequence[str]
    fs: float
    pace: float = 1.0
    problems: dict[int, str] = field(default_factory=dict)

    def __len__(self) -> int:
        return len(self.extents)

    @classmethod
    def concatenate(cls, parts: Sequence[Measurement]) -> Measurement:
        """Put batches of one dataset one after another."""
        if len(parts) == 1:
            return parts[0]
        episodes = []
        problems: dict[int, str] = {}
        first = 0
        for part in parts:
            episodes.append(replace(part.episodes, record=part.episodes.record + first))
            problems |= {first + record: text for record, text in part.problems.items()}
            first += len(part)
        columns: dict[str, Any] = {
            name: np.concatenate([getattr(part, name) for part in parts]) for name in _BEAT_COLUMNS
        }
        return replace(
            parts[0],
            beats=Beats.concatenate([part.beats for part in parts]),
            episodes=Episodes.concatenate(episodes),
            extents=np.concatenate([part.extents for part in parts]),
            in_mv=np.concatenate([part.in_mv for part in parts]),
            problems=problems,
            **columns,
        )

    def stretches(self, seconds: float) -> tuple[np.ndarray, Measurement]:
        """Cut each recording into stretches, as a batch that any group can summarise.

        Returns:
            Each stretch's recording, and the batch. Its `extents` say where the stretches lie.
        """
        if not 1 <= seconds * self.fs < np.inf:
            raise InputError(f"seconds must be finite and at least one sample; got {seconds}")
        records: list[int] = []
        extents = []
        offsets = []
        episodes = []
        for record, (start, stop) in enumerate(self.extents):
            starts = np.rint(np.arange(start, max(stop - 0.5, 1), seconds * self.fs)).astype(int)
            own_extents = make_spans(starts, [*starts[1:], stop])
            rows = self.beats.rows(record)
            episodes.append(_cut_episodes(self.episodes, record, own_extents, len(records)))
            offsets += (rows.start + np.searchsorted(self.beats.rpeaks[rows], starts)).tolist()
            records += [record] * len(starts)
            extents.append(own_extents)
        beats = replace(self.beats, offsets=np.array([*offsets, len(self.classes)]))
        batch = replace(
            self,
            beats=beats,
            episodes=Episodes.concatenate(episodes),
            extents=np.concatenate(extents),
            in_mv=self.in_mv[records],
            problems={},
        )
        return np.array(records), batch

    @cached_property
    def rr_ms(self) -> np.ndarray:
        """Each beat's interval to the next; NaN for a last beat and across unreadable signal."""
        samples = np.diff(self.beats.rpeaks, append=0)
        return np.where(self.beats.unbroken, samples * 1000.0 / self.fs, np.nan)

    @cached_property
    def mean_rr_ms(self) -> np.ndarray:
        """Each recording's mean of `rr_ms`."""
        return per_recording.means(self.rr_ms, self.beats.offsets)

    @cached_property
    def nn_ms(self) -> np.ndarray:
        """`rr_ms` between two N beats, outside all episodes and in range; else NaN."""
        is_normal = self.classes == BeatClass.N
        is_nn = is_normal & np.append(is_normal[1:], False)[: len(is_normal)]
        is_nn &= ~intervals_in(self.beats, self.episodes, list(EpisodeKind))
        if self.is_unchecked.any():
            is_nn &= ~(self.is_unchecked & _miscounted(self.rr_ms))
        return in_normal_range(np.where(is_nn, self.rr_ms, np.nan), self.pace)

    @cached_property
    def why_no_hrv(self) -> np.ndarray:
        """Per recording, why it may have too few normal-to-normal intervals."""
        return np.select(
            [
                self.prevailing_rhythm == "atrial_fibrillation",
                self.prevailing_rhythm == "atrial_flutter",
            ],
            [Why.FIBRILLATION, Why.FLUTTER],
            Why.FEW_NORMAL,
        )

    @cached_property
    def class_counts(self) -> np.ndarray:
        """Beats of each `BeatClass`, (N, classes)."""
        is_class = self.classes[:, None] == np.arange(len(BeatClass))
        return per_recording.sums(is_class, self.beats.offsets)

    @cached_property
    def dominant_class(self) -> np.ndarray:
        """Each recording's commonest `BeatClass`. N wins a near tie, as in bigeminy."""
        votes = self.class_counts.copy()
        votes[:, BeatClass.N] += votes[:, BeatClass.N] > 0
        return votes.argmax(axis=1)

    @cached_property
    def is_dominant(self) -> np.ndarray:
        """Which beats are of their recording's dominant class, and so make its summary."""
        return self.classes == self.dominant_class[self.beats.record]

    def typical(self, values: np.ndarray) -> np.ndarray:
        """Return each recording's median of (B, ...) over its dominant beats."""
        return per_recording.medians(values[self.is_dominant], self._dominant_offsets)

    def count_dominant(self, is_counted: np.ndarray) -> np.ndarray:
        """Return how many of each recording's dominant beats are True in `is_counted`."""
        return per_recording.sums(is_counted[self.is_dominant], self._dominant_offsets)

    @cached_property
    def _dominant_offsets(self) -> np.ndarray:
        return np.concatenate([[0], self.is_dominant.cumsum()])[self.beats.offsets]

    @cached_property
    def episode_seconds(self) -> np.ndarray:
        """The time in each `EpisodeKind`, (N, kinds)."""
        samples = np.zeros((len(self), len(EpisodeKind)))
        np.add.at(samples, (self.episodes.record, self.episodes.kind), lengths(self.episodes.spans))
        return samples / self.fs

    @property
    def seconds(self) -> np.ndarray:
        """Each recording's duration."""
        return lengths(self.extents) / self.fs

    @property
    def analysed_seconds(self) -> np.ndarray:
        """Each recording's duration less its unreadable, missing and masked time."""
        return self.seconds - self.episode_seconds[:, EpisodeKind.UNREADABLE]

    @cached_property
    def prevailing_rhythm(self) -> np.ndarray:
        """Each recording's longest-lasting rhythm: `sinus`, a kind of episode, or `other`."""
        names = np.array([kind.name.lower() for kind in EpisodeKind], object)
        in_episodes = samples_in(self.extents, self.episodes, list(EpisodeKind)) / self.fs
        # Unreadable time hides the rhythm and does not replace it, so it prevails only alone.
        rhythms = self.episode_seconds * (np.arange(len(names)) != EpisodeKind.UNREADABLE)
        ordinary = np.where(self.beats.counts > 0, self.seconds - in_episodes, 0)
        is_sinus = (self.why_no_p == Why.MEASURED) & (self.dominant_class == BeatClass.N)
        return np.select(
            [rhythms.max(axis=1) > ordinary, self.beats.counts == 0, is_sinus],
            [names[rhythms.argmax(axis=1)], "unreadable", "sinus"],
            "other",
        )

    @cached_property
    def why_no_bounds(self) -> Why:
        """Why a wave may have no bounds at any beat."""
        return Why.LOW_RATE if self.fs / self.pace < LEAST_RATE_FOR_WAVES else Why.NO_BOUNDS

    @cached_property
    def why_no_p(self) -> np.ndarray:
        """Per recording, why it has no typical P wave; `Why.MEASURED` where it has one."""
        n_p = self.count_dominant(np.isfinite(self.beats.points[P_ON]))
        n_t = self.count_dominant(np.isfinite(self.beats.points[T_OFF]))
        n_beats = np.diff(self._dominant_offsets)
        return np.select(
            [n_p > LEAST_P_SHARE * n_beats, n_p > 0, n_t > 0],
            [Why.MEASURED, Why.FEW_P, Why.NO_P],
            self.why_no_bounds,
        )

    @cached_property
    def typical_amplitudes(self) -> np.ndarray:
        """The dominant beats' median `amplitudes`, (N, L, measures); NaN under two beats."""
        typical = self.typical(self.amplitudes)
        typical[self.beats.counts < 2] = np.nan
        for measure in (amplitudes.P, amplitudes.P_AREA):
            typical[self.why_no_p != Why.MEASURED, :, measure] = np.nan
        return typical

    @cached_property
    def qrs_heights(self) -> np.ndarray:
        """The typical QRS from peak to peak, (N, L)."""
        typical = self.typical_amplitudes
        lowest = np.minimum(typical[:, :, amplitudes.Q], typical[:, :, amplitudes.S])
        return typical[:, :, amplitudes.R] - lowest

    @cached_property
    def wrong_unit(self) -> np.ndarray:
        """Per recording, whether its values cannot be mV."""
        largest = np.fmax.reduce(self.qrs_heights, axis=1)
        least, most = amplitudes.PLAUSIBLE_QRS_MV
        return ~self.in_mv | (largest > most) | ((largest < least) & (largest > 0))

    @cached_property
    def usable_leads(self) -> np.ndarray:
        """Whether each lead is usable at half of the beats or more, (N, L)."""
        n_usable = per_recording.sums(self.beats.usable_leads, self.beats.offsets)
        return 2 * n_usable >= np.maximum(self.beats.counts, 1)[:, None]


def in_normal_range(rr_ms: np.ndarray, pace: float = 1.0) -> np.ndarray:
    """Return the intervals with NaN for those outside `RR_BOUNDS_MS`."""
    shortest, longest = np.divide(RR_BOUNDS_MS, pace)
    return np.where((rr_ms >= shortest) & (rr_ms <= longest), rr_ms, np.nan)


def _miscounted(rr_ms: np.ndarray) -> np.ndarray:
    """Which intervals are twice their neighbours, or half of one: a beat is missing or extra."""
    padded = np.concatenate([[np.nan], rr_ms, [np.nan, np.nan]])
    before = padded[:-3]
    after = padded[2:-1]
    after_next = padded[3:]

    def matches(these: np.ndarray, those: np.ndarray) -> np.ndarray:
        return np.abs(these / those - 1) < _SAME_INTERVAL

    is_double = matches(rr_ms, 2 * before) & matches(rr_ms, 2 * after)
    is_first_half = matches(rr_ms + after, before) & matches(rr_ms + after, after_next)
    return is_double | is_first_half | np.roll(is_first_half, 1)


def _cut_episodes(episodes: Episodes, record: int, extents: Spans, first: int) -> Episodes:
    """One recording's episodes, cut at its stretches, which are numbered from `first`."""
    rows = np.flatnonzero((episodes.record == record) & (lengths(episodes.spans) > 0))
    starts, stops = episodes.spans[rows].T
    stretch_starts, stretch_stops = extents.T
    earliest = np.searchsorted(stretch_stops, starts, side="right")
    n_pieces = np.searchsorted(stretch_starts, stops) - earliest
    rows = rows.repeat(n_pieces)
    piece = np.arange(len(rows)) - (n_pieces.cumsum() - n_pieces).repeat(n_pieces)
    stretch = earliest.repeat(n_pieces) + piece
    spans = episodes.spans[rows].clip(stretch_starts[stretch, None], stretch_stops[stretch, None])
    return Episodes(first + stretch, episodes.kind[rows], spans, episodes.confidence[rows])
