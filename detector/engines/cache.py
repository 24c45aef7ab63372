"""Finding a checkpoint's int8 export, or making it once."""

import hashlib
import logging
import os
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from platformdirs import user_cache_path

from detector.errors import DetectorError, describe
from detector.files import ensure_writable, replacing, sha256
from detector.model.checkpoint import Checkpoint
from detector.model.encoder import FILES
from detector.model.recipe import NETWORK_SETTINGS

EXPORT_CODE = [Path(__file__).parents[1] / name for name in ("engines/export.py", "model/evening.py")]

log = logging.getLogger(__name__)


def exported(checkpoint: Checkpoint) -> Path:
    name = f"{_fingerprint(checkpoint)}.onnx"
    listed = [Path(folder) for folder in os.environ.get("DETECTOR_CACHE", "").split(os.pathsep) if folder]
    paths = [folder / name for folder in listed or [user_cache_path("detector")]]
    # Unlike Path.is_file, this takes a folder that may not be entered as a miss.
    if found := next(filter(os.path.isfile, paths), None):
        return found
    from filelock import FileLock

    path = paths[0]
    ensure_writable(path.parent)
    try:
        with FileLock(path.with_suffix(".lock")):
            if not path.is_file():  # Another process may have made it meanwhile.
                log.info("Converting %s for fast scoring on the CPU, once, into %s.", checkpoint.folder, path.parent)
                _convert(checkpoint, path)
    except OSError as error:
        raise DetectorError(f"cannot write {path}: {describe(error)}") from None
    return path


def _fingerprint(checkpoint: Checkpoint) -> str:
    """Of all that an export depends on, and of no path."""
    recipe = checkpoint.config.recipe
    parts = [checkpoint.config.weights_sha256, *map(sha256, EXPORT_CODE), recipe.window_tokens]
    parts += [getattr(recipe, name) for name in NETWORK_SETTINGS]
    if not recipe.revision:  # An encoder from a folder has no commit that stands for its content.
        parts += [sha256(checkpoint.encoder / name) for name in FILES]
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:32]


def _convert(checkpoint: Checkpoint, path: Path) -> None:
    """In a process of its own, which takes torch's memory, its messages and any crash with it."""
    with replacing(path) as scratch, TemporaryDirectory(dir=path.parent) as work:
        result = subprocess.run(
            [sys.executable, "-P", "-m", "detector.engines.export", checkpoint.folder, scratch],
            env=os.environ | {"TMPDIR": work, "PYTHONPATH": os.pathsep.join(map(str, sys.path))},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            errors="replace",
        )
        if result.returncode:
            cause = (result.stderr.strip().splitlines() or [f"exit status {result.returncode}"])[-1]
            raise DetectorError(f"{checkpoint.folder} could not be converted to int8 ({cause})")
