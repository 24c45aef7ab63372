"""Writing files whole or not at all."""

import hashlib
import os
import secrets
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from detector.errors import DetectorError, describe


def ensure_writable(folder: Path) -> None:
    """Create an output directory and prove that it takes files, before any slow work."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError as error:
        cause = "it is a file" if folder.is_file() else describe(error)
        raise DetectorError(f"cannot write to the directory {folder}: {cause}") from None


def refuse_to_replace(output: Path, inputs: Iterable[Path]) -> None:
    if output.is_dir():
        raise DetectorError(f"{output} is a directory; choose another place for the output")
    if output.exists() and any(path.exists() and output.samefile(path) for path in inputs):
        raise DetectorError(f"{output} is the input; choose another place for the output")


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a scratch path that takes the place of `path` once the block has succeeded."""
    # TIRA evaluates any *.jsonl that a run leaves behind, so the scratch name ends otherwise.
    scratch = path.with_name(f".{path.name}.{secrets.token_hex(4)}.partial")
    try:
        yield scratch
        with scratch.open("r+b") as stream:
            os.fsync(stream.fileno())
        scratch.replace(path)
    except OSError as error:
        raise DetectorError(f"cannot write {path}: {describe(error)}") from None
    finally:
        if scratch.exists():
            scratch.unlink()


def write_whole(path: Path, content: str | bytes) -> None:
    with replacing(path) as scratch:
        scratch.write_bytes(content.encode() if isinstance(content, str) else content)


def sha256(path: Path) -> str:
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()
