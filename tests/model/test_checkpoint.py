import json
import os
import shutil
import subprocess

import pytest

from detector import Detector, DetectorError
from support import COMMAND, pairs, write_jsonl


@pytest.fixture
def copy(checkpoint, tmp_path):
    return shutil.copytree(checkpoint, tmp_path / "copy")


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"format_version": 99}, "format 99.*upgrade detector"),
        ({"calibration": {"scale": "wide"}}, "is damaged: calibration.scale"),
        ({"weights_sha256": "0"}, "damaged or a Git LFS pointer"),
    ],
)
def test_a_config_that_cannot_be_used_says_why(copy, change, message):
    path = copy / "config.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | change))
    with pytest.raises(DetectorError, match=message):
        Detector.load(copy)


@pytest.mark.parametrize("name", ["config.json", "weights.safetensors"])
def test_a_cut_or_missing_file_is_named(copy, name):
    (copy / name).write_bytes((copy / name).read_bytes()[:100])
    with pytest.raises(DetectorError, match=name):
        Detector.load(copy)
    (copy / name).unlink()
    with pytest.raises(DetectorError, match=name):
        Detector.load(copy)


def test_an_encoders_folder_is_not_taken_for_a_checkpoint(encoder):
    with pytest.raises(DetectorError, match="not a checkpoint"):
        Detector.load(encoder)


def test_with_no_network_and_no_cache_the_message_says_what_to_do(tmp_path):
    offline = os.environ | {"HF_HUB_OFFLINE": "1", "HF_HUB_CACHE": str(tmp_path / "cache")}
    command = [*COMMAND, "predict", write_jsonl(tmp_path / "in.jsonl", pairs(1)), tmp_path / "out"]
    result = subprocess.run(command, env=offline, capture_output=True, text=True)
    assert result.returncode == 1
    assert "hf download FacebookAI/roberta-base" in result.stderr
    assert "Traceback" not in result.stderr
