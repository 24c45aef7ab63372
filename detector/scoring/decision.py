"""From the evidence on each text to an answer, including the tie rule."""

import math
from dataclasses import dataclass
from typing import Literal

from detector.model.calibration import Evidence
from detector.model.recipe import TieRule

# A decided case stays this far from 0.5, so that rounding cannot make it a non-answer.
LEAST_DISTANCE = 0.001

Reason = Literal["tie", "empty"]


@dataclass(frozen=True)
class Score:
    """The answer for one text."""

    probability: float  # that a machine wrote it
    verdict: Literal["human", "machine"] | None
    reason: Reason | None = None  # why there is no verdict


@dataclass(frozen=True)
class Comparison:
    """The answer for a pair."""

    probability: float  # that text2 is the human's
    verdict: Literal["text1", "text2"] | None  # the human's text
    reason: Reason | None = None  # why there is no verdict


def decide_text(text: Evidence | None) -> Score:
    if text is None:
        return Score(0.5, None, "empty")
    if text.machine_logit == 0:
        return Score(0.5, None, "tie")
    return Score(probability(text.machine_logit), "machine" if text.machine_logit > 0 else "human")


def decide_pair(text1: Evidence | None, text2: Evidence | None, tie_rule: TieRule) -> Comparison:
    if text1 is None or text2 is None:
        return Comparison(0.5, None, "empty")
    text2_is_human = pair_logit(text1, text2)
    close = abs(text2_is_human) < min(text1.tie_margin, text2.tie_margin)
    tied = same_class(text1, text2) and (tie_rule == "paper" or (tie_rule == "margin" and close))
    if tied or text2_is_human == 0:  # For the same text twice, no other answer survives a swap.
        return Comparison(0.5, None, "tie")
    return Comparison(probability(text2_is_human), "text2" if text2_is_human > 0 else "text1")


def pair_logit(text1: Evidence, text2: Evidence) -> float:
    """The log odds that text2 is the human's."""
    return (text1.pair_scale + text2.pair_scale) / 2 * (text1.even_logit - text2.even_logit)


def same_class(text1: Evidence, text2: Evidence) -> bool:
    return (text1.machine_logit > 0) == (text2.machine_logit > 0)


def probability(logit: float) -> float:
    """A sigmoid, squeezed rather than clipped so that close cases keep their order."""
    distance = LEAST_DISTANCE + (0.5 - LEAST_DISTANCE) * math.tanh(abs(logit) / 2)
    return 0.5 + math.copysign(distance, logit)
