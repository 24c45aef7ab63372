"""Reading JSON Lines with errors that name the line, and writing files whole or not at all."""

import gzip
import hashlib
import json
import os
import secrets
import tempfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from typing import Any

from detector.errors import DetectorError

MAX_LINE_BYTES = 64 * 2**20


@dataclass(frozen=True)
class Row:
    """One record of a file, which knows where it came from."""

    path: Path
    line: int
    fields: dict[str, Any]

    def error(self, cause: str) -> DetectorError:
        return DetectorError(f"{self.path}, line {self.line}: {cause}")

    def require(self, key: str) -> Any:
        if key not in self.fields:
            raise self.error(f'"{key}" is missing; the keys are {excerpt(list(self.fields))}')
        return self.fields[key]

    def string(self, key: str) -> str:
        value = self.require(key)
        if not isinstance(value, str):
            raise self.error(f'"{key}" must be a string, not {excerpt(value)}')
        return value


def excerpt(value: object) -> str:
    """A value as JSON, escaped and short enough for a message."""
    text = json.dumps(value)
    return text if len(text) <= 80 else text[:77] + "..."


def read_lines(path: Path) -> Iterator[tuple[int, str]]:
    """Numbered lines of a UTF-8 file, gzipped or not. Only a line feed ends a line."""
    try:
        with gzip.open(path) if path.suffix == ".gz" else path.open("rb") as stream:
            for number in count(1):
                line = stream.readline(MAX_LINE_BYTES + 1)
                if not line:
                    return
                if len(line) > MAX_LINE_BYTES:
                    raise DetectorError(f"{path}, line {number}: longer than the limit of 64 MiB")
                yield number, line.decode("utf-8-sig")
    except UnicodeDecodeError:
        raise DetectorError(f"{path}, line {number}: not UTF-8; save the file as UTF-8") from None
    except (OSError, EOFError, zlib.error) as error:
        raise DetectorError(f"cannot read {path}: {describe(error)}") from None


def read_jsonl(path: Path) -> Iterator[Row]:
    """The objects of a JSON Lines file, which must hold at least one."""
    empty = True
    for number, line in read_lines(path):
        if not line.strip():
            continue
        try:
            row = Row(path, number, json.loads(line.strip()))
        except (ValueError, RecursionError) as error:
            cause = f"{error.msg}: column {error.colno}" if isinstance(error, json.JSONDecodeError) else error
            raise DetectorError(f"{path}, line {number}: not one JSON object on one line ({cause})") from None
        if not isinstance(row.fields, dict):
            raise row.error(f"expected one JSON object a line, not {excerpt(row.fields)}")
        empty = False
        yield row
    if empty:
        raise DetectorError(f"{path}: the file is empty")


def ensure_writable(folder: Path) -> None:
    """Create an output directory and prove that it takes files, before any slow work."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError as error:
        cause = "it is a file" if folder.is_file() else describe(error)
        raise DetectorError(f"cannot write to the directory {folder}: {cause}") from None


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


def describe(error: Exception) -> str:
    """An exception's cause in one line."""
    if hasattr(error, "errors") and callable(error.errors):  # pydantic's, which is slow to import
        first = error.errors()[0]
        return f"{'.'.join(map(str, first['loc']))}: {first['msg']}".removeprefix(": ")
    return getattr(error, "strerror", None) or str(error).strip().partition("\n")[0] or type(error).__name__
