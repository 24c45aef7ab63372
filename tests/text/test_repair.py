from collections import Counter
from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.disguises import REPAIRED, lookalikes
from detector.text.repair import repair
from examples.demo_pairs import MACHINE_PASSAGES

PROSE = 'She said "it isn\'t far" - so we walked. The well-known bridge was closed. Nobody minded, although it rained.'
ANY_TEXT = st.text(st.characters(exclude_categories=()))  # with lone surrogates
TRICKY = st.lists(
    st.sampled_from([*"aoeIl1|0O аоеρνı*_`#>-[]()'\"\n\r\u200b\u0301ﬁÃ©", "rn", "word", "--", "```", "â€™"]),
    max_size=30,
).map("".join)


@given(text=ANY_TEXT | TRICKY)
def test_repair_takes_any_string_and_is_idempotent(windower, text):
    once = repair(text, windower.rarity)
    assert repair(once, windower.rarity) == once
    assert len(windower.tokens([once])) == 1


@pytest.mark.parametrize("name", REPAIRED)
@pytest.mark.parametrize("seed", range(3))
def test_a_change_of_form_is_undone(windower, name, seed):
    text = " ".join([PROSE] * 3)
    disguised = REPAIRED[name](text, Random(seed))
    assert disguised != text
    assert repair(disguised, windower.rarity) == text


def test_pans_lookalike_swap_leaves_few_words_wrong(windower):
    text = " ".join(MACHINE_PASSAGES.values())
    disguised = lookalikes(text, Random(0))

    def share_wrong(other):
        return (Counter(text.split()) - Counter(other.split())).total() / len(text.split())

    assert share_wrong(disguised) > 0.3
    assert share_wrong(repair(disguised, windower.rarity)) < 0.02


@pytest.mark.parametrize(
    ("disguised", "plain"),
    [
        ("Тhе cаt sаt оn thе mаt", "The cat sat on the mat"),
        ("𝐓he ⅾog ｗas hοme earⅼy", "The dog was home early"),
        ("The rnodern wor1d is fuIl of srnall peop|e", "The modern world is full of small people"),
        ("It wasnâ€™t the cafÃ©", "It wasn't the café"),
        ("It was \x1b[1;32mgreen\x1b[0m", "It was green"),
        ("See [the map](https://example.org/map) first", "See the map first"),
        ("Мы пoшли дoмoй пoслe рaбoты", "Мы пошли домой после работы"),
    ],
)
def test_known_disguises(windower, disguised, plain):
    assert repair(disguised, windower.rarity) == plain


@pytest.mark.parametrize(
    "text",
    [
        "Вчера мы с сестрой ходили к реке, а потом купили новый iPhone.",
        "Το πρωί πήγαμε στη θάλασσα και το βράδυ φάγαμε ψάρι.",
        "ذهبنا إلى السوق في الصباح واشترينا الخبز.",
        "我们昨天去了市场。",
        "Die Fähre fährt über den großen Fluß, déjà vu à Noël, año, İstanbul'da kırmızı.",
        "The word сор means litter, and TNFα rose in 10 of 101 modern patients.",
    ],
)
def test_real_foreign_text_keeps_its_letters(windower, text):
    assert repair(text, windower.rarity) == text


def test_repairs_are_counted(windower):
    tally = Counter()
    repair("# Тhе cаt s\u200bat оn the mat", windower.rarity, tally)
    assert +tally == {"look-alike character": 4, "invisible character": 1, "Markdown mark": 1}
