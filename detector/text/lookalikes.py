"""Undoing look-alike characters (Unicode's UTS #39 table) while real foreign words keep their letters."""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from itertools import product

# How unusual a word is; lower is more familiar. The first part counts the word's tokens.
Rarity = Callable[[str], tuple[int, int]]

# A text counts as disguised when more than this share of its words mix alphabets.
DISGUISED_SHARE = 0.03
MOST_AMBIGUOUS_PLACES = 4

# Swaps within ASCII, which only the spelling of the whole word can undo.
READINGS = dict.fromkeys("lI1|", ("l", "I", "1")) | dict.fromkeys("O0", ("O", "0")) | {"rn": ("rn", "m")}
AMBIGUOUS = re.compile(r"(rn|[lI1|O0])")
ASCII_DISGUISE = re.compile(r"[a-z][I1|][a-z]|\brn[aeiouy]")
WELL_FORMED = re.compile(r"[A-Z]?[a-z]+|[A-Z]+s?|\d+(?:s|st|nd|rd|th)?")
WORD = re.compile(r"(?:[^\W_]|\|)+")


@dataclass(frozen=True)
class Alphabet:
    letters: frozenset[str]  # what ordinary text in this script uses
    twins: dict[int, str]  # other characters, each with the one that it looks like

    def can_spell(self, letter: str) -> bool:
        return letter in self.letters or ord(letter) in self.twins

    def is_foreign(self, word: str) -> bool:
        return any(char.isalpha() and not self.can_spell(char) for char in word)

    def is_mixed(self, word: str) -> bool:
        if self.letters.issuperset(word):
            return False
        own = [char in self.letters for char in word if char.translate(self.twins).isalpha()]
        return any(own) and not all(own) and not self.is_foreign(word)


def undo_lookalikes(text: str, rarity: Rarity) -> str:
    if text.isascii() and not ASCII_DISGUISE.search(text):
        return text
    alphabet = _main_alphabet(text)
    words = Counter(text.split())
    mixed = {word for word in words if alphabet.is_mixed(word) or ASCII_DISGUISE.search(word)}
    if sum(words[word] for word in mixed) > max(1, DISGUISED_SHARE * words.total()):
        repaired = {word: _respell(word, alphabet, rarity) for word in words if not alphabet.is_foreign(word)}
    else:
        # A lone mixed word may be a name such as TNF-alpha with its Greek letter, so it changes only into a known word.
        guesses = {word: _respell(word, alphabet, rarity) for word in mixed}
        repaired = {word: guess for word, guess in guesses.items() if _is_known(guess, rarity)}
    return re.sub(r"\S+", lambda match: repaired.get(match[0], match[0]), text)


def _main_alphabet(text: str) -> Alphabet:
    """The alphabet that can spell most of the letters, and between equals the one that has most of them."""
    letters = [(char, count) for char, count in Counter(text).items() if char.isalpha()]
    return max(
        _alphabets(),
        key=lambda alphabet: (
            sum(count for char, count in letters if alphabet.can_spell(char)),
            sum(count for char, count in letters if char in alphabet.letters),
        ),
    )


def _respell(word: str, alphabet: Alphabet, rarity: Rarity) -> str:
    plain = word.replace("º/₀", "%").translate(alphabet.twins)

    def likeliest(match: re.Match[str]) -> str:
        part = match[0]
        pieces = AMBIGUOUS.split(part)  # Ambiguous characters stand at the odd places.
        if not part.isascii() or not 0 < len(pieces) // 2 <= MOST_AMBIGUOUS_PLACES:
            return part
        if part in word and part.isdigit():
            return part
        choices = [READINGS[piece] if i % 2 else [piece] for i, piece in enumerate(pieces)]
        readings = ["".join(reading) for reading in product(*choices)]
        if "ll" in readings and plain.endswith("'", 0, match.start()):
            return "ll"
        best = min(filter(WELL_FORMED.fullmatch, readings), key=rarity, default=part)
        # What stood there stays, unless it is ill-formed or a reading is plainly more familiar.
        stays = part in word and len(part) > 1 and WELL_FORMED.fullmatch(part) and rarity(part)[0] <= rarity(best)[0]
        return part if stays else best

    return WORD.sub(likeliest, plain)


def _is_known(word: str, rarity: Rarity) -> bool:
    core = max(WORD.findall(word), key=len, default="")
    return len(core) > 2 and rarity(core)[0] == 1


@cache
def _alphabets() -> list[Alphabet]:
    from confusable_homoglyphs.confusables import confusables_data

    # The table ties each character to its prototype, and pads right-to-left ones with direction marks.
    groups = [
        {member.strip("\u200e") for member in [key, *(twin["c"] for twin in twins)]}
        for key, twins in confusables_data.items()
    ]
    latin = _letters(
        (0x41, 0x7A), (0xC0, 0x17F), (0x1A0, 0x1A1), (0x1AF, 0x1B0), (0x218, 0x21B), (0x259, 0x259), (0x1EA0, 0x1EF9)
    )
    cyrillic = _letters((0x400, 0x45F), (0x490, 0x4BB), (0x4D8, 0x4E9))
    greek = _letters((0x386, 0x3CE))
    return [Alphabet(letters, _twins(letters, groups)) for letters in (latin, cyrillic, greek)]


def _letters(*ranges: tuple[int, int]) -> frozenset[str]:
    return frozenset(filter(str.isalpha, (chr(code) for first, last in ranges for code in range(first, last + 1))))


def _twins(letters: frozenset[str], groups: list[set[str]]) -> dict[int, str]:
    twins = {}
    # A prototype's group is the largest that a character is in, so it has the last word.
    for group in sorted(groups, key=len):
        chars = [member for member in group if len(member) == 1]
        own = [char for char in chars if char in letters or (char.isascii() and not char.isalpha())]
        if own:
            usual = min(own, key=lambda char: (not char.isalpha(), char))
            for char in chars:
                # In a disguised text, the rare letters of the script (dotless i, long s) are disguises too.
                if char not in own or (usual.isascii() and not char.isascii()) or char == "`":
                    plain = unicodedata.normalize("NFKC", char)
                    twins[ord(char)] = plain if plain in own and plain.isascii() and plain.isalnum() else usual
    return twins
