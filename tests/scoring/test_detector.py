import json
import shutil
from concurrent.futures import ThreadPoolExecutor
from itertools import count, islice, pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from detector import Detector, DetectorError
from detector.engines.engine import Engine
from detector.scoring.explanation import passage_spans
from support import GERMAN, make_text


def test_other_cases_never_move_an_answer(checkpoint):
    texts = [make_text(i % 2 == 1, i, 5 + 17 * i) for i in range(12)]
    alone = Detector.load(checkpoint, device="cpu")
    assert list(Detector.load(checkpoint, device="cpu").score_many(texts)) == [alone.score(text) for text in texts]


def test_the_end_of_a_long_text_is_read(tiny):
    opening = make_text(False, words=600)
    human, machine = (f"{opening} {make_text(side, words=100)}" for side in (False, True))
    assert tiny.compare(human, machine).verdict == "text1"


@pytest.mark.parametrize("text", ["", " \n", "\u200b\ufeff", "\ud800"])
def test_an_empty_text_has_no_verdict(tiny, text):
    assert (tiny.score(text).probability, tiny.score(text).reason) == (0.5, "empty")
    assert tiny.explain(text).score == tiny.score(text)


def test_batches_stream(tiny):
    endless = (make_text(i % 2 == 1, i, 400) for i in count())
    assert [score.verdict for score in islice(tiny.score_many(endless), 2)] == ["human", "machine"]


def test_a_text_that_repeats_is_scored_once(checkpoint, monkeypatch):
    detector, scored, machine_logits = Detector.load(checkpoint), [], Engine.machine_logits
    monkeypatch.setattr(
        Engine, "machine_logits", lambda self, texts: scored.extend(texts) or machine_logits(self, texts)
    )
    detector.compare("one house", "a river")
    detector.compare("one  house\n", "a road")
    assert len(scored) == 3


def test_threads_get_the_same_answers_and_nothing_is_printed(checkpoint, tiny, capfd):
    texts = [make_text(i % 2 == 1, i) for i in range(40)]
    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(Detector.load(checkpoint, device="cpu").score, texts)) == list(tiny.score_many(texts))
    assert capfd.readouterr() == ("", "")


def test_wrong_arguments_are_refused(tiny, checkpoint):
    with pytest.raises(TypeError, match="use score"):
        tiny.score_many("one text")
    with pytest.raises(TypeError, match="case 0 is not a pair of strings"):
        list(tiny.compare_many(["ab", "cd"]))
    with pytest.raises(TypeError, match="not a string"):
        tiny.score(None)
    with pytest.raises(DetectorError, match="margin, paper, off"):
        Detector.load(checkpoint, tie_rule="never")


def test_other_languages_go_to_their_own_checkpoint(checkpoint, tiny, tmp_path):
    both = shutil.copytree(checkpoint, tmp_path / "both")
    path = shutil.copytree(checkpoint, both / "other-languages") / "config.json"
    config = json.loads(path.read_text())
    config["calibration"]["bias"] = [500, 500]
    path.write_text(json.dumps(config))
    detector = Detector.load(both, device="cpu")
    assert detector.score(GERMAN).probability == 1 != tiny.score(GERMAN).probability
    assert detector.score("We went to the river.") == tiny.score("We went to the river.")


@given(st.lists(st.sampled_from(["word " * 30, "字" * 200, ". ", "\n\n", "。", "x"]), max_size=30).map("".join))
def test_passages_cover_the_text(text):
    spans = passage_spans(text)
    assert "".join(text[start:end] for start, end in spans) == text
    assert all(first[1] == second[0] and first[1] - first[0] >= 280 for first, second in pairwise(spans))


def test_passages_show_where_the_author_changes(tiny):
    found = tiny.explain(f"{make_text(False, words=200)} {make_text(True, words=200)}")
    assert found.passages[0].probability < 0.5 < found.passages[-1].probability


def test_an_explanation_cautions_about_length_and_language(tiny):
    found = tiny.explain(GERMAN)
    assert (found.cautions, found.language, found.human_share) == (["short", "unknown language"], "de", None)
