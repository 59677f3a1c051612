"""Fitting a type's network with PyTorch. `biosqi.indicators.network` runs it with NumPy."""

from collections.abc import Sequence

import numpy as np
import torch
from examples import Examples
from torch import Tensor, nn
from torch.nn import functional

from biosqi.causes import CAUSES
from biosqi.indicators.network import PURPOSES, Network

SEED = 0
_BATCH = 64
_LEARNING_RATE = 8e-3
# Noise on the standardised descriptors makes a network lean on many of them a little, which
# carries over better to devices that it has not seen.
_FRAME_NOISE = 0.1
_WINDOW_NOISE = 0.4
# The odds of "unusable" grow as this power of the harm.
_FRAME_SHARPNESS = 4
_WINDOW_SHARPNESS = 3
_HARM_WORTH_A_CAUSE = 0.3  # a stricter model or threshold masks slight damage too
# A verdict on a clip holds only roughly for each window: a noisy clip has clean ones, say.
_STRAY_WINDOWS = {True: 0.02, False: 0.1}


def chance_usable(harm: np.ndarray, sharpness: float = _FRAME_SHARPNESS) -> np.ndarray:
    """Return the chance that something with `harm` counts as usable."""
    return 1 / (1 + np.clip(harm, 0.15, 6) ** sharpness)


