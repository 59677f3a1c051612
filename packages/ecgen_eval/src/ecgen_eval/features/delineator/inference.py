"""One pass of the network over a batch of recordings."""

from functools import cache
from importlib.resources import files

import numpy as np
import onnxruntime

from ecgen_eval.features.beats import (
    P_OFF,
    P_ON,
    P_PEAK,
    QRS_OFF,
    QRS_ON,
    T_OFF,
    T_ON,
    T_PEAK,
    Beats,
)
from ecgen_eval.features.blocks import RATE, Block
from ecgen_eval.features.delineator.conditioning import condition
from ecgen_eval.features.delineator.decoding import TRACK_RATE, decode
from ecgen_eval.features.delineator.pacing import respect_pacing
from ecgen_eval.features.delineator.peaks import main_deflections, wave_peaks

_GATE_STEP = 16  # input samples per lead verdict
_SAMPLES_PER_STEP = 32_000  # over all leads, which then stay in the processor's cache


def open_network(model: bytes) -> onnxruntime.InferenceSession:
    """Load the network to run on the calling thread alone: callers spread batches over the cores."""
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    options.enable_mem_pattern = False  # it would keep a plan for every input length ever seen
    return onnxruntime.InferenceSession(model, options, providers=["CPUExecutionProvider"])


@cache
def shipped_network() -> onnxruntime.InferenceSession:
    """Return the network that comes with the package."""
    return open_network((files("ecgen_eval") / "models" / "delineator.onnx").read_bytes())


def find_beats(network: onnxruntime.InferenceSession, block: Block) -> Beats:
    """Delineate a block."""
    recordings, fs, primary, leads = block.signal, block.fs, block.primary, block.leads
    tracks, gates = _run(network, leads)
    offsets, points, unbroken = decode(tracks)
    points, unbroken = points[:, : offsets[-1]] * (RATE / TRACK_RATE), unbroken[: offsets[-1]]

    record = np.repeat(np.arange(len(leads)), np.diff(offsets))
    gate = gates[
        record, :, ((points[QRS_ON] + points[QRS_OFF]) / (2 * _GATE_STEP)).astype(np.int64)
    ]
    usable = (gate > 0) | (
        gate == gate.max(axis=1, keepdims=True)
    )  # a beat was seen, so some lead shows it
    chosen = np.where(usable[:, primary], primary, usable.argmax(axis=1))
    rpeaks = main_deflections(leads, offsets, chosen, points[QRS_ON], points[QRS_OFF])
    points[P_PEAK] = wave_peaks(leads, offsets, usable, points[P_ON], points[P_OFF])
    points[T_PEAK] = wave_peaks(leads, offsets, usable, points[T_ON], points[T_OFF])

    points[QRS_ON, points[QRS_ON] <= 0.5] = np.nan  # cut off
    points[QRS_OFF, points[QRS_OFF] >= leads.shape[2] - 1.5] = np.nan
    samples = np.minimum(np.rint(rpeaks * (fs / RATE)).astype(np.int64), recordings.shape[2] - 1)
    beats = Beats(offsets, samples, points * (fs / RATE), usable, unbroken, np.zeros_like(unbroken))
    respect_pacing(np.require(recordings, np.float64, ["C", "W"]), beats, float(fs))
    return beats


def _run(network: onnxruntime.InferenceSession, leads: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Probabilities (N, 4, time) at the track rate, and logits (N, L, steps) that each lead is readable."""
    n, n_leads, length = leads.shape
    step = max(1, _SAMPLES_PER_STEP // (n_leads * length))
    # One recording per run: batches are hardly quicker, and would make a recording's rounding depend on the others.
    inputs = (one[None, None] for i in range(0, n, step) for one in condition(leads[i : i + step]))
    outputs = [network.run(None, {"leads": one}) for one in inputs]
    logits, gates = (np.concatenate(parts) for parts in zip(*outputs, strict=True))
    logits = logits.reshape(n, 4, 4, -1).swapaxes(2, 3).reshape(n, 4, -1)[:, :, : 2 * length - 1]
    return 0.5 + 0.5 * np.tanh(0.5 * logits), gates[:, 0]
