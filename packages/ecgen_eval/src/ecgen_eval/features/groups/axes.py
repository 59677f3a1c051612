"""The frontal axes."""

import numpy as np

from ecgen_eval.features.engine import amplitudes
from ecgen_eval.features.engine.frontal_plane import frontal_vectors, lead_directions
from ecgen_eval.features.engine.measurement import Measurement
from ecgen_eval.features.engine.reasons import Why
from ecgen_eval.features.groups.amplitudes import why_no_wave
from ecgen_eval.features.groups.base import BatchGroup, Column, Summary

_AREAS = {
    "p_axis_deg": amplitudes.P_AREA,
    "qrs_axis_deg": amplitudes.QRS_AREA,
    "t_axis_deg": amplitudes.T_AREA,
}


class Axes(BatchGroup):
    """The direction that best explains each wave in the limb leads: 0 is left and 90 the feet."""

    name = "axes"
    columns = tuple(_AREAS)
    description = "Frontal P, QRS and T axes."

    def summarise(self, batch: Measurement) -> Summary:
        """See `BatchGroup.summarise`."""
        directions = lead_directions(batch.lead_names)
        has_leads = batch.usable_leads[:, directions.any(axis=1)].sum(axis=1) >= 2
        summary = {}
        for name, area in _AREAS.items():
            vectors = frontal_vectors(batch.typical_amplitudes[:, :, area], directions)
            why = why_no_wave(batch, is_p_wave=area == amplitudes.P_AREA)
            summary[name] = Column(
                np.angle(vectors, deg=True), np.where(has_leads, why, Why.NO_LIMB_LEADS)
            )
        return summary
