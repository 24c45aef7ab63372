"""Training texts, counted and repaired exactly as scoring repairs them."""

import logging
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from tqdm import tqdm

from detector.errors import DetectorError
from detector.text.language import language
from detector.text.lookalikes import Rarity
from detector.text.repair import repair
from detector.training.formats import Example, examples_in, texts_in

log = logging.getLogger(__name__)


def read_labelled(path: Path, rarity: Rarity, split: str = "train") -> list[Example]:
    raw = list(examples_in(path, split))  # A broken last line is found before the slow part.
    repaired = [
        replace(example, text=(text := repair(example.text, rarity)), language=language(text))
        for example in tqdm(raw, desc=path.name, leave=False, disable=None)
    ]
    return without_empty(repaired, path)


def read_unlabelled(path: Path, rarity: Rarity) -> list[str]:
    raw = list(texts_in(path))
    texts = [repaired for text in raw if (repaired := repair(text, rarity))]
    log.info("%s: %d unlabelled texts, %d skipped as empty", path, len(texts), len(raw) - len(texts))
    if not texts:
        raise DetectorError(f"{path}: every text is empty")
    return texts


def without_empty(read: Sequence[Example], path: Path) -> list[Example]:
    """Reports what was read, and refuses a file that lacks a class."""
    examples = [example for example in read if example.text.strip()]
    machines = sum(example.is_machine for example in examples)
    humans, empty = len(examples) - machines, len(read) - len(examples)
    log.info("%s: %d human and %d machine texts, %d skipped as empty", path, humans, machines, empty)
    if not (humans and machines):
        raise DetectorError(f"{path} has no {'machine' if humans else 'human'} text; both classes are needed")
    return examples