class _Model(nn.Module):
    """The twin of `Network`, for standardised inputs."""

    def __init__(self, examples: Examples, n_causes: int, units: int, spacings: Sequence[int]):
        super().__init__()
        self.spacings = spacings
        self.from_frames = nn.Linear(examples.of_frames.shape[2], units)
        self.from_window = nn.Linear(examples.of_window.shape[1], units, bias=False)
        self.taps = nn.ModuleList(nn.Linear(3 * units, units, bias=False) for _ in spacings)
        self.from_mean = nn.ModuleList(nn.Linear(units, units) for _ in spacings)
        self.to_frames = nn.Linear(units, len(PURPOSES) + n_causes)
        self.to_summary = nn.Linear(2 * units, units)
        self.to_window = nn.Linear(units, len(PURPOSES))

    def forward(self, of_frames: Tensor, of_window: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        state = (self.from_frames(of_frames) + self.from_window(of_window)[:, None]).relu()
        for spacing, taps, from_mean in zip(self.spacings, self.taps, self.from_mean, strict=True):
            update = _convolve(state, taps.weight, spacing)
            state = state + (update + from_mean(state.mean(dim=1, keepdim=True))).relu_()
        pooled = torch.cat([state.mean(dim=1), state.max(dim=1).values], dim=1)
        frames = self.to_frames(state)
        window = self.to_window(self.to_summary(pooled).relu())
        return window, frames[..., : len(PURPOSES)], frames[..., len(PURPOSES) :]


def _convolve(state: Tensor, taps: Tensor, spacing: int) -> Tensor:
    """As an image with its channels last, (rows, frames, units) needs no copying."""
    image = state[:, None].permute(0, 3, 1, 2)
    kernel = taps.view(len(taps), 1, 3, -1).permute(0, 3, 1, 2)
    convolved = functional.conv2d(image, kernel, padding=(0, spacing), dilation=(1, spacing))
    return convolved.permute(0, 2, 3, 1).squeeze(1)


class _Scale:
    """Standardises the last axis of descriptors."""

    def __init__(self, descriptors: np.ndarray) -> None:
        rows = descriptors[:4000].reshape(-1, descriptors.shape[-1]).astype(np.float64)
        self.mean = rows.mean(axis=0).astype(np.float32)
        self.spread = rows.std(axis=0).astype(np.float32) + 0.05

    def __call__(self, descriptors: np.ndarray) -> Tensor:
        return torch.from_numpy((descriptors - self.mean) / self.spread)


def fit_network(groups: list[Examples], units: int, spacings: Sequence[int], steps: int) -> Network:
    """Fit a network to examples, which are grouped by length."""
    torch.manual_seed(SEED)
    torch.set_num_threads(1)
    torch.set_flush_denormal(True)
    rng = np.random.default_rng(SEED)
    sizes = np.array([len(group.table) for group in groups])
    usual = groups[sizes.argmax()]
    cause_codes = np.unique(usual.frame_causes[usual.frame_causes > 0])
    scales = (_Scale(usual.of_frames), _Scale(usual.of_window))
    tensors = [_as_tensors(group, scales, cause_codes) for group in groups]
    frame_noise = _FRAME_NOISE * torch.randn(4 * _BATCH, *usual.of_frames.shape[1:])

    model = _Model(usual, len(cause_codes), units, spacings)
    optimisers = _make_optimisers(model)
    for step, group in enumerate(rng.choice(len(groups), steps, p=sizes / sizes.sum())):
        rows = torch.randint(sizes[group], (_BATCH,))
        of_frames, of_window, *targets = (tensor[rows] for tensor in tensors[group])
        first = rng.integers(3 * _BATCH)  # drawing fresh noise would take a fifth of the time
        of_frames += frame_noise[first : first + _BATCH, : of_frames.shape[1]]
        of_window += _WINDOW_NOISE * torch.randn_like(of_window)
        model.zero_grad()
        _loss(*model(of_frames, of_window), *targets).backward()
        nn.utils.clip_grad_norm_(model.parameters(), 1.0, foreach=True)
        warm_up_then_decay = min((step + 1) / 50, 1, 1.5 * (1 - step / steps))
        for optimiser in optimisers:
            optimiser.param_groups[0]["lr"] = _LEARNING_RATE * warm_up_then_decay
            optimiser.step()
    return _export(model, *scales, [CAUSES[code] for code in cause_codes])


def _make_optimisers(model: _Model) -> list[torch.optim.Optimizer]:
    """Muon for the large matrices, which it fits in few steps, and AdamW for the rest."""
    matrices = [layer.weight for layer in (model.from_frames, *model.taps)]
    others = [weights for weights in model.parameters() if weights not in set(matrices)]
    return [
        torch.optim.Muon(matrices, weight_decay=0.05, adjust_lr_fn="match_rms_adamw"),
        torch.optim.AdamW(others, betas=(0.9, 0.98), weight_decay=0.05, fused=True),
    ]


def _as_tensors(
    examples: Examples, scales: tuple[_Scale, _Scale], cause_codes: np.ndarray
) -> list[Tensor]:
    """The inputs, and then the targets in the order in which `_loss` takes them."""
    frame_scale, window_scale = scales
    is_blamed = (examples.frame_harm[..., 0] > _HARM_WORTH_A_CAUSE) & np.isin(
        examples.frame_causes, cause_codes
    )
    causes = np.where(is_blamed, np.searchsorted(cause_codes, examples.frame_causes), -1)
    return [
        frame_scale(examples.of_frames),
        window_scale(examples.of_window),
        torch.from_numpy(chance_usable(examples.window_harm, _WINDOW_SHARPNESS)),
        torch.from_numpy(chance_usable(examples.frame_harm)),
        torch.from_numpy(causes),
        torch.tensor(examples.table.verdict.to_numpy(np.float32)),
    ]


def _loss(
    window: Tensor,
    frames: Tensor,
    causes: Tensor,
    window_chance: Tensor,
    frame_chance: Tensor,
    true_causes: Tensor,
    verdict: Tensor,
) -> Tensor:
    is_blamed = true_causes >= 0
    cause_loss = functional.cross_entropy(
        causes[is_blamed], true_causes[is_blamed], reduction="sum"
    )
    return (
        _where_known(frames, frame_chance)
        + 0.4 * _where_known(window, window_chance)
        + 0.25 * cause_loss / true_causes.numel()
        + _verdict_loss(window, frames, verdict)
    )


def _where_known(log_odds: Tensor, chance: Tensor) -> Tensor:
    is_known = chance.isfinite().float()
    return functional.binary_cross_entropy_with_logits(log_odds, chance.nan_to_num(), is_known)


def _verdict_loss(window: Tensor, frames: Tensor, verdict: Tensor) -> Tensor:
    """A usable clip has mostly usable frames, and an unusable one has many that are not."""
    chance = window.sigmoid()
    kept = frames.sigmoid().mean(dim=1)
    if_usable = -0.9 * (_STRAY_WINDOWS[True] + chance).log() + (0.85 - kept).relu().square()
    if_not = -0.7 * (_STRAY_WINDOWS[False] + 1 - chance).log() + (kept - 0.5).relu().square()
    return (if_usable * (verdict == 1)[:, None] + if_not * (verdict == 0)[:, None]).mean()


def _export(model: _Model, frame_scale: _Scale, window_scale: _Scale, causes: list) -> Network:
    """Fold the standardisation into the first layer, and lay the matrices out for NumPy."""

    def matrix(layer: nn.Module) -> np.ndarray:
        return np.ascontiguousarray(layer.weight.detach().numpy().T)

    def bias(layer: nn.Module) -> np.ndarray:
        return layer.bias.detach().numpy()

    from_frames = matrix(model.from_frames) / frame_scale.spread[:, None]
    from_window = matrix(model.from_window) / window_scale.spread[:, None]
    offset = frame_scale.mean @ from_frames + window_scale.mean @ from_window
    return Network(
        from_frames=from_frames,
        from_window=from_window,
        first_bias=bias(model.from_frames) - offset,
        spacings=np.array(model.spacings),
        taps=np.array([np.split(matrix(layer), 3) for layer in model.taps]),
        from_mean=np.array([matrix(layer) for layer in model.from_mean]),
        biases=np.array([bias(layer) for layer in model.from_mean]),
        to_frames=matrix(model.to_frames),
        frames_bias=bias(model.to_frames),
        to_summary=matrix(model.to_summary),
        summary_bias=bias(model.to_summary),
        to_window=matrix(model.to_window),
        window_bias=bias(model.to_window),
        causes=np.array(causes),
    )
