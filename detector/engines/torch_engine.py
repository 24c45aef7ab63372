"""The engine for GPUs and for training, and the CPU's reference."""

import logging
from collections.abc import Sequence

import torch

from detector.engines.engine import Engine
from detector.model.checkpoint import Checkpoint
from detector.model.device import autocast, choose_device, device_name, fall_back_to_cpu, scoring_precision
from detector.model.network import Network, frozen_network, pad
from detector.text.windows import Window

CPU_BATCH_TOKENS = 2048
GPU_BATCH_TOKENS = 32768

log = logging.getLogger(__name__)


class TorchEngine(Engine):
    def __init__(self, network: Network, device: torch.device, precision: torch.dtype, apart: bool = False) -> None:
        """With `apart`, a text shares no batch: slower, and the same to the bit whatever else is scored."""
        self._network, self._device, self._precision, self._apart = network, device, precision, apart
        self._batch_tokens = CPU_BATCH_TOKENS if device.type == "cpu" else GPU_BATCH_TOKENS
        self.device_name = device_name(device)

    def window_logits(self, texts: Sequence[Sequence[Window]]) -> list[float]:
        if self._apart:
            return [logit for windows in texts for logit in self._batched(windows)]
        return self._batched([window for windows in texts for window in windows])

    @torch.no_grad()
    def _batched(self, windows: Sequence[Window]) -> list[float]:
        order = sorted(range(len(windows)), key=lambda i: -len(windows[i]))  # Like lengths need little padding.
        batches, done = [], 0
        while done < len(windows):
            longest = len(windows[order[done]])
            batch = order[done : done + max(self._batch_tokens // longest, 1)]
            try:
                with autocast(self._device, self._precision):
                    batches.append(self._network(*pad([windows[i] for i in batch], self._device))[0])
                done += len(batch)
            except torch.OutOfMemoryError:
                if len(batch) == 1:
                    raise
                self._batch_tokens = len(batch) // 2 * longest
                log.info("Out of GPU memory; going on with batches of %d tokens.", self._batch_tokens)
        # Reading a result waits for the GPU. Left to the end, each batch is padded while the one before it runs.
        logits = dict(zip(order, (logit for batch in batches for logit in batch.tolist()), strict=True))
        return [logits[i] for i in range(len(windows))]


def load_on_gpu(checkpoint: Checkpoint, device_wanted: str) -> TorchEngine | None:
    """None where there is no GPU that works, and the user did not insist on one."""
    device = choose_device(device_wanted)
    if device.type == "cpu":
        return None
    try:
        engine = _load(checkpoint, device)
        engine.machine_logits([[[0] * checkpoint.config.recipe.window_tokens]])  # A GPU that fails should do so now.
    except RuntimeError as error:
        fall_back_to_cpu(device_wanted, error)
        return None
    return engine


def load_on_cpu(checkpoint: Checkpoint) -> TorchEngine:
    return _load(checkpoint, choose_device("cpu"))


def _load(checkpoint: Checkpoint, device: torch.device) -> TorchEngine:
    precision = scoring_precision(device)
    return TorchEngine(frozen_network(checkpoint, device, precision), device, precision, apart=device.type == "cpu")
