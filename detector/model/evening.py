"""Arranging an encoder's linear layers for int8. The export and training on the CPU both start from this."""

from collections import defaultdict
from collections.abc import Sequence

import torch
from torch import Tensor, nn

from detector.model.network import Network, pad
from detector.text.windows import Window, Windower

# Model-written. They show each layer's usual input, and their float32 results check the int8 ones.
PROBES = [
    "Regular ferry services play a vital role in connecting coastal communities, fostering growth and resilience.",
    'Ferry was late AGAIN (45 min!) so we ate on the pier. "Gulls got half of mine," Jo said - little sods.',
    " of the 1987 survey; samples were dried at 60 C and weighed. Table 2 lists the results, which suggest that",
    "Die Fähre kam wieder zu spät. Паром опоздал, y nadie dijo nada.",
]
# The share of a layer's input channels that count as ordinary. The rest are scaled toward them.
ORDINARY_CHANNELS = 0.99


class EvenedLinear(nn.Module):
    """The same function as a linear layer, arranged so that its input survives rounding to 8 bits.

    A few channels and tokens of an encoder are 20 times the others, and would otherwise set the scale for all.
    """

    def __init__(self, linear: nn.Linear, samples: Tensor) -> None:
        """`samples` is [tokens, inputs]."""
        super().__init__()
        self.center = samples.mean(0)
        reach = (samples - self.center).abs().amax(0)
        # The square root leaves half of the excess in the input, and moves half into the weights.
        self.shrink = (reach / reach.quantile(ORDINARY_CHANNELS)).nan_to_num(1, 1).clamp(min=1).rsqrt()
        self.matrix = (linear.weight / self.shrink).T.contiguous()  # [inputs, outputs]
        self.bias = nn.functional.linear(self.center, linear.weight, linear.bias)

    def forward(self, inputs: Tensor) -> Tensor:
        evened = (inputs - self.center) * self.shrink
        token_scale = evened.abs().amax(-1, keepdim=True).clamp(min=1e-6)
        return (evened / token_scale) @ self.matrix * token_scale + self.bias


def probe_windows(windower: Windower) -> list[Window]:
    return [windower.split(ids)[0] for ids in windower.tokens(PROBES)]


@torch.no_grad()
def frozen_linears(network: Network, windows: Sequence[Window]) -> dict[str, tuple[nn.Linear, Tensor]]:
    """By name, each linear layer of the encoder that is not trained, with its input on `windows`: [tokens, inputs]."""
    linears = {
        name: module
        for name, module in network.encoder.named_modules()
        if isinstance(module, nn.Linear) and not module.weight.requires_grad
    }
    seen = defaultdict(list)
    hooks = [
        linear.register_forward_pre_hook(lambda module, inputs: seen[module].append(inputs[0].flatten(0, -2)))
        for linear in linears.values()
    ]
    for window in windows:
        network(*pad([window], torch.device("cpu")))
    for hook in hooks:
        hook.remove()
    return {name: (linear, torch.cat(seen[linear])) for name, linear in linears.items()}
