"""How many beats there are of each class."""

import numpy as np

from ecgen_eval.features.classification.labels import BeatClass
from ecgen_eval.features.engine.measurement import Measurement
from ecgen_eval.features.engine.reasons import Why
from ecgen_eval.features.groups.base import BatchGroup, Column, Summary

_COUNTS = tuple(f"{beat_class.name.lower()}_beat_count" for beat_class in BeatClass)
_SHARES = tuple(f"{beat_class.name.lower()}_beat_percent" for beat_class in BeatClass)


class Ectopy(BatchGroup):
    """With no beats at all, the counts are unknown and not zero."""

    name = "ectopy"
    columns = (*_COUNTS, *_SHARES)
    description = "Counts and shares of the beat classes N, S, V, F and Q."

    def summarise(self, batch: Measurement) -> Summary:
        """See `BatchGroup.summarise`."""
        n_beats = batch.beats.counts
        counts = np.where(n_beats > 0, batch.class_counts.T, np.nan)
        shares = 100 * counts / n_beats
        return {
            name: Column(values, Why.FEW_BEATS)
            for name, values in zip((*_COUNTS, *_SHARES), [*counts, *shares], strict=True)
        }
