"""All that happens to a text before the network: repair, language and tokens."""

import hashlib
import logging
from collections import Counter, deque
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import Future
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path

from loky import ProcessPoolExecutor

from detector.errors import describe
from detector.model.checkpoint import OTHER_LANGUAGES, Checkpoint
from detector.text.language import language
from detector.text.repair import repair
from detector.text.windows import Window

log = logging.getLogger(__name__)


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

    def prepare_ahead(self, chunks: Iterable[list[str]], workers: int) -> Iterator[list[Prepared]]:
        """`prepare` for each chunk, with later ones under way in other processes while the caller scores.

        Threads would not do: repair holds the interpreter's lock, which each GPU operation waits for.
        """
        chunks = iter(chunks)
        waiting: deque[list[str]] = deque()
        futures: deque[Future[list[Prepared]]] = deque()
        yield self.prepare(next(chunks, []))  # A small input starts no process.
        pool = None
        try:
            while True:
                while len(waiting) <= workers and (chunk := next(chunks, None)):
                    waiting.append(chunk)
                if not waiting:
                    return
                try:
                    pool = pool or ProcessPoolExecutor(workers, env={"TOKENIZERS_PARALLELISM": "false"})
                    futures += [pool.submit(_prepare, self.main.folder, c) for c in list(waiting)[len(futures) :]]
                    prepared = futures.popleft().result()
                except (OSError, RuntimeError) as error:
                    log.warning("Warning: the worker processes failed (%s). Going on without.", describe(error))
                    break
                waiting.popleft()
                yield prepared
        finally:
            if pool:
                pool.shutdown(kill_workers=True)
        yield from map(self.prepare, waiting)
        yield from map(self.prepare, chunks)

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


_worker_preparer = cache(Preparer)


def _prepare(folder: Path, texts: list[str]) -> list[Prepared]:
    return _worker_preparer(folder).prepare(texts)
