"""Finding the base encoder's files: a folder, the local cache, or one download from the hub."""

import logging
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from detector.errors import DetectorError, describe
from detector.model.recipe import Recipe

ENCODER_WEIGHTS = "model.safetensors"
FILES = ["config.json", "tokenizer.json", ENCODER_WEIGHTS]

log = logging.getLogger(__name__)


def encoder_folder(name: str, revision: str) -> Path:
    """The folder with an encoder's files. The network is used only when the cache lacks one."""
    folder = Path(name) if Path(name).is_dir() else _from_hub(name, revision)
    for file in FILES:
        if not (folder / file).is_file():
            raise DetectorError(f"the encoder {name} has no {file}; it needs {', '.join(FILES)}")
    return folder


def pinned(recipe: Recipe, folder: Path) -> Recipe:
    """The recipe with its encoder named so that it is the same one from anywhere, at any time."""
    if Path(recipe.encoder).is_dir():
        return replace(recipe, encoder=str(folder.resolve()), revision="")
    return replace(recipe, revision=folder.name)  # The cache names a snapshot by its commit.


def _from_hub(name: str, revision: str) -> Path:
    from huggingface_hub import hf_hub_download, try_to_load_from_cache
    from tqdm import tqdm

    try:
        cached = [try_to_load_from_cache(name, file, revision=revision) for file in FILES]
        if all(isinstance(path, str) for path in cached):
            return Path(str(cached[0])).parent
        log.info("Downloading the base encoder %s from the Hugging Face hub, once.", name)
        bar: Any = partial(tqdm, disable=None if log.isEnabledFor(logging.INFO) else True)
        paths = [hf_hub_download(name, file, revision=revision, tqdm_class=bar) for file in FILES]
    except Exception as error:  # The hub's errors and those of its HTTP client share no base class.
        raise DetectorError(
            f"the base encoder {name} is not a folder, is not in the Hugging Face cache, "
            f"and could not be downloaded ({describe(error)})\n"
            "Run this once with a network connection, or on a connected machine run\n"
            f"    hf download {name} {' '.join(FILES)} --revision {revision}\n"
            "and copy its ~/.cache/huggingface here (HF_HOME names another place)."
        ) from None
    return Path(paths[0]).parent
