"""Scoring beat classes and episodes by the rules of ANSI/AAMI EC57.

The standard leaves out each record's first five minutes, for learning. We score from the start.
"""

from collections import defaultdict

import numpy as np

from biocore.intervals import Spans, covered, intersect, lengths, merge_spans, overlap, subtract
from ecgen_eval.features.classification.labels import BeatClass, EpisodeKind
from ecgen_eval.features.engine.measurement import Measurement
from ecgen_eval.features.supplied.marks import PEAK
from ecgen_eval.validation.counts import Counts
from ecgen_eval.validation.reference import NO_SPANS, Reference
from ecgen_eval.validation.scoring import pair_beats

_NO_BEAT = -1
# A beat of these true classes may be given the key's class without penalty.
_EXCUSED = {BeatClass.V: (BeatClass.F, BeatClass.Q), BeatClass.S: (BeatClass.Q,)}
_PAUSE_SECONDS = 2.0
_FIBRILLATION = "ventricular_fibrillation"


class RhythmTally:
    """Each class of beat, and each kind of episode by number and by duration."""

    def __init__(self) -> None:
        self._classes = {beat_class: Counts() for beat_class in BeatClass}
        self._episodes: dict[EpisodeKind, Counts] = defaultdict(Counts)
        self._seconds: dict[EpisodeKind, Counts] = defaultdict(Counts)

    def add(self, found: Measurement, reference: Reference) -> None:
        """Score one recording, unless its reference is one of waves."""
        if reference.has_waves:
            return
        if len(reference.marks):
            self._add_classes(found, reference)
        for kind in EpisodeKind:
            marked = _marked_spans(reference, kind, found)
            if marked is not None:
                self._add_episodes(kind, marked, _found_spans(found, kind, reference), found.fs)

    def rows(self) -> dict[str, Counts]:
        """Return the counts of all that was either marked or found."""
        rows = {f"{beat_class.name} beats": counts for beat_class, counts in self._classes.items()}
        for kind in sorted(self._episodes):
            rows[f"{kind.name.lower()} episodes"] = self._episodes[kind]
            rows[f"{kind.name.lower()} seconds"] = self._seconds[kind]
        return {name: counts for name, counts in rows.items() if counts.marked or counts.found}

    def _add_classes(self, found: Measurement, reference: Reference) -> None:
        peaks = reference.marks[:, PEAK]
        fibrillation = reference.spans(_FIBRILLATION)
        pairing = pair_beats(found.beats.rpeaks, peaks, found.fs, fibrillation)
        is_scored = ~covered(peaks, fibrillation)
        of_partners = np.append(found.classes.astype(int), _NO_BEAT)[pairing.partners]
        given = np.concatenate([of_partners[is_scored], found.classes[pairing.false]])
        true = np.concatenate([reference.classes[is_scored], np.full(len(pairing.false), _NO_BEAT)])
        for beat_class, counts in self._classes.items():
            is_true = true == beat_class
            is_given = given == beat_class
            is_excused = np.isin(true, _EXCUSED.get(beat_class, ()))
            counts.add(
                hits=np.sum(is_true & is_given),
                missed=np.sum(is_true & ~is_given),
                false=np.sum(is_given & ~is_true & ~is_excused),
            )

    def _add_episodes(self, kind: EpisodeKind, marked: Spans, found: Spans, fs: float) -> None:
        # Any overlap is a match, and one episode may match several.
        episodes = self._episodes[kind]
        episodes.marked += len(marked)
        episodes.missed += np.sum(overlap(marked, found) == 0)
        episodes.found += len(found)
        episodes.false += np.sum(overlap(found, marked) == 0)
        self._seconds[kind].add(
            hits=lengths(intersect(marked, found)).sum() / fs,
            missed=lengths(subtract(marked, found)).sum() / fs,
            false=lengths(subtract(found, marked)).sum() / fs,
        )


def _marked_spans(reference: Reference, kind: EpisodeKind, found: Measurement) -> Spans | None:
    """`None` where the reference does not say whether there are any."""
    name = kind.name.lower()
    if kind == EpisodeKind.UNREADABLE:
        return None
    if kind == EpisodeKind.PAUSE and len(reference.marks):
        return _pauses(reference, _PAUSE_SECONDS * found.fs / found.pace)
    is_known = reference.has_rhythms or name in reference.episodes
    return reference.spans(name) if is_known else None


def _pauses(reference: Reference, longest_rr: float) -> Spans:
    gaps = reference.rr_spans()
    without_beats = _union(reference, _FIBRILLATION, "unreadable")
    is_pause = (lengths(gaps) > longest_rr) & (overlap(gaps, without_beats) == 0)
    return merge_spans(np.concatenate([gaps[is_pause], reference.spans("pause")]))


def _found_spans(found: Measurement, kind: EpisodeKind, reference: Reference) -> Spans:
    spans = merge_spans(found.episodes.spans[found.episodes.kind == kind])
    if kind == EpisodeKind.ATRIAL_FIBRILLATION:  # the standard counts flutter neither way
        return subtract(spans, reference.spans("atrial_flutter"))
    return spans


def _union(reference: Reference, *kinds: str) -> Spans:
    return merge_spans(np.concatenate([NO_SPANS, *map(reference.spans, kinds)]))
