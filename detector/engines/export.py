"""Exporting the torch network to ONNX in int8: `python -m detector.engines.export CHECKPOINT FILE`."""

import json
import sys
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

import torch
from onnxruntime.quantization import quantize_dynamic
from safetensors import safe_open
from torch import Tensor, nn

from detector.errors import DetectorError, describe
from detector.model.checkpoint import Checkpoint
from detector.model.device import choose_device
from detector.model.network import Network, frozen_network, pad

# Model-written. They show each layer's usual input, and their float32 logits are the self-check.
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


class OneWindow(nn.Module):
    def __init__(self, network: Network) -> None:
        super().__init__()
        self.network = network

    def forward(self, vectors: Tensor) -> Tensor:
        """[1, tokens, width] -> [1, 1]"""
        states = self.network.encoder(inputs_embeds=vectors).last_hidden_state
        return self.network.classifier(self.network.pool(states, torch.ones_like(states[..., 0])))


@torch.no_grad()
def export(checkpoint: Checkpoint, path: Path) -> None:
    device = choose_device("cpu")
    network = frozen_network(checkpoint, device, torch.float32)
    windows = [checkpoint.windower.split(ids)[0] for ids in checkpoint.windower.tokens(PROBES)]

    linears = {name: module for name, module in network.encoder.named_modules() if isinstance(module, nn.Linear)}
    seen = defaultdict(list)
    for linear in linears.values():
        linear.register_forward_pre_hook(lambda module, inputs: seen[module].append(inputs[0].flatten(0, -2)))
    logits = [network(*pad([window], device))[0].item() for window in windows]
    for name, linear in linears.items():
        network.encoder.set_submodule(name, EvenedLinear(linear, torch.cat(seen[linear])))

    table = network.encoder.get_input_embeddings().weight  # type: ignore[operator]
    program = torch.onnx.export(
        OneWindow(network).eval(),
        (table[windows[0]][None],),
        input_names=["vectors"],
        dynamic_shapes=({1: torch.export.Dim.DYNAMIC},),
        verbose=False,
    )
    assert program is not None
    model = program.model_proto
    file, key = _find(table, checkpoint.weight_files)
    model.doc_string = json.dumps({"windows": windows, "logits": logits, "table_file": file, "table_key": key})
    del model.graph.value_info[:]  # The quantiser infers shapes again, and trips over the exporter's.
    quantize_dynamic(
        model,
        path,
        op_types_to_quantize=["MatMul"],
        # The classifier is not among these, and stays in float32.
        nodes_to_quantize=[node.name for node in model.graph.node if node.op_type == "MatMul"],
        per_channel=True,
        reduce_range=True,  # With 8-bit weights, AVX2's sums overflow. With 7, one file serves every CPU.
    )


def _find(table: Tensor, files: Sequence[Path]) -> tuple[int, str]:
    """Which file holds the token vectors, and under what name."""
    for place, path in enumerate(files):
        with safe_open(path, "pt") as file:
            for key in file.keys():  # noqa: SIM118 (not a dict)
                if file.get_slice(key).get_shape() == list(table.shape) and file.get_tensor(key).float().equal(table):
                    return place, key
    raise DetectorError("its token vectors are in none of its files")


if __name__ == "__main__":
    try:
        export(Checkpoint.open(Path(sys.argv[1])), Path(sys.argv[2]))
    except Exception as error:  # The parent shows the last line.
        sys.exit(describe(error))
