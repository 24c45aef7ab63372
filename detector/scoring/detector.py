"""The public class: texts in, answers out."""

from collections.abc import Iterable, Iterator, Sequence
from os import PathLike
from pathlib import Path
from typing import get_args

from detector.errors import DetectorError
from detector.model.calibration import Evidence
from detector.model.checkpoint import bundled_folder
from detector.model.cores import usable_cores
from detector.model.recipe import TieRule
from detector.scoring.decision import Comparison, Score, decide_pair, decide_text
from detector.scoring.explanation import Explanation, explain
from detector.scoring.preparation import Preparer
from detector.scoring.reader import Reader
from detector.scoring.workers import prepare_ahead

# Cases are read this many characters at a time: memory stays flat, and a GPU still gets full batches.
CPU_CHUNK = 25_000  # for each core
GPU_CHUNK = 1_000_000
# They prepare texts for a GPU. Each takes up to 0.5 GB, with the tokenizer for other languages.
MOST_WORKERS = 6


class Detector:
    """Says which of two texts a person wrote, or whether a machine wrote one text.

    One instance may serve several threads. It reports through the `detector` logger and prints nothing.
    """

    def __init__(self, reader: Reader, tie_rule: TieRule) -> None:
        """Use `Detector.load`."""
        self._reader = reader
        self.tie_rule = tie_rule
        self.device_name = reader.device_name
        self.checkpoint_id = reader.preparer.main.config.weights_sha256[:12]

    @classmethod
    def load(
        cls, folder: str | PathLike[str] | None = None, *, device: str = "auto", tie_rule: TieRule | None = None
    ) -> "Detector":
        """The bundled checkpoint, or the one that `detector train` wrote to `folder`.

        `device` is auto, cpu, cuda or cuda:N. `tie_rule` is margin, paper or off, and by default the
        checkpoint's own. Raises DetectorError, with the cause, where the checkpoint or device cannot be used.
        """
        if tie_rule not in (None, *get_args(TieRule)):
            raise DetectorError(f"the tie rule is one of {', '.join(get_args(TieRule))}, not {tie_rule!r}")
        preparer = Preparer(bundled_folder() if folder is None else Path(folder))
        return cls(Reader(preparer, device), tie_rule or preparer.main.config.recipe.tie_rule)

    def compare(self, text1: str, text2: str) -> Comparison:
        """Which text is the person's. `probability` is that it is text2."""
        return next(self.compare_many([(text1, text2)]))

    def score(self, text: str) -> Score:
        """Whether a machine wrote the text. `probability` is that one did."""
        return next(self.score_many([text]))

    def explain(self, text: str) -> Explanation:
        """`score`, with each passage's probability, what was repaired, and reasons for caution."""
        return explain(self._reader, text)

    def compare_many(self, pairs: Iterable[Sequence[str]]) -> Iterator[Comparison]:
        """`compare` for each pair, in order. The input is read a little at a time."""
        return (decide_pair(first, second, self.tie_rule) for first, second in self._evidence(pairs, width=2))

    def score_many(self, texts: Iterable[str]) -> Iterator[Score]:
        """`score` for each text, in order. The input is read a little at a time."""
        if isinstance(texts, str):
            raise TypeError("score_many takes several texts; for one, use score")
        return (decide_text(only) for [only] in self._evidence(([text] for text in texts), width=1))

    def _evidence(self, cases: Iterable[Sequence[str]], width: int) -> Iterator[list[Evidence | None]]:
        preparer, on_cpu = self._reader.preparer, self.device_name == "cpu"
        chunks = _chunks(cases, width, CPU_CHUNK * usable_cores() if on_cpu else GPU_CHUNK)
        workers = 0 if on_cpu else min(usable_cores() - 1, MOST_WORKERS)
        for texts in prepare_ahead(preparer, chunks, workers) if workers else map(preparer.prepare, chunks):
            evidence = self._reader.evidence(texts)
            yield from (evidence[i : i + width] for i in range(0, len(texts), width))


def _chunks(cases: Iterable[Sequence[str]], width: int, characters: int) -> Iterator[list[str]]:
    """The texts of whole cases, end to end."""
    texts: list[str] = []
    size = 0
    for number, case in enumerate(cases):
        if isinstance(case, str) or len(case) != width or not all(isinstance(text, str) for text in case):
            raise TypeError(f"case {number} is not {'a pair of strings' if width == 2 else 'a string'}: {case!r:.80}")
        texts += case
        size += 1 + sum(map(len, case))
        if size >= characters:
            yield texts
            texts, size = [], 0
    yield texts
