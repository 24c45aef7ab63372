"""Fitting the n-gram model on the same kind of matched crops that the encoder sees, but many more of them."""

from collections.abc import Sequence
from functools import cache
from random import Random

import numpy as np
from scipy.sparse import csr_array
from sklearn.linear_model import SGDClassifier
from sklearn.preprocessing import normalize
from tqdm import trange

from detector.model.ngrams import BUCKETS, buckets
from detector.model.recipe import Recipe
from detector.text.windows import Windower
from detector.training.formats import Example
from detector.training.sampling import OPENING_SHARE, PairSampler, crop_length

PAIRS_PER_TEXT = 16  # A small source has no more to give.
PAIRS_AT_ONCE = 5000
PENALTY = 1.0  # L2, against the summed loss


def fit_ngrams(source: Sequence[Example], windower: Windower, recipe: Recipe) -> np.ndarray:
    sampler, rng = PairSampler(source, recipe.other_language_share), Random(f"{recipe.seed}:ngrams")
    tokens = cache(lambda text: np.array(windower.tokens([text])[0], dtype=np.int32))

    def crops() -> list[np.ndarray]:
        pair = [tokens(example.text) for example in sampler.draw(rng)]
        length, opening = min(crop_length(windower, recipe, rng), *map(len, pair)), rng.random() < OPENING_SHARE
        starts = [0 if opening else rng.randint(0, len(ids) - length) for ids in pair]
        return [buckets(windower.frame(ids[i : i + length].tolist())) for ids, i in zip(pair, starts, strict=True)]

    pairs = min(recipe.ngram_pairs, PAIRS_PER_TEXT * len(source))
    model = SGDClassifier(
        "log_loss", alpha=PENALTY / (2 * pairs), fit_intercept=False, average=True, random_state=recipe.seed
    )
    for done in trange(0, pairs, PAIRS_AT_ONCE, desc="n-grams", leave=False, disable=None):
        rows = [row for _ in range(min(PAIRS_AT_ONCE, pairs - done)) for row in crops()]  # alternating human, machine
        edges = np.cumsum([0, *map(len, rows)], dtype=np.int32)
        present = csr_array((np.ones(edges[-1]), np.concatenate(rows), edges), shape=(len(rows), BUCKETS))
        model.partial_fit(normalize(present), np.arange(len(rows)) % 2, classes=[0, 1])
    return np.asarray(model.coef_[0], dtype=np.float16)
