"""PAN's five measures, their mean and the 2024 rank."""

from collections.abc import Collection
from statistics import fmean, stdev

import numpy as np
from numpy.typing import ArrayLike
from sklearn.metrics import roc_auc_score

Measures = dict[str, float | None]


def measures(truth: ArrayLike, answers: ArrayLike) -> Measures:
    """An answer of exactly 0.5 is a non-answer. A measure that is undefined is None, and 0 in the mean."""
    positive, scores = np.asarray(truth, dtype=bool), np.asarray(answers, dtype=float)
    n, unanswered = len(scores), np.sum(scores == 0.5)
    tp, fp = np.sum(positive & (scores > 0.5)), np.sum(~positive & (scores > 0.5))
    fn, tn = np.sum(positive & (scores < 0.5)), np.sum(~positive & (scores < 0.5))
    five: Measures = {
        "roc-auc": float(roc_auc_score(positive, scores)) if 0 < positive.sum() < n else None,
        "brier": float(1 - np.mean((positive - scores) ** 2)),
        "c@1": float((tp + tn) * (1 + unanswered / n) / n),
        "f1": _ratio(2 * tp, tp + fp + positive.sum()),
        "f05u": _ratio(1.25 * tp, 1.25 * tp + 0.25 * (fn + unanswered) + fp),
    }
    return five | {"mean": fmean(value or 0 for value in five.values())}


def mean_measure(truth: ArrayLike, answers: ArrayLike) -> float:
    return measures(truth, answers)["mean"] or 0


def rank(means: Collection[float]) -> float:
    """The mean over test variants minus half their standard deviation, so that the weakest count most."""
    return fmean(means) - (stdev(means) / 2 if len(means) > 1 else 0)


def _ratio(numerator: float, denominator: float) -> float | None:
    return float(numerator / denominator) if denominator else None
