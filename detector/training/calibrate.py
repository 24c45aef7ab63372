"""Fitting a calibration to the raw logits of held-out pairs."""

import logging
import math
from collections import Counter
from collections.abc import Hashable, Sequence
from dataclasses import replace
from itertools import pairwise, takewhile

import numpy as np
from scipy.optimize import minimize

from detector.engines.engine import Engine
from detector.model.calibration import Calibration, Evidence, longness
from detector.model.recipe import Recipe
from detector.pan.measures import mean_measure, rank
from detector.scoring.decision import decide_pair, pair_logit, same_class
from detector.text.windows import Windower
from detector.training.formats import Example
from detector.training.splits import Splits
from detector.training.validation import HeldOutPairs

CALIBRATION_WORDS = 400
# Of each class. A parent's calibration is a good one, so it takes more to replace it than to make a first.
FEWEST_TEXTS, FEWEST_TO_REPLACE = 10, 50
FALSE_ALARM_RATE = 0.02
FEWEST_TIES = 0.01
MOST_TIE_COST = 0.001  # of rank
# The cost is a noisy guide, and a pair at better odds than these is not close.
WIDEST_MARGIN = math.log(60 / 40)
# A language is known from this many training texts, or from a tenth of a smaller source.
KNOWN_LANGUAGE_TEXTS = 100
FEWEST_UNKNOWN_LANGUAGE_PAIRS = 30
# One held-out language cannot speak for all the others, for better or worse.
UNKNOWN_LANGUAGE_SCALES = (0.3, 0.8)
LEAST_SCALE = 0.05
FULL_DOMAIN_PAIRS = 50  # A domain with fewer counts for less than one.
SHORT_PAIR = 60  # tokens
TAIL_LENGTHS = (0, 60, 150, math.inf)  # tokens
TAIL_SHARES = (0.5, 0.25, 0.1, 0.05, 0.02, 0.01)
FEWEST_IN_TAIL = 3

Pair = Sequence[Evidence]  # human, machine


log = logging.getLogger(__name__)


def calibrate(
    engine: Engine,
    splits: Splits,
    windower: Windower,
    recipe: Recipe,
    parent: Calibration | None,
) -> Calibration:
    known = tuple(sorted({*_known_languages(splits.train), *(parent.languages if parent else ())}))
    machines = sum(example.is_machine for example in splits.calibration)
    if min(machines, len(splits.calibration) - machines) < (FEWEST_TO_REPLACE if parent else FEWEST_TEXTS):
        kept = "the parent checkpoint's calibration is kept" if parent else "probabilities are the network's own"
        log.warning("Warning: too few held-out texts to calibrate on, so %s.", kept)
        return replace(parent or Calibration(), languages=known)
    log.info("Calibrating on %d held-out texts.", len(splits.calibration))
    pairs = HeldOutPairs(splits.calibration, 2 * recipe.validation_pairs, CALIBRATION_WORDS, windower)
    return fit_calibration(pairs.raw_logits(engine), pairs.lengths, pairs.languages, pairs.domains, known)


def _known_languages(train: Sequence[Example]) -> tuple[str, ...]:
    counts = Counter(example.language for example in train)
    return tuple(sorted(name for name, count in counts.items() if count >= min(KNOWN_LANGUAGE_TEXTS, len(train) / 10)))


