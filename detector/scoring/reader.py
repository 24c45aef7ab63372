"""From prepared texts to the evidence on each, with a memory of the texts seen."""

import threading
from collections import defaultdict
from collections.abc import Sequence

from cachetools import LRUCache

from detector.engines.loading import load_engine
from detector.model.calibration import Evidence
from detector.model.checkpoint import Checkpoint
from detector.scoring.preparation import Prepared, Preparer

REMEMBERED_TEXTS = 20_000  # about 10 MB


class Reader:
    def __init__(self, preparer: Preparer, device: str) -> None:
        self.preparer = preparer
        self._engines = {preparer.main: load_engine(preparer.main, device)}
        self.device_name = self._engines[preparer.main].device_name
        self._device = "cpu" if self.device_name == "cpu" else device
        self._remembered: LRUCache[bytes, Evidence] = LRUCache(REMEMBERED_TEXTS)
        # The engine uses every core already, so threads lose nothing by taking turns.
        self._lock = threading.Lock()

    def evidence(self, texts: Sequence[Prepared]) -> list[Evidence | None]:
        """The evidence on each text; None for one that has no tokens."""
        distinct = {text.digest: text for text in texts if text.tokens}
        with self._lock:
            found = {digest: self._remembered[digest] for digest in distinct if digest in self._remembered}
            shares = defaultdict(list)
            for digest, text in distinct.items():
                if digest not in found:
                    shares[self.preparer.checkpoint(text.language)].append(text)
            for checkpoint, share in shares.items():
                found |= self._scored(checkpoint, share)
            self._remembered.update(found)
        return [found.get(text.digest) for text in texts]

    def _scored(self, checkpoint: Checkpoint, texts: Sequence[Prepared]) -> dict[bytes, Evidence]:
        if checkpoint not in self._engines:
            self._engines[checkpoint] = load_engine(checkpoint, self._device)
        logits = self._engines[checkpoint].machine_logits([text.windows for text in texts])
        return {
            text.digest: checkpoint.config.calibration.evidence(logit, text.tokens, text.language)
            for text, logit in zip(texts, logits, strict=True)
        }
