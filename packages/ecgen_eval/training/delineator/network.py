"""The delineator: a stem shared by all leads, a gated pool over them, and one U-Net."""

import io
import warnings
from itertools import pairwise

import torch
from torch import Tensor, nn
from torch.nn import functional

STEM = 16
DROPOUT = 0.08  # of whole channels: 200 annotated hearts are easily learnt by heart
WIDTHS = (32, 48, 64, 64, 64)  # multiples of 16 fill ONNX Runtime's vector blocks
TRACKS = 4  # P, QRS, T and "readable"
SUBSAMPLES = 4  # each track has four times the trunk's 62.5 Hz


def convolution(
    inputs: int, outputs: int, size: int, stride: int = 1, dilation: int = 1
) -> nn.Module:
    """Convolve along time. Two-dimensional, because only those get ONNX Runtime's fast kernels."""
    padding = (dilation * (size - 1) + 1 - stride) // 2
    layer = nn.Conv2d(
        inputs, outputs, (1, size), (1, stride), (0, padding), (1, dilation), bias=False
    )
    return nn.Sequential(layer, nn.BatchNorm2d(outputs), nn.ReLU())


def stretch(x: Tensor, factor: int) -> Tensor:
    """Repeat each time step."""
    return functional.interpolate(x, scale_factor=(1, factor))


def pool(weighted: Tensor, weight: Tensor) -> Tensor:
    """The weighted mean and the maximum over leads, so that any leads in any order will do."""
    mean = weighted.sum(2, keepdim=True) / (weight.sum(2, keepdim=True) + 0.05)
    return torch.cat([mean, weighted.amax(2, keepdim=True)], 1)


class Delineator(nn.Module):
    """Maps conditioned leads (N, 1, L, T) at 125 Hz to logits.

    Those of the tracks are (N, 16, 1, T/2), and those of the leads (N, 1, L, T/16).
    """

    def __init__(self) -> None:
        super().__init__()
        # |filter(x)| with no bias makes the result exactly independent of each lead's polarity.
        # A leaky ReLU of slope -1 is that absolute value, and fuses into the convolution.
        filters = nn.Conv2d(1, 2 * STEM, (1, 14), (1, 2), (0, 6), bias=False)
        self.stem = nn.Sequential(filters, nn.LeakyReLU(-1.0), convolution(2 * STEM, STEM, 3))
        self.gate = nn.Sequential(
            nn.AvgPool2d((1, 4)),
            convolution(STEM, STEM, 4, stride=2),
            convolution(STEM, STEM, 3, dilation=2),
            convolution(STEM, STEM, 3, dilation=5),
            nn.Conv2d(STEM, 1, 1),
        )
        pairs = list(pairwise(WIDTHS))
        self.first = convolution(2 * STEM, WIDTHS[0], 3)
        self.down = nn.ModuleList(
            nn.Sequential(convolution(a, b, 4, stride=2), convolution(b, b, 3)) for a, b in pairs
        )
        self.context = nn.ModuleList(
            convolution(WIDTHS[-1], WIDTHS[-1], 3, dilation=d) for d in (2, 4)
        )
        self.narrow = nn.ModuleList(convolution(b, a, 1) for a, b in pairs)
        self.up = nn.ModuleList(convolution(a, a, 3) for a, _ in pairs)
        self.head = nn.Conv2d(WIDTHS[0], TRACKS * SUBSAMPLES, (1, 3), padding=(0, 1))

    def forward(self, leads: Tensor) -> tuple[Tensor, Tensor]:
        """Return the logits of the tracks and of each lead being readable."""
        weighted, weight, gate = self.weigh(leads)
        return self.trunk(pool(weighted, weight)), gate

    def weigh(self, leads: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """Return each lead's features times its weight, that weight, and its logit."""
        features = self.stem(leads)
        gate = self.gate(features)
        weight = stretch(torch.sigmoid(gate), 8)
        return features * weight, weight, gate

    def trunk(self, pooled: Tensor) -> Tensor:
        """Return the logits of the tracks."""
        x = self.first(pooled)
        skips = []
        for down in self.down:
            skips.append(x)
            x = functional.dropout2d(down(x), DROPOUT, self.training)
        for context in self.context:
            x = x + context(x)
        for narrow, up in zip(reversed(self.narrow), reversed(self.up), strict=True):
            x = up(stretch(narrow(x), 2) + skips.pop())
        return self.head(x)


class Chances(nn.Module):
    """The delineator as it ships: its tracks are probabilities (N, 4, time) at 250 Hz."""

    def __init__(self, delineator: Delineator) -> None:
        super().__init__()
        self.delineator = delineator

    def forward(self, leads: Tensor) -> tuple[Tensor, Tensor]:
        """Return the tracks, and the logits of each lead being readable."""
        logits, gates = self.delineator(leads)
        return in_time_order(torch.sigmoid(logits)), gates


def in_time_order(tracks: Tensor) -> Tensor:
    """Turn the trunk's (N, 16, 1, steps) into (N, 4, time)."""
    return tracks.reshape(tracks.shape[0], TRACKS, SUBSAMPLES, -1).transpose(2, 3).flatten(2)


def to_onnx(model: Delineator) -> bytes:
    """Serialise the network for any number of recordings, leads and samples."""
    axes = {
        "leads": {0: "n", 2: "l", 3: "t"},
        "tracks": {0: "n", 2: "track_samples"},
        "gates": {0: "n", 2: "l", 3: "steps"},
    }
    return export(Chances(model), 2, axes)


def export(model: nn.Module, n_leads: int, axes: dict[str, dict[int, str]]) -> bytes:
    """Return a network as ONNX. `axes` names its input, then its outputs, with their free axes."""
    file = io.BytesIO()
    input_name, *output_names = axes
    with warnings.catch_warnings(action="ignore"):
        torch.onnx.export(
            model.eval(),
            (torch.zeros(1, 1, n_leads, 256),),
            file,
            input_names=[input_name],
            output_names=output_names,
            dynamic_axes=axes,
            opset_version=17,
            dynamo=False,
        )
    return file.getvalue()
