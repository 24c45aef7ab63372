"""What a release saved opens in every later one. Nothing under saved/ is ever rewritten."""

import json
import shutil

import pytest
from safetensors.torch import load_file

from detector import Detector
from support import ROOT, run


@pytest.fixture(params=sorted(ROOT.glob("tests/saved/format-*")), ids=lambda path: path.name)
def saved(request, tmp_path, monkeypatch):
    """A copy to work in. Its tiny encoder lies in a Hugging Face cache of its own."""
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(request.param / "hub"))
    monkeypatch.chdir(shutil.copytree(request.param, tmp_path / "saved"))
    return json.loads((request.param / "expected.json").read_text())


def test_a_saved_checkpoint_gives_the_answers_that_it_gave(saved):
    scores = Detector.load("run", device="cpu").score_many(saved["scores"])
    assert [score.probability for score in scores] == pytest.approx(list(saved["scores"].values()), abs=0.01)


def test_a_saved_state_resumes_whole(saved):
    before = {name: tensor.clone() for name, tensor in load_file("run/training-state.safetensors").items()}
    assert "Resuming after step 3" in run(*saved["command"], "--resume").stderr
    after = load_file("run/training-state.safetensors")
    assert all(after[name].equal(tensor) for name, tensor in before.items())
