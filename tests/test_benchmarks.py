import json

import numpy as np
import pytest
from click.testing import CliRunner

from benchmarks import ablation, accuracy, commands, forms, passages
from support import QUICK, labelled, pairs, run, write_jsonl


def call(module, *words):
    result = CliRunner().invoke(module.main, list(map(str, words)), catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.stdout


def rows(table):
    return [[cell.strip() for cell in line.split("|")[1:-1]] for line in table.splitlines() if line.startswith("| ")]


@pytest.fixture
def files(tmp_path):
    truth = [
        {"id": f"p{i}", "is_human": [i % 2 == 0, i % 2 == 1], "source_id": ("main-a", "main-b", "short-a")[i % 3]}
        for i in range(12)
    ]
    return write_jsonl(tmp_path / "dataset.jsonl", pairs(12, 200)), write_jsonl(tmp_path / "truth.jsonl", truth)


def test_accuracy_ranks_peers_answer_files_and_each_tie_rule(files, checkpoint, tmp_path):
    corpus = write_jsonl(tmp_path / "corpus.jsonl", labelled(20))
    undecided = write_jsonl(tmp_path / "half.jsonl", [{"id": f"p{i}", "is_human": 0.5} for i in range(12)])
    flags = ["--peer", "tf-idf", "--corpus", corpus, "--answers", "none", undecided, "--cache", tmp_path / "cache"]
    header, none, tf_idf, margin, *others = rows(call(accuracy, *files, *flags, "--model", checkpoint))
    assert (header, none) == (["system", "main", "short", "rank"], ["none", "0.250", "0.250", "0.250"])
    assert float(tf_idf[-1]) > 0.95
    assert len(others) == 2
    run("predict", files[0], tmp_path / "out", "--model", checkpoint)
    rank = json.loads(run("evaluate", tmp_path / "out", files[1], "--format", "json").stdout)["rank"]
    assert margin[-1] == f"{rank['measures']['mean']['value']:.3f}"


def test_a_peer_is_not_loaded_for_texts_that_it_has_scored(tmp_path):
    cache, texts = tmp_path / "cache", ["a", "bcd", ""]
    first = accuracy.cached_numbers(cache, {"length": lambda: len, "one": lambda: bool}, texts)
    np.testing.assert_equal(first, [[1, 3, np.nan], [1, 1, np.nan]])
    np.testing.assert_equal(accuracy.cached_numbers(cache, {"length": pytest.fail}, texts), first[:1])


def test_a_sample_measures_only_the_first_cases_of_each_source(files, checkpoint, tmp_path):
    right_at_first = [{"id": f"p{i}", "is_human": i % 2 if i < 6 else 0.5} for i in range(12)]
    flags = ["--peer", "tf-idf", "--corpus", write_jsonl(tmp_path / "corpus.jsonl", labelled(20))]
    flags += ["--answers", "early", write_jsonl(tmp_path / "early.jsonl", right_at_first), "--per-source", 2]
    table = rows(call(accuracy, *files, *flags, "--cache", tmp_path / "cache", "--model", checkpoint))
    assert table[1] == ["early", "1.000", "1.000", "1.000"]


def test_a_repaired_form_costs_nothing(files, checkpoint):
    table = {name: cells for name, *cells in rows(call(forms, *files, "--model", checkpoint))}
    assert table["invisible"] == table["hard_wraps"] == ["+0.000", "+0.000"]


def test_passages_are_counted_on_their_authors_side(files, checkpoint):
    lines = call(passages, *files, "--model", checkpoint).splitlines()
    assert [float(line.split(": ")[1].split("%")[0]) > 80 for line in lines] == [True, True]


def test_each_command_is_timed_on_two_inputs(files, checkpoint, tmp_path, int8):
    corpus = write_jsonl(tmp_path / "corpus.jsonl", labelled(110))
    _, *table = rows(call(commands, files[0], corpus, "--model", checkpoint, "--steps", 1, "--large", 2))
    assert [row[1] for row in table if row[0].startswith("train")] == ["200 texts", "220 texts"]
    assert len(table) == 12
    assert all(float(seconds) > 0 and float(megabytes) > 10 for *_, seconds, megabytes in table)


def test_the_ablation_trains_each_objective_in_both_directions(encoder, tmp_path, monkeypatch):
    monkeypatch.setattr(ablation, "_detector", run)  # In this process, which spares 18 start-ups.
    sets = [write_jsonl(tmp_path / f"{name}.jsonl", labelled(24)) for name in ("news", "essays")]
    flags = ["--seeds", 1, "--encoder", encoder, *QUICK, "--max-steps", 1]
    _, *table = rows(call(ablation, *sets, tmp_path / "work", *flags))
    assert [row[:2] for row in table] == [
        [direction, objective]
        for direction in ("news.jsonl to essays.jsonl", "essays.jsonl to news.jsonl")
        for objective in ablation.OBJECTIVES
    ]
    recipe = json.loads((tmp_path / "work/b-a/cross-entropy-alone/0/config.json").read_text())["recipe"]
    assert (recipe["mmd_weight"], recipe["contrastive_weight"], recipe["pairwise_weight"]) == (0, 0, 0)
