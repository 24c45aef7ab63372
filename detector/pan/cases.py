"""PAN's input and answer files: pairs in 2024, single texts since 2025."""

import json
import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from detector.errors import DetectorError, excerpt
from detector.files import replacing
from detector.records import Row, read_jsonl

INPUT_FILE = "dataset.jsonl"
ANSWERS_FILE = "predictions.jsonl"

Id = str | int | float


@dataclass(frozen=True)
class Format:
    name: str
    text_keys: tuple[str, ...]
    answer_key: str


PAIRS = Format("pair", ("text1", "text2"), "is_human")  # Above 0.5, text2 is the human's.
TEXTS = Format("single text", ("text",), "label")  # Above 0.5, a machine wrote it.


@dataclass(frozen=True)
class Dataset:
    """An input file that has been checked from end to end. Its texts stay on disk."""

    path: Path
    format: Format
    ids: list[Id]

    def cases(self) -> Iterator[list[str]]:
        rows = read_jsonl(self.path)
        for expected in self.ids:
            row = next(rows, None)
            if row is None or row.fields.get("id") != expected:
                raise DetectorError(f"{self.path} changed while it was being scored")
            yield [row.string(key) for key in self.format.text_keys]


def check_dataset(path: Path) -> Dataset:
    path = find_jsonl(path, INPUT_FILE)
    if not path.is_file():
        raise DetectorError(f"{path} is not a regular file; the input is read twice, so save it to one")
    ids, first = [], None
    for id_, row in rows_by_id(path):
        if row.fields.keys() & PAIRS.text_keys:
            found = PAIRS
        elif "text" in row.fields:
            found = TEXTS
        else:
            raise row.error(f'expected "text1" and "text2", or "text"; the keys are {excerpt(list(row.fields))}')
        first = first or found
        if found != first:
            raise row.error(f"a {found.name} in a file of {first.name}s; one file holds one format")
        for key in found.text_keys:
            row.string(key)
        ids.append(id_)
    return Dataset(path, found, ids)


def write_answers(path: Path, dataset: Dataset, probabilities: Iterable[float]) -> None:
    with replacing(path) as scratch, scratch.open("w", encoding="ascii", newline="\n") as stream:
        for id_, probability in zip(dataset.ids, probabilities, strict=True):
            stream.write(json.dumps({"id": id_, dataset.format.answer_key: probability}, allow_nan=False) + "\n")


def find_jsonl(path: Path, usual_name: str) -> Path:
    """The file itself or, in a directory, the one with the usual name or else the only *.jsonl."""
    try:
        if not path.exists():
            raise DetectorError(f"{path} does not exist")
        if not path.is_dir():
            return path
        names = sorted(file.name for file in path.iterdir() if file.suffix == ".jsonl" and file.name[0] != ".")
    except OSError as error:
        raise DetectorError(f"cannot read {path}: {error.strerror}") from None
    if usual_name in names:
        return path / usual_name
    if len(names) != 1:
        found = f"several *.jsonl files, {excerpt(names)}; name one" if names else "no other *.jsonl file"
        raise DetectorError(f"{path} holds no {usual_name}, and {found}")
    return path / names[0]


def rows_by_id(path: Path) -> Iterator[tuple[Id, Row]]:
    lines: dict[Id, int] = {}
    for row in read_jsonl(path):
        id_ = row.require("id")
        if not (isinstance(id_, str) or is_number(id_)):
            raise row.error(f'"id" must be a string or a number, not {excerpt(id_)}')
        if lines.setdefault(id_, row.line) != row.line:
            raise row.error(f"the id {excerpt(id_)} is repeated from line {lines[id_]}")
        yield id_, row


def is_number(value: object) -> bool:
    """Python reads NaN as JSON and counts a boolean as an integer; PAN does neither."""
    return type(value) is int or (type(value) is float and math.isfinite(value))
