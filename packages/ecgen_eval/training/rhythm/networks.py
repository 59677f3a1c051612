"""The two rhythm networks: one reads the signal frame by frame, the other reads the beats."""

import io
import warnings

import torch
from torch import Tensor, nn
from torch.nn import functional

from ecgen_eval.features.classification.beat_inputs import P_PART, QRS_PART, T_PART

N_TRACKS = 3
N_BEAT_CLASSES = 6  # the five of AAMI, and "no beat"
N_ATRIAL_RHYTHMS = 3
N_TIMING_INPUTS = 16
N_WAVE_INPUTS = 7

_TRACK_WIDTH = 32  # multiples of 16 fill ONNX Runtime's vector blocks
_BEAT_WIDTH = 48
_FILTERS = 16
_LIKENESS = 20.0  # a correlation of 0.95 gives a vote of 1/e
_NEIGHBOUR_REACH = 5.0  # beats
_NEVER = -1e4  # a logit
_DROPOUT = 0.1


def _convolution(
    inputs: int, outputs: int, size: int, stride: int = 1, dilation: int = 1
) -> nn.Module:
    """Convolve along time. Two-dimensional, because only those get ONNX Runtime's fast kernels."""
    padding = (dilation * (size - 1) + 1 - stride) // 2
    layer = nn.Conv2d(
        inputs, outputs, (1, size), (1, stride), (0, padding), (1, dilation), bias=False
    )
    return nn.Sequential(layer, nn.BatchNorm2d(outputs), nn.ReLU())


class TrackNetwork(nn.Module):
    """Maps a lead pair (N, 1, 2, T) and beat marks (N, 1, 1, T/8) to logits (N, tracks, T/32)."""

    def __init__(self) -> None:
        super().__init__()
        self.stem = nn.Sequential(
            nn.Conv2d(1, _FILTERS, (1, 16), (1, 4), (0, 6), bias=False),
            nn.LeakyReLU(-1.0),  # the absolute value, so that polarity does not matter
            _convolution(_FILTERS, _FILTERS, 4, stride=2),
        )
        self.marks = nn.Conv2d(1, 2 * _FILTERS, (1, 3), padding=(0, 1), bias=False)
        self.down = nn.Sequential(
            _convolution(2 * _FILTERS, _TRACK_WIDTH, 4, stride=2),
            _convolution(_TRACK_WIDTH, _TRACK_WIDTH, 4, stride=2),
        )
        self.context = nn.ModuleList(
            _convolution(_TRACK_WIDTH, _TRACK_WIDTH, 3, dilation=step) for step in (1, 2, 4, 8, 1)
        )
        self.head = nn.Conv2d(_TRACK_WIDTH, N_TRACKS, 1)

    def forward(self, leads: Tensor, marks: Tensor) -> Tensor:
        """Return the logits of the tracks."""
        per_lead = self.stem(leads)
        first, second = per_lead.split(1, dim=2)
        pooled = torch.cat([torch.maximum(first, second), torch.minimum(first, second)], dim=1)
        frames = self.down(pooled + self.marks(marks))
        for context in self.context:
            frames = frames + context(frames)
        return self.head(frames).squeeze(2)


class _SequenceLayer(nn.Module):
    """A residual step in which each beat sees the beats `step` before and after it."""

    def __init__(self, step: int) -> None:
        super().__init__()
        self.step = step
        self.norm = nn.LayerNorm(_BEAT_WIDTH)
        self.mix = nn.Linear(3 * _BEAT_WIDTH, _BEAT_WIDTH)

    def forward(self, beats: Tensor, present: Tensor) -> Tensor:
        own = self.norm(beats) * present
        padded = functional.pad(own, (0, 0, self.step, self.step))
        seen = torch.cat([padded[:, : -2 * self.step], own, padded[:, 2 * self.step :]], dim=-1)
        return beats + functional.dropout(self.mix(seen).relu(), _DROPOUT, self.training)


def _dense(inputs: int, outputs: int) -> nn.Module:
    return nn.Sequential(nn.Linear(inputs, outputs), nn.ReLU())


def _part_averages() -> Tensor:
    """The matrix (samples, 3) that averages a waveform over its P, QRS and T parts."""
    matrix = torch.zeros(T_PART.stop, 3)
    for column, part in enumerate((P_PART, QRS_PART, T_PART)):
        matrix[part, column] = 1 / (part.stop - part.start)
    return matrix


