"""Real training runs on a tiny encoder."""

import json
import shutil
import signal
import subprocess
import sys

import pytest
import torch
from safetensors.torch import load, load_file

from detector import Detector
from detector.model.device import training_precision
from detector.training import trainer
from support import labelled, make_encoder, make_text, pairs, read_jsonl, relative_gap, run, start, write_jsonl


def config(folder):
    return json.loads((folder / "config.json").read_text())


def weights(folder):
    return (folder / "weights.safetensors").read_bytes()


def test_a_trained_checkpoint_tells_the_two_styles_apart(tiny):
    answers = tiny.compare_many((case["text1"], case["text2"]) for case in pairs(20))
    assert [answer.verdict for answer in answers] == ["text1", "text2"] * 10


def test_the_adapters_learn_without_the_probe(train, tmp_path):
    result = run(*train, "--probe-pairs", 0, "--learning-rate", 0.01, "--max-steps", 60, "--out", tmp_path)
    assert "150 human and 150 machine texts, 0 skipped as empty" in result.stderr
    assert all(term in result.stderr for term in ("ce ", "ce_perturbed", "ctr_source", "ctr_target", "mmd", "left"))
    losses = [row["ce"] for row in read_jsonl(tmp_path / "training-log.jsonl") if "ce" in row]
    assert losses[-1] < losses[0] / 2
    assert (tmp_path / "training.png").read_bytes().startswith(b"\x89PNG")


def test_the_checkpoint_records_how_it_was_made(checkpoint):
    saved = config(checkpoint)
    assert (saved["format_version"], saved["recipe"]["batch_size"], saved["training"]["steps"]) == (1, 8, 20)
    assert saved["training"]["data_sha256"].keys() == {"source", "target"}
    assert saved["training"]["versions"]["torch"] == torch.__version__


def test_a_resumed_run_ends_as_one_that_ran_through(train, checkpoint, tmp_path):
    run(*train, "--max-steps", 7, "--out", tmp_path)
    run(*train, "--max-steps", 20, "--out", tmp_path, "--resume")
    assert weights(tmp_path) == weights(checkpoint)


def test_a_resumed_run_keeps_the_settings_that_it_began_with(train, data, tmp_path):
    run(*train, "--lowercase-share", 0.9, "--max-steps", 1, "--out", tmp_path)
    run("train", *data, "--max-steps", 2, "--out", tmp_path, "--resume")
    assert (config(tmp_path)["recipe"]["lowercase_share"], config(tmp_path)["training"]["steps"]) == (0.9, 2)


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGINT])
def test_a_signal_loses_no_step(train, tmp_path, number):
    flags = [*train, "--dropout", "true"]
    with start(*flags, "--max-steps", 100_000, "--out", tmp_path / "stopped") as process:
        next(line for line in process.stderr if line.startswith("step 5: validation"))
        process.send_signal(number)
        assert "Traceback" not in process.stderr.read()
    assert process.returncode != 0
    assert not (tmp_path / "stopped/config.json").exists()
    reached = int(load_file(tmp_path / "stopped/training-state.safetensors")["adam.step/projection.0.bias"])
    run(*flags, "--max-steps", reached + 3, "--out", tmp_path / "stopped", "--resume")
    run(*flags, "--max-steps", reached + 3, "--out", tmp_path / "through")
    assert weights(tmp_path / "stopped") == weights(tmp_path / "through")


def test_a_time_limit_ends_the_run_with_a_checkpoint(train, tmp_path):
    run(*train, "--max-minutes", 0, "--out", tmp_path)
    assert config(tmp_path)["training"]["steps"] == 0


def test_an_earlier_run_is_replaced_only_when_told(train, checkpoint, tmp_path):
    out = shutil.copytree(checkpoint, tmp_path / "out")
    other = write_jsonl(tmp_path / "other.jsonl", labelled(20))
    assert "holds an earlier run" in run(*train, "--out", out, ok=False).stderr
    assert "began with --seed 0" in run(*train, "--out", out, "--resume", "--seed", 1, ok=False).stderr
    assert "other --source data" in run(*train, "--out", out, "--resume", "--source", other, ok=False).stderr
    (out / "training-state.safetensors").write_bytes(b"half")
    assert "is damaged" in run(*train, "--out", out, "--resume", ok=False).stderr
    (out / "training-state.safetensors").unlink()
    assert "holds a checkpoint" in run(*train, "--out", out, "--resume", ok=False).stderr
    assert weights(out) == weights(checkpoint)
    run(*train, "--out", out, "--overwrite", "--max-steps", 1)
    assert config(out)["training"]["steps"] == 1


def test_a_loss_that_is_not_a_number_keeps_the_last_good_state(train, checkpoint, tmp_path, monkeypatch):
    objective, factors = trainer.objective, iter([1, 1, torch.nan])
    with monkeypatch.context() as patch:
        patch.setattr(trainer, "objective", lambda *given: {"loss": objective(*given)["loss"] * next(factors)})
        assert "not a number at step 3" in run(*train, "--max-steps", 20, "--out", tmp_path, ok=False).stderr
    assert "Resuming after step 2" in run(*train, "--max-steps", 20, "--out", tmp_path, "--resume").stderr
    assert weights(tmp_path) == weights(checkpoint)


