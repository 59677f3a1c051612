"""The frontal axes."""

import numpy as np

from ecgen_eval.features.engine.frontal_plane import frontal_vectors, lead_directions, wave_sizes
from ecgen_eval.features.engine.measurement import Measurement
from ecgen_eval.features.engine.reasons import Why
from ecgen_eval.features.groups.amplitudes import why_no_wave
from ecgen_eval.features.groups.base import BatchGroup, Column, Summary


class Axes(BatchGroup):
    """The direction that best explains each wave in the limb leads: 0 is left and 90 the feet."""

    name = "axes"
    columns = ("p_axis_deg", "qrs_axis_deg", "t_axis_deg")
    description = "Frontal P, QRS and T axes."

    def summarise(self, batch: Measurement) -> Summary:
        """See `BatchGroup.summarise`."""
        directions = lead_directions(batch.lead_names)
        has_leads = batch.usable_leads[:, directions.any(axis=1)].sum(axis=1) >= 2
        angles = np.angle(frontal_vectors(wave_sizes(batch), directions), deg=True)
        summary = {}
        for name, values in zip(Axes.columns, angles.T, strict=True):
            why = why_no_wave(batch, is_p_wave=name == "p_axis_deg")
            summary[name] = Column(values, np.where(has_leads, why, Why.NO_LIMB_LEADS))
        return summary
