"""The small temporal network that judges a window and each of its frames.

Every product is a stack of matrices, one per window, so its rounding does not depend on the batch.
"""

from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from typing import NamedTuple

import numpy as np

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

        layers = zip(self.spacings.tolist(), self.taps, self.from_mean, self.biases, strict=True)
        for spacing, (earlier, same, later), from_mean, bias in layers:
            update = state @ same
            update[:, spacing:] += state[:, :-spacing] @ earlier
            update[:, :-spacing] += state[:, spacing:] @ later
            update += averaging @ state @ from_mean + bias
            state += np.maximum(update, 0, out=update)

        pooled = np.concatenate([averaging @ state, state.max(axis=1, keepdims=True)], axis=2)
        summary = np.maximum(pooled @ self.to_summary + self.summary_bias, 0)
        window = summary @ self.to_window + self.window_bias
        frames = state @ self.to_frames + self.frames_bias
        return LogOdds(window[:, 0], frames[..., : len(PURPOSES)], frames[..., len(PURPOSES) :])


@cache
def load_network(name: str) -> Network:
    """Return a bundled network, by the name that a type's `Traits` give."""
    path = files("biosqi") / "models" / f"{name}_network.npz"
    with path.open("rb") as file, np.load(file) as arrays:
        return Network(**arrays)
