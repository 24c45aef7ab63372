"""Held-out pairs of mixed length, scored the way that `predict` scores them."""

from collections.abc import Sequence
from random import Random

import numpy as np
from sklearn.metrics import roc_auc_score

from detector.engines.engine import Engine
from detector.text.windows import Windower
from detector.training.formats import Example
from detector.training.sampling import PairSampler, draw_length

FEWEST_WORDS = 20


class HeldOutPairs:
    """Both texts of a pair are cut to the same number of words, so that length says nothing."""

    def __init__(self, examples: Sequence[Example], count: int, most_words: int, windower: Windower) -> None:
        rng, sampler = Random(0), PairSampler(examples)
        texts, self.languages, self.domains = [], [], []
        for _ in range(min(count, 4 * len(examples))):
            pair = sampler.draw(rng)
            words = [example.text.split(maxsplit=most_words) for example in pair]
            length = draw_length(FEWEST_WORDS, most_words, rng)
            texts += [" ".join(side[: min(length, *map(len, words))]) for side in words]
            self.languages.append([example.language for example in pair])
            self.domains.append(pair[1].domain)
        tokens = windower.tokens(texts)
        self._windows = [windower.split(ids) for ids in tokens]
        self.lengths = np.reshape([len(ids) for ids in tokens], (-1, 2))  # [pairs, (human, machine)]

    def raw_logits(self, engine: Engine) -> np.ndarray:
        """[pairs, (human, machine)]"""
        return np.reshape(engine.machine_logits(self._windows), (-1, 2))

    def auc(self, engine: Engine) -> float:
        """ROC-AUC of the pairs in both orders. It needs no calibration."""
        differences = np.diff(self.raw_logits(engine)).ravel()
        return float(roc_auc_score(np.repeat([1, 0], len(differences)), np.concatenate([differences, -differences])))
