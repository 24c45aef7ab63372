import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import brier_score_loss, f1_score, roc_auc_score

from detector.pan.measures import mean_measure, measures, rank

TRUTH, SCORES = [1, 1, 1, 0, 0, 0, 1, 0], [0.9, 0.5, 0.2, 0.1, 0.5, 0.7, 0.8, 0.3]
CASES = st.lists(st.tuples(st.booleans(), st.integers(0, 10), st.integers(0, 3)), max_size=30)


def test_the_figures_of_pans_evaluator():
    assert measures(TRUTH, SCORES) == pytest.approx([0.719, 0.7775, 0.625, 0.571, 0.588, 0.656], abs=0.0005)
    assert mean_measure(TRUTH, [0.5] * 8) == 0.25


@given(CASES)
def test_counted_cases_agree_with_scikit_learn_on_repeated_ones(cases):
    truth, tenths, counts = map(np.array, zip(*cases, (True, 5, 1), (False, 6, 1), strict=True))
    y, p = np.repeat(truth, counts), np.repeat(tenths / 10, counts)
    expected = [roc_auc_score(y, p), 1 - brier_score_loss(y, p), f1_score(y, p > 0.5)]
    assert measures(truth, tenths / 10, counts)[[0, 1, 3]] == pytest.approx(expected)


def test_an_undefined_measure_counts_as_nothing_in_the_mean():
    assert measures([1, 1], [1, 1]) == pytest.approx([np.nan, 1, 1, 1, 1, 0.8], nan_ok=True)


def test_rank_is_the_mean_minus_half_the_sample_deviation():
    assert rank(np.array([0.7, 0.8, 0.9])) == pytest.approx(0.75)
