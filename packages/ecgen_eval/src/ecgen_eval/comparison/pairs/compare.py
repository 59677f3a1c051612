"""Comparing signals with their originals."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from ecgen_eval.comparison.pairs.pairing import Pairs, pair_up
from ecgen_eval.comparison.pairs.signal_errors import signal_errors
from ecgen_eval.comparison.pairs.summary import feature_errors, summarise
from ecgen_eval.comparison.result import json_rows, save_json
from ecgen_eval.data.convert import ECGSource, as_datasets
from ecgen_eval.features.beats import Beats
from ecgen_eval.features.extractor import FeatureExtractor
from ecgen_eval.features.supplied.marks import match

_FORMAT = "ecgen-eval-paired-comparison"
_FORMAT_VERSION = 1
_SAME_BEAT_SECONDS = 0.15  # as in ANSI/AAMI EC57
_SUSPECT_RATIO = 30.0
_LEAST_SD_MV = 0.002
_MOST_SD_MV = 10.0


@dataclass(frozen=True, eq=False)
class PairedComparison:
    """A candidate against its reference. `sample_idx` is the position in the reference.

    Attributes:
        label: The candidate's name.
        signals: A row per recording and lead: `rmse_mv`, `mae_mv`, `prd_percent` and `snr_db`
            (both against the reference's SD), `pearson`, `dtw_mv`, the RMSE within the reference's
            waves (`p_rmse_mv`, `qrs_rmse_mv`, `st_t_rmse_mv`), and `missing_percent`.
        records: A row per recording: `lag_ms` (positive if the candidate is late), `beat_f1`, and
            for each feature `COLUMN_error`, candidate less reference.
        summary: A row per `measure`: `n` recordings, their `mean` and its 95% interval, `low` to
            `high`. For features also `mae`, the limits of agreement (`lower_limit`,
            `upper_limit`), the `baseline_mae` of always guessing the mean, and the `lost_percent`
            that can be measured in the reference but no longer in the candidate.
        notes: How the recordings were paired.
        pairs: The signals as they were compared, from which the report draws.

    >>> from ecgen_eval.demo import cohort
    >>> result = compare_pairs(cohort(2, seed=1), cohort(2, seed=1))
    >>> len(result.signals), result.records.beat_f1.tolist()
    (24, [1.0, 1.0])
    """

    label: str
    signals: pd.DataFrame = field(repr=False)
    records: pd.DataFrame = field(repr=False)
    summary: pd.DataFrame = field(repr=False)
    notes: list[str]
    pairs: Pairs = field(repr=False)

    def to_dict(self) -> dict[str, Any]:
        """Return the JSON form."""
        tables = {"summary": self.summary, "records": self.records, "signals": self.signals}
        return {
            "label": self.label,
            "n_pairs": len(self.records),
            "notes": self.notes,
            "tables": {name: json_rows(table) for name, table in tables.items()},
        }


def compare_pairs(
    reference: ECGSource,
    candidate: ECGSource,
    *,
    n_jobs: int | None = None,
    fs: float | None = None,
    lead_names: Sequence[str] | None = None,
    unit: str | None = None,
) -> PairedComparison:
    """Score the output of a denoiser, a codec or a reconstruction against the original ECGs.

    Recordings pair by name, or else by position. Only shared leads count, and a lag is reported
    but not removed.

    Args:
        reference: The originals, in any form that `as_dataset` takes.
        candidate: What was made of them, at any rate.
        n_jobs: Cores to use; all by default. The result does not depend on it.
        fs: The sample rate in Hz, for a set that states none.
        lead_names: The leads in their stored order, for a set that names none.
        unit: `mV`, `uV` or `V`, for a set that states none.

    >>> from ecgen_eval.demo import cohort
    >>> original = cohort(3, seed=1)
    >>> result = compare_pairs(original, np.roll(original.data, 5, axis=2), fs=250)
    >>> result.records.lag_ms.tolist()
    [20.0, 20.0, 20.0]
    """
    sets = as_datasets([reference, candidate], fs=fs, lead_names=lead_names, unit=unit)
    pairs = pair_up(*sets)
    extractor = FeatureExtractor(n_jobs=n_jobs)
    steps = zip(extractor.steps(pairs.reference), extractor.steps(pairs.candidate), strict=True)
    signals = []
    timing = []
    true_features = []
    features = []
    for (records, true_batch, true_columns), (_, batch, columns) in steps:
        errors = signal_errors(pairs, records, true_batch.beats, n_jobs)
        signals.append(_signal_rows(pairs, records, errors.per_lead))
        beat_f1 = _beat_f1(true_batch.beats, batch.beats, batch.fs)
        timing.append(pd.DataFrame({"lag_ms": errors.lag_ms, "beat_f1": beat_f1}))
        true_features.append(pd.DataFrame(true_columns.summary).select_dtypes("number"))
        features.append(pd.DataFrame(columns.summary).select_dtypes("number"))
    tables = (
        pd.concat(parts, ignore_index=True) for parts in (signals, timing, true_features, features)
    )
    return _result(pairs, *tables)


def save_paired_comparisons(
    comparisons: Sequence[PairedComparison], path: str | os.PathLike[str]
) -> None:
    """Write the `to_dict` of each comparison to `path`, as versioned JSON."""
    save_json(_FORMAT, _FORMAT_VERSION, [one.to_dict() for one in comparisons], path)


def _signal_rows(pairs: Pairs, records: np.ndarray, errors: dict[str, np.ndarray]) -> pd.DataFrame:
    leads = pairs.reference.lead_names
    return pd.DataFrame(
        {
            "sample_idx": pairs.positions[records].repeat(len(leads)),
            "lead": np.tile(leads, len(records)),
            **{name: values.ravel() for name, values in errors.items()},
        }
    )


def _beat_f1(true_beats: Beats, beats: Beats, fs: float) -> list[float]:
    """NaN where neither has a beat."""
    scores = []
    for record in range(len(beats.counts)):
        marked = true_beats.rpeaks[true_beats.rows(record)]
        found = beats.rpeaks[beats.rows(record)]
        n_matched = int(np.sum(match(found, marked, _SAME_BEAT_SECONDS * fs) >= 0))
        scores.append(2 * n_matched / (len(marked) + len(found) or np.nan))
    return scores


def _result(
    pairs: Pairs,
    signals: pd.DataFrame,
    timing: pd.DataFrame,
    true_features: pd.DataFrame,
    features: pd.DataFrame,
) -> PairedComparison:
    errors = feature_errors(true_features, features)
    names = pd.DataFrame({"sample_idx": pairs.positions, "record": pairs.reference.file_names})
    records = pd.concat([names, timing, errors.add_suffix("_error")], axis=1)
    # The leads of one recording are not independent, so the intervals count recordings.
    over_leads = signals.drop(columns="lead").groupby("sample_idx").mean().reset_index(drop=True)
    summary = summarise(over_leads.join(timing), true_features, errors)
    notes = [*pairs.notes, *_unit_notes(pairs)]
    return PairedComparison(pairs.candidate.label, signals, records, summary, notes, pairs)


def _unit_notes(pairs: Pairs) -> list[str]:
    """The errors are what they are; but a wrong unit should not pass for a bad method."""
    first = np.arange(min(pairs.reference.n_samples, 8))
    stop = min(pairs.reference.n_timepoints, round(10 * pairs.reference.fs))
    true_size, size = (
        np.ma.masked_invalid(dataset.read(first, 0, stop)).std(axis=2).filled(0).mean()
        for dataset in (pairs.reference, pairs.candidate)
    )
    notes = []
    if true_size > _MOST_SD_MV or 0 < true_size < _LEAST_SD_MV:
        notes.append(
            f"The reference has an SD of {true_size:.3g}, which is no ECG in mV; check its unit."
        )
    if true_size and size and not 1 / _SUSPECT_RATIO < size / true_size < _SUSPECT_RATIO:
        notes.append(f"The candidate is {size / true_size:.3g} times as large; check its unit.")
    return notes
