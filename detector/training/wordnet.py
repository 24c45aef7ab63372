"""Synonyms from WordNet's data files, which hold one synset a line."""

import os
from collections import defaultdict
from pathlib import Path

from detector.errors import DetectorError
from detector.records import read_lines

Synonyms = dict[str, list[str]]


def load_synonyms() -> Synonyms:
    """Each lower-case word with the other single words that share a synset with it."""
    folder = Path(os.environ.get("WNSEARCHDIR") or "/usr/share/wordnet")
    found: dict[str, set[str]] = defaultdict(set)
    for path in folder.glob("data.*"):
        for number, line in read_lines(path):
            if line.strip() and not line.startswith(" "):  # The licence header is indented.
                words = _synset(line, f"{path}, line {number}")
                for word in words:
                    found[word] |= words - {word}
    synonyms = {word: sorted(others) for word, others in found.items() if others}
    if not synonyms:
        raise DetectorError(
            f"training needs WordNet, and {folder} does not hold its data.* files.\n"
            "Install it with `apt-get install wordnet-base` or `brew install wordnet`, or unpack the database\n"
            "from https://wordnet.princeton.edu/download. WNSEARCHDIR names the folder that holds data.noun."
        )
    return synonyms


def _synset(line: str, place: str) -> set[str]:
    # offset, file number, part of speech, word count in hex, then each word with a sense number
    fields = line.split(" ")
    try:
        lemmas = fields[4 : 4 + 2 * int(fields[3], 16) : 2]
    except (IndexError, ValueError):
        raise DetectorError(f"{place}: not a WordNet synset") from None
    words = (lemma.partition("(")[0] for lemma in lemmas)  # "(p)" marks an adjective's position.
    # Capitals mark names and symbols, and short words are mostly abbreviations: "in" is not "inch".
    return {word for word in words if word.isalpha() and word.islower() and len(word) > 2}
