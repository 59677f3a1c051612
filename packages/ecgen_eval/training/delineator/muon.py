"""The Muon optimiser (Jordan et al. 2024).

PyTorch's takes no convolutions, and needs a processor with bfloat16.
"""

from collections.abc import Iterable

import torch
from torch import Tensor

_MOMENTUM = 0.93
_POLYNOMIAL = (3.4445, -4.775, 2.0315)  # five rounds of it move every singular value close to 1


class Muon(torch.optim.Optimizer):
    """Steps along the orthogonalised momentum, scaled so that AdamW's settings carry over."""

    def __init__(self, weights: Iterable[Tensor], lr: float, weight_decay: float) -> None:
        super().__init__(weights, {"lr": lr, "weight_decay": weight_decay})

    @torch.no_grad()
    def step(self) -> None:
        """Update every weight from its gradient."""
        (group,) = self.param_groups
        for weight in group["params"]:
            momentum = self.state[weight].setdefault("momentum", torch.zeros_like(weight))
            momentum.lerp_(weight.grad, 1 - _MOMENTUM)
            direction = _orthogonalised(weight.grad.lerp(momentum, _MOMENTUM).flatten(1))
            weight.mul_(1 - group["lr"] * group["weight_decay"])
            weight.sub_(
                direction.reshape(weight.shape),
                alpha=group["lr"] * 0.2 * max(direction.shape) ** 0.5,
            )


def _orthogonalised(matrix: Tensor) -> Tensor:
    if len(matrix) > matrix.shape[1]:
        return _orthogonalised(matrix.T).T
    linear, cubic, quintic = _POLYNOMIAL
    matrix = matrix / (matrix.norm() + 1e-12)
    for _ in range(5):
        gram = matrix @ matrix.T
        higher_terms = torch.addmm(gram, gram, gram, beta=cubic, alpha=quintic)
        matrix = torch.addmm(matrix, higher_terms, matrix, beta=linear)
    return matrix
