"""An explanation in words, the same for the terminal and the page."""

from bisect import bisect
from dataclasses import dataclass

import regex

from detector.scoring.decision import Comparison
from detector.scoring.explanation import Explanation

NOT_PROOF = "A score is a statistical guess, not proof about a person. Do not accuse anyone on it alone."
BANDS = ("human", "leans human", "unclear", "leans machine", "machine")
BAND_EDGES = (0.15, 0.35, 0.65, 0.85)
CAUTIONS = {
    "short": "It is too short, at under about 50 words, for the verdict to deserve trust.",
    "not English": "It is not English ({language}), and verdicts on other languages deserve less trust.",
    "unknown language": "Its language ({language}) was not in the training data, so the verdict deserves little trust.",
}
# Control codes would drive a terminal, and direction overrides would reorder what stands around them.
UNSAFE = regex.compile(r"[[\p{Cc}\p{Cs}\u202a-\u202e\u2066-\u2069]--[\t\n]]", regex.V1)


@dataclass(frozen=True)
class Document:
    name: str
    text: str
    explanation: Explanation

    def passages(self) -> list[tuple[str, str, str]]:
        """Each passage's text, band and probability, ready to show."""
        return [
            (harmless(self.text[p.start : p.end]), BANDS[bisect(BAND_EDGES, p.probability)], percent(p.probability))
            for p in self.explanation.passages
        ]

    def verdict(self) -> str:
        score = self.explanation.score
        if score.verdict is None:
            return "No verdict: it is empty." if score.reason == "empty" else "No verdict: the odds are even."
        reads = "Reads as a language model's" if score.verdict == "machine" else "Reads as a person's"
        return f"{reads}. The probability of a machine is {percent(score.probability)}."

    def notes(self) -> list[str]:
        found = self.explanation
        notes = [CAUTIONS[caution].format(language=found.language) for caution in found.cautions]
        if found.human_share == 1:
            notes.append("Most human texts of this length scored this high or higher in calibration.")
        elif found.human_share:
            notes.append(
                f"At most {found.human_share:.0%} of human texts of this length scored this high in calibration."
            )
        if found.repairs:
            counts = (f"{count} {kind}{'s' * (count != 1)}" for kind, count in found.repairs.items())
            notes.append(f"Repaired before scoring: {', '.join(counts)}.")
        return notes


def pair_verdict(comparison: Comparison, documents: list[Document]) -> str:
    if comparison.reason == "empty":
        return "No verdict: one of the texts is empty."
    if comparison.reason == "tie":
        return "No verdict: the tie rule applies, as both texts fall in the same class."
    is_second = comparison.verdict == "text2"
    sure = percent(comparison.probability if is_second else 1 - comparison.probability)
    return f"If a person wrote one of the two, it is {documents[is_second].name}, with a probability of {sure}."


def percent(probability: float) -> str:
    return "over 99%" if probability > 0.99 else "under 1%" if probability < 0.01 else f"{probability:.0%}"


def harmless(text: str) -> str:
    """A user's text with its control codes spelt out."""
    return str(UNSAFE.sub(lambda code: ascii(code[0])[1:-1], text.replace("\r\n", "\n").replace("\r", "\n")))
