"""Running the network on the windows of many texts."""

import logging
import math
from collections.abc import Sequence
from itertools import islice
from pathlib import Path
from statistics import fmean

import torch

from detector.errors import DetectorError
from detector.model.device import autocast, choose_device, device_name, fall_back_to_cpu, scoring_precision
from detector.model.network import Network, pad
from detector.model.recipe import Recipe
from detector.text.windows import Window

CPU_BATCH_TOKENS = 2048
GPU_BATCH_TOKENS = 32768

log = logging.getLogger(__name__)


class Engine:
    def __init__(self, network: Network, device: torch.device) -> None:
        self._network, self._device = network, device
        self._precision = scoring_precision(device)
        self._batch_tokens = CPU_BATCH_TOKENS if device.type == "cpu" else GPU_BATCH_TOKENS
        self.device_name = device_name(device)

    @classmethod
    def load(cls, checkpoint: Path, recipe: Recipe, encoder_folder: Path, device_wanted: str) -> "Engine":
        def on(device: torch.device) -> Engine:
            network = Network(recipe, encoder_folder, device)
            network.load_checkpoint(checkpoint)
            network.freeze(scoring_precision(device))
            return cls(network, device)

        device = choose_device(device_wanted)
        if device.type != "cpu":
            try:
                engine = on(device)
                engine.machine_logits([[[0] * recipe.window_tokens]])  # A GPU that fails should do so now.
                return engine
            except RuntimeError as error:
                device = fall_back_to_cpu(device_wanted, error)
        return on(device)

    def machine_logits(self, texts: Sequence[Sequence[Window]]) -> list[float]:
        """Each text's raw logit: the mean over its windows, weighted by their length."""
        if self._device.type == "cpu":
            # A text that shares no batch gets the same answer, to the bit, whatever else is scored.
            logits = iter([logit for windows in texts for logit in self._window_logits(windows)])
        else:
            logits = iter(self._window_logits([window for windows in texts for window in windows]))
        means = [fmean(islice(logits, len(windows)), [len(window) for window in windows]) for windows in texts]
        if not all(map(math.isfinite, means)):
            raise DetectorError(f"the model's output on {self.device_name} is not a number")
        return means

    @torch.no_grad()
    def _window_logits(self, windows: Sequence[Window]) -> list[float]:
        order = sorted(range(len(windows)), key=lambda i: -len(windows[i]))  # Like lengths need little padding.
        logits: dict[int, float] = {}
        while (done := len(logits)) < len(windows):
            longest = len(windows[order[done]])
            batch = order[done : done + max(self._batch_tokens // longest, 1)]
            try:
                with autocast(self._device, self._precision):
                    batch_logits, _ = self._network(*pad([windows[i] for i in batch], self._device))
                logits.update(zip(batch, batch_logits.tolist(), strict=True))
            except torch.OutOfMemoryError:
                if len(batch) == 1:
                    raise
                self._batch_tokens = len(batch) // 2 * longest
                log.info("Out of GPU memory; going on with batches of %d tokens.", self._batch_tokens)
        return [logits[i] for i in range(len(windows))]
