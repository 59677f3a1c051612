"""The two rhythm networks: one reads the signal frame by frame, the other reads the beats."""

import io
import warnings

import torch
from torch import Tensor, nn
from torch.nn import functional

from ecgen_eval.features.classification.beat_inputs import P_PART, QRS_PART, T_PART
from ecgen_eval.features.classification.lead_pair import MARK_SAMPLES

N_TRACKS = 3
N_BEAT_CLASSES = 6  # the five of AAMI, and "no beat"
N_ATRIAL_RHYTHMS = 3
N_TIMING_INPUTS = 16
N_WAVE_INPUTS = 7

_TRACK_WIDTH = 32
_BEAT_WIDTH = 48
_FILTERS = 16
_LIKENESS = 20.0  # a correlation of 0.95 gives a vote of 1/e
_NEIGHBOUR_REACH = 5.0  # beats
_SHAPE_DROPOUT = 0.25
_NEVER = -1e4  # a logit


class _SequenceLayer(nn.Module):
    """A residual step along (N, places, width), in which each place sees those `step` away.

    It is a convolution written as a matrix product, which trains several times faster on a CPU.
    """

    def __init__(self, width: int, step: int) -> None:
        super().__init__()
        self.step = step
        self.norm = nn.LayerNorm(width)
        self.mix = nn.Linear(3 * width, width)

    def forward(self, sequence: Tensor, present: Tensor | None = None) -> Tensor:
        own = self.norm(sequence) if present is None else self.norm(sequence) * present
        return sequence + self.mix(_with_neighbours(own, self.step)).relu()


def _with_neighbours(sequence: Tensor, step: int) -> Tensor:
    """Put beside each place of (..., places, width) those `step` before and after it."""
    padded = functional.pad(sequence, (0, 0, step, step))
    return torch.cat([padded[..., : -2 * step, :], sequence, padded[..., 2 * step :, :]], dim=-1)


def _in_pairs(sequence: Tensor) -> Tensor:
    """Halve the rate of (N, places, width), by joining each two places."""
    return sequence.reshape(sequence.shape[0], -1, 2 * sequence.shape[2])


