"""Where beats and intervals lie among the episodes, for a whole batch at once."""

from collections.abc import Collection
from dataclasses import replace

import numpy as np

from biocore.intervals import Spans, covered, make_spans, merge_spans, overlap
from ecgen_eval.features.beats import P_WAVE, Beats
from ecgen_eval.features.classification.labels import EpisodeKind, Episodes
from ecgen_eval.features.classification.timeline import SPACING, positions_of

_WITHOUT_BEATS = (EpisodeKind.UNREADABLE, EpisodeKind.VENTRICULAR_FIBRILLATION)
_BESIDE_FIBRILLATION_S = 5.0
_WITHOUT_P_WAVES = (EpisodeKind.ATRIAL_FIBRILLATION, EpisodeKind.ATRIAL_FLUTTER)


def beats_in(beats: Beats, episodes: Episodes, kinds: Collection[EpisodeKind]) -> np.ndarray:
    """Return which beats lie in an episode of one of these kinds."""
    if not len(episodes.kind):
        return np.zeros(len(beats.rpeaks), bool)
    return covered(positions_of(beats), _spans_on_one_axis(episodes, kinds))


def intervals_in(beats: Beats, episodes: Episodes, kinds: Collection[EpisodeKind]) -> np.ndarray:
    """Return for each beat whether an episode of these kinds comes before the next beat."""
    if not len(episodes.kind):
        return np.zeros(len(beats.rpeaks), bool)
    return _until_next_beat(beats, _spans_on_one_axis(episodes, kinds))


def respect_episodes(beats: Beats, episodes: Episodes, gaps: list[Spans], fs: float) -> Beats:
    """Return the beats less what their episodes rule out.

    Two beats make an RR interval unless a beat could hide between them, so a pause is one.
    Atrial fibrillation and flutter have no P waves, and ventricular fibrillation no waves at all;
    nor have the complexes just beside it, whose bounds are guesswork.
    """
    unbroken = ~intervals_in(beats, episodes, _WITHOUT_BEATS)
    unbroken[beats.offsets[1:][beats.counts > 0] - 1] = False
    missing = [spans + record * SPACING for record, spans in enumerate(gaps) if len(spans)]
    if missing:
        unbroken &= ~_until_next_beat(beats, np.concatenate(missing))
    points = beats.points.copy()
    points[P_WAVE, beats_in(beats, episodes, _WITHOUT_P_WAVES)] = np.nan
    reach = round(_BESIDE_FIBRILLATION_S * fs)
    widened = replace(episodes, spans=episodes.spans + np.array([-reach, reach]))
    points[:, beats_in(beats, widened, [EpisodeKind.VENTRICULAR_FIBRILLATION])] = np.nan
    return replace(beats, points=points, unbroken=unbroken)


def samples_in(extents: Spans, episodes: Episodes, kinds: Collection[EpisodeKind]) -> np.ndarray:
    """Return how many samples of each recording's extent lie in episodes of these kinds."""
    shifts = np.arange(len(extents))[:, None] * SPACING
    return overlap(extents + shifts, _spans_on_one_axis(episodes, kinds))


def _spans_on_one_axis(episodes: Episodes, kinds: Collection[EpisodeKind]) -> Spans:
    is_wanted = np.array([kind in kinds for kind in EpisodeKind])[episodes.kind]
    spans = episodes.spans + episodes.record[:, None] * SPACING
    return merge_spans(spans[is_wanted])


def _until_next_beat(beats: Beats, spans: Spans) -> np.ndarray:
    positions = positions_of(beats)
    next_positions = np.concatenate([positions[1:], positions[-1:]])
    return overlap(make_spans(positions, next_positions), spans) > 0
