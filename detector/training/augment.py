"""The second view of a text: the paper's synonyms, and changes of form that repair cannot undo."""

import re
from random import Random

from sentencex import segment

from detector.model.recipe import Recipe
from detector.training.wordnet import Synonyms

WORD = re.compile(r"(\w+(?:['-]\w+)*)")
KEYBOARD = ("qwertyuiop", "asdfghjkl", "zxcvbnm")
NEIGHBOURS = {key: row[max(i - 1, 0) : i] + row[i + 1 : i + 2] for row in KEYBOARD for i, key in enumerate(row)}


def perturb(text: str, synonyms: Synonyms, recipe: Recipe, rng: Random) -> str:
    text = replace_synonyms(text, synonyms, recipe.synonym_rate, rng)
    if rng.random() < recipe.typo_share:
        text = add_typos(text, rng.uniform(0.02, 0.15), rng)
    if rng.random() < recipe.lowercase_share:
        text = text.lower()
    return text


def replace_synonyms(text: str, synonyms: Synonyms, rate: float, rng: Random) -> str:
    """Replace `rate` of all the words, sentence by sentence (section 4.4 of the paper)."""
    sentences = []
    # Fractions of a word, and what a sentence has no synonyms for, carry over to the next sentence.
    owed = rng.random()
    for sentence in segment("en", text):
        pieces = WORD.split(sentence)  # Words stand at the odd places.
        owed += rate * (len(pieces) // 2)
        places = [i for i in range(1, len(pieces), 2) if pieces[i].lower() in synonyms]
        for i in rng.sample(places, min(int(owed), len(places))):
            synonym = rng.choice(synonyms[pieces[i].lower()])
            pieces[i] = synonym.capitalize() if pieces[i][0].isupper() else synonym
            owed -= 1
        sentences.append("".join(pieces))
    return "".join(sentences)


def add_typos(text: str, rate: float, rng: Random) -> str:
    """Drop, double, swap or mistype a letter in `rate` of the words that have three or more."""

    def slip(match: re.Match[str]) -> str:
        word = match[0]
        if len(word) < 3 or rng.random() >= rate:
            return word
        i = rng.randrange(len(word) - 1)
        a, b = word[i], word[i + 1]
        return word[:i] + rng.choice([a, a + b + b, b + a, a + rng.choice(NEIGHBOURS.get(b, b))]) + word[i + 2 :]

    return WORD.sub(slip, text)
