"""Drawing batches in which topic, length and domain say nothing about the label."""

import math
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import accumulate
from random import Random

from detector.model.recipe import Recipe
from detector.text.windows import Window, Windower
from detector.training.augment import perturb
from detector.training.formats import Example
from detector.training.wordnet import Synonyms

# The other pairs bring in the human texts that no machine text shares a topic with.
SAME_TOPIC_SHARE = 0.75
# A short text is usually an opening, so openings get more than their share of crops.
OPENING_SHARE = 0.35


class PairSampler:
    """Draws a machine text, then a human text of its topic or else its domain."""

    def __init__(self, examples: Sequence[Example], other_language_share: float = 0) -> None:
        self._machines = [example for example in examples if example.is_machine]
        self._humans = [example for example in examples if not example.is_machine]
        self._by_topic: dict[str, list[Example]] = defaultdict(list)
        self._by_domain: dict[str, list[Example]] = defaultdict(list)
        for human in self._humans:
            self._by_domain[human.domain].append(human)
            if human.topic:
                self._by_topic[human.topic].append(human)
        # Each generator in each domain is drawn by the square root of its size, so rare ones are seen.
        sizes = Counter((text.domain, text.generator) for text in self._machines)
        self._weights = list(accumulate(sizes[text.domain, text.generator] ** -0.5 for text in self._machines))
        self._not_english = [text for text in self._machines if text.language != "en"]
        self._other_language_share = other_language_share if self._not_english else 0

    def draw(self, rng: Random, humans: int = 1) -> list[Example]:
        """Some human texts, and last the machine text that they go with."""
        if rng.random() < self._other_language_share:
            machine = rng.choice(self._not_english)
        else:
            machine = rng.choices(self._machines, cum_weights=self._weights)[0]
        same_topic = self._by_topic.get(machine.topic) if rng.random() < SAME_TOPIC_SHARE else None
        pool = same_topic or self._by_domain.get(machine.domain) or self._humans
        return [*(rng.choice(pool) for _ in range(humans)), machine]


@dataclass(frozen=True)
class Batch:
    """Each domain has two views, the original and the perturbed, of the same texts."""

    source: tuple[list[Window], list[Window]]
    target: tuple[list[Window], list[Window]]
    is_machine: list[bool]


class Batches:
    """The batch of a step depends on the seed and the step alone, so a resumed run sees the same ones."""

    def __init__(
        self, source: Sequence[Example], target: Sequence[str], synonyms: Synonyms, windower: Windower, recipe: Recipe
    ) -> None:
        self._source, self._pairs = source, PairSampler(source, recipe.other_language_share)
        self._target, self._synonyms, self._windower, self._recipe = target, synonyms, windower, recipe

    def at(self, step: int) -> Batch:
        rng = Random(f"{self._recipe.seed}:{step}")
        return self._crops(rng) if self._recipe.sampling == "pairs" else self._whole_texts(step, rng)

    def _whole_texts(self, step: int, rng: Random) -> Batch:
        """As in the paper: each text once an epoch, cut off at the encoder's limit, beside its perturbed copy."""
        recipe, windower = self._recipe, self._windower

        def views(texts: list[str]) -> tuple[list[Window], list[Window]]:
            perturbed = [perturb(text, self._synonyms, recipe, rng) for text in texts]
            windows = [windower.frame(ids[: windower.capacity]) for ids in windower.tokens(texts + perturbed)]
            return windows[: len(texts)], windows[len(texts) :]

        source = [self._source[i] for i in _in_epochs(len(self._source), recipe.batch_size, step, recipe.seed)]
        target = [self._target[i] for i in _in_epochs(len(self._target), recipe.target_batch_size, step, recipe.seed)]
        return Batch(views([e.text for e in source]), views(target), [e.is_machine for e in source])

    def _crops(self, rng: Random) -> Batch:
        longest = self._windower.capacity
        # One length for the whole step leaves next to no padding.
        length = draw_length(min(self._recipe.shortest_crop, longest), longest, rng)
        pairs = [self._plain_pair(rng) for _ in range(self._recipe.batch_size // 2)]
        target = [[text] for text in rng.choices(self._target, k=self._recipe.target_batch_size)]
        return Batch(self._views(pairs, length, rng), self._views(target, length, rng), [False, True] * len(pairs))

    def _plain_pair(self, rng: Random) -> list[str]:
        """Models write in familiar words. People who do so too get extra weight, so that it is not evidence."""
        *humans, machine = (example.text for example in self._pairs.draw(rng, self._recipe.plainest_of))
        return [min(humans, key=self._tokens_a_word), machine]

    def _tokens_a_word(self, text: str) -> float:
        return len(self._windower.tokens([text])[0]) / len(text.split())

    def _views(self, groups: Sequence[Sequence[str]], length: int, rng: Random) -> tuple[list[Window], list[Window]]:
        views: tuple[list[Window], list[Window]] = ([], [])
        for group in groups:
            for view, perturbed in zip(views, (False, True), strict=True):
                opening = rng.random() < OPENING_SHARE
                crops = [_crop(text, length, opening, rng) for text in group]
                if perturbed:
                    crops = [perturb(crop, self._synonyms, self._recipe, rng) for crop in crops]
                # A window from the middle of a text begins with a space, as it does in scoring.
                tokens = self._windower.tokens([crop.strip() if opening else " " + crop.strip() for crop in crops])
                shared = min(length, *map(len, tokens))
                view += [self._windower.frame(ids[:shared]) for ids in tokens]
        return views


def draw_length(shortest: int, longest: int, rng: Random) -> int:
    """Uniform in log length, so that short texts are well represented."""
    return round(math.exp(rng.uniform(math.log(shortest), math.log(longest))))


def _in_epochs(texts: int, batch_size: int, step: int, seed: int) -> list[int]:
    places = range((step - 1) * batch_size, step * batch_size)
    return [_epoch_order(texts, place // texts, seed)[place % texts] for place in places]


@lru_cache(maxsize=4)
def _epoch_order(texts: int, epoch: int, seed: int) -> list[int]:
    return Random(f"{seed}:epoch {epoch}").sample(range(texts), texts)


def _crop(text: str, tokens: int, opening: bool, rng: Random) -> str:
    """Enough words to fill `tokens`, from the opening or from anywhere. A word is at least one token."""
    words = text.split()
    start = 0 if opening else rng.randint(0, max(len(words) - round(0.8 * tokens), 0))
    return " ".join(words[start : start + tokens])
