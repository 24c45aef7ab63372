"""The encoder's frozen matrices in int8, forward and backward. In float32 they are 70% of a step on the CPU."""

import logging
from typing import Any

import torch
from torch import Tensor, nn

from detector.model.evening import EvenedLinear, frozen_linears, probe_windows
from detector.model.network import Network, pad
from detector.text.windows import Windower

# With 8-bit weights, AVX2's sums overflow.
WEIGHT_STEPS, INPUT_STEPS, INPUT_ZERO = 63, 127, 128
# The error allowed in the self-check, as a share of how far its texts' float32 features lie apart.
TOLERANCE = 0.4  # RoBERTa has 0.1, and XLM-R 0.2.

log = logging.getLogger(__name__)


class Int8Matrix:
    """Each token is rounded on its own scale, so no result depends on the rest of the batch."""

    def __init__(self, matrix: Tensor) -> None:
        """`matrix` is [inputs, outputs]."""
        self._step = matrix.abs().amax(0).clamp(min=1e-30) / WEIGHT_STEPS  # [outputs]
        self._zero = torch.zeros_like(self._step, dtype=torch.long)
        self._packed = torch.ops.onednn.qlinear_prepack((matrix / self._step).round().char().T.contiguous(), None)

    def product(self, rows: Tensor) -> Tensor:
        """[..., inputs] -> [..., outputs]"""
        step = rows.abs().amax(-1, keepdim=True).clamp_(min=1e-30) / INPUT_STEPS
        rounded = torch.addcdiv(torch.tensor(INPUT_ZERO + 0.5), rows, step).byte()  # The cast rounds down.
        return torch.ops.onednn.qlinear_pointwise(
            rounded, 1.0, INPUT_ZERO, self._packed, self._step, self._zero, None, 1.0, 0, torch.float32, "none", [], ""
        ).mul_(step)


class Int8Linear(nn.Module):
    def __init__(self, linear: nn.Linear, samples: Tensor) -> None:
        super().__init__()
        evened = EvenedLinear(linear, samples)
        self.shrink, self.offset, self.bias = evened.shrink, -evened.center * evened.shrink, evened.bias
        self.matrix, self.transposed = Int8Matrix(evened.matrix), Int8Matrix(linear.weight)

    def forward(self, inputs: Tensor) -> Tensor:
        return _ThroughRounding.apply(inputs, self)


class _ThroughRounding(torch.autograd.Function):
    """The gradient of the float32 layer, as rounding has none of its own."""

    @staticmethod
    def forward(context: Any, inputs: Tensor, layer: Int8Linear) -> Tensor:
        context.layer = layer
        return layer.matrix.product(torch.addcmul(layer.offset, inputs, layer.shrink)).add_(layer.bias)

    @staticmethod
    def backward(context: Any, *gradients: Tensor) -> tuple[Tensor, None]:
        return context.layer.transposed.product(gradients[0]), None


def cpu_has_int8() -> bool:
    return torch.backends.mkldnn.is_available() and torch.cpu.get_capabilities().get("avx2", False)


@torch.no_grad()
def use_int8(network: Network, windower: Windower) -> bool:
    """Whether the network now runs in int8, which it does unless the result fails a self-check.

    Call it before any trained weight is loaded, so that a resumed run gets the same matrices.
    """
    windows = probe_windows(windower)
    batch = pad(windows, torch.device("cpu"))
    exact = network.eval().features(*batch)
    linears = frozen_linears(network, windows)
    for name, (linear, samples) in linears.items():
        network.encoder.set_submodule(name, Int8Linear(linear, samples))
    error = (network.features(*batch) - exact).norm() / (exact - exact.mean(0)).norm()
    if error <= TOLERANCE:
        return True
    log.warning("Warning: int8 moves this encoder's features by %.0f%%. Training in float32.", 100 * error)
    for name, (linear, _) in linears.items():
        network.encoder.set_submodule(name, linear)
    return False
