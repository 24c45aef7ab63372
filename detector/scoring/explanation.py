"""One text's answer, with what a reader needs to weigh it."""

import re
from dataclasses import dataclass
from itertools import pairwise
from typing import Literal

from detector.scoring.decision import Score, decide_text, probability
from detector.scoring.reader import Reader

# About 50 words or more, up to the end of a sentence or paragraph; failing that, up to a space.
PASSAGE = re.compile(r"""(?s).{280,700}?(?:[.!?؟۔]["'”’)\]]*\s|[。！？]|\n\s*?\n)\s*|.{280,700}\s|.{1,700}""")
SHORTEST_LAST_PASSAGE = 140
# About 50 English words. Characters, because not every script has spaces.
FEWEST_CHARACTERS = 280

Caution = Literal["short", "not English", "unknown language"]


@dataclass(frozen=True)
class Passage:
    start: int  # in code points of the original text
    end: int
    # That a machine wrote it, at even odds. The whole text's prior would paint every short passage human.
    probability: float


@dataclass(frozen=True)
class Explanation:
    score: Score
    language: str | None
    human_share: float | None  # At most this share of held-out human texts of its length scored as high.
    repairs: dict[str, int]
    cautions: list[Caution]
    passages: list[Passage]  # They cover the text from end to end.


def explain(reader: Reader, text: str) -> Explanation:
    spans = passage_spans(text)
    prepared = reader.preparer.prepare([text, *(text[start:end] for start, end in spans)])
    whole, *parts = reader.evidence(prepared)
    repairs = dict(prepared[0].repairs)
    if whole is None:
        return Explanation(decide_text(None), None, None, repairs, [], [])
    cautions: list[Caution] = ["short"] if prepared[0].characters < FEWEST_CHARACTERS else []
    if not whole.known_language:
        cautions.append("unknown language")
    elif whole.language != "en":
        cautions.append("not English")
    passages = [
        Passage(start, end, probability(part.even_logit) if part else 0.5)
        for (start, end), part in zip(spans, parts, strict=True)
    ]
    return Explanation(decide_text(whole), whole.language, whole.human_share, repairs, cautions, passages)


def passage_spans(text: str) -> list[tuple[int, int]]:
    starts = [match.start() for match in PASSAGE.finditer(text)]
    if len(starts) > 1 and len(text) - starts[-1] < SHORTEST_LAST_PASSAGE:
        starts.pop()
    return list(pairwise([*starts, len(text)]))
