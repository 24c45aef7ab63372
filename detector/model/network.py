"""The network of the paper's figure 1: one encoder, a classifier and a projection MLP."""

import math
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import chain
from pathlib import Path

import numpy as np
import torch
from peft import LoraConfig, inject_adapter_in_model
from peft.tuners.lora import LoraLayer
from safetensors import SafetensorError
from safetensors.torch import load_file
from torch import Tensor, nn
from transformers import AutoConfig, AutoModel
from transformers.utils import logging as transformers_logging

from detector.errors import DetectorError, describe
from detector.model.checkpoint import WEIGHTS_FILE, Checkpoint
from detector.model.recipe import Recipe

PROJECTION_SIZE = 300


class Network(nn.Module):
    center: Tensor
    spread: Tensor

    def __init__(self, recipe: Recipe, encoder_folder: Path, device: torch.device) -> None:
        super().__init__()
        self.pooling = recipe.pooling
        # On windows this short, the CPU's fused attention is the slower one, most of all in training.
        self.encoder, width = _load_encoder(recipe, encoder_folder, "eager" if device.type == "cpu" else "sdpa")
        # The probe sets these, so that the heads see standardised features.
        self.register_buffer("center", torch.zeros(width))
        self.register_buffer("spread", torch.ones(width))
        dropout = nn.Dropout(0.1 if recipe.dropout else 0)
        hidden = [dropout, nn.Linear(width, width), nn.Tanh(), dropout]
        self.classifier = nn.Sequential(*(hidden if recipe.head == "mlp" else []), nn.Linear(width, 1))
        self.projection = nn.Sequential(nn.Linear(width, width), nn.ReLU(), nn.Linear(width, PROJECTION_SIZE))
        self.to(device)

    def features(self, ids: Tensor, mask: Tensor) -> Tensor:
        """[texts, tokens] -> [texts, width]"""
        return self.pool(self.encoder(input_ids=ids, attention_mask=mask).last_hidden_state.float(), mask)

    def pool(self, states: Tensor, mask: Tensor) -> Tensor:
        """[texts, tokens, width] -> [texts, width]"""
        if self.pooling == "cls":
            pooled = states[:, 0]
        else:
            pooled = (states * mask[..., None]).sum(1) / mask.sum(1, keepdim=True)
        return (pooled - self.center) / self.spread

    def forward(self, ids: Tensor, mask: Tensor) -> tuple[Tensor, Tensor]:
        """[texts, tokens] -> machine logits [texts], projections [texts, 300]"""
        features = self.features(ids, mask)
        # The heads cost nothing, and half precision would round the logits visibly.
        with torch.autocast(ids.device.type, enabled=False):
            return self.classifier(features).squeeze(-1), self.projection(features)

    def trained_weights(self) -> dict[str, Tensor]:
        """What training changes, which is all that a checkpoint holds. These are views, not copies."""
        trained = {name: weight.detach() for name, weight in self.named_parameters() if weight.requires_grad}
        return trained | {"center": self.center, "spread": self.spread}

    def load_trained_weights(self, weights: Mapping[str, Tensor]) -> None:
        own = self.trained_weights()
        if {name: w.shape for name, w in own.items()} != {name: w.shape for name, w in weights.items()}:
            raise DetectorError("the saved weights do not fit the network that their settings describe")
        for name, weight in own.items():
            weight.copy_(weights[name])

    def load_checkpoint(self, folder: Path) -> None:
        self.load_trained_weights(load_file(folder / WEIGHTS_FILE))


def frozen_network(checkpoint: Checkpoint, device: torch.device, precision: torch.dtype) -> Network:
    """Ready for scoring: adapters folded in, and the encoder's matrices cast once instead of in every call."""
    network = Network(checkpoint.config.recipe, checkpoint.encoder, device)
    network.load_checkpoint(checkpoint.folder)
    network.eval().requires_grad_(False)
    for name, module in list(network.encoder.named_modules()):
        if isinstance(module, LoraLayer):
            module.merge()
            network.encoder.set_submodule(name, module.get_base_layer())
    for module in network.encoder.modules():
        if isinstance(module, nn.Linear):
            module.to(precision)
    return network


def pad(windows: Sequence[Sequence[int]], device: torch.device) -> tuple[Tensor, Tensor]:
    """Token ids and their mask, both [windows, longest]. The mask hides the filler, so any id serves."""
    lengths = np.array([len(window) for window in windows])
    mask = np.arange(lengths.max()) < lengths[:, None]
    ids = np.zeros(mask.shape, np.int64)
    ids[mask] = np.fromiter(chain.from_iterable(windows), np.int64)
    return torch.from_numpy(ids).to(device), torch.from_numpy(mask).long().to(device)


@contextmanager
def _quietly() -> Iterator[None]:
    """Transformers would list every weight of the layers that are left out on purpose."""
    verbosity, had_bars = transformers_logging.get_verbosity(), transformers_logging.is_progress_bar_enabled()
    transformers_logging.set_verbosity_error()
    transformers_logging.disable_progress_bar()
    try:
        yield
    finally:
        transformers_logging.set_verbosity(verbosity)
        if had_bars:
            transformers_logging.enable_progress_bar()


@_quietly()
def _load_encoder(recipe: Recipe, folder: Path, attention: str) -> tuple[nn.Module, int]:
    try:
        config = AutoConfig.from_pretrained(folder)
        config.num_hidden_layers = min(recipe.layers or config.num_hidden_layers, config.num_hidden_layers)
        if getattr(config, "layer_types", None):
            config.layer_types = config.layer_types[: config.num_hidden_layers]
        config.use_cache = False
        if not recipe.dropout:
            config.update({name: 0.0 for name, rate in config.to_dict().items() if "dropout" in name and rate})
        encoder = AutoModel.from_pretrained(folder, config=config, attn_implementation=attention, dtype=torch.float32)
    except (OSError, ValueError, SafetensorError) as error:
        raise DetectorError(f"cannot load the encoder in {folder}: {describe(error)}") from None
    # RoBERTa counts positions from after its padding token.
    longest = getattr(config, "max_position_embeddings", math.inf)
    longest -= getattr(getattr(encoder, "embeddings", None), "padding_idx", -1) + 1
    if recipe.window_tokens > longest:
        raise DetectorError(f"the encoder {recipe.encoder} reads at most {longest} tokens; lower --window-tokens")
    encoder.pooler = None
    if recipe.gradient_checkpointing:
        encoder.activation_checkpointing_enable()
    if recipe.lora_rank:
        adapters = LoraConfig(r=recipe.lora_rank, lora_alpha=2 * recipe.lora_rank, target_modules="all-linear")
        inject_adapter_in_model(adapters, encoder)
        for module in encoder.modules():
            if isinstance(module, LoraLayer):
                module.cast_input_dtype_enabled = False  # Autocast would only cast it back, for 15% of a step.
    return encoder, config.hidden_size
