import json
from random import Random

import pytest

from support import run, write_jsonl

POSITIVE, SCORES = [1, 1, 1, 0, 0, 0, 1, 0], [0.9, 0.5, 0.2, 0.1, 0.5, 0.7, 0.8, 0.3]


def write_answers(path, scores, key="is_human"):
    return write_jsonl(path, [{"id": i, key: score} for i, score in enumerate(scores)])


def write_truth(path, positive, sources=("one", "two")):
    rows = [{"id": i, "is_human": [not y, bool(y)], "source_id": f"{sources[i % 2]}/x"} for i, y in enumerate(positive)]
    return write_jsonl(path, rows)


@pytest.fixture
def files(tmp_path):
    return write_answers(tmp_path / "predictions.jsonl", SCORES), write_truth(tmp_path / "truth.jsonl", POSITIVE)


def test_it_prints_the_measures_and_writes_pans_files(files, tmp_path):
    rows = {line.split()[0]: line.split()[1:] for line in run("evaluate", *files, tmp_path / "out").stdout.splitlines()}
    assert rows["overall"][:7] == ["8", "0.719", "0.777", "0.625", "0.571", "0.588", "0.656"]
    assert {"one", "two", "rank"} <= rows.keys()
    written = json.loads((tmp_path / "out/evaluation.json").read_text())
    assert (written["mean"], written["_sources"].keys()) == (0.656, {"one", "two"})
    prototext = (tmp_path / "out/evaluation.prototext").read_text()
    assert prototext.startswith('measure{\n  key: "Roc-Auc"\n  value: "0.719"\n}\n')
    assert 'key: "F05U"' in prototext


def test_single_texts_get_groups_and_a_confusion_matrix(tmp_path):
    truth = [{"id": i, "label": y, "model": "gpt" if y else "human"} for i, y in enumerate(POSITIVE)]
    answers = write_answers(tmp_path / "a.jsonl", SCORES, "label")
    assert "rank" not in run("evaluate", answers, write_jsonl(tmp_path / "t.jsonl", truth), tmp_path).stdout
    written = json.loads((tmp_path / "evaluation.json").read_text())
    assert written["confusion"] == [[2, 2], [1, 3]]
    assert written["_eval-model"]["gpt"]["roc-auc"] is None


def test_a_missing_answer_counts_as_a_non_answer(files, tmp_path):
    full = run("evaluate", write_answers(tmp_path / "full.jsonl", [*SCORES[:7], 0.5]), files[1])
    cut = run("evaluate", write_answers(tmp_path / "cut.jsonl", SCORES[:7]), files[1])
    assert cut.stdout == full.stdout
    assert "1 of 8 cases have no answer" in cut.stderr


@pytest.mark.parametrize(
    ("scores", "message"),
    [
        ([True], "line 1: .* must be a number"),
        ([0.1, float("nan")], "line 2"),
        ([0.1] * 9, "the id 8 is not in the truth"),
    ],
)
def test_answers_that_pan_refuses_are_refused(files, tmp_path, scores, message):
    result = run("evaluate", write_answers(tmp_path / "bad.jsonl", scores), files[1], ok=False)
    assert all(part in result.stderr for part in message.split(".*"))


def test_swapped_arguments_are_refused(files):
    assert "in a truth file" in run("evaluate", *files[::-1], ok=False).stderr


def test_intervals_have_the_binomial_width_and_a_small_paired_gain_is_found(tmp_path):
    rng, positive = Random(0), [i % 4 < 2 for i in range(1000)]
    right = [rng.random() < 0.8 for _ in positive]
    truth = write_truth(tmp_path / "truth.jsonl", positive)
    other = write_answers(tmp_path / "other.jsonl", [float(y == r) for y, r in zip(positive, right, strict=True)])
    better = [float(y == (r or i < 60)) for i, (y, r) in enumerate(zip(positive, right, strict=True))]

    def overall(answers):
        return json.loads(run("evaluate", answers, truth, "--against", other, "--format", "json").stdout)["overall"]

    same, gain = overall(other), overall(write_answers(tmp_path / "better.jsonl", better))
    accuracy = same["measures"]["c@1"]
    assert accuracy["high"] - accuracy["low"] == pytest.approx(2 * 1.96 * (0.8 * 0.2 / 1000) ** 0.5, rel=0.15)
    assert same["difference"] == {"value": 0, "low": 0, "high": 0, "p": 1}
    # The gain is smaller than the interval, so only a paired test can see it.
    assert 0 < gain["difference"]["low"] < gain["difference"]["value"] < accuracy["high"] - accuracy["value"]
    assert gain["difference"]["p"] < 0.01


@pytest.mark.parametrize(
    ("format_", "shown"),
    [("text", r"a|b_\x1b[2J"), ("markdown", r"a\|b\_\\x1b\[2J"), ("latex", r"b\_\textbackslash{}x1b")],
)
def test_a_sources_name_stays_text(files, tmp_path, format_, shown):
    truth = write_truth(tmp_path / "odd.jsonl", POSITIVE, ("a|b_\x1b[2J", "two"))
    assert shown in run("evaluate", files[0], truth, "--format", format_, color=True).stdout
