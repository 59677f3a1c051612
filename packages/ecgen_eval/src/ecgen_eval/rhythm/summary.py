"""The totals of each recording, as a Holter report gives them."""

import numpy as np

from biocore.intervals import Spans, lengths, runs
from ecgen_eval.features.classification.labels import BeatClass, EpisodeKind
from ecgen_eval.features.engine.measurement import Measurement
from ecgen_eval.features.engine.reasons import REASONS, Why
from ecgen_eval.features.groups.ectopy import Ectopy
from ecgen_eval.features.groups.timing import rate_measures
from ecgen_eval.rhythm.rates import largest, rate_range
from ecgen_eval.rhythm.tables import EPISODE_KINDS, Columns

_LEAST_BIGEMINY_CYCLES = 3


def summary_columns(batch: Measurement) -> Columns:
    """Return a row per recording."""
    slowest, fastest = rate_range(batch)
    mean_rate = rate_measures(batch.rr_ms, batch.beats.offsets)["hr_bpm"]
    reasons = np.where(np.isnan(fastest.value), REASONS[Why.FEW_BEATS], "").astype(object)
    for record, problem in batch.problems.items():
        reasons[record] = problem
    return {
        "sample_idx": np.arange(len(batch)),
        "duration_seconds": batch.seconds,
        "analysed_seconds": batch.analysed_seconds,
        "prevailing_rhythm": batch.prevailing_rhythm,
        "n_beats": batch.beats.counts,
        "hr_min_bpm": slowest.value,
        "hr_mean_bpm": mean_rate,
        "hr_max_bpm": fastest.value,
        "hr_min_at_s": slowest.at_s,
        "hr_max_at_s": fastest.at_s,
        **{name: column.values for name, column in Ectopy().summarise(batch).items()},
        **_patterns(batch, BeatClass.S),
        **_patterns(batch, BeatClass.V),
        **_episode_totals(batch),
        "reason": reasons,
    }


def _patterns(batch: Measurement, beat_class: BeatClass) -> Columns:
    """Couplets, runs of three or more at any rate, and the time in bigeminy."""
    beats = batch.beats
    is_ectopic = batch.classes == beat_class
    continues = is_ectopic & np.roll(is_ectopic, -1) & beats.unbroken
    sequences = runs(continues)
    bigeminy = _bigeminy(batch.classes == BeatClass.N, is_ectopic, beats.unbroken)
    bigeminy_s = lengths(beats.rpeaks[bigeminy]) / batch.fs

    def total(spans: Spans, amounts: np.ndarray) -> np.ndarray:
        return np.bincount(beats.record[spans[:, 0]], amounts, len(batch))

    letter = beat_class.name.lower()
    return {
        f"{letter}_couplets": total(sequences, lengths(sequences) == 1).astype(np.int64),
        f"{letter}_runs": total(sequences, lengths(sequences) > 1).astype(np.int64),
        f"{letter}_bigeminy_seconds": total(bigeminy, bigeminy_s).astype(np.float64),
    }


def _bigeminy(is_normal: np.ndarray, is_ectopic: np.ndarray, unbroken: np.ndarray) -> Spans:
    """The first and last beat of each stretch in which normal and ectopic beats take turns."""
    alternates = (is_normal & np.roll(is_ectopic, -1)) | (is_ectopic & np.roll(is_normal, -1))
    stretches = runs(alternates & unbroken)
    n_ectopic = (lengths(stretches) + 1 + is_ectopic[stretches[:, 0]]) // 2
    return stretches[n_ectopic >= _LEAST_BIGEMINY_CYCLES]


def _episode_totals(batch: Measurement) -> Columns:
    episodes = batch.episodes
    columns = {}
    for kind, name in zip(EpisodeKind, EPISODE_KINDS, strict=True):
        records = episodes.record[episodes.kind == kind]
        columns[f"{name}_seconds"] = batch.episode_seconds[:, kind]
        columns[f"{name}_episodes"] = np.bincount(records, minlength=len(batch))
    pause_s = np.where(episodes.kind == EpisodeKind.PAUSE, lengths(episodes.spans), np.nan)
    offsets = np.searchsorted(episodes.record, np.arange(len(batch) + 1))
    longest = largest(pause_s / batch.fs, episodes.spans[:, 0] / batch.fs, offsets)
    return columns | {"longest_pause_s": longest.value, "longest_pause_at_s": longest.at_s}
