"""Which language a text is in."""

from functools import cache

from py3langid.langid import MODEL_FILE, LanguageIdentifier

# The opening settles it, and a few words settle nothing.
LOOKS_AT = 1000
FEWEST_BYTES = 60


def language(text: str) -> str:
    """The ISO 639 code of a repaired text. One too short to tell counts as English."""
    opening = text[:LOOKS_AT].lower()
    if len(opening.encode()) < FEWEST_BYTES:
        return "en"
    return str(_identifier().classify(opening)[0])


@cache
def _identifier() -> LanguageIdentifier:
    return LanguageIdentifier.from_model_file(MODEL_FILE)
