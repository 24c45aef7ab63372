"""Which language a text is in."""

from functools import cache
from typing import Any

# The opening settles it, and a few words settle nothing.
LOOKS_AT = 1000
FEWEST_BYTES = 60
# Most English shows itself by its small words, which spares loading and running the identifier.
ONLY_ENGLISH = {"the", "and", "that", "with", "this", "which", "from", "they", "their", "you", "your", "would", "were"}
OFTEN_ENGLISH = ONLY_ENGLISH | {"of", "to", "is", "for", "it", "in", "was", "are", "have", "has", "had", "not", "but"}
ENGLISH_SHARE, FEWEST_ONLY_ENGLISH = 0.15, 2


def language(text: str) -> str:
    """The ISO 639 code of a repaired text. One too short to tell counts as English."""
    opening = text[:LOOKS_AT].lower()
    if len(opening.encode()) < FEWEST_BYTES:
        return "en"
    words = opening.split()
    usual = sum(word in OFTEN_ENGLISH for word in words) >= ENGLISH_SHARE * len(words)
    if usual and opening.isascii() and len(ONLY_ENGLISH.intersection(words)) >= FEWEST_ONLY_ENGLISH:
        return "en"
    return str(_identifier().classify(opening)[0])


@cache
def _identifier() -> Any:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    return LanguageIdentifier.from_model_file(MODEL_FILE)
