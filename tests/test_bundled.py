"""The bundled checkpoint, on the demo's pairs."""

from random import Random

import pytest

from benchmarks.disguises import DISGUISES
from detector import Detector
from detector.model.checkpoint import bundled_folder
from support import read_jsonl, run

# Model-written. Their scores pin the repair, the tokenizers and the engine.
REFERENCE = {
    "Regular ferry services play a vital role in connecting coastal communities and fostering economic growth.": 0.895,
    "The ferry left late again, so we ate our sandwiches on the pier and watched the gulls fight over a chip.": 0.122,
    "Regelmäßige Fährverbindungen spielen eine entscheidende Rolle für die Entwicklung der Küstenregionen.": 0.736,
}


def test_it_answers_every_demo_pair_rightly(demo, tmp_path):
    run("predict", demo / "dataset.jsonl", tmp_path)
    called = [answer["is_human"] for answer in read_jsonl(tmp_path / "predictions.jsonl")]
    assert [[p < 0.5, p > 0.5] for p in called] == [row["is_human"] for row in read_jsonl(demo / "truth.jsonl")]


@pytest.mark.parametrize("name", DISGUISES)
def test_a_change_of_form_to_either_text_keeps_the_verdict(bundled, demo, name):
    for case in read_jsonl(demo / "dataset.jsonl")[:3]:
        text1, text2, rng = case["text1"], case["text2"], Random(0)
        verdict = bundled.compare(text1, text2).verdict
        assert bundled.compare(DISGUISES[name](text1, rng), text2).verdict == verdict
        assert bundled.compare(text1, DISGUISES[name](text2, rng)).verdict == verdict


def test_reference_scores(bundled):
    for detector, within in (Detector.load(device="cpu"), 0.002), (bundled, 0.06):  # float32, int8
        scores = [score.probability for score in detector.score_many(REFERENCE)]
        assert scores == pytest.approx(list(REFERENCE.values()), abs=within)


def test_it_is_small():
    assert sum(file.stat().st_size for file in bundled_folder().rglob("*") if file.is_file()) < 25e6
