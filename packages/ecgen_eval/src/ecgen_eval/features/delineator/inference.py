"""One pass of the network over a block, from its leads to its beats."""

from typing import TYPE_CHECKING

import numpy as np

from ecgen_eval.features.beats import (
    P_OFF,
    P_ON,
    P_PEAK,
    P_WAVE,
    QRS_COMPLEX,
    QRS_OFF,
    QRS_ON,
    T_OFF,
    T_ON,
    T_PEAK,
    WAVE_KEYS,
    Beats,
)
from ecgen_eval.features.blocks import RATE, Block
from ecgen_eval.features.delineator.complexes import find_complexes, find_unbroken
from ecgen_eval.features.delineator.conditioning import condition
from ecgen_eval.features.delineator.pacing import respect_pacing
from ecgen_eval.features.delineator.peaks import main_deflections, wave_peaks, wave_sizes
from ecgen_eval.features.delineator.slow_waves import find_p_waves, find_t_waves, is_imagined
from ecgen_eval.features.delineator.tracks import TRACK_RATE, Rises, Tracks

if TYPE_CHECKING:
    from onnxruntime import InferenceSession

_GATE_STEP = 16  # input samples per verdict on a lead
_SAMPLES_PER_STEP = 64_000  # over all leads, which then stay in the processor's cache


def find_beats(network: InferenceSession, block: Block) -> Beats:
    """Delineate a block. The primary lead's main deflection marks a beat while it is usable."""
    n_recordings, n_leads, n_samples = block.leads.shape
    step = max(1, _SAMPLES_PER_STEP // (n_leads * n_samples))
    groups = np.split(block.leads, range(step, n_recordings, step))
    conditioned = np.concatenate([condition(leads) for leads in groups])
    tracks, gates = _run(network, conditioned, n_samples)
    complexes = find_complexes(tracks)
    record = complexes.window
    points = _boundaries(tracks, complexes)
    usable = _usable_leads(gates, record, points)

    points[T_PEAK] = wave_peaks(block.leads, record, usable, points[[T_ON, T_OFF]])
    points[P_PEAK] = wave_peaks(block.leads, record, usable, points[[P_ON, P_OFF]])
    p_sizes = wave_sizes(conditioned.astype(np.float64), record, usable, points[[P_ON, P_OFF]])
    points[P_WAVE, is_imagined(p_sizes, record)] = np.nan
    marking_lead = np.where(usable[:, block.primary], block.primary, usable.argmax(axis=1))
    rpeaks = main_deflections(block.leads, record, marking_lead, points[QRS_COMPLEX])
    points[QRS_ON, points[QRS_ON] <= 0.5] = np.nan  # cut off
    points[QRS_OFF, points[QRS_OFF] >= n_samples - 1.5] = np.nan

    beats = Beats(
        offsets=np.searchsorted(record, np.arange(n_recordings + 1)),
        rpeaks=block.samples_at(rpeaks),
        points=points * (block.fs / RATE),
        usable_leads=usable,
        unbroken=find_unbroken(tracks, complexes),
        paced=np.zeros(len(record), bool),
    )
    return respect_pacing(block.signal, beats, block.fs)


def _run(
    network: InferenceSession, conditioned: np.ndarray, n_samples: int
) -> tuple[Tracks, np.ndarray]:
    """The tracks, and the logits (N, L, steps) that each lead is readable."""
    # One recording per run: batches are hardly quicker, and would make a recording's rounding
    # depend on the others.
    outputs = [network.run(None, {"leads": leads[None, None]}) for leads in conditioned]
    chances, gates = zip(*outputs, strict=True)
    p, qrs, t, readable = np.concatenate([one[0] for one in chances], axis=1)
    tracks = Tracks(p, qrs, t, readable, spacing=len(p) // len(outputs), length=2 * n_samples - 1)
    return tracks, np.concatenate(gates)[:, 0]


def _boundaries(tracks: Tracks, complexes: Rises) -> np.ndarray:
    """The rows of `Beats.points` without the peaks, in samples of each recording's leads."""
    points = np.full((len(WAVE_KEYS), len(complexes.onsets)), np.nan)
    points[QRS_COMPLEX] = complexes.onsets, complexes.offsets
    points[[T_ON, T_OFF]] = find_t_waves(tracks, complexes)
    points[[P_ON, P_OFF]] = find_p_waves(tracks, complexes, points[T_OFF])
    return (points - complexes.window * tracks.spacing) * (RATE / TRACK_RATE)


def _usable_leads(gates: np.ndarray, record: np.ndarray, points: np.ndarray) -> np.ndarray:
    """Which leads are readable at each beat. A beat was seen, so at least the best one is."""
    steps = (points[QRS_COMPLEX].mean(axis=0) / _GATE_STEP).astype(np.int64)
    logits = gates[record, :, steps]
    return (logits > 0) | (logits == logits.max(axis=1, keepdims=True))
