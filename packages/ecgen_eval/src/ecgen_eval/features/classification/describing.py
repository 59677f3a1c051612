"""The part of classification that needs the samples, done block by block."""

import numpy as np

from ecgen_eval.features.beats import Beats
from ecgen_eval.features.blocks import Block
from ecgen_eval.features.classification import beat_inputs
from ecgen_eval.features.classification.labels import SHAPE_SIZE, Descriptors
from ecgen_eval.features.classification.lead_pair import pair_leads
from ecgen_eval.features.classification.networks import read_beats, read_tracks
from ecgen_eval.features.classification.timeline import Timeline
from ecgen_eval.features.classification.ventricular import (
    complete_beats,
    find_spells,
    rule_out_slow_flutter,
)


def describe(block: Block, beats: Beats, trust_beats: bool) -> Descriptors:
    """Keep what `classify` needs of a block. With `trust_beats`, no beat is added."""
    n_records, _, n_samples = block.signal.shape
    pair = pair_leads(block, beats)
    tracks = read_tracks(pair, beats, block.fs)
    timeline = Timeline(n_records, n_samples, block.fs)
    rule_out_slow_flutter(tracks, pair, timeline)
    if not trust_beats:
        beats = complete_beats(pair, beats, find_spells(tracks, timeline).tachycardia, block.fs)
    waveforms = beat_inputs.waveforms(pair, beats, block.fs)
    odds = read_beats(block.signal, pair, waveforms, beats, block.fs)
    shapes = waveforms[:, :, beat_inputs.OUTLINE].reshape(len(waveforms), SHAPE_SIZE)
    return Descriptors(
        beats,
        per_beat=odds._asdict() | {"shapes": shapes.astype(np.float16)},
        per_frame=tracks._asdict() | {"is_flat": pair.is_flat, "swing": pair.swing},
    )
