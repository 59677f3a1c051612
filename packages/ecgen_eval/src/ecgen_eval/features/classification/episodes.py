"""The list of episodes, with the confidence in each."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from biocore.intervals import Spans, lengths, subtract
from ecgen_eval.features.classification import beat_runs
from ecgen_eval.features.classification.beat_runs import AtrialRuns, BeatSeries
from ecgen_eval.features.classification.labels import BeatClass, EpisodeKind, Episodes
from ecgen_eval.features.classification.networks import BeatOdds, Tracks
from ecgen_eval.features.classification.readability import PAUSE_SECONDS, Beatless
from ecgen_eval.features.classification.timeline import SPACING, Timeline, span_means

_KIND_OF_RUN = {
    BeatClass.S: EpisodeKind.SUPRAVENTRICULAR_TACHYCARDIA,
    BeatClass.V: EpisodeKind.VENTRICULAR_TACHYCARDIA,
    BeatClass.Q: EpisodeKind.PACED,
}


class _OfOneKind(NamedTuple):
    kind: EpisodeKind
    spans: Spans
    confidence: np.ndarray


def list_episodes(
    series: BeatSeries, odds: BeatOdds, atrial: AtrialRuns, beatless: Beatless, tracks: Tracks
) -> Episodes:
    """Return all episodes in order of time, in each recording's own samples."""
    found = [
        *_atrial_episodes(series, odds, atrial),
        *_runs_of_one_class(series, odds.classes),
        *_beatless_episodes(beatless, tracks, series.timeline),
    ]
    kinds = np.concatenate([np.full(len(part.spans), part.kind, np.uint8) for part in found])
    spans = np.concatenate([part.spans for part in found])
    confidence = np.concatenate([part.confidence for part in found], dtype=np.float32)
    order = np.argsort(spans[:, 0], kind="stable")
    record = spans[order, 0] // SPACING
    own_samples = spans[order] - record[:, None] * SPACING
    return Episodes(record, kinds[order], own_samples, confidence[order])


def _atrial_episodes(
    series: BeatSeries, odds: BeatOdds, atrial: AtrialRuns
) -> Iterator[_OfOneKind]:
    for kind, runs, beat_odds in (
        (EpisodeKind.ATRIAL_FIBRILLATION, atrial.fibrillation, odds.atrial_fibrillation),
        (EpisodeKind.ATRIAL_FLUTTER, atrial.flutter, odds.atrial_flutter),
    ):
        if len(runs):
            spans = subtract(series.whole_times(runs), series.breaks)
            members = np.searchsorted(series.positions, spans)
            has_beats = lengths(members) > 0
            yield _OfOneKind(kind, spans[has_beats], span_means(beat_odds, members[has_beats]))


def _runs_of_one_class(series: BeatSeries, probabilities: np.ndarray) -> Iterator[_OfOneKind]:
    classes = probabilities.argmax(axis=1)
    for beat_class, kind in _KIND_OF_RUN.items():
        is_member = classes == beat_class
        if is_member.sum() < beat_runs.LEAST_RUN_BEATS:
            continue
        if kind == EpisodeKind.PACED:
            runs = series.runs_of(is_member, PAUSE_SECONDS, beat_runs.LEAST_RUN_BEATS)
        else:
            runs = beat_runs.tachycardias(series, is_member)
        yield _OfOneKind(kind, series.times(runs), span_means(probabilities[:, beat_class], runs))


def _beatless_episodes(
    beatless: Beatless, tracks: Tracks, timeline: Timeline
) -> Iterator[_OfOneKind]:
    unreadable, fibrillation, pauses = beatless
    if len(fibrillation):
        odds = timeline.mean_over(tracks.ventricular * tracks.fibrillating, fibrillation)
        yield _OfOneKind(EpisodeKind.VENTRICULAR_FIBRILLATION, fibrillation, odds)
    yield _OfOneKind(EpisodeKind.PAUSE, pauses, 1 - timeline.mean_over(tracks.unreliable, pauses))
    yield _OfOneKind(EpisodeKind.UNREADABLE, unreadable, np.ones(len(unreadable)))
