"""Sharing each step among the processes that `torchrun` or `accelerate launch` started.

Every process draws the same batch and encodes its own part. The loss is taken on the whole batch, so
contrastive negatives and MMD span all processes, and the result does not depend on their number.
"""

import math
import os
from collections.abc import Iterable, Sequence
from typing import TypeVar

import torch
from accelerate import PartialState
from accelerate.utils import broadcast, gather, reduce
from torch import Tensor

Item = TypeVar("Item")


class Processes:
    def __init__(self, device: torch.device) -> None:
        self.count, self.index, self.device = 1, 0, device
        if int(os.environ.get("WORLD_SIZE", 1)) > 1:
            state = PartialState(cpu=device.type == "cpu")
            self.count, self.index = state.num_processes, state.process_index
            self.device = state.device if device.type == "cuda" else device

    @property
    def is_main(self) -> bool:
        """Only the main process reports and writes."""
        return self.index == 0

    def own_part(self, items: Sequence[Item]) -> list[Item]:
        """Gathering needs parts of one size, so the last item fills up the last parts."""
        size = math.ceil(len(items) / self.count)
        return [items[min(i, len(items) - 1)] for i in range(self.index * size, (self.index + 1) * size)]

    def joined(self, own: Tensor, total: int) -> Tensor:
        """[part, ...] -> [total, ...]. Gradients flow to this process's part alone."""
        if self.count == 1:
            return own
        parts = list(gather(own.detach()).split(len(own)))
        parts[self.index] = own
        return torch.cat(parts)[:total]

    def sum_gradients(self, weights: Iterable[Tensor]) -> None:
        if self.count > 1:
            for weight in weights:
                if weight.grad is not None:
                    weight.grad = reduce(weight.grad, "sum")

    def copy_from_main(self, weights: Iterable[Tensor]) -> None:
        if self.count > 1:
            broadcast(list(weights))

    def from_main(self, number: int) -> int:
        """The main process's value, as clocks and disks differ between processes."""
        return number if self.count == 1 else int(broadcast(torch.tensor(number, device=self.device)))
