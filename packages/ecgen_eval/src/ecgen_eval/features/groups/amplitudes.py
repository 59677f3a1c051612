"""The groups that read amplitudes: ST and T, each wave in each lead, and the ST extremes."""

from collections.abc import Iterable

import numpy as np

from biocore.leads import STANDARD_LEADS, standard_lead
from ecgen_eval.features.engine import amplitudes
from ecgen_eval.features.engine.measurement import Measurement
from ecgen_eval.features.engine.reasons import Why
from ecgen_eval.features.groups.base import BatchGroup, Column, Summary

_MEASURES = {
    "p_amplitude_mv": amplitudes.P,
    "q_amplitude_mv": amplitudes.Q,
    "r_amplitude_mv": amplitudes.R,
    "s_amplitude_mv": amplitudes.S,
    "st_deviation_mv": amplitudes.ST,
    "t_amplitude_mv": amplitudes.T,
}


def why_no_wave(batch: Measurement, *, is_p_wave: bool) -> np.ndarray:
    """Return per recording why a wave may have no typical size, whatever the unit."""
    why = np.full(len(batch), batch.why_no_bounds)
    if is_p_wave:
        why = np.where(batch.why_no_p == Why.MEASURED, why, batch.why_no_p)
    why[batch.beats.counts < 2] = Why.FEW_BEATS
    return why


def _typical_mv(batch: Measurement, name: str) -> Column:
    """One measure's median over the dominant beats, (N, leads), with a reason per recording."""
    measure = _MEASURES[name]
    values = np.where(batch.wrong_unit[:, None], np.nan, batch.typical_amplitudes[:, :, measure])
    why = why_no_wave(batch, is_p_wave=measure == amplitudes.P)
    why[batch.wrong_unit & (why != Why.FEW_BEATS)] = Why.UNIT
    return Column(values, why)


def _each_beats_mv(batch: Measurement, names: Iterable[str]) -> dict[str, np.ndarray]:
    scale = np.where(batch.wrong_unit, np.nan, 1.0)[batch.beats.record, None]
    return {name: batch.amplitudes[:, :, _MEASURES[name]] * scale for name in names}


class Amplitude(BatchGroup):
    """Per lead the median over the dominant beats; the summary is the mean over leads."""

    name = "amplitude"
    columns = ("st_deviation_mv", "t_amplitude_mv")
    description = "ST level 80 ms after the QRS, and T amplitude, as means over leads."

    def summarise(self, batch: Measurement) -> Summary:
        """See `BatchGroup.summarise`."""
        summary = {}
        for name in Amplitude.columns:
            values, why = _typical_mv(batch, name)
            n_leads = np.isfinite(values).sum(axis=1)
            mean = np.nansum(values, axis=1) / np.where(n_leads, n_leads, np.nan)
            summary[name] = Column(mean, why)
        return summary

    def beat_columns(self, batch: Measurement) -> dict[str, np.ndarray]:
        """See `BatchGroup.beat_columns`."""
        return _each_beats_mv(batch, Amplitude.columns)


class LeadAmplitudes(BatchGroup):
    """The summary has a column for each standard lead; the beat table has every lead."""

    name = "lead_amplitudes"
    columns = tuple(f"{measure}_{lead}" for measure in _MEASURES for lead in STANDARD_LEADS)
    description = "P, Q, R, S, ST and T amplitudes in each lead."

    def summarise(self, batch: Measurement) -> Summary:
        """See `BatchGroup.summarise`."""
        not_recorded = Column(np.full(len(batch), np.nan), Why.NO_LEAD)
        summary = dict.fromkeys(LeadAmplitudes.columns, not_recorded)
        leads = [standard_lead(name) for name in batch.lead_names]
        for measure in _MEASURES:
            values, why = _typical_mv(batch, measure)
            why_by_lead = np.where(batch.usable_leads.T, why, Why.BAD_LEAD)
            for k, lead in enumerate(leads):
                if lead:
                    summary[f"{measure}_{lead}"] = Column(values[:, k], why_by_lead[k])
        return summary

    def beat_columns(self, batch: Measurement) -> dict[str, np.ndarray]:
        """See `BatchGroup.beat_columns`."""
        return _each_beats_mv(batch, _MEASURES)


class StExtremes(BatchGroup):
    """Both are sizes, so 0 means that no lead deviates that way.

    A mean over leads would cancel an infarct out.
    """

    name = "st_extremes"
    columns = ("st_max_elevation_mv", "st_max_depression_mv")
    description = "The largest ST elevation and depression in any lead."

    def summarise(self, batch: Measurement) -> Summary:
        """See `BatchGroup.summarise`."""
        st, why = _typical_mv(batch, "st_deviation_mv")
        return {
            "st_max_elevation_mv": Column(np.maximum(np.fmax.reduce(st, axis=1), 0), why),
            "st_max_depression_mv": Column(np.maximum(np.fmax.reduce(-st, axis=1), 0), why),
        }
