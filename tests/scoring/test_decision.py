import pytest
from hypothesis import given
from hypothesis import strategies as st

from detector.model.calibration import Evidence
from detector.scoring.decision import Comparison, decide_pair

EVIDENCE = st.builds(Evidence, st.floats(-1e4, 1e4), st.floats(0.05, 5), st.floats(0, 2), st.floats(0, 4))
RULES = st.sampled_from(["margin", "paper", "off"])


@given(EVIDENCE, EVIDENCE, RULES)
def test_swapping_the_texts_mirrors_the_answer(first, second, rule):
    assert decide_pair(first, second, rule).probability == pytest.approx(
        1 - decide_pair(second, first, rule).probability
    )


@given(EVIDENCE, EVIDENCE, RULES)
def test_a_decided_case_never_rounds_to_a_non_answer(first, second, rule):
    answer = decide_pair(first, second, rule)
    assert 0 <= answer.probability <= 1
    assert (round(answer.probability, 3) == 0.5) == (answer.verdict is None) == (answer.reason is not None)


@pytest.mark.parametrize(
    ("logits", "tied_under"),
    [((3, 1), {"paper"}), ((-1, -3), {"paper"}), ((1.1, 1), {"paper", "margin"}), ((0.05, -0.05), set())],
)
@pytest.mark.parametrize("rule", ["margin", "paper", "off"])
def test_the_tie_rules(logits, tied_under, rule):
    answer = decide_pair(*(Evidence(logit, pair_scale=1, tie_margin=0.2) for logit in logits), rule)
    assert answer.verdict == (None if rule in tied_under else "text2")


def test_two_checkpoints_priors_do_not_decide_a_pair():
    # At even odds the first text has a logit of 1 and the second of 0.
    assert decide_pair(Evidence(-2, 1, 0, human_prior=3), Evidence(-1, 1, 0, human_prior=1), "off").verdict == "text2"


def test_a_pair_with_an_empty_text_is_a_non_answer():
    assert decide_pair(None, Evidence(5, 1, 0), "off") == Comparison(0.5, None, "empty")
