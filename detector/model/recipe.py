"""Every setting of a model and its training. Flags and the checkpoint's config come from here."""

from dataclasses import dataclass, field, replace
from typing import Any, Literal

from detector.errors import DetectorError

TieRule = Literal["margin", "paper", "off"]


def setting(default: Any, help: str, low: float = 0, high: float | None = None) -> Any:
    """A field with its flag's help text and, for a number, its range."""
    return field(default=default, metadata={"help": help, "range": (low, high)})


@dataclass(frozen=True)
class Recipe:
    """A default here is what a saved file that lacks the setting means. RECIPES has those of a new run."""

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
    sampling: Literal["pairs", "texts"] = setting("pairs", "Matched pairs of crops, or whole texts in shuffled epochs.")
    batch_size: int = setting(32, "Source texts a step, over all processes.", low=2)
    target_batch_size: int = setting(6, "Target texts a step.", low=2)
    shortest_crop: int = setting(32, "Fewest tokens in a training crop.", low=4)
    other_language_share: float = setting(0.0, "Share of source pairs drawn from non-English texts.", high=1)
    plainest_of: int = setting(1, "A pair's human text is the plainest of this many drawn.", low=1)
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
    clip_norm: float = setting(1.0, "Longest gradient; 0 never clips.")
    average_decay: float = setting(0.995, "Decay of the weights' moving average; 0 is none.", high=0.9999)
    parent_share: float = setting(0.0, "With --from: the parent's share in the finished weights.", high=1)
    dropout: bool = setting(False, "Train with the encoder's dropout.")
    validate_every: int = setting(200, "Steps between validations.", low=1)
    validation_pairs: int = setting(800, "Pairs drawn for validation; calibration draws twice as many.", low=8)
    hold_out: str = setting("auto", "Source domains kept for calibration: auto, none or a comma-separated list.")
    seed: int = setting(0, "Seed of every random choice.", high=2**31)
    epochs: int = setting(10, "Passes over the source, where no limit is given.", low=1)
    longest_run: int = setting(3000, "Most steps, where no limit is given; 0 is no cap.")
    gradient_checkpointing: bool = setting(False, "Recompute activations, which saves memory and costs time.")
    reduced_precision: bool = setting(True, "Use bfloat16 or int8 where that is faster than float32.")


RECIPES = {
    "default": Recipe(plainest_of=3, lowercase_share=0.3),
    "paper": Recipe(
        layers=0,
        pooling="cls",
        head="mlp",
        lora_rank=0,
        window_tokens=512,
        tie_rule="paper",
        sampling="texts",
        batch_size=16,
        target_batch_size=16,
        typo_share=0,
        lowercase_share=0,
        normalize_mmd=False,
        pairwise_weight=0,
        probe_pairs=0,
        learning_rate=2e-5,
        warmup_steps=0,
        decay_from=0,
        clip_norm=0,
        average_decay=0,
        dropout=True,
        hold_out="none",
        longest_run=0,
        gradient_checkpointing=True,
    ),
}
# These give the weights their shape.
NETWORK_SETTINGS = ("encoder", "revision", "layers", "pooling", "head", "lora_rank")
# These change no step beyond its rounding, so a resumed run may have others.
FREE_SETTINGS = ("epochs", "longest_run", "gradient_checkpointing", "reduced_precision", "tie_rule", "parent_share")


def flag(name: str) -> str:
    return "--" + name.replace("_", "-")


def overridden(recipe: Recipe, given: dict[str, Any]) -> Recipe:
    if given.get("encoder", recipe.encoder) != recipe.encoder:
        recipe = replace(recipe, revision="main")  # A revision belongs to its encoder.
    recipe = replace(recipe, **given)
    if recipe.sampling == "texts" and recipe.pairwise_weight:
        raise DetectorError("the pairwise term needs --sampling pairs; or give --pairwise-weight 0")
    if recipe.probe_pairs and (recipe.sampling == "texts" or recipe.head == "mlp"):
        raise DetectorError("the probe needs --sampling pairs and --head linear; or give --probe-pairs 0")
    return recipe


def continued(parent: Recipe, given: dict[str, Any]) -> Recipe:
    """The recipe of a run that starts from a trained checkpoint."""
    for name in NETWORK_SETTINGS:
        if given.get(name, getattr(parent, name)) != getattr(parent, name):
            raise DetectorError(
                f"--from keeps that checkpoint's network, which has {flag(name)} {getattr(parent, name)}"
            )
    # The parent's held-out domains are those of its own data, and its head is fitted already.
    return overridden(replace(parent, hold_out="auto", probe_pairs=0, parent_share=0), given)
