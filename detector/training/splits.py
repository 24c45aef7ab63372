"""Setting source texts aside for validation and calibration."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from random import Random

from detector.errors import DetectorError
from detector.model.recipe import Recipe
from detector.training.formats import Example

SET_ASIDE_SHARE = 0.1
# With fewer, one or two domains would speak for all unseen text.
FEWEST_HELD_DOMAINS = 3


@dataclass(frozen=True)
class Splits:
    train: Sequence[Example]
    validation: Sequence[Example]
    calibration: Sequence[Example]
    held_domains: list[str]


def split(source: Sequence[Example], validation: Sequence[Example] | None, recipe: Recipe) -> Splits:
    """Held-out domains are the best stand-in for unseen text; then the user's validation set; then unseen topics."""
    domains = _held_domains(source, recipe)
    train: Sequence[Example]
    aside: Sequence[Example]
    if domains:
        train, aside = [e for e in source if e.domain not in domains], [e for e in source if e.domain in domains]
    elif validation:
        train, aside = source, validation
    else:
        train, aside = set_aside(source, SET_ASIDE_SHARE, Random(recipe.seed))
    if not (has_both_classes(train) and has_both_classes(aside)):
        raise DetectorError(
            "the source cannot be split so that training and validation each have both classes; "
            "give more texts, --val or another --hold-out"
        )
    return Splits(train, validation or aside, aside, domains)


def _held_domains(source: Sequence[Example], recipe: Recipe) -> list[str]:
    by_domain = defaultdict(list)
    for example in source:
        by_domain[example.domain].append(example)
    if recipe.hold_out == "none":
        return []
    if recipe.hold_out != "auto":
        named = [name.strip() for name in recipe.hold_out.split(",")]
        if unknown := [name for name in named if name not in by_domain]:
            raise DetectorError(f"--hold-out: the source has no domain {unknown[0]!r}; it has {sorted(by_domain)}")
        return sorted(named)
    held, room = [], SET_ASIDE_SHARE * len(source)
    for name in Random(recipe.seed).sample(sorted(by_domain), len(by_domain)):
        if len(by_domain[name]) <= room and has_both_classes(by_domain[name]):
            held.append(name)
            room -= len(by_domain[name])
    return sorted(held) if len(held) >= FEWEST_HELD_DOMAINS else []


def set_aside(source: Sequence[Example], share: float, rng: Random) -> tuple[list[Example], list[Example]]:
    """The rest, and `share` of the texts. A topic stays in one piece, and so do copies of a text."""
    by_topic = defaultdict(list)
    for example in source:
        by_topic[example.topic or example.text].append(example)
    # Each class gives up its share, so that a rare class is on both sides.
    owed = {side: share * sum(e.is_machine == side for e in source) for side in (False, True)}
    train: list[Example] = []
    aside: list[Example] = []
    for topic in rng.sample(list(by_topic.values()), len(by_topic)):
        if any(owed[example.is_machine] > 0 for example in topic):
            aside += topic
            for example in topic:
                owed[example.is_machine] -= 1
        else:
            train += topic
    return train, aside


def has_both_classes(examples: Sequence[Example]) -> bool:
    return len({example.is_machine for example in examples}) == 2
