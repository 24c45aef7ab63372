"""Everything that a run needs to go on, in one file that is replaced atomically."""

from dataclasses import asdict, dataclass, field, replace
from pathlib import Path

from pydantic import TypeAdapter
from safetensors import SafetensorError, safe_open
from safetensors.torch import load_file, save
from torch import Tensor

from detector.errors import DetectorError, describe
from detector.files import write_whole
from detector.model.recipe import FREE_SETTINGS, Recipe, flag

STATE_FILE = "training-state.safetensors"
FORMAT_VERSION = 1

Weights = dict[str, Tensor]


@dataclass
class Progress:
    recipe: Recipe
    checksums: dict[str, str]
    step: int = 0
    seconds: float = 0  # spent in steps
    validations: dict[int, float] = field(default_factory=dict)  # AUC by step
    losses: dict[int, dict[str, float]] = field(default_factory=dict)  # mean terms since the step before


def save_state(folder: Path, progress: Progress, groups: dict[str, Weights]) -> None:
    tensors = {f"{group}/{name}": tensor for group, weights in groups.items() for name, tensor in weights.items()}
    metadata = {"format_version": str(FORMAT_VERSION), "progress": TypeAdapter(Progress).dump_json(progress).decode()}
    write_whole(folder / STATE_FILE, save(tensors, metadata))


def saved_progress(folder: Path) -> Progress:
    path = folder / STATE_FILE
    try:
        with safe_open(path, "pt") as file:
            metadata = file.metadata() or {}
        if int(metadata["format_version"]) > FORMAT_VERSION:
            raise DetectorError(f"{path} was saved by a newer release; upgrade detector to resume it")
        return TypeAdapter(Progress).validate_json(metadata["progress"])
    except (OSError, SafetensorError, KeyError, ValueError) as error:
        raise DetectorError(f"{path} is damaged and cannot be resumed: {describe(error)}") from None


def load_state(folder: Path, expected: Progress) -> tuple[Progress, dict[str, Weights]]:
    """The saved state, if its settings and data are the expected ones."""
    saved = saved_progress(folder)
    for role in sorted(saved.checksums | expected.checksums):
        if saved.checksums.get(role) != expected.checksums.get(role):
            raise DetectorError(f"cannot resume {folder}: it began with other --{role} data")
    for name, value in asdict(saved.recipe).items():
        if name not in FREE_SETTINGS and value != getattr(expected.recipe, name):
            raise DetectorError(f"cannot resume {folder}: it began with {flag(name)} {value}")
    groups: dict[str, Weights] = {}
    for key, tensor in load_file(folder / STATE_FILE).items():
        group, _, name = key.partition("/")
        groups.setdefault(group, {})[name] = tensor.clone()
    return replace(saved, recipe=expected.recipe), groups
