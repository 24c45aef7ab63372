"""Every setting of a model and its training. Flags and the checkpoint's config come from here."""

from dataclasses import dataclass, field
from typing import Any, Literal

TieRule = Literal["margin", "paper", "off"]


def setting(default: Any, help: str, low: float = 0, high: float | None = None) -> Any:
    """A field with its flag's help text and, for a number, its range."""
    return field(default=default, metadata={"help": help, "range": (low, high)})


@dataclass(frozen=True)
class Recipe:
    # The network.
    encoder: str = setting("FacebookAI/roberta-base", "Base encoder: a Hugging Face name or a folder.")
    revision: str = setting("e2da8e2f811d1448a5b465c236feacd80ffbac7b", "The encoder's commit on the hub.")
    layers: int = setting(6, "Lower encoder layers to keep; 0 keeps all.")
    pooling: Literal["mean", "cls"] = setting("mean", "How token vectors become one.")
    head: Literal["linear", "mlp"] = setting("linear", "Classifier; mlp is RoBERTa's stock head.")
    lora_rank: int = setting(16, "Rank of the adapters; 0 trains every weight.")
    window_tokens: int = setting(128, "Longest input to the encoder.", low=8)
    tie_rule: TieRule = setting("margin", "The checkpoint's default tie rule.")

    # The batches.
    batch_size: int = setting(32, "Source texts a step.", low=2)
    target_batch_size: int = setting(6, "Target texts a step.", low=2)
    shortest_crop: int = setting(32, "Fewest tokens in a training crop.", low=4)
    other_language_share: float = setting(0.0, "Share of source pairs drawn from non-English texts.", high=1)
    synonym_rate: float = setting(0.1, "Share of words replaced in the second view.", high=1)
    typo_share: float = setting(0.2, "Share of second views with typing slips.", high=1)
    lowercase_share: float = setting(0.15, "Share of second views without capitals.", high=1)

    # The objective.
    contrastive_weight: float = setting(0.5, "Lambda 1 of equation 4.", high=1)
    mmd_weight: float = setting(1.0, "Lambda 2 of equation 4.")
    temperature: float = setting(0.5, "Temperature of NT-Xent.", low=0.001)
    normalize_mmd: bool = setting(True, "Take MMD on unit-length projections.")
    pairwise_weight: float = setting(0.5, "Weight of the loss on a pair's difference of logits.")

    # The run.
    probe_pairs: int = setting(3000, "Pairs that fit the linear head before the first step.")
    learning_rate: float = setting(8e-4, "Adam's peak learning rate.")
    warmup_steps: int = setting(40, "Steps over which the learning rate rises.")
    decay_from: int = setting(600, "Step after which it falls as 1/sqrt(step); 0 never.")
    average_decay: float = setting(0.995, "Decay of the weights' moving average; 0 is none.", high=0.9999)
    dropout: bool = setting(False, "Train with the encoder's dropout.")
    validate_every: int = setting(200, "Steps between validations.", low=1)
    validation_pairs: int = setting(800, "Pairs drawn for validation; calibration draws twice as many.", low=8)
    hold_out: str = setting("auto", "Source domains kept for calibration: auto, none or a comma-separated list.")
    seed: int = setting(0, "Seed of every random choice.", high=2**31)
