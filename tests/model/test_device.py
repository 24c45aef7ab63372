import pytest
import torch

from detector import Detector, DetectorError
from detector.model import device
from detector.model.network import Network
from support import make_text, pairs, run, write_jsonl

has_gpu = torch.cuda.is_available()


@pytest.mark.skipif(has_gpu, reason="needs a machine whose GPU cannot run")
def test_a_gpu_that_is_visible_but_cannot_run_gives_a_warning_and_the_cpu(checkpoint, tmp_path, monkeypatch):
    monkeypatch.setattr("detector.engines.loading.DRIVER_DEVICE", tmp_path)
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(torch.cuda, "is_current_stream_capturing", lambda: False)
    command = ["predict", write_jsonl(tmp_path / "in.jsonl", pairs(2)), tmp_path / "out", "--model", checkpoint]
    result = run(*command)
    assert "Warning: the GPU cannot run the model" in result.stderr
    assert "on cpu" in result.stdout
    assert "cannot run on cuda" in run(*command, "--device", "cuda", ok=False).stderr


@pytest.mark.parametrize(
    ("capability", "scoring", "training"),
    [
        ((6, 1), torch.float32, torch.float32),
        ((7, 5), torch.float16, torch.float32),
        ((8, 0), torch.float16, torch.bfloat16),
    ],
)
def test_precision_suits_the_card(monkeypatch, capability, scoring, training):
    monkeypatch.setattr(torch.cuda, "get_device_capability", lambda _: capability)
    card = torch.device("cuda")
    assert (device.scoring_precision(card), device.training_precision(card)) == (scoring, training)


def test_running_out_of_memory_shrinks_the_batch(checkpoint, tiny, monkeypatch):
    text, forward = make_text(True, words=600), Network.forward
    expected = tiny.score(text).probability

    def within_memory(self, ids, mask):
        if len(ids) > 3:
            raise torch.OutOfMemoryError
        return forward(self, ids, mask)

    monkeypatch.setattr(Network, "forward", within_memory)
    assert Detector.load(checkpoint, device="cpu").score(text).probability == pytest.approx(expected, abs=0.001)


def test_an_unknown_device_is_refused(checkpoint):
    with pytest.raises(DetectorError, match="cannot run on abacus"):
        Detector.load(checkpoint, device="abacus")


@pytest.mark.skipif(not has_gpu, reason="needs a GPU")
def test_a_gpu_gives_the_cpus_answers_whatever_else_is_in_the_batch():
    cases = [(case["text1"], case["text2"]) for words in (10, 40, 300) for case in pairs(4, words)]
    together = [a.probability for a in Detector.load(device="cuda", tie_rule="off").compare_many(cases)]
    alone = Detector.load(device="cuda", tie_rule="off")
    assert together == pytest.approx([alone.compare(*case).probability for case in cases], abs=0.001)
    cpu = Detector.load(device="cpu", tie_rule="off")
    assert together == pytest.approx([a.probability for a in cpu.compare_many(cases)], abs=0.01)


@pytest.mark.skipif(not has_gpu, reason="needs a GPU")
def test_a_checkpoint_trained_on_a_gpu_scores_on_the_cpu(train, tmp_path):
    run(*train, "--device", "cuda", "--max-steps", 10, "--out", tmp_path)
    assert Detector.load(tmp_path, device="cpu").compare(make_text(True, -1), make_text(False, -1)).verdict == "text2"
