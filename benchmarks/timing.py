"""Wall time and peak memory of a whole process, on Linux.

A child's peak memory starts from its parent's, so a benchmark that uses this imports nothing heavy.
"""

import json
import os
import re
import subprocess
import sys
import time
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import cycle, islice
from pathlib import Path
from tempfile import TemporaryFile
from typing import Any

import click

from detector.model.cores import usable_cores

DETECTOR = (sys.executable, "-m", "detector")
# Downloads and conversions happen once for each encoder, and are not timed.
WARM_UP = ["One text.", "Die Fähre kam wieder zu spät, also haben wir am Steg gegessen und gewartet."]


@dataclass(frozen=True, order=True)
class Run:
    seconds: float
    megabytes: float
    printed: str


def timed(*command: object) -> Run:
    words = list(map(str, command))
    with TemporaryFile("w+") as printed, TemporaryFile("w+") as messages:
        started = time.monotonic()
        process = subprocess.Popen(words, stdout=printed, stderr=messages)
        _, status, usage = os.wait4(process.pid, 0)
        seconds, process.returncode = time.monotonic() - started, status
        printed.seek(0)
        messages.seek(0)
        if status:
            raise click.ClickException(f"{' '.join(words)} failed:\n{messages.read()}")
        return Run(seconds, usage.ru_maxrss / 1024, printed.read())


def write_rows(path: Path, rows: Iterable[dict[str, Any]]) -> Path:
    """As JSON Lines, each with its place as its id."""
    with path.open("w") as stream:
        stream.writelines(json.dumps({"id": i} | row) + "\n" for i, row in enumerate(rows))
    return path


def long_text(texts: Iterable[str], characters: int) -> str:
    """The ASCII ones end to end, repeated where they fall short."""
    return "".join(islice(cycle(" ".join(filter(str.isascii, texts))), characters))


def model_flags(model: Path | None) -> list[object]:
    return ["--model", model] if model else []


def machine() -> str:
    info = Path("/proc/cpuinfo").read_text()
    names = re.findall(r"model name\s*: (.*)", info)
    features = [flag for flag in ("avx2", "avx_vnni", "avx512_vnni", "amx_int8") if flag in info.split()]
    return f"{names[0] if names else os.uname().machine} ({', '.join(features)}), {usable_cores()} cores"
