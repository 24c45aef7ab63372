"""Exporting the torch network to ONNX in int8: `python -m detector.engines.export CHECKPOINT FILE`."""

import json
import sys
from collections.abc import Sequence
from pathlib import Path

import torch
from onnxruntime.quantization import quantize_dynamic
from safetensors import safe_open
from torch import Tensor, nn

from detector.errors import DetectorError, describe
from detector.model.checkpoint import Checkpoint
from detector.model.device import choose_device
from detector.model.evening import EvenedLinear, frozen_linears, probe_windows
from detector.model.network import Network, frozen_network, pad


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
    windows = probe_windows(checkpoint.windower)
    logits = [network(*pad([window], device))[0].item() for window in windows]
    for name, (linear, samples) in frozen_linears(network, windows).items():
        network.encoder.set_submodule(name, EvenedLinear(linear, samples))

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
