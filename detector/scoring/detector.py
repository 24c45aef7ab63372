"""Texts in, answers out."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from pathlib import Path

from detector.model.calibration import Evidence
from detector.model.checkpoint import OTHER_LANGUAGES, bundled_folder
from detector.model.recipe import TieRule
from detector.scoring.decision import Answer, decide_pair, decide_text
from detector.scoring.scorer import Scorer
from detector.text.language import language
from detector.text.repair import repair

# Cases are read this many characters at a time: memory stays flat, and a GPU still gets full batches.
CPU_CHUNK, GPU_CHUNK = 50_000, 2_000_000


class Detector:
    def __init__(self, checkpoint: Path | None = None, device: str = "auto") -> None:
        self._checkpoint = checkpoint or bundled_folder()
        self._main = Scorer(self._checkpoint, device)
        self.device_name = self._main.engine.device_name
        self._device = "cpu" if self.device_name == "cpu" else device

    def answers(self, cases: Iterable[Sequence[str]], tie_rule: TieRule = "margin") -> Iterator[Answer]:
        """An answer for each case, in order. A case is a pair of texts or a single text."""
        for chunk in _chunks(cases, CPU_CHUNK if self._device == "cpu" else GPU_CHUNK):
            evidence = self.evidence(text for case in chunk for text in case)
            for case in chunk:
                if len(case) == 1:
                    yield decide_text(evidence[case[0]])
                else:
                    yield decide_pair(evidence[case[0]], evidence[case[1]], tie_rule)

    def evidence(self, texts: Iterable[str]) -> dict[str, Evidence | None]:
        """The evidence on each text; None for one that is empty."""
        repaired = {text: repair(text, self._main.windower.rarity) for text in dict.fromkeys(texts)}
        shares: dict[Scorer, dict[str, str]] = {}
        for text in repaired.values():
            code = language(text)
            shares.setdefault(self._main if code == "en" else self._other_languages, {})[text] = code
        found = {text: item for scorer, share in shares.items() for text, item in scorer.evidence(share).items()}
        return {text: found.get(plain) for text, plain in repaired.items()}

    @cached_property
    def _other_languages(self) -> Scorer:
        """Loaded with the first text that needs it, as its encoder is large."""
        folder = self._checkpoint / OTHER_LANGUAGES
        return Scorer(folder, self._device) if folder.is_dir() else self._main


def _chunks(cases: Iterable[Sequence[str]], characters: int) -> Iterator[list[Sequence[str]]]:
    chunk, size = [], 0
    for case in cases:
        chunk.append(case)
        size += 1 + sum(map(len, case))
        if size >= characters:
            yield chunk
            chunk, size = [], 0
    yield chunk
