"""All that happens to a text before the network: repair, language and tokens."""

import hashlib
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from detector.model.checkpoint import OTHER_LANGUAGES, Checkpoint
from detector.text.language import language
from detector.text.repair import repair
from detector.text.windows import Window


@dataclass(frozen=True, slots=True)
class Prepared:
    """A repaired text, cut up for the checkpoint of its language."""

    digest: bytes
    characters: int
    repairs: Counter[str]
    language: str
    tokens: int
    windows: list[Window]


class Preparer:
    def __init__(self, folder: Path) -> None:
        self.main = Checkpoint.open(folder)

    def checkpoint(self, language: str) -> Checkpoint:
        return self.main if language == "en" else self._other_languages

    def prepare(self, texts: Sequence[str]) -> list[Prepared]:
        prepared = {text: self._prepare(text) for text in dict.fromkeys(texts)}
        return [prepared[text] for text in texts]

    def _prepare(self, text: str) -> Prepared:
        repairs: Counter[str] = Counter()
        text = repair(text, self.main.windower.rarity, repairs)
        code = language(text)
        windower = self.checkpoint(code).windower
        [tokens] = windower.tokens([text])
        digest = hashlib.sha256(text.encode()).digest()
        return Prepared(digest, len(text), +repairs, code, len(tokens), windower.split(tokens))

    @cached_property
    def _other_languages(self) -> Checkpoint:
        """Opened with the first text that needs it, as its encoder is large."""
        folder = self.main.folder / OTHER_LANGUAGES
        return Checkpoint.open(folder) if folder.is_dir() else self.main
