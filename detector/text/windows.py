"""Cutting text into the token windows that the encoder reads."""

import math
from collections.abc import Sequence
from itertools import pairwise
from pathlib import Path

from tokenizers import Tokenizer

from detector.errors import DetectorError, describe

Window = list[int]


class Windower:
    def __init__(self, encoder_folder: Path, window_tokens: int) -> None:
        path = encoder_folder / "tokenizer.json"
        try:
            self.tokenizer = Tokenizer.from_file(str(path))
        except Exception as error:  # The library raises the base class.
            raise DetectorError(f"cannot load the tokenizer {path}: {describe(error)}") from None
        self.tokenizer.no_truncation()
        self.tokenizer.no_padding()
        # A "</s>" in a user's text is text, not a control token.
        self.tokenizer.encode_special_tokens = True
        marks = self.tokenizer.encode("").ids
        self._opening, self._closing = marks[:1], marks[1:]
        self.capacity = window_tokens - len(marks)

    def tokens(self, texts: Sequence[str]) -> list[list[int]]:
        return [encoded.ids for encoded in self.tokenizer.encode_batch_fast(list(texts), add_special_tokens=False)]

    def rarity(self, word: str) -> tuple[int, int]:
        """The vocabulary as a dictionary: a familiar word has few tokens, and a frequent token a low id."""
        ids = self.tokenizer.encode(" " + word, add_special_tokens=False).ids
        return len(ids), sum(ids)

    def frame(self, tokens: list[int]) -> Window:
        return self._opening + tokens + self._closing

    def split(self, tokens: list[int]) -> list[Window]:
        """The fewest windows that hold every token once. Their lengths differ by one at most."""
        count = math.ceil(len(tokens) / self.capacity)
        edges = [len(tokens) * i // max(count, 1) for i in range(count + 1)]
        return [self.frame(tokens[start:end]) for start, end in pairwise(edges)]
