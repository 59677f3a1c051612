"""The groups that read amplitudes: ST and T, each wave in each lead, the ST extremes, and the frontal axes."""

import numpy as np

from biocore.leads import LIMB_LEADS, STANDARD_LEADS, standard_lead
from ecgen_eval.features.engine import amplitudes as levels
from ecgen_eval.features.engine.measurement import Measurement, Why
from ecgen_eval.features.groups.base import BatchGroup, Summary

_WAVES = {
    "p_amplitude_mv": levels.P,
    "q_amplitude_mv": levels.Q,
    "r_amplitude_mv": levels.R,
    "s_amplitude_mv": levels.S,
    "st_deviation_mv": levels.ST,
    "t_amplitude_mv": levels.T,
}
# Where each limb lead points in the frontal plane: to the left, and to the feet.
_DIRECTIONS = {
    lead: np.array(weights) @ [[1, 0], [0.5, np.sqrt(0.75)]] for lead, weights in LIMB_LEADS.items()
}


def _millivolts(batch: Measurement, column: str) -> np.ndarray:
    return np.where(batch.wrong_unit[:, None], np.nan, batch.lead_levels[:, :, _WAVES[column]])


def _why(batch: Measurement, wave: int, *, in_any_unit: bool = False) -> np.ndarray:
    why = np.full(len(batch.in_mv), Why.NO_BOUNDS.value)
    if wave in (levels.P, levels.P_AREA):
        why = np.where(batch.why_no_p, batch.why_no_p, why)
    if not in_any_unit:
        why[batch.wrong_unit] = Why.UNIT
    why[batch.beats.counts < 2] = Why.FEW_BEATS
    return why


def _mean_over_leads(values: np.ndarray) -> np.ndarray:
    count = np.isfinite(values).sum(axis=1)
    return np.nansum(values, axis=1) / np.where(count, count, np.nan)


class Amplitude(BatchGroup):
    """Per lead the median over beats; the summary is the mean over leads."""

    name = "amplitude"
    columns = ("st_deviation_mv", "t_amplitude_mv")
    description = "ST level 80 ms after the QRS, and T amplitude, as means over leads."
    needs_levels = True

    def summarise(self, batch: Measurement) -> Summary:
        """See `BatchGroup.summarise`."""
        return {
            column: (_mean_over_leads(values), _why(batch, levels.ST))
            for column, values in self.lead_columns(batch).items()
        }

    def lead_columns(self, batch: Measurement) -> dict[str, np.ndarray]:
        """See `BatchGroup.lead_columns`."""
        return {column: _millivolts(batch, column) for column in self.columns}


class LeadAmplitudes(BatchGroup):
    """The summary has a column for each standard lead; the beat table has every lead."""

    name = "lead_amplitudes"
    columns = tuple(f"{wave}_{lead}" for wave in _WAVES for lead in STANDARD_LEADS)
    description = "P, Q, R, S, ST and T amplitudes in each lead."
    needs_levels = True

    def summarise(self, batch: Measurement) -> Summary:
        """See `BatchGroup.summarise`."""
        recorded, usable = [standard_lead(name) for name in batch.lead_names], batch.usable_leads
        summary: Summary = dict.fromkeys(self.columns, (np.full(len(usable), np.nan), Why.NO_LEAD))
        for wave, values in self.lead_columns(batch).items():
            why = np.where(usable, _why(batch, _WAVES[wave])[:, None], Why.BAD_LEAD)
            summary |= {
                f"{wave}_{lead}": (values[:, k], why[:, k])
                for k, lead in enumerate(recorded)
                if lead
            }
        return summary

    def lead_columns(self, batch: Measurement) -> dict[str, np.ndarray]:
        """See `BatchGroup.lead_columns`."""
        return {column: _millivolts(batch, column) for column in _WAVES}


class StExtremes(BatchGroup):
    """Both are sizes, so 0 means that no lead deviates that way. A mean over leads would cancel an infarct out."""

    name = "st_extremes"
    columns = ("st_max_elevation_mv", "st_max_depression_mv")
    description = "The largest ST elevation and depression in any lead."
    needs_levels = True

    def summarise(self, batch: Measurement) -> Summary:
        """See `BatchGroup.summarise`."""
        st, why = _millivolts(batch, "st_deviation_mv"), _why(batch, levels.ST)
        return {
            column: (np.maximum(np.fmax.reduce(sign * st, axis=1), 0), why)
            for column, sign in zip(self.columns, (1, -1), strict=True)
        }


class Axes(BatchGroup):
    """The direction that best explains each wave's net area in the limb leads: 0 is to the left and 90 to the feet."""

    name = "axes"
    columns = ("p_axis_deg", "qrs_axis_deg", "t_axis_deg")
    description = "Frontal P, QRS and T axes."
    needs_levels = True

    def summarise(self, batch: Measurement) -> Summary:
        """See `BatchGroup.summarise`."""
        directions = np.array(
            [_DIRECTIONS.get(standard_lead(name) or "", np.zeros(2)) for name in batch.lead_names]
        )
        has_leads, summary = batch.usable_leads[:, directions.any(axis=1)].sum(axis=1) >= 2, {}
        for column, wave in zip(
            self.columns, (levels.P_AREA, levels.QRS_AREA, levels.T_AREA), strict=True
        ):
            areas = batch.lead_levels[:, :, wave]
            x, y = (np.isfinite(areas) * directions[:, k] for k in (0, 1))
            xx, xy, yy, ax, ay = (
                (a * b).sum(axis=1)
                for a, b in (
                    (x, x),
                    (x, y),
                    (y, y),
                    (np.nan_to_num(areas), x),
                    (np.nan_to_num(areas), y),
                )
            )
            angle = np.degrees(
                np.arctan2(xx * ay - xy * ax, yy * ax - xy * ay)
            )  # the least-squares solution
            why = np.where(has_leads, _why(batch, wave, in_any_unit=True), Why.NO_LIMB_LEADS)
            summary[column] = np.where(xx * yy - xy * xy > 0.01, angle, np.nan), why
        return summary
