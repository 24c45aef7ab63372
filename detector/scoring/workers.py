"""Preparing later texts in other processes, while a GPU scores the current ones.

Threads would not do: repair holds the interpreter's lock, which each GPU operation waits for.
"""

import logging
from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import Future
from contextlib import closing, contextmanager
from functools import cache
from itertools import starmap
from pathlib import Path

from loky import ProcessPoolExecutor

from detector.errors import describe
from detector.scoring.preparation import Prepared, Preparer

Task = Future[list[Prepared]]

log = logging.getLogger(__name__)


def prepare_ahead(preparer: Preparer, chunks: Iterable[list[str]], workers: int) -> Iterator[list[Prepared]]:
    """`preparer.prepare` for each chunk, in order."""
    chunks = filter(None, chunks)
    yield preparer.prepare(next(chunks, []))  # A small input starts no process.
    waiting: deque[tuple[list[str], Task | None]] = deque()
    with closing(_Workers(preparer, workers)) as pool:
        for chunk in chunks:
            waiting.append((chunk, pool.start(chunk)))
            if len(waiting) > workers:
                yield pool.finish(*waiting.popleft())
        yield from starmap(pool.finish, waiting)


class _Workers:
    """Once a process fails, all that is left is prepared in this one."""

    def __init__(self, preparer: Preparer, count: int) -> None:
        self._preparer, self._count = preparer, count
        self._pool: ProcessPoolExecutor | None = None
        self._failed = False

    def start(self, texts: list[str]) -> Task | None:
        if not self._failed:
            with self._noting_failure():
                self._pool = self._pool or ProcessPoolExecutor(self._count, env={"TOKENIZERS_PARALLELISM": "false"})
                return self._pool.submit(_prepare, self._preparer.main.folder, texts)
        return None

    def finish(self, texts: list[str], task: Task | None) -> list[Prepared]:
        if task and not self._failed:
            with self._noting_failure():
                return task.result()
        return self._preparer.prepare(texts)

    def close(self) -> None:
        if self._pool:
            self._pool.shutdown(kill_workers=True)

    @contextmanager
    def _noting_failure(self) -> Iterator[None]:
        try:
            yield
        except (OSError, RuntimeError) as error:
            log.warning("Warning: the worker processes failed (%s). Going on without.", describe(error))
            self._failed = True


_worker_preparer = cache(Preparer)


def _prepare(folder: Path, texts: list[str]) -> list[Prepared]:
    return _worker_preparer(folder).prepare(texts)
