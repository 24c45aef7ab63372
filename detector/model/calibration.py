"""What turns the network's raw logit into odds that mean what they say."""

import math
from dataclasses import dataclass

SHORT_TOKENS, LONG_TOKENS = 16, 512

# A value for short texts and one for long texts, with a straight line between them in log length.
ByLength = tuple[float, float]


def longness(tokens: int) -> float:
    """0 for a short text, 1 for a long one."""
    return min(math.log(max(tokens / SHORT_TOKENS, 1)) / math.log(LONG_TOKENS / SHORT_TOKENS), 1)


def at_length(values: ByLength, tokens: int) -> float:
    return values[0] + (values[1] - values[0]) * longness(tokens)


@dataclass(frozen=True)
class Evidence:
    """All that a decision needs to know about one text."""

    machine_logit: float  # above 0 is the machine class
    pair_scale: float
    tie_margin: float


@dataclass(frozen=True)
class Calibration:
    scale: ByLength = (1, 1)
    bias: ByLength = (0, 0)
    # Subtracted from every logit, so that few people's texts are called machine. It cancels in a pair.
    human_prior: float = 0
    # A pair's texts share a domain, whose effect cancels, so their difference is surer than either alone.
    pair_scale: ByLength = (1, 1)
    tie_margin: float = 0
    languages: tuple[str, ...] = ("en",)
    unknown_language_scale: float = 0.5

    def evidence(self, raw_logit: float, tokens: int, language: str) -> Evidence:
        logit = at_length(self.scale, tokens) * raw_logit + at_length(self.bias, tokens)
        known = language in self.languages
        return Evidence(
            machine_logit=logit * (1 if known else self.unknown_language_scale) - self.human_prior,
            pair_scale=at_length(self.pair_scale, tokens),
            # In an unknown language most pairs look close, and their order is still worth having.
            tie_margin=self.tie_margin if known else 0,
        )