def test_without_wordnet_it_says_how_to_install_it(train, tmp_path):
    assert "wordnet-base" in run(*train, "--out", tmp_path, env={"WNSEARCHDIR": str(tmp_path)}, ok=False).stderr


def test_one_class_is_an_error_that_names_the_other(train, tmp_path):
    source = write_jsonl(tmp_path / "humans.jsonl", labelled(5)[::2])
    assert "has no machine text" in run(*train, "--source", source, "--out", tmp_path, ok=False).stderr


def test_a_window_longer_than_the_encoder_reads_is_refused(train, tmp_path):
    assert "at most 512 tokens" in run(*train, "--window-tokens", 513, "--out", tmp_path, ok=False).stderr


@pytest.mark.parametrize("architecture", ["bert", "xlm-roberta", "modernbert"])
def test_other_architectures_train_and_score(train, tmp_path, architecture):
    encoder = make_encoder(tmp_path / "encoder", architecture)
    run(*train, "--encoder", encoder, "--layers", 1, "--max-steps", 3, "--out", tmp_path / "out")
    assert Detector.load(tmp_path / "out").compare(make_text(True, -1), make_text(False, -1)).verdict == "text2"


def test_the_papers_recipe_trains_every_weight_and_ties_literally(data, encoder, tmp_path):
    quick = ["--encoder", encoder, "--validation-pairs", 8, "--max-steps", 2]
    run("train", *data, "--recipe", "paper", *quick, "--out", tmp_path)
    assert "encoder.embeddings.word_embeddings.weight" in load_file(tmp_path / "weights.safetensors")
    assert Detector.load(tmp_path).tie_rule == "paper"


def test_from_starts_at_the_parent_and_keeps_its_calibration_on_few_texts(data, checkpoint, tmp_path):
    parent = shutil.copytree(checkpoint, tmp_path / "parent")
    shutil.copytree(checkpoint, parent / "other-languages")
    flags = ["train", *data, "--source", write_jsonl(tmp_path / "few.jsonl", labelled(8)), "--from", parent]
    result = run(*flags, "--max-steps", 0, "--out", tmp_path / "out")
    assert "parent checkpoint's calibration is kept" in result.stderr
    assert weights(tmp_path / "out") == weights(tmp_path / "out/other-languages") == weights(parent)
    assert config(tmp_path / "out")["calibration"]["scale"] == config(parent)["calibration"]["scale"]
    assert "--lora-rank 4" in run(*flags, "--lora-rank", 8, "--out", tmp_path / "other", ok=False).stderr
    assert "starts from" in run(*flags, "--out", parent, "--overwrite", ok=False).stderr


def test_the_finished_weights_can_keep_a_share_of_the_parents(data, checkpoint, tmp_path):
    flags = ["train", *data, "--from", checkpoint, "--max-steps", 5, "--resume", "--out", tmp_path]
    run(*flags)
    parent, own = (load(weights(folder)) for folder in (checkpoint, tmp_path))
    assert weights(tmp_path) != weights(checkpoint)
    run(*flags, "--parent-share", 0.25)
    torch.testing.assert_close(load(weights(tmp_path)), {name: 0.25 * parent[name] + 0.75 * own[name] for name in own})


# Rounding in bfloat16 depends on the batch's shape.
ROUNDING = 0.05 if training_precision(torch.device("cpu")) == torch.bfloat16 else 1e-3


@pytest.mark.parametrize(
    "launcher",
    [
        "torch.distributed.run --nproc-per-node 2 --master-addr 127.0.0.1",
        "accelerate.commands.launch --multi_gpu --num_processes 2 --main_process_ip 127.0.0.1",
    ],
)
def test_two_processes_give_the_gradient_of_one_on_the_joined_batch(train, tmp_path, launcher):
    flags = [*map(str, train), "--max-steps", "1", "--clip-norm", "0", "--probe-pairs", "0", "--out"]
    run(*flags, tmp_path / "one")
    command = [sys.executable, "-m", *launcher.split(), "-m", "detector", *flags, tmp_path / "two"]
    result = subprocess.run(command, capture_output=True, text=True)
    assert result.returncode == 0, result.stderr
    assert result.stderr.count("in 2 processes") == 1
    assert relative_gap(tmp_path / "one", tmp_path / "two") < ROUNDING


def test_gradient_checkpointing_changes_no_gradient(train, tmp_path):
    for setting in ("true", "false"):
        run(*train, "--max-steps", 1, "--gradient-checkpointing", setting, "--out", tmp_path / setting)
    assert relative_gap(tmp_path / "true", tmp_path / "false") < ROUNDING


def test_encoding_a_batch_in_parts_changes_no_gradient(train, tmp_path, monkeypatch):
    for tokens in (1, 100_000):
        monkeypatch.setattr(trainer, "CPU_PART_TOKENS", tokens)
        run(*train, "--max-steps", 1, "--out", tmp_path / str(tokens))
    assert relative_gap(tmp_path / "1", tmp_path / "100000") < ROUNDING
