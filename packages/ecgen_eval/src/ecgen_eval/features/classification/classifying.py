"""From the networks' odds to each beat's class and the episodes, for whole recordings."""

import numpy as np

from biocore.intervals import Spans, covered, subtract
from ecgen_eval.features.classification import beat_runs
from ecgen_eval.features.classification.beat_runs import AtrialRuns, BeatSeries
from ecgen_eval.features.classification.episodes import list_episodes
from ecgen_eval.features.classification.labels import (
    UNKNOWN_CLASS,
    BeatClass,
    Classification,
    Descriptors,
)
from ecgen_eval.features.classification.networks import BeatOdds, Tracks
from ecgen_eval.features.classification.readability import explain_silences, find_noise
from ecgen_eval.features.classification.timeline import Timeline, holds_any, positions_of, union
from ecgen_eval.features.classification.ventricular import find_spells

_FALSE_BEAT_ODDS = 0.5
_SURELY_FALSE_ODDS = 0.9
_COMPENSATION_TOLERANCE = 0.15  # of two intervals
_LEAST_ODDS_IN_VENTRICULAR_RUN = 0.6
_CONDUCTED = [BeatClass.N, BeatClass.S]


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

    spells = find_spells(tracks, timeline)
    unreadable = timeline.join(missing)
    fibrillation = spells.fibrillation
    if len(fibrillation):
        is_overruled = holds_any(fibrillation, positions[is_known])
        fibrillation = subtract(fibrillation[~is_overruled], unreadable)
    in_tachycardia = covered(positions, spells.tachycardia)
    kept = np.ones(len(positions), bool)
    if not trust_beats:
        noise = find_noise(tracks, descriptors.per_frame["is_flat"], spells, timeline)
        unreadable = union(unreadable, noise)
        kept = (odds.false < _FALSE_BEAT_ODDS) | in_tachycardia
        kept |= _compensated_ventricular_beats(positions, odds, kept)
        kept &= ~covered(positions, union(unreadable, fibrillation))
    swing = descriptors.per_frame["swing"]
    beatless = explain_silences(positions[kept], unreadable, fibrillation, tracks, swing, timeline)

    series = BeatSeries(positions[kept], union(beatless.unreadable, fibrillation), timeline)
    odds = BeatOdds(*(column[kept].astype(np.float32) for column in odds))
    atrial = beat_runs.atrial_runs(series, odds.atrial_fibrillation, odds.atrial_flutter)
    probabilities = _in_view_of_rhythm(odds, series, atrial, in_tachycardia[kept], tracks)
    probabilities[is_known[kept]] = np.eye(len(BeatClass))[known_classes[kept & is_known]]

    classes = np.zeros(len(kept), np.uint8)
    classes[kept] = probabilities.argmax(axis=1)
    confidence = np.zeros(len(kept), np.float32)
    confidence[kept] = probabilities.max(axis=1)
    episodes = list_episodes(series, odds._replace(classes=probabilities), atrial, beatless, tracks)
    return Classification(kept, classes, confidence, descriptors.per_beat["shapes"], episodes)


def _compensated_ventricular_beats(
    positions: np.ndarray, odds: BeatOdds, is_sure: np.ndarray
) -> np.ndarray:
    """A small V can pass for an artifact, but no artifact makes the heart skip its next beat."""
    is_ventricular = odds.classes.argmax(axis=1) == BeatClass.V
    rows = np.flatnonzero(~is_sure & is_ventricular & (odds.false < _SURELY_FALSE_ODDS))
    rows = rows[(rows >= 2) & (rows < len(positions) - 1)]
    rows = rows[is_sure[rows - 2] & is_sure[rows - 1] & is_sure[rows + 1]]
    two_intervals = 2 * (positions[rows - 1] - positions[rows - 2])
    around = positions[rows + 1] - positions[rows - 1]
    is_compensated = np.zeros(len(positions), bool)
    is_compensated[rows] = np.abs(around - two_intervals) < _COMPENSATION_TOLERANCE * two_intervals
    return is_compensated


def _in_view_of_rhythm(
    odds: BeatOdds,
    series: BeatSeries,
    atrial: AtrialRuns,
    in_tachycardia: np.ndarray,
    tracks: Tracks,
) -> np.ndarray:
    """Return the probabilities of the classes, corrected by what only whole rhythms show."""
    probabilities = odds.classes.copy()
    doubted = _doubtful_in_ventricular_runs(odds, series, tracks) & ~in_tachycardia
    probabilities[doubted, BeatClass.V] = 0
    _take_over(probabilities, in_tachycardia, BeatClass.V)
    is_conducted = probabilities.argmax(axis=1) <= BeatClass.S
    sudden = beat_runs.sudden_tachycardias(series, is_conducted)
    _take_over(probabilities, series.members(sudden), BeatClass.S)
    for runs in atrial:  # no beat is premature where none is expected
        _take_over(probabilities, series.members(runs), BeatClass.N)
    return probabilities


def _doubtful_in_ventricular_runs(odds: BeatOdds, series: BeatSeries, tracks: Tracks) -> np.ndarray:
    """Noise and aberrant conduction mimic a fast run of V more often than one occurs."""
    is_ventricular = odds.classes.argmax(axis=1) == BeatClass.V
    if not is_ventricular.any():
        return is_ventricular
    in_run = series.members(beat_runs.tachycardias(series, is_ventricular))
    moments = series.positions[:, None] + np.array([0, 1])
    is_sound = (1 - odds.false) * (1 - series.timeline.mean_over(tracks.unreliable, moments))
    from_ventricles = odds.classes[:, BeatClass.V] + odds.classes[:, BeatClass.F]
    return in_run & (from_ventricles * is_sound < _LEAST_ODDS_IN_VENTRICULAR_RUN)


def _take_over(probabilities: np.ndarray, is_chosen: np.ndarray, beat_class: BeatClass) -> None:
    """Give the chosen beats' odds of N and S to one class."""
    if not is_chosen.any():
        return
    chosen = probabilities[is_chosen]
    moved = chosen[:, _CONDUCTED].sum(axis=1)
    chosen[:, _CONDUCTED] = 0
    chosen[:, beat_class] += moved
    probabilities[is_chosen] = chosen
