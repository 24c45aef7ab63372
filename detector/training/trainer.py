"""One optimisation step under equation 4, and the weights that the steps leave behind."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from random import Random

import torch

from detector.engines.torch_engine import TorchEngine
from detector.errors import DetectorError
from detector.model.device import autocast, scoring_precision
from detector.model.network import Network, pad
from detector.model.recipe import Recipe
from detector.training.losses import objective
from detector.training.processes import Processes
from detector.training.sampling import Batch
from detector.training.state import Weights

# The probe has fitted the linear head already, and standardised features make each of its steps count for more.
LINEAR_HEAD_RATE = 0.08
# The CPU encodes a batch in parts of this size, whose activations fit in its cache.
CPU_PART_TOKENS = 1024


class Trainer:
    def __init__(self, network: Network, recipe: Recipe, processes: Processes, precision: torch.dtype) -> None:
        self.network, self.recipe, self.processes, self.device = network, recipe, processes, processes.device
        self.precision = precision
        processes.copy_from_main(network.trained_weights().values())
        self._parameters = {name: weight for name, weight in network.named_parameters() if weight.requires_grad}
        head = [weight for name, weight in self._parameters.items() if name.startswith("classifier.")]
        body = [weight for name, weight in self._parameters.items() if not name.startswith("classifier.")]
        self._optimizer = torch.optim.Adam([{"params": body, "share": 1}])
        self._optimizer.add_param_group({"params": head, "share": LINEAR_HEAD_RATE if recipe.head == "linear" else 1})
        self.average = copy(network.trained_weights())
        self.best = copy(self.average)

    def gradients(self, batch: Batch) -> dict[str, torch.Tensor]:
        """Leave the gradient of equation 4 on the weights, and return its terms."""
        windows = [*batch.source[0], *batch.source[1], *batch.target[0], *batch.target[1]]
        own = self.processes.own_part(windows)
        size = max(CPU_PART_TOKENS // max(map(len, own)), 1) if self.device.type == "cpu" else len(own)
        with autocast(self.device, self.precision):
            parts = [self.network.train()(*pad(own[i : i + size], self.device)) for i in range(0, len(own), size)]
        logits, projections = (self.processes.joined(torch.cat(out), len(windows)) for out in zip(*parts, strict=True))
        cut = 2 * len(batch.is_machine)
        terms = objective(
            logits[:cut].unflatten(0, (2, -1)),
            torch.tensor(batch.is_machine, device=self.device),
            projections[:cut].unflatten(0, (2, -1)),
            projections[cut:].unflatten(0, (2, -1)),
            self.recipe,
        )
        self._optimizer.zero_grad()
        terms["loss"].backward()
        self.processes.sum_gradients(self._parameters.values())
        return terms

    def step(self, number: int, batch: Batch) -> dict[str, float]:
        """Take step `number`, counted from 1, and return its loss terms."""
        torch.manual_seed(Random(f"{self.recipe.seed}:{number}:{self.processes.index}").getrandbits(32))
        try:
            terms = self.gradients(batch)
        except torch.OutOfMemoryError:
            raise DetectorError(
                "out of GPU memory; try --gradient-checkpointing true, a smaller --batch-size or more GPUs"
            ) from None
        gradient_norm = torch.nn.utils.clip_grad_norm_(self._parameters.values(), self.recipe.clip_norm or math.inf)
        if not (terms["loss"] + gradient_norm).isfinite():
            raise DetectorError(
                f"the loss is not a number at step {number}, and the state before it is kept; "
                "try a lower --learning-rate"
            )
        for group in self._optimizer.param_groups:
            group["lr"] = group["share"] * learning_rate(number, self.recipe)
        self._optimizer.step()
        # The average is short at first, so that the starting weights do not linger in it.
        decay = min(self.recipe.average_decay, number / (number + 9))
        for name, weight in self.network.trained_weights().items():
            self.average[name].lerp_(weight, 1 - decay)
        return {name: term.item() for name, term in terms.items()}

    @contextmanager
    def engine(self, weights: Weights) -> Iterator[TorchEngine]:
        """Scores with `weights` in place of the current ones."""
        precision = self.precision if self.device.type == "cpu" else scoring_precision(self.device)
        current = copy(self.network.trained_weights())
        self.network.load_trained_weights(weights)
        try:
            yield TorchEngine(self.network.eval(), self.device, precision)
        finally:
            self.network.load_trained_weights(current)

    def state(self) -> dict[str, Weights]:
        groups = {"current": self.network.trained_weights(), "average": self.average, "best": self.best}
        for name, weight in self._parameters.items():
            for key, tensor in self._optimizer.state.get(weight, {}).items():
                groups.setdefault(f"adam.{key}", {})[name] = tensor
        return groups

    def restore(self, groups: dict[str, Weights]) -> None:
        self.network.load_trained_weights(groups["current"])
        self.average = {name: weight.to(self.device) for name, weight in groups["average"].items()}
        self.best = groups["best"]
        for name, step in groups.get("adam.step", {}).items():
            moments = {key: groups[f"adam.{key}"][name].to(self.device) for key in ("exp_avg", "exp_avg_sq")}
            self._optimizer.state[self._parameters[name]] = {"step": step} | moments


def learning_rate(step: int, recipe: Recipe) -> float:
    """The schedule ignores the run's limits, so that raising them later changes no earlier step."""
    rise = step / max(recipe.warmup_steps, 1)
    fall = math.sqrt(recipe.decay_from / step) if recipe.decay_from else 1
    return recipe.learning_rate * min(rise, 1, fall)


def copy(weights: Weights) -> Weights:
    return {name: weight.clone() for name, weight in weights.items()}
