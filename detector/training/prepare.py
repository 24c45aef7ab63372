"""The paper's preprocessing: one format, a 9:1:2 split, and the test split as PAN pairs."""

import json
import logging
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack
from itertools import cycle
from pathlib import Path
from random import Random
from typing import Any

from detector.errors import DetectorError
from detector.files import ensure_writable, refuse_to_replace, replacing
from detector.pan.cases import INPUT_FILE
from detector.training.data import without_empty
from detector.training.formats import Example, examples_in, split_files
from detector.training.splits import has_both_classes, set_aside

PARTS = {"train": 9, "val": 1, "test": 2}
PAIRS_FILE, TRUTH_FILE = Path("pairs", INPUT_FILE), Path("pairs-truth.jsonl")

log = logging.getLogger(__name__)


def prepare(data: Path, out: Path, seed: int, overwrite: bool) -> None:
    given = split_files(data) or {"train": data}
    if "train" not in given:
        raise DetectorError(f"{data} holds no train.jsonl or train.csv")
    paths = [*(out / f"{name}.jsonl" for name in PARTS), out / PAIRS_FILE, out / TRUTH_FILE]
    for path in filter(Path.exists, paths):
        refuse_to_replace(path, given.values())
        if not overwrite:
            raise DetectorError(f"{path} exists; choose another output directory, or give --overwrite")

    rng = Random(seed)
    splits = _completed({name: without_empty(list(examples_in(path)), path) for name, path in given.items()}, rng)
    contents = [*(_records(name, splits[name]) for name in PARTS), *zip(*_pairs(splits["test"], rng), strict=True)]
    ensure_writable((out / PAIRS_FILE).parent)
    with ExitStack() as stack:  # No file takes its name until all are written.
        for path, rows in zip(paths, contents, strict=True):
            with stack.enter_context(replacing(path)).open("w", encoding="ascii", newline="\n") as stream:
                stream.writelines(json.dumps(row) + "\n" for row in rows)
    log.info("Wrote %s: %s.", out, ", ".join(f"{len(splits[name])} {name} texts" for name in PARTS))


def _completed(splits: dict[str, list[Example]], rng: Random) -> dict[str, list[Example]]:
    """The splits that came with the data stay as they are. A missing one is taken from the training texts."""
    for name in ("test", "val"):
        if name not in splits:
            within_train = PARTS["train"] + sum(parts for other, parts in PARTS.items() if other not in splits)
            splits["train"], splits[name] = set_aside(splits["train"], PARTS[name] / within_train, rng)
    for name, examples in splits.items():
        if not has_both_classes(examples):
            raise DetectorError(f"too few texts or topics: the {name} split would lack a class")
    return splits


def _records(split: str, examples: Iterable[Example]) -> Iterator[dict[str, Any]]:
    for number, example in enumerate(examples):
        known = {"model": example.generator, "domain": example.domain, "topic": example.topic}
        record = {"id": f"{split}-{number}", "text": example.text, "label": int(example.is_machine)}
        yield record | {key: value for key, value in known.items() if value}


def _pairs(examples: Sequence[Example], rng: Random) -> Iterator[tuple[dict[str, Any], dict[str, Any]]]:
    """A case and its truth for each machine text, beside a human text of its topic, or else its domain, or else any."""

    def groups(example: Example) -> list[tuple[str, str]]:
        return [("topic", example.topic)] * bool(example.topic) + [("domain", example.domain), ("any", "")]

    shuffled = rng.sample(examples, len(examples))
    humans = defaultdict(list)
    for human in (example for example in shuffled if not example.is_machine):
        for group in groups(human):
            humans[group].append(human.text)
    turns = {group: cycle(texts) for group, texts in humans.items()}
    machines = [example for example in shuffled if example.is_machine]
    # Sides alternate within each generator, so that each has both answers to be measured on.
    for number, machine in enumerate(sorted(machines, key=lambda example: example.generator)):
        human_text = next(turns[next(group for group in groups(machine) if group in turns)])
        human_is_second = number % 2 == 1
        text1, text2 = (machine.text, human_text) if human_is_second else (human_text, machine.text)
        id_, source = f"pair-{number}", machine.generator.replace("/", "_") or "machine"
        yield (
            {"id": id_, "text1": text1, "text2": text2},
            {"id": id_, "is_human": [not human_is_second, human_is_second], "source_id": f"{source}/{number}"},
        )