def _detrending() -> Tensor:
    """The matrix that takes the level off each part of a waveform, and the slope off the P part."""
    matrix = torch.eye(T_PART.stop)
    for part in (P_PART, QRS_PART, T_PART):
        matrix[part, part] -= 1 / (part.stop - part.start)
    ramp = functional.normalize(torch.linspace(-1, 1, P_PART.stop), dim=0)
    matrix[P_PART, P_PART] -= torch.outer(ramp, ramp)
    matrix[P_PART] *= 4  # P waves are small
    return matrix


class BeatNetwork(nn.Module):
    """Classes and atrial rhythms from the beats of a few minutes, judged against one another.

    Beats of like shape pool their evidence, which picks out the recording's usual beats. Each beat
    is then compared with those, near and far, and a sequence model reads the result.
    """

    def __init__(self) -> None:
        super().__init__()
        self.register_buffer("averages", _part_averages())
        self.register_buffer("detrending", _detrending())
        n_samples = T_PART.stop
        n_scalars = N_TIMING_INPUTS + N_WAVE_INPUTS
        self.shape_filters = nn.Linear(n_samples, 2 * _FILTERS, bias=False)
        self.change_filters = nn.Linear(n_samples, _FILTERS, bias=False)
        self.first_look = _dense(n_scalars + 2 * _FILTERS, 32)
        self.usualness = nn.Sequential(_dense(2 * 32 + 1, 32), nn.Linear(32, 1))
        self.per_lead = _dense(3 * _FILTERS + 3 * 9 + 3, 32)
        self.merge = nn.Linear(2 * 32 + 32 + n_scalars + N_WAVE_INPUTS + 2, _BEAT_WIDTH)
        self.before_vote = nn.ModuleList(_SequenceLayer(step) for step in (1, 2))
        self.vote = _dense(2 * _BEAT_WIDTH, _BEAT_WIDTH)
        self.after_vote = nn.ModuleList(_SequenceLayer(step) for step in (4, 8, 1))
        self.head = nn.Sequential(
            nn.LayerNorm(_BEAT_WIDTH), nn.Linear(_BEAT_WIDTH, N_BEAT_CLASSES + N_ATRIAL_RHYTHMS)
        )

    def forward(
        self, waveforms: Tensor, usable: Tensor, timing: Tensor, waves: Tensor
    ) -> tuple[Tensor, Tensor, Tensor]:
        """Return the logits of each beat's class, its atrial rhythm and its being a usual beat.

        `waveforms` is (N, beats, 2, samples) and `usable` (N, beats, 2); a beat with no usable
        lead is padding.
        """
        present = usable.amax(dim=-1, keepdim=True)
        lead_weights = (usable / usable.sum(dim=-1, keepdim=True).clamp(min=1)).unsqueeze(-1)
        waveforms = waveforms @ self.detrending
        votes, share = _votes_of_like_beats(waveforms[..., QRS_PART], usable, present)

        shapes = self.shape_filters(waveforms).abs()
        shapes = functional.dropout(shapes, 2 * _DROPOUT, self.training)
        first = self.first_look(torch.cat([timing, waves, (shapes * lead_weights).sum(2)], dim=-1))
        usualness = self.usualness(torch.cat([first, votes @ first, share], dim=-1))
        log_usual = (-functional.softplus(-usualness) + _NEVER * (1 - present)).transpose(1, 2)
        overall = (3 * log_usual + 2 * share.transpose(1, 2)).softmax(dim=-1)
        nearby = (2 * log_usual + _nearness(present)).softmax(dim=-1)

        usual_beat = _average_beat(overall, waveforms, usable)
        nearby_beat = _average_beat(nearby, waveforms, usable)
        like_beat = _average_beat(votes, waveforms, usable)
        evidence = [
            shapes,
            self.change_filters(waveforms - nearby_beat).abs(),
            *(self._compare(waveforms, other) for other in (usual_beat, nearby_beat, like_beat)),
            self._log_energy(waveforms),
        ]
        per_lead = self.per_lead(torch.cat(evidence, dim=-1))
        merged = [
            (per_lead * lead_weights).sum(dim=2),
            (per_lead * usable.unsqueeze(-1)).amax(dim=2),
            first,
            timing,
            waves,
            waves - nearby @ waves,
            share,
            usualness.sigmoid(),
        ]
        logits = self._read_sequence(self.merge(torch.cat(merged, dim=-1)), votes, present)
        classes, rhythms = logits.split([N_BEAT_CLASSES, N_ATRIAL_RHYTHMS], dim=-1)
        return classes, rhythms, usualness.squeeze(-1)

    def _read_sequence(self, beats: Tensor, votes: Tensor, present: Tensor) -> Tensor:
        for layer in self.before_vote:
            beats = layer(beats, present)
        beats = beats + self.vote(torch.cat([beats, votes @ beats], dim=-1))
        for layer in self.after_vote:
            beats = layer(beats, present)
        return self.head(beats)

    def _compare(self, own: Tensor, other: Tensor) -> Tensor:
        """Per part: the correlation, the ratio of sizes and the relative size of the difference."""
        own_energy = own.square() @ self.averages + 1e-4
        other_energy = other.square() @ self.averages + 1e-4
        product = (own * other) @ self.averages
        difference = (own_energy + other_energy - 2 * product).clamp(min=1e-4)
        measures = [
            2 * product / (own_energy * other_energy).sqrt() - 1,
            (own_energy / other_energy).log() / 2,
            (difference / other_energy).log() / 2 + 1,
        ]
        return torch.cat(measures, dim=-1)

    def _log_energy(self, waveforms: Tensor) -> Tensor:
        return (waveforms.square() @ self.averages + 1e-4).log() / 2 + 1.5


