"""Spoiling a clean cut in the ways that recordings are spoilt. All of it works in place."""

import numpy as np
from noise_bank import NoiseBank

LENGTH = 1024  # of an example, in samples at the network's rate


def smooth_curve(n_knots: int, n_samples: int, rng: np.random.Generator) -> np.ndarray:
    """Return straight lines through standard normal values."""
    knots = np.linspace(0, n_samples, n_knots)
    return np.interp(np.arange(n_samples), knots, rng.normal(size=n_knots))


def random_span(rng: np.random.Generator) -> slice:
    """Return from half a second to most of an example."""
    length = int(_log_uniform(60, 700, rng))
    start = int(rng.integers(-length // 2, LENGTH - length // 2))
    return slice(max(start, 0), min(start + length, LENGTH))


def add_noise(
    signal: np.ndarray,
    gates: np.ndarray,
    heights: np.ndarray,
    noise: NoiseBank,
    rng: np.random.Generator,
) -> None:
    """Add wander, muscle and motion noise in proportion to each lead's QRS height.

    Where the noise is heavy, nobody knows whether the lead is readable, so its gate becomes NaN.
    """
    n_leads = len(signal)
    if rng.random() < 0.5:
        signal += heights * _log_uniform(0.02, 1.0, rng) * _cut(noise.wander, n_leads, rng)
    kinds = ((noise.muscle, 0.45, 0.003, 0.16), (noise.motion, 0.25, 0.02, 0.4))
    for sources, chance, lowest, highest in kinds:
        if rng.random() < chance:
            level = _log_uniform(lowest, highest, rng) * rng.lognormal(0, 0.4, (n_leads, 1))
            if rng.random() < 0.4:  # in bursts
                level = level * np.clip(1.5 * smooth_curve(8, LENGTH, rng), 0, 2)
            signal += heights * level * _cut(sources, n_leads, rng)
            gates[np.broadcast_to(level > 0.4 * highest, gates.shape)] = np.nan


def destroy(
    lead: np.ndarray,
    span: slice,
    height: np.ndarray,
    sources: list[np.ndarray],
    rng: np.random.Generator,
    style: np.random.Generator | None = None,
) -> None:
    """Replace a span by a flat line, a bridged gap or noise.

    Leads that are given the same `style` fail in the same way.
    """
    style = style or rng
    piece = lead[span]
    choice = style.random()
    if choice < 0.15:
        piece[:] = piece[0] + height * style.choice([0, 0, 3, -10])
    elif choice < 0.25:
        piece[:] = np.linspace(piece[0], piece[-1], len(piece))
    else:
        junk = _cut(sources, 1, rng if style.random() < 0.7 else style)[0, span]
        piece[:] = piece[0] + height * _log_uniform(0.01, 20, style) * (junk - junk[0])


def _cut(sources: list[np.ndarray], n_rows: int, rng: np.random.Generator) -> np.ndarray:
    source = sources[rng.integers(len(sources))]
    starts = rng.integers(len(source) - LENGTH, size=n_rows)
    signs = rng.choice([-1, 1], (n_rows, 1))
    return np.lib.stride_tricks.sliding_window_view(source, LENGTH)[starts] * signs


def _log_uniform(low: float, high: float, rng: np.random.Generator) -> float:
    return low * (high / low) ** rng.random()
