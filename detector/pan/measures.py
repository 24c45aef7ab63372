"""PAN's five measures, their mean and the 2024 rank."""

import numpy as np
from numpy.typing import ArrayLike

MEASURES = ("roc-auc", "brier", "c@1", "f1", "f05u", "mean")


@np.errstate(invalid="ignore")
def measures(truth: ArrayLike, answers: ArrayLike, counts: np.ndarray | None = None) -> np.ndarray:
    """[..., MEASURES]. `counts` is [..., cases]: how often each case stands in each bootstrap sample.

    An answer of exactly 0.5 is a non-answer. A measure that is undefined is NaN, and 0 in the mean.
    """
    positive, scores = np.asarray(truth, dtype=bool), np.asarray(answers, dtype=float)
    counts = np.ones(len(scores)) if counts is None else counts
    n, positives, unanswered = counts.sum(-1), counts @ positive, counts @ (scores == 0.5)
    tp, fp = counts @ (positive & (scores > 0.5)), counts @ (~positive & (scores > 0.5))
    fn, tn = counts @ (positive & (scores < 0.5)), counts @ (~positive & (scores < 0.5))
    five = np.stack(
        [
            _ordered_pairs(positive, scores, counts) / (positives * (n - positives)),
            1 - counts @ (positive - scores) ** 2 / n,
            (tp + tn) * (1 + unanswered / n) / n,
            2 * tp / (tp + fp + positives),
            1.25 * tp / (1.25 * tp + 0.25 * (fn + unanswered) + fp),
        ],
        -1,
    )
    return np.concatenate([five, np.nan_to_num(five).mean(-1, keepdims=True)], -1)


def mean_measure(truth: ArrayLike, answers: ArrayLike) -> float:
    return float(measures(truth, answers)[-1])


def rank(means: np.ndarray) -> np.ndarray:
    """[variants, ...] -> [...]. The mean minus half the standard deviation, so that the weakest count most."""
    return means.mean(0) - (means.std(0, ddof=1) / 2 if len(means) > 1 else 0)


def _ordered_pairs(positive: np.ndarray, scores: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """ROC-AUC's numerator. Scikit-learn's would sort again for each of the bootstrap's samples."""
    negatives = np.flatnonzero(~positive)[np.argsort(scores[~positive])]
    lower = np.insert(counts[..., negatives].cumsum(-1), 0, 0, axis=-1)  # [..., negatives + 1]
    below = lower[..., np.searchsorted(scores[negatives], scores[positive], "left")]
    up_to = lower[..., np.searchsorted(scores[negatives], scores[positive], "right")]
    return (counts[..., positive] * (below + up_to) / 2).sum(-1)
