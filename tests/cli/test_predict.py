import json
import re
import signal

import pytest
from tira.check_format import _fmt, check_format

from detector import DetectorError, records
from detector.scoring.reader import Reader
from support import make_text, pairs, read_jsonl, run, start, wait_for, write_jsonl

GOOD = '{"id": "a", "text1": "one", "text2": "two"}\n'


@pytest.fixture
def predict(checkpoint, tmp_path):
    def call(source, *flags, **options):
        return run("predict", source, tmp_path / "out", "--model", checkpoint, "--device", "cpu", *flags, **options)

    return call


def answers(tmp_path):
    return read_jsonl(tmp_path / "out/predictions.jsonl")


def test_answers_are_the_python_apis_in_input_order_and_pass_tiras_check(predict, tiny, tmp_path):
    cases = pairs(6)[::-1]
    write_jsonl(tmp_path / "in/dataset.jsonl", cases)
    result = predict(tmp_path / "in", "--tie-rule", "off")
    assert re.fullmatch(r"6 cases, 0 ties, on cpu, in [\d.]+ s\n", result.stdout)
    expected = [{"id": c["id"], "is_human": tiny.compare(c["text1"], c["text2"]).probability} for c in cases]
    assert answers(tmp_path) == expected
    required = {"required_fields": ["id", "is_human"], "minimum_lines": 3}
    assert check_format(tmp_path / "out", "*.jsonl", required)[0] == _fmt.OK
    assert [path.name for path in (tmp_path / "out").iterdir()] == ["predictions.jsonl"]


def test_single_texts_get_the_probability_of_a_machine(predict, tmp_path):
    predict(write_jsonl(tmp_path / "in.jsonl", [{"id": i, "text": make_text(i == 1, -1)} for i in (0, 1)]))
    human, machine = answers(tmp_path)
    assert human["label"] < 0.5 < machine["label"]


def test_ties_and_empty_texts_are_counted(predict, tmp_path):
    cases = [{"id": 1, "text1": make_text(True, 1), "text2": make_text(True, 2)}, {"id": 2, "text1": "", "text2": "a"}]
    result = predict(write_jsonl(tmp_path / "in.jsonl", cases), "--tie-rule", "paper")
    assert "2 cases, 1 ties, 1 with an empty text" in result.stdout
    assert [answer["is_human"] for answer in answers(tmp_path)] == [0.5, 0.5]


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_a_file_as_people_save_it_gives_the_same_answers(predict, tmp_path, line_end):
    cases = [case | {"id": number} for number, case in enumerate(pairs(3))]
    predict(write_jsonl(tmp_path / "clean.jsonl", cases))
    clean = answers(tmp_path)
    odd = [c | {"text1": c["text1"].replace(" ", "\u2028", 1), "note": "\x85"} for c in cases]
    content = "\ufeff" + (line_end + " " + line_end).join(json.dumps(case, ensure_ascii=False) for case in odd)
    (tmp_path / "saved.jsonl").write_bytes(content.encode())
    predict(tmp_path / "saved.jsonl")
    assert answers(tmp_path) == clean


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (GOOD + '{"id": "b", "text1"', "line 2: not one JSON object"),
        (GOOD + '\n{"id": "b", "text1": "one"}', 'line 3: "text2" is missing'),
        ('{"id": "b", "text1": "one", "text2": null}', 'line 1: "text2" must be a string, not null'),
        (GOOD + GOOD, 'line 2: the id "a" is repeated from line 1'),
        ('{"text1": "one", "text2": "two"}', 'line 1: "id" is missing'),
        ('{"id": NaN, "text": "one"}', 'line 1: "id" must be a string or a number'),
        (GOOD + '{"id": "b", "text": "one"}', "line 2: a single text in a file of pairs"),
        (f"[{GOOD.strip()}]", "line 1: expected one JSON object a line"),
        (GOOD + '{"id": "é"}', "line 2: not UTF-8"),
        ("\n", "the file is empty"),
    ],
)
def test_bad_input_is_named_before_the_model_loads(tmp_path, content, message):
    (tmp_path / "in.jsonl").write_bytes(content.encode("latin-1"))
    result = run("predict", tmp_path / "in.jsonl", tmp_path / "out", "--model", tmp_path / "absent", ok=False)
    assert message in result.stderr
    assert str(tmp_path / "in.jsonl") in result.stderr
    assert not (tmp_path / "out").exists()


def test_a_line_past_the_limit_is_refused(predict, tmp_path, monkeypatch):
    monkeypatch.setattr(records, "MAX_LINE_BYTES", 100)
    assert "line 1: longer than the limit" in predict(write_jsonl(tmp_path / "in.jsonl", pairs(1)), ok=False).stderr


def test_paths_that_cannot_be_used_are_named(predict, tmp_path):
    assert "does not exist" in predict(tmp_path / "absent", ok=False).stderr
    assert "holds no dataset.jsonl" in predict(tmp_path, ok=False).stderr
    source = write_jsonl(tmp_path / "out/predictions.jsonl", pairs(1))
    assert "is the input" in predict(source, ok=False).stderr
    assert "cannot write to the directory" in run("predict", source, source / "below", ok=False).stderr


def test_a_failure_spoils_no_earlier_result(predict, tmp_path, monkeypatch):
    source = write_jsonl(tmp_path / "in.jsonl", pairs(3))
    predict(source)
    earlier = answers(tmp_path)

    def fail(*_):
        raise DetectorError("the model failed")

    monkeypatch.setattr(Reader, "evidence", fail)
    assert "the model failed" in predict(source, ok=False).stderr
    assert answers(tmp_path) == earlier
    assert len(list((tmp_path / "out").iterdir())) == 1


@pytest.mark.parametrize(("number", "files_left"), [(signal.SIGTERM, 0), (signal.SIGKILL, 1)])
def test_a_killed_run_leaves_no_jsonl(checkpoint, tmp_path, number, files_left):
    source, out = write_jsonl(tmp_path / "in.jsonl", pairs(5000)), tmp_path / "out"
    with start("predict", source, out, "--model", checkpoint, "--device", "cpu") as process:
        wait_for(lambda: list(out.glob(".*.partial")))
        process.send_signal(number)
    assert process.returncode != 0
    assert not list(out.glob("*.jsonl"))
    assert len(list(out.iterdir())) == files_left
