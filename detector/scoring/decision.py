"""From the evidence on each text to an answer, including the tie rule."""

import math
from dataclasses import dataclass
from typing import Literal

from detector.model.calibration import Evidence
from detector.model.recipe import TieRule

# A decided case stays this far from 0.5, so that rounding cannot make it a non-answer.
LEAST_DISTANCE = 0.001


@dataclass(frozen=True)
class Answer:
    """For a pair, the probability that text2 is the human's; for one text, that a machine wrote it."""

    probability: float
    undecided: Literal["tie", "empty"] | None = None


def decide_text(text: Evidence | None) -> Answer:
    return Answer(0.5, "empty") if text is None else _from_logit(text.machine_logit)


def decide_pair(text1: Evidence | None, text2: Evidence | None, tie_rule: TieRule) -> Answer:
    if text1 is None or text2 is None:
        return Answer(0.5, "empty")
    text2_is_human = pair_logit(text1, text2)
    close = abs(text2_is_human) < min(text1.tie_margin, text2.tie_margin)
    if same_class(text1, text2) and (tie_rule == "paper" or (tie_rule == "margin" and close)):
        return Answer(0.5, "tie")
    return _from_logit(text2_is_human)


def pair_logit(text1: Evidence, text2: Evidence) -> float:
    """The log odds that text2 is the human's."""
    return (text1.pair_scale + text2.pair_scale) / 2 * (text1.machine_logit - text2.machine_logit)


def same_class(text1: Evidence, text2: Evidence) -> bool:
    return (text1.machine_logit > 0) == (text2.machine_logit > 0)


def _from_logit(logit: float) -> Answer:
    if logit == 0:  # The same text twice: no other answer survives a swap.
        return Answer(0.5, "tie")
    # A sigmoid, squeezed rather than clipped so that close cases keep their order.
    distance = LEAST_DISTANCE + (0.5 - LEAST_DISTANCE) * math.tanh(abs(logit) / 2)
    return Answer(0.5 + math.copysign(distance, logit))
