"""The small temporal network that judges a window and each of its frames.

Every product is a stack of matrices, one per window, so its rounding does not depend on the batch.
"""

from dataclasses import dataclass
from functools import cache, cached_property
from importlib.resources import files
from typing import NamedTuple

import numpy as np

from biocore.compiled import kernel
from biosqi.indicators.descriptors import Descriptors

#: What a signal may be wanted for: measuring its waves, or only counting its beats.
PURPOSES = ("shape", "rate")


class LogOdds(NamedTuple):
    """The network's outputs.

    Attributes:
        window: That the window is usable for each of `PURPOSES`, (rows, purposes).
        frames: That each frame is, (rows, frames, purposes).
        causes: That each of the network's causes would be to blame, (rows, frames, causes).
    """

    window: np.ndarray
    frames: np.ndarray
    causes: np.ndarray


@dataclass(frozen=True)
class Network:
    """Residual convolutions over the frames; each layer also sees the window's mean state.

    Matrices are (inputs, outputs). The inputs' standardisation is folded into the first three.

    Attributes:
        from_frames: From a frame's descriptors to its first state.
        from_window: From the window's descriptors to every frame's first state.
        first_bias: Added to that state.
        spacings: For each layer, how many frames away the two neighbours are that it sees.
        taps: (layers, 3, units, units): from the earlier, the same and the later frame.
        from_mean: (layers, units, units): from the mean over the frames.
        biases: (layers, units).
        to_frames: From the last state to the purposes, and then the causes.
        frames_bias: Added to those.
        to_summary: From the last state's mean and maximum to a hidden layer for the window.
        summary_bias: Added to that.
        to_window: From there to the purposes.
        window_bias: Added to those.
        causes: The causes' names.
    """

    from_frames: np.ndarray
    from_window: np.ndarray
    first_bias: np.ndarray
    spacings: np.ndarray
    taps: np.ndarray
    from_mean: np.ndarray
    biases: np.ndarray
    to_frames: np.ndarray
    frames_bias: np.ndarray
    to_summary: np.ndarray
    summary_bias: np.ndarray
    to_window: np.ndarray
    window_bias: np.ndarray
    causes: np.ndarray

    def __call__(self, descriptors: Descriptors) -> LogOdds:
        """Judge the windows that `descriptors` describe."""
        n_frames = descriptors.of_frames.shape[1]
        averaging = np.full((1, n_frames), 1 / n_frames, np.float32)
        state = descriptors.of_frames @ self.from_frames
        state += descriptors.of_window[:, None] @ self.from_window + self.first_bias
        np.maximum(state, 0, out=state)

        for spacing, taps, from_mean, bias in self._layers:
            _add_layer(state, state @ taps, averaging @ state @ from_mean + bias, spacing)

        pooled = np.concatenate([averaging @ state, state.max(axis=1, keepdims=True)], axis=2)
        summary = np.maximum(pooled @ self.to_summary + self.summary_bias, 0)
        window = summary @ self.to_window + self.window_bias
        frames = state @ self.to_frames + self.frames_bias
        return LogOdds(window[:, 0], frames[..., : len(PURPOSES)], frames[..., len(PURPOSES) :])

    @cached_property
    def _layers(self) -> list[tuple[int, np.ndarray, np.ndarray, np.ndarray]]:
        """Each layer's spacing, its three taps side by side, its `from_mean` and its bias."""
        wide_taps = map(np.hstack, self.taps)
        return list(
            zip(self.spacings.tolist(), wide_taps, self.from_mean, self.biases, strict=True)
        )


@kernel
def _add_layer(state: np.ndarray, tapped: np.ndarray, shared: np.ndarray, spacing: int) -> None:
    """Add to each frame the rectified sum of its three taps and of what its row has in common."""
    n_rows, n_frames, n_units = state.shape
    zero = np.float32(0)
    for row in range(n_rows):
        for frame in range(n_frames):
            has_earlier = frame >= spacing
            has_later = frame + spacing < n_frames
            earlier = tapped[row, frame - spacing * has_earlier]
            same = tapped[row, frame, n_units:]
            later = tapped[row, frame + spacing * has_later, 2 * n_units :]
            for unit in range(n_units):
                update = shared[row, 0, unit] + same[unit]
                update += earlier[unit] if has_earlier else zero
                update += later[unit] if has_later else zero
                state[row, frame, unit] += update if update > zero else zero


@cache
def load_network(name: str) -> Network:
    """Return a bundled network, by the name that a type's `Traits` give."""
    path = files("biosqi") / "models" / f"{name}_network.npz"
    with path.open("rb") as file, np.load(file) as arrays:
        return Network(**arrays)
