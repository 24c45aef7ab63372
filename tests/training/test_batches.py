from collections import Counter
from dataclasses import replace
from random import Random

import pytest

from detector.model.recipe import RECIPES, Recipe
from detector.text.windows import Windower
from detector.training.augment import replace_synonyms
from detector.training.formats import Example
from detector.training.sampling import Batches, PairSampler
from detector.training.splits import split
from detector.training.wordnet import load_synonyms
from support import make_text


def test_wordnet_gives_the_other_single_words_of_a_synset():
    synonyms = load_synonyms()
    assert (synonyms["river"], synonyms["big"], synonyms["large"]) == (["stream"], ["large"], ["big"])


@pytest.mark.parametrize("sentence", ["The big house was by the river. ", "A road. ", "It was so. We saw a big road. "])
def test_a_tenth_of_the_words_are_replaced_by_synonyms(sentence):
    synonyms, text = load_synonyms(), sentence * 200
    before, after = (t.replace(".", "").split() for t in (text, replace_synonyms(text, synonyms, 0.1, Random(0))))
    changed = [(old, new) for old, new in zip(before, after, strict=True) if old != new]
    assert len(changed) / len(before) == pytest.approx(0.1, abs=0.005)
    assert all(new in synonyms[old] for old, new in changed)


def examples(domains, each):
    return [
        Example(make_text(side, f"{domain}{i}", 20 + 60 * side), side, domain, f"{domain}{i}")
        for domain in domains
        for i in range(each)
        for side in (False, True)
    ]


def test_a_pair_shares_its_domain_and_small_domains_get_more_than_their_share():
    sampler, rng = PairSampler(examples("a", 90) + examples("b", 10)), Random(0)
    drawn = [sampler.draw(rng) for _ in range(2000)]
    assert all(h.domain == m.domain and m.is_machine and not h.is_machine for h, m in drawn)
    assert sum(m.domain == "b" for _, m in drawn) / 2000 == pytest.approx(0.25, abs=0.03)


def test_length_says_nothing_about_the_label(encoder):
    batches = Batches(examples("a", 20), ["a big house"], load_synonyms(), Windower(encoder, 128), Recipe())
    for view in batches.at(1).source:
        assert list(map(len, view[0::2])) == list(map(len, view[1::2]))


@pytest.mark.parametrize(("plainest_of", "share"), [(1, 0.5), (3, 0.875)])
def test_people_who_write_in_familiar_words_are_drawn_more_often(encoder, plainest_of, share):
    source = [Example("the house " * 20, False), Example("zygotic quux " * 20, False), Example("a road " * 20, True)]
    windower = Windower(encoder, 128)
    batches = Batches(source, ["a big house"], load_synonyms(), windower, Recipe(plainest_of=plainest_of))
    humans = [window for step in range(20) for window in batches.at(step).source[0][0::2]]
    [[house]] = windower.tokens([" house"])
    assert sum(house in window for window in humans) / len(humans) == pytest.approx(share, abs=0.07)


def test_the_papers_batches_hold_each_text_once_an_epoch(encoder):
    source, windower = examples("a", 6), Windower(encoder, 512)
    batches = Batches(source, ["a big house"], load_synonyms(), windower, replace(RECIPES["paper"], batch_size=4))
    seen = Counter(tuple(window[1:-1]) for step in (1, 2, 3) for window in batches.at(step).source[0])
    assert seen == Counter(map(tuple, windower.tokens([example.text for example in source])))


def test_calibration_uses_domains_that_training_does_not():
    splits = split(examples([f"domain{i}" for i in range(40)], 2), None, Recipe())
    assert len(splits.held_domains) == 4
    assert {e.domain for e in splits.calibration} == set(splits.held_domains)
    assert not {e.domain for e in splits.train} & set(splits.held_domains)


def test_without_domains_calibration_uses_the_validation_set_or_else_unseen_topics():
    source, validation = examples("a", 50), examples("b", 5)
    assert split(source, validation, Recipe()).calibration == validation
    splits = split(source, None, Recipe())
    assert len(splits.calibration) == 10
    assert not {e.topic for e in splits.train} & {e.topic for e in splits.calibration}
