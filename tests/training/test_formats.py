import gzip
import json

import pytest

from detector import DetectorError
from detector.training.formats import Example, examples_in, texts_in
from support import labelled, make_text, read_jsonl, run, write_jsonl


def write_pan24(folder, topics):
    for name, author in (("human", "articles"), ("machines/alpaca", "alpaca"), ("machines/gpt-4", "gpt-4")):
        rows = [{"id": f"{author}/news/{i}", "text": f"{i} {make_text(name != 'human', name)}"} for i in range(topics)]
        write_jsonl(folder / f"{name}.jsonl", [*rows, {"id": f"{author}/news/empty", "text": ""}])
    return folder


def test_pan_2024s_folder_gives_topics_and_generators(tmp_path):
    found = [(e.is_machine, e.topic, e.generator) for e in examples_in(write_pan24(tmp_path, 1)) if e.text]
    assert found == [(False, "news/0", ""), (True, "news/0", "alpaca"), (True, "news/0", "gpt-4")]


def test_pan_2025s_file_gzipped(tmp_path):
    row = {"id": "a", "text": "One.", "model": "gpt-4o", "label": 1, "genre": "news"}
    (tmp_path / "train.jsonl.gz").write_bytes(gzip.compress(json.dumps(row).encode()))
    assert list(examples_in(tmp_path)) == [Example("One.", True, domain="news", generator="gpt-4o")]


@pytest.mark.parametrize(
    "content",
    [
        'Generation,label\n"One, two;\nthree",human\nFour,grover_mega\n',
        '\ufeffGENERATION;Label\r\n"One, two;\nthree";Human\r\n;\r\n\r\nFour; grover_mega \r\n',
        'Texts for training\n\nlabel\ttext\rhuman\t"One, two;\nthree"\rgrover_mega\tFour',
        ',Generation,label\n0,"One, two;\nthree",human,\n1,Four,grover_mega,\n',
    ],
)
def test_turingbench_csv_as_people_save_it(tmp_path, content):
    (tmp_path / "train.csv").write_bytes(content.encode())
    expected = [Example("One, two;\nthree", False), Example("Four", True, generator="grover_mega")]
    assert list(examples_in(tmp_path / "train.csv")) == expected


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ('text,label\n"One\ntwo",human\nThree,humna\n', 'line 4: unknown label "humna"'),
        ("text,label\nOne, two,human\n", "line 2: 3 cells under 2 columns"),
        ('text,label\nOne,human\n"Two,human\n', "line 3: not valid CSV"),
        ("body,label\nOne,human\n", "no header with a column named text or generation"),
        ("text,Text,label\n", 'line 1: two columns are named "text"'),
        ("text\nOne\n", 'line 2: "label" is missing'),
    ],
)
def test_a_broken_csv_names_the_line(tmp_path, content, message):
    (tmp_path / "a.csv").write_text(content)
    with pytest.raises(DetectorError, match=message):
        list(examples_in(tmp_path / "a.csv"))


def test_a_targets_labels_are_not_read(tmp_path):
    path = write_jsonl(tmp_path / "a.jsonl", [{"text": "One", "label": "nonsense"}, {"text": "Two"}])
    assert list(texts_in(path)) == ["One", "Two"]


def test_prepare_splits_by_topic_and_writes_pairs_for_predict_and_evaluate(tmp_path, checkpoint):
    out = tmp_path / "out"
    result = run("prepare", write_pan24(tmp_path / "pan", 24), out)
    assert "24 human and 48 machine texts, 3 skipped as empty" in result.stderr
    topics = [{row["topic"] for row in read_jsonl(out / f"{name}.jsonl")} for name in ("train", "val", "test")]
    assert list(map(len, topics)) == [18, 2, 4]
    assert len(set().union(*topics)) == 24
    assert all(pair["text1"].split()[0] == pair["text2"].split()[0] for pair in read_jsonl(out / "pairs/dataset.jsonl"))

    run("predict", out / "pairs", tmp_path / "answers", "--model", checkpoint)
    summary = json.loads(run("evaluate", tmp_path / "answers", out / "pairs-truth.jsonl", "--format", "json").stdout)
    assert {name: line["measures"]["roc-auc"]["value"] for name, line in summary["sources"].items()} == {
        "alpaca": 1,
        "gpt-4": 1,
    }


def test_prepare_follows_its_seed(tmp_path):
    source = write_jsonl(tmp_path / "all.jsonl", labelled(48))
    for name, seed in (("a", 1), ("b", 1), ("c", 2)):
        run("prepare", source, tmp_path / name, "--seed", seed)
    a, b, c = ((tmp_path / name / "test.jsonl").read_text() for name in "abc")
    assert a == b != c


def test_prepare_keeps_given_splits_and_replaces_nothing_unasked(tmp_path):
    rows, data, out = labelled(9), tmp_path / "data", tmp_path / "out"
    for name, part in (("train", rows[:6]), ("valid", rows[6:12]), ("test", rows[12:])):
        write_jsonl(data / f"{name}.jsonl", part)
    run("prepare", data, out)
    assert [row["text"] for row in read_jsonl(out / "val.jsonl")] == [row["text"] for row in rows[6:12]]
    assert "--overwrite" in run("prepare", data, out, ok=False).stderr
    assert "is the input" in run("prepare", data, data, "--overwrite", ok=False).stderr
