"""What turns the network's raw logit into odds that mean what they say."""

import math
from dataclasses import dataclass, field

SHORT_TOKENS, LONG_TOKENS = 16, 512

# A value for short texts and one for long texts, with a straight line between them in log length.
ByLength = tuple[float, float]


def longness(tokens: int) -> float:
    """0 for a short text, 1 for a long one."""
    return min(math.log(max(tokens / SHORT_TOKENS, 1)) / math.log(LONG_TOKENS / SHORT_TOKENS), 1)


def at_length(values: ByLength, tokens: int) -> float:
    return values[0] + (values[1] - values[0]) * longness(tokens)


@dataclass(frozen=True, slots=True)
class Evidence:
    """All that a decision, and an account of it, needs to know about one text."""

    machine_logit: float  # above 0 is the machine class
    pair_scale: float
    tie_margin: float
    human_prior: float = 0  # already subtracted
    language: str = "en"
    known_language: bool = True
    # At most this share of held-out human texts of its length scored as high. None where that was not measured.
    human_share: float | None = None

    @property
    def even_logit(self) -> float:
        """The log odds of a machine where both authors were equally likely beforehand."""
        return self.machine_logit + self.human_prior


@dataclass(frozen=True)
class Calibration:
    scale: ByLength = (1, 1)
    bias: ByLength = (0, 0)
    # Subtracted from every logit, so that few people's texts are called machine. A pair does without it.
    human_prior: float = 0
    # A pair's texts share a domain, whose effect cancels, so their difference is surer than either alone.
    pair_scale: ByLength = (1, 1)
    tie_margin: float = 0
    languages: tuple[str, ...] = ("en",)
    unknown_language_scale: float = 0.5
    # From a length in tokens upward: for each share of the held-out human texts, the logit that they pass.
    human_tails: dict[int, dict[float, float]] = field(default_factory=dict)

    def evidence(self, raw_logit: float, tokens: int, language: str) -> Evidence:
        known = language in self.languages
        logit = at_length(self.scale, tokens) * raw_logit + at_length(self.bias, tokens)
        return Evidence(
            machine_logit=logit * (1 if known else self.unknown_language_scale) - self.human_prior,
            pair_scale=at_length(self.pair_scale, tokens),
            # In an unknown language most pairs look close, and their order is still worth having.
            tie_margin=self.tie_margin if known else 0,
            human_prior=self.human_prior,
            language=language,
            known_language=known,
            human_share=self._human_share(logit, tokens) if known else None,
        )

    def _human_share(self, logit: float, tokens: int) -> float | None:
        tail = self.human_tails.get(max((start for start in self.human_tails if start <= tokens), default=0))
        return min((share for share, passed in tail.items() if logit >= passed), default=1) if tail else None
