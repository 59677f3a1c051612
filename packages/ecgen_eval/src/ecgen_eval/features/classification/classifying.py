"""From the networks' odds to each beat's class and the episodes, for whole recordings."""

import numpy as np

from biocore.intervals import Spans, covered, lengths, make_spans, merge_spans, overlap, subtract
from ecgen_eval.features.classification import beat_runs
from ecgen_eval.features.classification.beat_runs import BeatSeries
from ecgen_eval.features.classification.labels import (
    UNKNOWN_CLASS,
    BeatClass,
    Classification,
    Descriptors,
    EpisodeKind,
    Episodes,
)
from ecgen_eval.features.classification.networks import BeatOdds, Tracks
from ecgen_eval.features.classification.readability import (
    PAUSE_SECONDS,
    find_noise,
    find_silences,
    is_credible_pause,
)
from ecgen_eval.features.classification.timeline import SPACING, Timeline, positions_of, span_means
from ecgen_eval.features.classification.ventricular import find_spells

_FALSE_BEAT_ODDS = 0.5

type Findings = dict[EpisodeKind, tuple[Spans, np.ndarray]]  # spans, and the confidence in each


def classify(
    descriptors: Descriptors,
    fs: float,
    n_samples: int,
    missing: list[Spans],
    trust_beats: bool,
    known_classes: np.ndarray,
) -> Classification:
    """Classify the beats of whole recordings of `n_samples` each, and find their episodes.

    Args:
        descriptors: Those of all blocks, joined.
        fs: Hz, in human time.
        n_samples: The recordings' length.
        missing: Per recording, the spans with no signal, which are unreadable.
        trust_beats: Whether every beat stands, so that no time that holds one is unreadable.
        known_classes: uint8 per beat: the user's class, or `UNKNOWN_CLASS`.
    """
    timeline = Timeline(len(missing), n_samples, fs)
    tracks = Tracks(*(descriptors.per_frame[name] for name in Tracks._fields))
    odds = BeatOdds(*(descriptors.per_beat[name] for name in BeatOdds._fields))
    positions = positions_of(descriptors.beats)
    is_known = known_classes != UNKNOWN_CLASS

    tachycardia, fibrillation = find_spells(tracks, timeline)
    # The user's own beats overrule the track.
    fibrillation = fibrillation[~np.diff(np.searchsorted(positions[is_known], fibrillation)).any(1)]
    unreadable = timeline.join(missing)
    fibrillation = subtract(fibrillation, unreadable)
    in_tachycardia = covered(positions, tachycardia)
    kept = np.ones(len(positions), bool)
    if not trust_beats:
        noise = find_noise(tracks, descriptors.per_frame["is_flat"], timeline)
        noise = subtract(noise, _union(tachycardia, fibrillation))
        unreadable = _union(unreadable, noise)
        kept = (odds.false < _FALSE_BEAT_ODDS) | in_tachycardia
        kept &= ~covered(positions, _union(unreadable, fibrillation))
    positions = positions[kept]
    pauses, unreadable = _explain_silences(
        positions, unreadable, fibrillation, tracks, timeline
    )

    beatless = _union(unreadable, fibrillation)
    series = _link(positions, beatless, timeline)
    probabilities = odds.classes[kept].astype(np.float32)
    _impose(probabilities, in_tachycardia[kept], BeatClass.V)
    findings = _atrial_rhythms(series, odds, kept, probabilities, beatless)
    probabilities[is_known[kept]] = np.eye(len(BeatClass))[known_classes[kept & is_known]]
    classes = np.zeros(len(kept), np.uint8)
    confidence = np.zeros(len(kept), np.float32)
    classes[kept] = probabilities.argmax(axis=1)
    confidence[kept] = probabilities.max(axis=1)

    findings |= _runs_of_classes(series, classes[kept], confidence[kept])
    findings |= _beatless_episodes(pauses, unreadable, fibrillation, tracks, timeline)
    shapes = descriptors.per_beat["shapes"]
    return Classification(kept, classes, confidence, shapes, _as_episodes(findings))


def _union(*parts: Spans) -> Spans:
    return merge_spans(np.concatenate(parts))


