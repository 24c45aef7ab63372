"""One plain form for every text, so that how it was typed or saved does not decide."""

import re
import unicodedata
from collections import Counter

import regex
from ftfy import fix_encoding

from detector.text.lookalikes import Rarity, undo_lookalikes

# Removing one layer can uncover another, as with a quoted list. No real text has this many.
MOST_PASSES = 8

# A terminal's colour codes go whole; their first character alone would leave the rest as text.
INVISIBLE = regex.compile(
    r"\x1b\[[0-9;]{0,30}m|[[\p{Default_Ignorable_Code_Point}\p{Cf}\p{Cc}\p{Cs}]--[\s\x1c-\x1f]]", regex.V1
)
PUNCTUATION = str.maketrans(
    dict.fromkeys("‘’‚‛′´`", "'") | dict.fromkeys("“”„‟″«»", '"') | dict.fromkeys("‐‑‒–—―−", "-") | {"\u2800": " "}
)
MARKDOWN = [
    (re.compile(pattern, re.MULTILINE), replacement)
    for pattern, replacement in [
        (r"^[ \t]*+(?:```\w*+[ \t]*+|[-=_*|: \t]{3,}+)$", ""),  # code fences, rules and table rules
        (r"^(?:[ \t]*+(?:>|(?:#{1,6}|[-+*•–—])[ \t]))++", ""),  # quotes, headings and bullets
        (r"!?\[([^\[\]]{1,300})\]\([^()\s]{1,2000}\)", r"\1"),  # links
        (r"(?<![\w`])(__?|~~|`)(?=\S)([^_~`\n]{1,2000}+)\1(?![\w`])", r"\2"),  # emphasis and code
        (r"\*", ""),
    ]
]
TABLE_ROW = re.compile(r"^\|.*\|$", re.MULTILINE)
WRAPPED_AT_HYPHEN = re.compile(r"(?<=\w-)\n(?=\w)")


def repair(text: str, rarity: Rarity, tally: Counter[str] | None = None) -> str:
    """Training and scoring both read texts through this. It takes any string and is idempotent.

    `tally` counts, by kind, the repairs that a reader would want to know of.
    """
    for _ in range(MOST_PASSES):
        before, text = text, _repair_once(text, rarity, Counter() if tally is None else tally)
        if text == before:
            break
    return text


def _repair_once(text: str, rarity: Rarity, tally: Counter[str]) -> str:
    if not (text.isascii() and text.isprintable()):
        decoded = fix_encoding(text)
        tally["wrongly decoded character"] += _new_characters(text, decoded)
        text, count = INVISIBLE.subn("", decoded.replace("\r\n", "\n").replace("\r", "\n"))
        tally["invisible character"] += count
    # Look-alikes come first: NFKC would read some of them by meaning, not by shape.
    disguised, text = text, undo_lookalikes(text, rarity)
    if text != disguised:
        tally["look-alike character"] += sum(map(_new_characters, disguised.split(), text.split()))
    for pattern, replacement in MARKDOWN:
        text, count = pattern.subn(replacement, text)
        tally["Markdown mark"] += count
    text = TABLE_ROW.sub(lambda row: row[0].replace("|", " "), text)
    text = unicodedata.normalize("NFKC", text.translate(PUNCTUATION)).replace("''", '"')
    text = WRAPPED_AT_HYPHEN.sub("", re.sub("--+", "-", text))
    return " ".join(text.split())


def _new_characters(before: str, after: str) -> int:
    return 0 if before == after else (Counter(after) - Counter(before)).total()