class TrackNetwork(nn.Module):
    """Maps a lead pair (N, 2, T) and beat marks (N, T/8) to logits (N, tracks, T/32)."""

    def __init__(self) -> None:
        super().__init__()
        self.filters = nn.Linear(3 * MARK_SAMPLES, 2 * _FILTERS, bias=False)
        self.per_lead = _dense(2 * _FILTERS, _FILTERS)
        self.to_half_frames = _dense(2 * (2 * _FILTERS + 1), _TRACK_WIDTH)
        self.fine = _SequenceLayer(_TRACK_WIDTH, 1)
        self.to_frames = nn.Linear(2 * _TRACK_WIDTH, _TRACK_WIDTH)
        self.context = nn.Sequential(
            *(_SequenceLayer(_TRACK_WIDTH, step) for step in (1, 2, 4, 8, 1))
        )
        self.head = nn.Sequential(nn.LayerNorm(_TRACK_WIDTH), nn.Linear(_TRACK_WIDTH, N_TRACKS))

    def forward(self, leads: Tensor, marks: Tensor) -> Tensor:
        """Return the logits of the tracks."""
        steps = _with_neighbours(leads.reshape(leads.shape[0], 2, -1, MARK_SAMPLES), 1)
        per_lead = self.per_lead(4 * self.filters(steps).abs())  # so polarity does not matter
        first, second = per_lead.unbind(dim=1)
        pooled = torch.cat([first + second, (first - second).abs(), 2 * marks[..., None]], dim=-1)
        half_frames = self.fine(self.to_half_frames(_in_pairs(pooled)))
        frames = self.context(self.to_frames(_in_pairs(half_frames)))
        return self.head(frames).transpose(1, 2)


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
        self.merge = nn.Linear(2 * 32 + 32 + 2 * n_scalars + 2, _BEAT_WIDTH)
        self.before_vote = nn.ModuleList(_SequenceLayer(_BEAT_WIDTH, step) for step in (1, 2))
        self.vote = _dense(2 * _BEAT_WIDTH, _BEAT_WIDTH)
        self.after_vote = nn.ModuleList(_SequenceLayer(_BEAT_WIDTH, step) for step in (4, 8, 1))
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
        if self.training:  # sixty people's shapes are easily learnt by heart
            shapes = shapes * functional.dropout(torch.ones_like(shapes[:, :1]), _SHAPE_DROPOUT)
        scalars = torch.cat([timing, waves], dim=-1)
        first = self.first_look(torch.cat([scalars, (shapes * lead_weights).sum(2)], dim=-1))
        usualness = self.usualness(torch.cat([first, votes @ first, share], dim=-1))
        log_usual = (-functional.softplus(-usualness) + _NEVER * (1 - present)).transpose(1, 2)
        overall = (3 * log_usual + 2 * share.transpose(1, 2)).softmax(dim=-1)
        nearby = (2 * log_usual + _nearness(present)).softmax(dim=-1)

        usual_beat = _average_beat(overall, waveforms, usable)
        nearby_beat = _average_beat(nearby, waveforms, usable)
        like_beat = _average_beat(votes, waveforms, usable)
        references = (usual_beat, nearby_beat, like_beat)
        energy = waveforms.square() @ self.averages + 1e-4
        evidence = [
            shapes,
            self.change_filters(waveforms - nearby_beat).abs(),
            *(self._compare(waveforms, energy, other) for other in references),
            energy.log() / 2 + 1.5,
        ]
        per_lead = self.per_lead(torch.cat(evidence, dim=-1))
        merged = [
            (per_lead * lead_weights).sum(dim=2),
            (per_lead * usable.unsqueeze(-1)).amax(dim=2),
            first,
            scalars,
            scalars - nearby @ scalars,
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

    def _compare(self, own: Tensor, own_energy: Tensor, other: Tensor) -> Tensor:
        """Per part: the correlation, the ratio of sizes and the relative size of the difference."""
        other_energy = other.square() @ self.averages + 1e-4
        product = (own * other) @ self.averages
        difference = (own_energy + other_energy - 2 * product).clamp(min=1e-4)
        measures = [
            2 * product / (own_energy * other_energy).sqrt() - 1,
            (own_energy / other_energy).log() / 2,
            (difference / other_energy).log() / 2 + 1,
        ]
        return torch.cat(measures, dim=-1)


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
    """The mean answer of some networks of one kind, as it is shipped."""

    def __init__(self, networks: list[nn.Module]) -> None:
        super().__init__()
        self.networks = nn.ModuleList(networks)

    def forward(self, *inputs: Tensor) -> Tensor | tuple[Tensor, Tensor]:
        outputs = [network(*inputs) for network in self.networks]
        if isinstance(self.networks[0], TrackNetwork):
            return torch.stack(outputs).sigmoid().mean(dim=0)
        classes, rhythms, _ = map(torch.stack, zip(*outputs, strict=True))
        return classes.softmax(dim=-1).mean(dim=0), rhythms.softmax(dim=-1).mean(dim=0)


def to_onnx(networks: list[nn.Module]) -> bytes:
    """Serialise networks of one kind, for any number of recordings of any length."""
    if isinstance(networks[0], TrackNetwork):
        inputs = {"leads": torch.zeros(3, 2, 640), "marks": torch.zeros(3, 80)}
        outputs = ["tracks"]
        axes = {
            "leads": {0: "n", 2: "samples"},
            "marks": {0: "n", 1: "steps"},
            "tracks": {0: "n", 2: "frames"},
        }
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
            _Probabilities(networks).eval(),
            tuple(inputs.values()),
            file,
            input_names=list(inputs),
            output_names=outputs,
            dynamic_axes=axes,
            opset_version=17,
            dynamo=False,
        )
    return file.getvalue()