def _explain_silences(
    positions: np.ndarray,
    unreadable: Spans,
    fibrillation: Spans,
    tracks: Tracks,
    timeline: Timeline,
) -> tuple[Spans, Spans]:
    """Return the pauses, and `unreadable` with the other long stretches that have no beat."""
    silences = find_silences(positions, _union(unreadable, fibrillation), timeline)
    signs_of_life = np.append(positions, fibrillation)
    is_pause = is_credible_pause(silences, signs_of_life, tracks, timeline)
    unexplained = silences[~is_pause]
    unexplained[:, 0] += np.isin(unexplained[:, 0], positions)  # the beat before it stands
    is_lifeless = np.bincount(signs_of_life // SPACING, minlength=timeline.n_records) == 0
    return silences[is_pause], _union(unreadable, unexplained, timeline.extents[is_lifeless])


def _link(positions: np.ndarray, beatless: Spans, timeline: Timeline) -> BeatSeries:
    intervals = make_spans(positions[:-1], positions[1:])
    is_linked = np.zeros(len(positions), bool)
    is_linked[:-1] = (lengths(intervals) < SPACING // 2) & (overlap(intervals, beatless) == 0)
    return BeatSeries(positions, is_linked, timeline)


def _impose(probabilities: np.ndarray, is_chosen: np.ndarray, beat_class: BeatClass) -> None:
    """Let a rhythm decide the class of its beats: it takes over the odds of N and S."""
    if not is_chosen.any():
        return
    conducted = [BeatClass.N, BeatClass.S]
    chosen = probabilities[is_chosen]
    moved = chosen[:, conducted].sum(axis=1)
    chosen[:, conducted] = 0
    chosen[:, beat_class] += moved
    probabilities[is_chosen] = chosen


def _atrial_rhythms(
    series: BeatSeries, odds: BeatOdds, kept: np.ndarray, probabilities: np.ndarray, beatless: Spans
) -> Findings:
    """Find fibrillation and flutter, and correct the `probabilities` of classes by the rhythm."""
    kinds = (EpisodeKind.ATRIAL_FIBRILLATION, EpisodeKind.ATRIAL_FLUTTER)
    beat_odds = [
        p[kept].astype(np.float32) for p in (odds.atrial_fibrillation, odds.atrial_flutter)
    ]
    is_conducted = probabilities.argmax(axis=1) <= BeatClass.S
    sudden = beat_runs.sudden_tachycardias(series, is_conducted)
    _impose(probabilities, series.members(sudden), BeatClass.S)
    findings = {}
    for kind, runs, odds_of_kind in zip(
        kinds, beat_runs.atrial_runs(series, *beat_odds), beat_odds, strict=True
    ):
        if len(runs):
            # No beat is premature where none is expected.
            _impose(probabilities, series.members(runs), BeatClass.N)
            spans = subtract(series.whole_times(runs), beatless)
            members = np.searchsorted(series.positions, spans)
            has_beats = lengths(members) > 0
            findings[kind] = spans[has_beats], span_means(odds_of_kind, members[has_beats])
    return findings


def _runs_of_classes(series: BeatSeries, classes: np.ndarray, confidence: np.ndarray) -> Findings:
    findings = {}
    for kind, beat_class in (
        (EpisodeKind.SUPRAVENTRICULAR_TACHYCARDIA, BeatClass.S),
        (EpisodeKind.VENTRICULAR_TACHYCARDIA, BeatClass.V),
        (EpisodeKind.PACED, BeatClass.Q),
    ):
        is_member = classes == beat_class
        if is_member.sum() < beat_runs.LEAST_RUN_BEATS:
            continue
        if kind == EpisodeKind.PACED:
            runs = series.runs_of(is_member, PAUSE_SECONDS, beat_runs.LEAST_RUN_BEATS)
        else:
            runs = beat_runs.tachycardias(series, is_member)
        findings[kind] = series.times(runs), span_means(confidence, runs)
    return findings


def _beatless_episodes(
    pauses: Spans, unreadable: Spans, fibrillation: Spans, tracks: Tracks, timeline: Timeline
) -> Findings:
    findings = {}
    if len(fibrillation):
        odds = timeline.mean_over(tracks.ventricular * tracks.fibrillating, fibrillation)
        findings[EpisodeKind.VENTRICULAR_FIBRILLATION] = fibrillation, odds
    findings[EpisodeKind.PAUSE] = pauses, 1 - timeline.mean_over(tracks.unreliable, pauses)
    findings[EpisodeKind.UNREADABLE] = unreadable, np.ones(len(unreadable))
    return findings


def _as_episodes(findings: Findings) -> Episodes:
    """In order of time, in each recording's own samples."""
    kinds = np.repeat(list(findings), [len(spans) for spans, _ in findings.values()])
    spans, confidence = (np.concatenate(column) for column in zip(*findings.values(), strict=True))
    order = np.argsort(spans[:, 0], kind="stable")
    record = spans[order, 0] // SPACING
    return Episodes(
        record,
        kinds[order].astype(np.uint8),
        spans[order] - record[:, None] * SPACING,
        confidence[order].astype(np.float32),
    )