def fit_calibration(
    raw: np.ndarray,
    lengths: np.ndarray,
    languages: Sequence[Sequence[str]],
    domains: Sequence[str],
    known: tuple[str, ...],
) -> Calibration:
    """`domains` is [pairs]. The arguments before it are [pairs, (human, machine)]."""
    is_known = np.array([set(pair) <= set(known) for pair in languages])
    if is_known.sum() < len(raw) / 2:  # Too few to fit on alone.
        is_known[:] = True
    long = np.vectorize(longness, otypes=[float])(lengths)
    blend = np.stack([1 - long, long], -1)  # [pairs, 2, (short, long)]

    # Each domain is one sample of unseen text, however many pairs it has, so a large one must not set the odds alone.
    sizes = Counter(domains)
    votes = np.array([1 / max(sizes[domain], FULL_DOMAIN_PAIRS) for domain in domains])
    votes /= votes.mean()

    toward_truth = np.array([-1, 1])[:, None]
    features = np.concatenate([blend * raw[..., None], blend], -1)  # [pairs, 2, 4]
    weights = _fit((features * toward_truth)[is_known].reshape(-1, 4), votes[is_known].repeat(2), scales=2)
    logits = features @ weights  # [pairs, 2]
    differences = np.diff(logits)  # [pairs, 1]
    pair_features = blend.mean(1) * differences  # [pairs, (short, long)]
    pair_scale = _fit(pair_features[is_known], votes[is_known], scales=2)

    calibration = Calibration(
        scale=(weights[0], weights[1]),
        bias=(weights[2], weights[3]),
        human_prior=max(float(np.quantile(logits[is_known, 0], 1 - FALSE_ALARM_RATE)), 0),
        pair_scale=(pair_scale[0], pair_scale[1]),
        languages=known,
        human_tails=_human_tails(logits[is_known, 0], lengths[is_known, 0]),
    )
    if (~is_known).sum() >= FEWEST_UNKNOWN_LANGUAGE_PAIRS:
        [scale] = _fit((pair_features[~is_known] @ pair_scale)[:, None], votes[~is_known], scales=1)
        calibration = replace(calibration, unknown_language_scale=float(np.clip(scale, *UNKNOWN_LANGUAGE_SCALES)))

    # A margin of 1 marks the texts that a margin applies to.
    evidence = replace(calibration, tie_margin=1).evidence
    pairs = [tuple(map(evidence, *pair)) for pair in zip(raw.tolist(), lengths.tolist(), languages, strict=True)]
    return replace(
        calibration, tie_margin=fit_margin(pairs, list(zip(domains, lengths.mean(1) < SHORT_PAIR, strict=True)))
    )


def fit_margin(pairs: Sequence[Pair], cells: Sequence[Hashable]) -> float:
    """The widest margin that costs almost nothing, but wide enough to tie 1% of the pairs.

    The cost is in PAN's rank over `cells`. Ties gather in the hardest cells, where they cost most, and one
    mean over all pairs would hide that.
    """
    answers = np.array([decide_pair(machine, human, "off").probability for human, machine in pairs])
    gaps = np.array([abs(pair_logit(*pair)) if _can_tie(*pair) else math.inf for pair in pairs])
    members = [[i for i, own in enumerate(cells) if own == cell] for cell in dict.fromkeys(cells)]

    def rank_with(margin: float) -> float:
        tied = np.where(gaps < margin, 0.5, answers)
        both_orders = (np.concatenate([tied[places], 1 - tied[places]]) for places in members)
        return float(rank(np.array([mean_measure(np.repeat([1, 0], len(cell) // 2), cell) for cell in both_orders])))

    margins = np.nextafter(np.sort(gaps[np.isfinite(gaps)]), math.inf)  # The nth ties n pairs.
    if not len(margins):
        return 0
    narrowest, *wider = margins[min(math.ceil(FEWEST_TIES * len(pairs)), len(margins)) - 1 :]
    floor = rank_with(0) - MOST_TIE_COST
    # Past the first margin that costs too much, a wider one is cheap only by luck.
    cheap = takewhile(lambda margin: margin <= WIDEST_MARGIN and rank_with(margin) >= floor, wider)
    return float(max([narrowest, *cheap]))


def _human_tails(logits: np.ndarray, lengths: np.ndarray) -> dict[int, dict[float, float]]:
    tails = {}
    for start, end in pairwise(TAIL_LENGTHS):
        band = logits[(start <= lengths) & (lengths < end)]
        shares = [share for share in TAIL_SHARES if share * len(band) >= FEWEST_IN_TAIL]
        tails[int(start)] = {share: round(float(np.quantile(band, 1 - share)), 3) for share in shares}
    return tails


def _can_tie(text1: Evidence, text2: Evidence) -> bool:
    return same_class(text1, text2) and min(text1.tie_margin, text2.tie_margin) > 0


def _fit(features: np.ndarray, votes: np.ndarray, scales: int) -> list[float]:
    """Logistic regression on [cases, features], signed so that a positive sum is the right answer.

    The first `scales` weights stay positive, so that calibration never turns an order around. A weak pull
    toward no change keeps them finite where the held-out texts are few or all easy.
    """
    start = np.arange(features.shape[1]) < scales

    def loss(weights: np.ndarray) -> float:
        return float(votes @ np.logaddexp(0, -features @ weights) + np.square(weights - start).sum())

    bounds = [(LEAST_SCALE if is_scale else None, None) for is_scale in start]
    return list(map(float, minimize(loss, start.astype(float), bounds=bounds).x))
