"""Repairing texts, giving each to the checkpoint for its language, and remembering the result."""

import hashlib
import threading
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

from cachetools import LRUCache

from detector.model.calibration import Evidence
from detector.model.checkpoint import OTHER_LANGUAGES
from detector.scoring.scorer import Scorer
from detector.text.language import language
from detector.text.repair import repair

REMEMBERED_TEXTS = 20_000  # about 10 MB


class Reader:
    def __init__(self, checkpoint: Path, device: str) -> None:
        self._checkpoint = checkpoint
        self.main = Scorer(checkpoint, device)
        self._device = "cpu" if self.main.engine.device_name == "cpu" else device
        self._remembered: LRUCache[bytes, Evidence | None] = LRUCache(REMEMBERED_TEXTS)
        # The engine uses every core already, so threads lose nothing by taking turns.
        self._lock = threading.Lock()

    def evidence(self, texts: Sequence[str]) -> list[Evidence | None]:
        """The evidence on each text; None for one that is empty."""
        repaired = {text: repair(text, self.main.windower.rarity) for text in set(texts)}
        keys = {text: hashlib.sha256(text.encode()).digest() for text in repaired.values()}
        with self._lock:
            found = {text: self._remembered[key] for text, key in keys.items() if key in self._remembered}
            shares: dict[Scorer, dict[str, str]] = {}
            for text in sorted(keys.keys() - found.keys()):
                code = language(text)
                shares.setdefault(self.main if code == "en" else self._other_languages, {})[text] = code
            for scorer, share in shares.items():
                found |= scorer.evidence(share)
            self._remembered.update({key: found.get(text) for text, key in keys.items()})
        return [found.get(repaired[text]) for text in texts]

    @cached_property
    def _other_languages(self) -> Scorer:
        """Loaded with the first text that needs it, as its encoder is large."""
        folder = self._checkpoint / OTHER_LANGUAGES
        return Scorer(folder, self._device) if folder.is_dir() else self.main
