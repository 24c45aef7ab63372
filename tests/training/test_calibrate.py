import numpy as np
import pytest

from detector.pan.measures import mean_measure
from detector.scoring.decision import decide_pair, decide_text
from detector.training.calibrate import fit_calibration


def held_out(seed, count=2000):
    """Overconfident logits that part the classes more in long texts, with a shift that a pair's texts share."""
    rng = np.random.default_rng(seed)
    lengths = np.repeat(rng.choice([30, 100, 400], (count, 1)), 2, axis=1)
    raw = 3 * (np.log(lengths) / 5 * [-1, 1] + rng.normal(size=(count, 2)) + rng.normal(0, 0.5, (count, 1)))
    return raw, lengths


@pytest.fixture(scope="module")
def calibration():
    return fit_calibration(*held_out(0), [["en", "en"]] * 2000, ["news"] * 2000, ("en",))


@pytest.fixture(scope="module")
def unseen(calibration):
    return [
        [calibration.evidence(logit, length, "en") for logit, length in zip(*pair, strict=True)]
        for pair in zip(*held_out(1), strict=True)
    ]


def test_answers_near_nine_in_ten_are_right_that_often(unseen):
    answers = [decide_pair(machine, human, "off").probability for human, machine in unseen]
    near = [answer > 0.5 for answer in answers if 0.85 < max(answer, 1 - answer) < 0.95]
    assert np.mean(near) == pytest.approx(0.9, abs=0.04)


def test_few_people_are_called_machine(unseen):
    assert np.mean([decide_text(human).verdict == "machine" for human, _ in unseen]) == pytest.approx(0.02, abs=0.01)


def test_the_share_of_humans_scoring_this_high_holds_on_unseen_text(unseen):
    assert np.mean([human.human_share <= 0.1 for human, _ in unseen]) == pytest.approx(0.1, abs=0.025)


def test_a_short_pair_gets_a_softer_answer(calibration):
    short, long = (decide_pair(*(calibration.evidence(raw, n, "en") for raw in (2, -2)), "off") for n in (30, 400))
    assert 0.5 < short.probability < long.probability


def test_an_unknown_language_is_softer_keeps_its_order_and_does_not_tie(calibration):
    english, german = (
        decide_pair(*(calibration.evidence(raw, 100, code) for raw in (-3, -3.001)), rule)
        for code, rule in (("en", "off"), ("de", "margin"))
    )
    assert 0.5 < german.probability < english.probability


def test_the_margin_ties_some_pairs_and_costs_little(unseen):
    def answers(rule):
        return [decide_pair(*pair[:: 1 if i % 2 else -1], rule).probability for i, pair in enumerate(unseen)]

    truth = [1, 0] * 1000
    assert answers("margin").count(0.5) >= 10
    assert mean_measure(truth, answers("off")) - mean_measure(truth, answers("margin")) < 0.003


def test_a_large_domain_counts_no_more_than_a_small_one():
    (easy, lengths), noise = held_out(0, 200), np.random.default_rng(0).normal(0, 3, (200, 2))

    def scale(copies):
        raw, domains = np.concatenate([easy, *[noise] * copies]), ["easy"] * 200 + ["noise"] * 200 * copies
        return fit_calibration(raw, np.tile(lengths, (1 + copies, 1)), [["en"] * 2] * len(raw), domains, ("en",)).scale

    assert scale(4) == pytest.approx(scale(1), rel=0.05)
