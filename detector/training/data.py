"""Reading training texts, repaired exactly as scoring repairs them."""

import logging
from dataclasses import dataclass, replace
from pathlib import Path

from tqdm import tqdm

from detector.errors import DetectorError
from detector.files import Row, excerpt, read_jsonl
from detector.text.language import language
from detector.text.lookalikes import Rarity
from detector.text.repair import repair

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Example:
    text: str
    is_machine: bool
    domain: str = ""
    topic: str = ""
    generator: str = ""
    language: str = "en"


def read_labelled(path: Path, rarity: Rarity) -> list[Example]:
    raw = [_example(row) for row in read_jsonl(path)]
    examples = [
        replace(example, text=text, language=language(text))
        for example in tqdm(raw, desc=path.name, leave=False, disable=None)
        if (text := repair(example.text, rarity))
    ]
    machines = sum(example.is_machine for example in examples)
    humans = len(examples) - machines
    log.info("%s: %d human and %d machine texts, %d skipped as empty", path, humans, machines, len(raw) - len(examples))
    if not (humans and machines):
        raise DetectorError(f"{path} has no {'machine' if humans else 'human'} text; training needs both classes")
    return examples


def read_unlabelled(path: Path, rarity: Rarity) -> list[str]:
    raw = [row.string("text") for row in read_jsonl(path)]
    texts = [repaired for text in raw if (repaired := repair(text, rarity))]
    log.info("%s: %d unlabelled texts, %d skipped as empty", path, len(texts), len(raw) - len(texts))
    if not texts:
        raise DetectorError(f"{path}: every text is empty")
    return texts


def _example(row: Row) -> Example:
    label = row.require("label")
    if label not in (0, 1):
        raise row.error(f'"label" must be 0 (human) or 1 (machine), not {excerpt(label)}')
    groups = ("" if row.fields.get(key) is None else str(row.fields[key]) for key in ("domain", "topic", "model"))
    return Example(row.string("text"), bool(label), *groups)
