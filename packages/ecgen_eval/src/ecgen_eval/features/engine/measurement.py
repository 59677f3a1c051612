"""A batch of delineated recordings, from which the built-in groups compute without going back to the samples."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import IntEnum
from functools import cached_property

import numpy as np

from ecgen_eval.features.beats import P_ON, T_OFF, Beats
from ecgen_eval.features.engine import amplitudes as levels
from ecgen_eval.features.per_recording import medians, sums

LEAST_P_SHARE = (
    0.25  # of the beats: somewhere in a long spell of fibrillation, a few waves always look like P
)
_PLAUSIBLE_QRS_MV = (0.03, 15.0)  # the height in the lead where it is largest


class Why(IntEnum):
    """Why a feature is NaN."""

    MEASURED = 0
    FEW_BEATS = 1
    NO_P = 2
    NO_BOUNDS = 3
    IMPLAUSIBLE = 4
    FEW_NORMAL = 5
    UNIT = 6
    NO_LEAD = 7
    BAD_LEAD = 8
    NO_LIMB_LEADS = 9
    FEW_P = 10


REASONS = {
    Why.FEW_BEATS: "too few consecutive beats",
    Why.NO_P: "no P waves",
    Why.FEW_P: "P waves at too few beats",
    Why.NO_BOUNDS: "the wave's bounds were not found",
    Why.IMPLAUSIBLE: "outside the plausible range",
    Why.FEW_NORMAL: "too few normal-to-normal intervals",
    Why.UNIT: "the values cannot be mV, so give their unit with --unit",
    Why.NO_LEAD: "lead not recorded",
    Why.BAD_LEAD: "lead flat, missing or too noisy",
    Why.NO_LIMB_LEADS: "it needs two usable named limb leads",
}


@dataclass
class Measurement:
    """N recordings.

    Attributes:
        beats: Their beats.
        levels: (beats, leads, 9) from `measure_levels`; with no leads if no selected group needs them.
        lead_names: One per lead.
        fs: Hz.
        in_mv: Per recording, False if its unit is known to be no voltage.
        problems: By recording, why it has no beats at all.
    """

    beats: Beats
    levels: np.ndarray
    lead_names: Sequence[str]
    fs: float
    in_mv: np.ndarray
    problems: dict[int, str] = field(default_factory=dict)

    @cached_property
    def rr_ms(self) -> np.ndarray:
        """Each beat's interval to the next; NaN for a last beat and across unreadable signal."""
        return np.where(
            self.beats.unbroken, np.diff(self.beats.rpeaks, append=0) * 1000.0 / self.fs, np.nan
        )

    @cached_property
    def why_no_p(self) -> np.ndarray:
        """Per recording, why it has no typical P wave; 0 where it has one."""
        n_p, n_t = (
            sums(self.beats.points[point], self.beats.offsets)[1] for point in (P_ON, T_OFF)
        )
        why = np.where(n_p > 0, Why.FEW_P, np.where(n_t > 0, Why.NO_P, Why.NO_BOUNDS))
        return np.where(n_p > LEAST_P_SHARE * self.beats.counts, 0, why)

    @cached_property
    def lead_levels(self) -> np.ndarray:
        """The median of `levels` over each recording's beats, (N, leads, 9); NaN under two beats."""
        typical = medians(self.levels, self.beats.offsets)
        typical[self.beats.counts < 2] = np.nan
        typical[self.why_no_p > 0, :, levels.P] = typical[self.why_no_p > 0, :, levels.P_AREA] = (
            np.nan
        )
        return typical

    @cached_property
    def qrs_heights(self) -> np.ndarray:
        """Peak to peak, (N, leads)."""
        return self.lead_levels[:, :, levels.R] - np.minimum(
            self.lead_levels[:, :, levels.Q], self.lead_levels[:, :, levels.S]
        )

    @cached_property
    def wrong_unit(self) -> np.ndarray:
        """Per recording, whether its values cannot be mV."""
        largest = np.fmax.reduce(self.qrs_heights, axis=1)
        return (
            ~self.in_mv
            | (largest > _PLAUSIBLE_QRS_MV[1])
            | ((largest < _PLAUSIBLE_QRS_MV[0]) & (largest > 0))
        )

    @cached_property
    def usable_leads(self) -> np.ndarray:
        """Whether each lead is usable at half of the beats or more, (N, leads)."""
        totals = np.cumsum(
            np.vstack([np.zeros(len(self.lead_names), np.int32), self.beats.usable_leads]),
            axis=0,
            dtype=np.int32,
        )
        return (
            2 * np.diff(totals[self.beats.offsets], axis=0)
            >= np.maximum(self.beats.counts, 1)[:, None]
        )
