"""The image, built and run for real. Every run has no network."""

import json
import shutil
import subprocess
import uuid

import pytest

from detector.pan.rehearsal import IMAGE
from detector.pan.submission import read_task
from support import GERMAN, ROOT, labelled, pairs, read_jsonl, run, wait_for, write_jsonl

QUICK = ["--max-steps", 1, "--batch-size", 4, "--target-batch-size", 2, "--validation-pairs", 8]
STRICT = ["--user", "4321:4321", "--read-only", "--tmpfs", "/tmp", "--cpus", "1", "--memory", "4g"]

pytestmark = pytest.mark.container


def docker(*words, ok=True):
    result = subprocess.run(["docker", *map(str, words)], capture_output=True, text=True)
    assert ok is None or (result.returncode == 0) == ok, result.stdout + result.stderr
    return result


def run_image(*flags, command=(), ok=True):
    return docker("run", "--rm", "--network", "none", *flags, IMAGE, *command, ok=ok)


@pytest.fixture(scope="module", autouse=True)
def dry_run():
    """The image comes from `detector submit --dry-run`, which builds it and runs the registered command."""
    if not shutil.which("docker") or docker("info", ok=None).returncode:
        pytest.skip("needs a container engine behind the docker command")
    return run("submit", "--dry-run", "--path", ROOT, "--build-arg", "TORCH=cpu")


@pytest.fixture
def out(tmp_path):
    (tmp_path / "out").mkdir()
    (tmp_path / "out").chmod(0o777)
    return tmp_path / "out"


@pytest.fixture
def cases(demo):
    return [
        *read_jsonl(demo / "dataset.jsonl")[:2],
        {"id": "de", "text1": GERMAN, "text2": GERMAN.replace("Brote", "Äpfel")},
    ]


@pytest.fixture
def mounts(cases, out, tmp_path):
    write_jsonl(tmp_path / "in/dataset.jsonl", cases)
    write_jsonl(tmp_path / "in/labelled.jsonl", labelled(12))
    return ["-v", f"{tmp_path / 'in'}:/input:ro", "-v", f"{out}:/output"]


def test_the_dry_run_checks_the_output_and_prints_the_upload_command(dry_run):
    assert "passes TIRA's format check" in dry_run.stderr
    assert dry_run.stdout.startswith("tira-cli code-submission ")


def test_with_no_command_it_scores_as_the_package_does_under_strict_limits(mounts, cases, out, bundled):
    result = run_image(*STRICT, *mounts, command=["--tie-rule", "off"])
    assert result.stderr == "Scoring on cpu.\n"  # No conversion, and no fall back to torch.
    expected = [bundled.compare(case["text1"], case["text2"]).probability for case in cases]
    assert [row["is_human"] for row in read_jsonl(out / "predictions.jsonl")] == pytest.approx(expected, abs=0.01)


def test_thread_pools_follow_the_cpu_quota():
    script = (
        "import detector, threadpoolctl, torch; detector.Detector.load().score('One text.'); "
        "from detector.model.cores import usable_cores; "
        "pools = [pool['num_threads'] for pool in threadpoolctl.threadpool_info()]; "
        "print({usable_cores(), torch.get_num_threads(), *pools})"
    )
    flags = ["--cpus", "1", "-e", "DETECTOR_ENGINE=torch", "--entrypoint", "python"]
    assert run_image(*flags, command=["-c", script]).stdout == "{1}\n"


def test_with_no_arguments_it_follows_tiras_variables(demo, out):
    run_image("-v", f"{demo}:/in:ro", "-v", f"{out}:/out", "-e", "inputDataset=/in", "-e", "outputDir=/out")
    assert len(read_jsonl(out / "predictions.jsonl")) == 6


def test_predict_takes_its_flags(mounts, out):
    run_image(*mounts, command=["predict", "/input/dataset.jsonl", "/output", "--tie-rule", "paper"])
    assert read_jsonl(out / "predictions.jsonl")[-1] == {"id": "de", "is_human": 0.5}


def test_the_registered_command_scores_single_texts(out, tmp_path):
    source = write_jsonl(tmp_path / "in/dataset.jsonl", [{"id": "a", "text": "One short text."}])
    variables = ["-e", "inputDataset=/in", "-e", "outputDir=/out", "-v", f"{source.parent}:/in:ro", "-v", f"{out}:/out"]
    run_image("--entrypoint", "sh", *variables, command=["-c", read_task(ROOT, "pan25", {}).command])
    assert read_jsonl(out / "predictions.jsonl")[0].keys() == {"id", "label"}


@pytest.mark.parametrize(("kept", "forgotten"), [(slice(0, 2), "/output"), (slice(2, 4), "/input")])
def test_a_forgotten_mount_shows_the_right_command(mounts, kept, forgotten):
    error = run_image(*mounts[kept], ok=False).stderr
    assert f"{forgotten} is not mounted" in error
    assert "docker run" in error


def test_training_from_scratch_through_its_own_entrypoint(mounts, out):
    data = ["--source", "/input/labelled.jsonl", "--target", "/input/labelled.jsonl", "--out", "/output/model"]
    result = run_image(*STRICT, *mounts, "--entrypoint", "detector-train", command=[*data, *QUICK, "--probe-pairs", 4])
    assert "gradient checkpointing is on" in result.stderr
    assert json.loads((out / "model/config.json").read_text())["training"]["steps"] == 1


def test_prepare_train_from_bundled_predict_and_evaluate(mounts, out):
    run_image(*mounts, command=["prepare", "/input/labelled.jsonl", "/output/data"])
    data = ["--source", "/output/data", "--val", "/output/data", "--target", "/input/labelled.jsonl"]
    run_image(*mounts, command=["train", "--from", "bundled", *data, *QUICK, "--out", "/output/model"])
    model = ["-v", f"{out / 'model'}:/model:ro"]
    predict = ["predict", "/output/data/pairs", "/output/answers", "--model", "/model"]
    messages = run_image(*STRICT, *mounts, *model, command=predict).stderr
    assert "Converting /model" in messages
    assert "Warning" not in messages
    result = run_image(*mounts, command=["evaluate", "/output/answers", "/output/data/pairs-truth.jsonl"])
    assert result.stdout.splitlines()[-1].split()[:2] == ["rank", "2"]


def test_docker_stop_ends_a_run_and_leaves_nothing(mounts, out, tmp_path):
    write_jsonl(tmp_path / "in/dataset.jsonl", pairs(3000, words=300))
    name = f"detector-test-{uuid.uuid4().hex}"
    docker("run", "--detach", "--name", name, "--network", "none", *mounts, IMAGE)
    try:
        wait_for(lambda: list(out.iterdir()))
        docker("stop", name)
        # 137 would mean that it had to be killed.
        assert docker("inspect", "--format", "{{.State.ExitCode}}", name).stdout.strip() == "143"
    finally:
        docker("rm", "--force", name)
    assert not list(out.iterdir())


def test_nothing_from_the_build_is_left():
    script = (
        "command -v gcc cc git; find / -xdev -name .git -o -name conftest.py -path '*detector*' -o -path '*/.cache/pip'"
    )
    assert run_image("--entrypoint", "sh", command=["-c", script]).stdout == ""
