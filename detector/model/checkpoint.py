"""The checkpoint folder: a versioned JSON config beside the weights that training changed."""

import json
from dataclasses import dataclass
from functools import cached_property
from importlib.resources import files
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter, ValidationError

from detector.errors import DetectorError, describe
from detector.files import ensure_writable, sha256, write_whole
from detector.model.calibration import Calibration
from detector.model.encoder import ENCODER_WEIGHTS, encoder_folder
from detector.model.recipe import Recipe
from detector.text.windows import Windower

FORMAT_VERSION = 1
CONFIG_FILE = "config.json"
WEIGHTS_FILE = "weights.safetensors"
# A checkpoint in this subfolder of another scores the texts that are not English.
OTHER_LANGUAGES = "other-languages"


@dataclass(frozen=True)
class Config:
    format_version: int
    recipe: Recipe
    calibration: Calibration
    weights_sha256: str
    training: dict[str, Any]  # for the reader; scoring needs none of it


@dataclass(frozen=True, eq=False)
class Checkpoint:
    """A checked folder, with its base encoder at hand."""

    folder: Path
    config: Config
    encoder: Path

    @classmethod
    def open(cls, folder: Path) -> "Checkpoint":
        config = read_config(folder)
        return cls(folder.resolve(), config, encoder_folder(config.recipe.encoder, config.recipe.revision))

    @property
    def weight_files(self) -> tuple[Path, Path]:
        return self.folder / WEIGHTS_FILE, self.encoder / ENCODER_WEIGHTS

    @cached_property
    def windower(self) -> Windower:
        return Windower(self.encoder, self.config.recipe.window_tokens)


def bundled_folder() -> Path:
    return Path(str(files("detector.models")))


def write_checkpoint(
    folder: Path, weights: bytes, recipe: Recipe, calibration: Calibration, training: dict[str, Any]
) -> None:
    # The config goes last and names the weights by checksum, so half a checkpoint never loads.
    write_whole(folder / WEIGHTS_FILE, weights)
    config = Config(FORMAT_VERSION, recipe, calibration, sha256(folder / WEIGHTS_FILE), training)
    write_whole(folder / CONFIG_FILE, TypeAdapter(Config).dump_json(config, indent=2) + b"\n")


def copy_checkpoint(source: Path, folder: Path) -> None:
    ensure_writable(folder)
    for name in (WEIGHTS_FILE, CONFIG_FILE):
        write_whole(folder / name, (source / name).read_bytes())


def read_config(folder: Path) -> Config:
    """The config of a checkpoint, once its weights are known to be whole."""
    path = folder / CONFIG_FILE
    if not path.is_file():
        raise DetectorError(f"{folder} is not a checkpoint: it has no {CONFIG_FILE}")
    try:
        fields = json.loads(path.read_bytes())
        if "format_version" not in fields:
            raise DetectorError(f"{folder} is not a checkpoint that `detector train` wrote")
        if fields["format_version"] > FORMAT_VERSION:
            raise DetectorError(
                f"{path} has format {fields['format_version']}, and this release reads up to {FORMAT_VERSION}; "
                "upgrade detector"
            )
        config = TypeAdapter(Config).validate_python(fields)
    except ValidationError as error:
        raise DetectorError(f"{path} is damaged: {describe(error)}") from None
    except (OSError, ValueError, TypeError) as error:
        raise DetectorError(f"cannot read {path}: {describe(error)}") from None
    weights = folder / WEIGHTS_FILE
    try:
        whole = sha256(weights) == config.weights_sha256
    except OSError as error:
        raise DetectorError(f"cannot read {weights}: {describe(error)}") from None
    if not whole:
        raise DetectorError(f"{weights} is damaged or a Git LFS pointer: its checksum is not the one in {CONFIG_FILE}")
    return config
