"""Training data as it comes: PAN 2024's folder, PAN 2025's JSONL, TuringBench's CSV."""

import hashlib
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from detector.errors import DetectorError, describe, excerpt
from detector.files import sha256
from detector.records import Row, read_csv, read_jsonl

TEXT_KEYS = ("text", "generation")
SPLIT_NAMES = {"train": ("train",), "val": ("val", "valid", "validation", "dev"), "test": ("test",)}
SUFFIXES = (".jsonl", ".jsonl.gz", ".csv", ".csv.gz", ".tsv", ".tsv.gz")
TURING_BENCH = (
    *("ctrl", "fair_wmt19", "fair_wmt20", "gpt1", "gpt2_small", "gpt2_medium", "gpt2_large", "gpt2_xl"),
    *("gpt2_pytorch", "gpt3", "grover_base", "grover_large", "grover_mega", "pplm_distil", "pplm_gpt2"),
    *("transfo_xl", "xlm", "xlnet_base", "xlnet_large"),
)
# Any other label is refused: a misspelt "human" must not become a machine.
IS_MACHINE = dict.fromkeys(("0", "0.0", "false", "human"), False) | dict.fromkeys(
    ("1", "1.0", "true", "machine", "ai", *TURING_BENCH), True
)


@dataclass(frozen=True)
class Example:
    text: str
    is_machine: bool
    domain: str = ""
    topic: str = ""
    generator: str = ""
    language: str = "en"


def examples_in(path: Path, split: str = "train") -> Iterator[Example]:
    """The labelled texts of a file or folder. Of a folder that comes split, `split` is the part to read."""
    is_pan24 = _is_pan24(path)
    for file in _files(path, split):
        for row in _rows(file):
            if is_pan24:
                is_machine = file.parent != path
                topic = str(row.fields.get("id", "")).partition("/")[2]
                yield Example(_text(row), is_machine, topic=topic, generator=file.stem if is_machine else "")
            else:
                yield _labelled(row)


def texts_in(path: Path) -> Iterator[str]:
    return (_text(row) for file in _files(path, "train") for row in _rows(file))


def split_files(path: Path) -> dict[str, Path]:
    """The files of a folder that comes split, by split."""
    found = {}
    for split, names in SPLIT_NAMES.items():
        files = [file for name in names for suffix in SUFFIXES if (file := path / (name + suffix)).is_file()]
        if len(files) > 1:
            raise DetectorError(f"{path} holds both {files[0].name} and {files[1].name}; name one file")
        if files:
            found[split] = files[0]
    return found


def checksum(path: Path, split: str = "train") -> str:
    """A file's SHA-256; for several files, that of theirs joined."""
    try:
        sums = [sha256(file) for file in _files(path, split)]
    except OSError as error:
        raise DetectorError(f"cannot read {path}: {describe(error)}") from None
    return sums[0] if len(sums) == 1 else hashlib.sha256("".join(sums).encode()).hexdigest()


def _is_pan24(path: Path) -> bool:
    return (path / "human.jsonl").is_file()


def _files(path: Path, split: str) -> list[Path]:
    if not path.is_dir():
        return [path]
    if _is_pan24(path):
        return [path / "human.jsonl", *sorted(path.glob("machines/[!.]*.jsonl"))]
    if file := split_files(path).get(split):
        return [file]
    raise DetectorError(f"{path} holds no {split}.jsonl or {split}.csv, and no human.jsonl beside a machines folder")


def _rows(file: Path) -> Iterator[Row]:
    is_table = file.name.lower().removesuffix(".gz").endswith((".csv", ".tsv"))
    return read_csv(file, TEXT_KEYS) if is_table else read_jsonl(file)


def _text(row: Row) -> str:
    key = next((key for key in TEXT_KEYS if key in row.fields), "text")
    return "" if row.require(key) is None else row.string(key)


def _labelled(row: Row) -> Example:
    label = str(row.require("label")).strip().lower()
    if label not in IS_MACHINE:
        raise row.error(
            f"unknown label {excerpt(row.fields['label'])}; use 0 or human, and 1, machine or a TuringBench generator"
        )
    given = {key: str(value) for key, value in row.fields.items() if value not in (None, "")}
    return Example(
        _text(row),
        IS_MACHINE[label],
        domain=given.get("domain", given.get("genre", "")),
        topic=given.get("topic", ""),
        generator=given.get("model", label if label in TURING_BENCH else ""),
    )
