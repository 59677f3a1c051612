"""Fitting the two small networks of a signal type."""

from collections.abc import Callable

import numpy as np
import torch
from torch.nn import functional

from biosqi.indicators.learned import Network

SEED = 0
# Noise on the standardised descriptors makes a network lean on many of them a little. Of the regularisers tried, it
# carried over best from simulated damage to people's labels on devices that the network had not seen.
TRUST_NOISE, CAUSE_NOISE = 0.6, 0.15
# Others count 1. The samples themselves give most clipping and flat lines away, and strong motion can hide any signal.
_CAUSE_PRIORS = {"clipping": 0.1, "flat_line": 0.3, "no_signal": 0.3, "motion": 2}
_BATCH = 256


def fit_trust(inputs: np.ndarray, chance_usable: np.ndarray, weight: np.ndarray) -> Network:
    """Fit the log odds that a window is usable."""
    targets = torch.tensor(chance_usable[:, None], dtype=torch.float32)
    return _fit(
        inputs,
        targets,
        weight,
        ["usable"],
        functional.binary_cross_entropy_with_logits,
        TRUST_NOISE,
        96,
        4000,
    )


def fit_cause(inputs: np.ndarray, causes: np.ndarray) -> Network:
    """Fit which cause spoilt a window."""
    names, targets, counts = np.unique(causes, return_inverse=True, return_counts=True)
    weight = (np.array([_CAUSE_PRIORS.get(name, 1) for name in names]) / counts)[targets]
    return _fit(
        inputs,
        torch.tensor(targets),
        weight,
        names.tolist(),
        functional.cross_entropy,
        CAUSE_NOISE,
        160,
        6000,
    )


def _fit(
    inputs: np.ndarray,
    targets: torch.Tensor,
    weight: np.ndarray,
    outputs: list[str],
    loss: Callable[[torch.Tensor, torch.Tensor], torch.Tensor],
    noise: float,
    units: int,
    steps: int,
) -> Network:
    torch.manual_seed(SEED)
    torch.set_num_threads(1)
    mean, spread = inputs.mean(axis=0), inputs.std(axis=0) + 0.05
    rows = torch.tensor((inputs - mean) / spread)
    hidden, output = torch.nn.Linear(rows.shape[1], units), torch.nn.Linear(units, len(outputs))
    optimiser = torch.optim.AdamW(
        [*hidden.parameters(), *output.parameters()], weight_decay=0.05, fused=True
    )
    schedule = torch.optim.lr_scheduler.OneCycleLR(
        optimiser, 4e-3, total_steps=steps, pct_start=0.1
    )
    for batch in np.random.default_rng(SEED).choice(
        len(rows), (steps, _BATCH), p=weight / weight.sum()
    ):
        optimiser.zero_grad()
        loss(
            output(hidden(rows[batch] + noise * torch.randn(_BATCH, rows.shape[1])).relu()),
            targets[batch],
        ).backward()
        optimiser.step()
        schedule.step()
    weights = np.ascontiguousarray(hidden.weight.detach().numpy().T / spread[:, None])
    bias = hidden.bias.detach().numpy() - mean @ weights
    return Network(
        weights, bias, output.weight.detach().numpy(), output.bias.detach().numpy(), tuple(outputs)
    )
