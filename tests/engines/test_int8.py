"""The CPU's default engine, its cache, and its ways of giving up."""

import json
import os
import shutil
import subprocess
import sys

import onnx
import pytest

from detector import Detector, DetectorError
from detector.engines.cache import exported
from detector.engines.int8_engine import Int8Engine
from detector.engines.torch_engine import load_on_cpu
from detector.model.checkpoint import Checkpoint
from support import make_encoder, make_text, pairs, read_jsonl, run, start, write_jsonl

pytestmark = pytest.mark.usefixtures("int8")
TEXTS = [make_text(i % 2 == 1, i, 1 + 17 * i) for i in range(12)]


@pytest.fixture
def predict(checkpoint, tmp_path):
    return ["predict", write_jsonl(tmp_path / "in.jsonl", pairs(2)), tmp_path / "out", "--model", checkpoint]


@pytest.fixture
def export(checkpoint, tmp_path, monkeypatch):
    """A copy of the checkpoint's export, in a cache of its own."""
    original = exported(Checkpoint.open(checkpoint))
    monkeypatch.setenv("DETECTOR_CACHE", str(tmp_path))
    return tmp_path / shutil.copy(original, tmp_path)


def assert_near_float32(folder):
    checkpoint = Checkpoint.open(folder)
    texts = [checkpoint.windower.split(ids) for ids in checkpoint.windower.tokens(TEXTS)]
    exact = load_on_cpu(checkpoint).machine_logits(texts)
    assert Int8Engine(checkpoint).machine_logits(texts) == pytest.approx(exact, abs=0.03 * (max(exact) - min(exact)))


def test_it_gives_nearly_torchs_logits(checkpoint):
    assert_near_float32(checkpoint)


@pytest.mark.parametrize(
    ("architecture", "flags"),
    [
        ("modernbert", []),
        ("bert", ["--lora-rank", 0, "--pooling", "cls", "--head", "mlp", "--probe-pairs", 0]),
    ],
)
def test_other_networks_convert(train, tmp_path, architecture, flags):
    encoder = make_encoder(tmp_path / "encoder", architecture)
    run(*train, "--encoder", encoder, *flags, "--max-steps", 30, "--out", tmp_path / "out")
    assert_near_float32(tmp_path / "out")


def test_other_cases_never_move_an_answer(checkpoint):
    alone = Detector.load(checkpoint, device="cpu")
    assert list(Detector.load(checkpoint, device="cpu").score_many(TEXTS)) == [alone.score(text) for text in TEXTS]


def test_two_processes_that_start_together_convert_once(predict, checkpoint, tmp_path, monkeypatch):
    monkeypatch.setenv("DETECTOR_CACHE", str(tmp_path / "cache"))
    with start(*predict) as first, start(*predict[:2], tmp_path / "second", *predict[3:]) as second:
        messages = first.stderr.read() + second.stderr.read()
    assert (messages.count("Converting"), messages.count("Warning")) == (1, 0)
    assert read_jsonl(tmp_path / "out/predictions.jsonl") == read_jsonl(tmp_path / "second/predictions.jsonl")
    assert sorted(path.suffix for path in (tmp_path / "cache").iterdir() if path.suffix != ".lock") == [".onnx"]


def test_the_cache_follows_the_content_and_is_searched_in_order(export, checkpoint, train, tmp_path, monkeypatch):
    monkeypatch.setenv("DETECTOR_CACHE", os.pathsep.join([str(tmp_path / "first"), str(export.parent)]))
    monkeypatch.setattr("detector.engines.cache._convert", lambda _, path: path.touch())
    moved = shutil.copytree(checkpoint, tmp_path / "moved")
    assert exported(Checkpoint.open(moved)) == export
    run(*train, "--max-steps", 1, "--overwrite", "--out", moved)
    assert exported(Checkpoint.open(moved)).parent == tmp_path / "first"


def test_once_converted_it_imports_no_torch_and_leaves_nothing_at_home(export, checkpoint, tmp_path):
    script = (
        f"import detector, os, sys; detector.Detector.load({str(checkpoint)!r}, device='cpu').score('A house.'); "
        "print('torch' in sys.modules, os.environ['ORT_DISABLE_TELEMETRY'])"
    )
    (home := tmp_path / "home").mkdir()
    environment = os.environ | {"HOME": str(home), "ORT_DISABLE_TELEMETRY": "0"}
    assert subprocess.check_output([sys.executable, "-c", script], env=environment, text=True) == "False 1\n"
    assert not list(home.iterdir())


def assert_falls_back(predict, cause):
    result = run(*predict)
    assert cause in result.stderr
    assert "Scoring with torch" in result.stderr
    answers = read_jsonl(predict[2] / "predictions.jsonl")
    run(*predict, env={"DETECTOR_ENGINE": "torch"})
    assert answers == read_jsonl(predict[2] / "predictions.jsonl")


def test_a_failed_self_check_gives_torch(export, predict):
    model = onnx.load(export)
    notes = json.loads(model.doc_string)
    model.doc_string = json.dumps(notes | {"logits": [-logit for logit in notes["logits"]]})
    onnx.save(model, export)
    assert_falls_back(predict, "failed its self-check")


def test_a_damaged_export_gives_torch(export, predict):
    export.write_bytes(export.read_bytes()[:1000])
    assert_falls_back(predict, f"cannot run {export}")


def test_a_cache_that_cannot_be_written_gives_torch(predict, monkeypatch):
    monkeypatch.setenv("DETECTOR_CACHE", str(predict[1] / "cache"))
    assert_falls_back(predict, "cannot write to the directory")


def test_a_failed_conversion_gives_torch_and_leaves_no_export(predict, tmp_path, monkeypatch):
    monkeypatch.setenv("DETECTOR_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr(sys, "executable", shutil.which("false"))
    assert_falls_back(predict, "could not be converted to int8 (exit status 1)")
    assert {path.suffix for path in (tmp_path / "cache").iterdir()} <= {".lock"}


def test_an_unknown_engine_is_refused(checkpoint, monkeypatch):
    monkeypatch.setenv("DETECTOR_ENGINE", "steam")
    with pytest.raises(DetectorError, match="int8 or torch, not 'steam'"):
        Detector.load(checkpoint)