def _votes_of_like_beats(qrs: Tensor, usable: Tensor, present: Tensor) -> tuple[Tensor, Tensor]:
    """Weights (N, beats, beats) by likeness of QRS, and the log of each beat's shape's share."""
    flat = qrs.flatten(2)
    energy_in_shared_leads = qrs.square().sum(dim=-1) @ usable.transpose(1, 2) + 1e-4
    sizes = (energy_in_shared_leads * energy_in_shared_leads.transpose(1, 2)).sqrt()
    correlation = flat @ flat.transpose(1, 2) / sizes
    likeness = (_LIKENESS * (correlation - 1)).exp() * present.transpose(1, 2)
    total = likeness.sum(dim=-1, keepdim=True) + 1e-3
    share = total / (present.sum(dim=1, keepdim=True) + 1e-3)
    return likeness / total, share.clamp(min=0.005).log() / 2


def _nearness(present: Tensor) -> Tensor:
    """Logits (1, beats, beats) that fall with the distance, and leave a beat itself out."""
    position = torch.ones_like(present[:1]).cumsum(dim=1)
    distance = (position - position.transpose(1, 2)).abs()
    return -distance / _NEIGHBOUR_REACH - 30 * (1 - distance).relu()


def _average_beat(weights: Tensor, waveforms: Tensor, usable: Tensor) -> Tensor:
    """The weighted mean waveform of each lead, over the beats at which that lead is usable."""
    total = (weights @ waveforms.flatten(2)).unflatten(2, (2, T_PART.stop))
    return total / ((weights @ usable).unsqueeze(-1) + 1e-4)


class _Probabilities(nn.Module):
    """A network as it is shipped."""

    def __init__(self, network: TrackNetwork | BeatNetwork) -> None:
        super().__init__()
        self.network = network

    def forward(self, *inputs: Tensor) -> Tensor | tuple[Tensor, Tensor]:
        if isinstance(self.network, TrackNetwork):
            return self.network(*inputs).sigmoid()
        classes, rhythms, _ = self.network(*inputs)
        return classes.softmax(dim=-1), rhythms.softmax(dim=-1)


def to_onnx(network: TrackNetwork | BeatNetwork) -> bytes:
    """Serialise a network for any number of recordings of any length."""
    if isinstance(network, TrackNetwork):
        inputs = {"leads": torch.zeros(2, 1, 2, 256), "marks": torch.zeros(2, 1, 1, 32)}
        outputs = ["tracks"]
        axes = {name: {0: "n", 3: f"{name}_length"} for name in inputs}
        axes["tracks"] = {0: "n", 2: "frames"}
    else:
        inputs = {
            "waveforms": torch.ones(3, 20, 2, T_PART.stop),
            "usable": torch.ones(3, 20, 2),
            "timing": torch.ones(3, 20, N_TIMING_INPUTS),
            "waves": torch.ones(3, 20, N_WAVE_INPUTS),
        }
        outputs = ["classes", "rhythms"]
        axes = {name: {0: "n", 1: "beats"} for name in [*inputs, *outputs]}
    file = io.BytesIO()
    with warnings.catch_warnings(action="ignore"):  # of the tracing exporter's retirement
        torch.onnx.export(
            _Probabilities(network).eval(),
            tuple(inputs.values()),
            file,
            input_names=list(inputs),
            output_names=outputs,
            dynamic_axes=axes,
            opset_version=17,
            dynamo=False,
        )
    return file.getvalue()
