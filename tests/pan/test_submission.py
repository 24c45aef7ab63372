import json
import shutil
import subprocess
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from detector import DetectorError
from detector.pan.cases import check_dataset
from detector.pan.rehearsal import check_output
from detector.pan.submission import read_task, repository_problems
from support import ROOT, pairs, run, write_jsonl


def git(folder, *words):
    identity = ["-c", "user.name=test", "-c", "user.email=test@example.org", "-c", "commit.gpgsign=false"]
    subprocess.run(["git", *identity, "-C", folder, *words], check=True, capture_output=True)


@pytest.fixture
def clone(tmp_path):
    git(tmp_path, "init", "clone")
    shutil.copy(ROOT / "tira.yml", tmp_path / "clone")
    git(tmp_path / "clone", "add", ".")
    git(tmp_path / "clone", "commit", "-m", "Start")
    git(tmp_path / "clone", "remote", "add", "origin", str(tmp_path / "origin"))
    return tmp_path / "clone"


@pytest.mark.parametrize(("name", "year"), [(None, "2024"), ("pan25", "2025"), ("pan26", "2026")])
def test_the_real_client_parses_each_upload_command(name, year, monkeypatch):
    from tira.tira_cli import parse_args

    monkeypatch.setattr("sys.argv", read_task(ROOT, name, {"CHECKPOINT": "mine"}).upload_command(ROOT))
    parsed = parse_args()
    assert parsed.task == f"generative-ai-authorship-verification-panclef-{year}"
    assert parsed.dataset.startswith(f"pan{year[2:]}-")
    assert parsed.build_args.split() == ["--build-arg", "TORCH=cu126", "--build-arg", "CHECKPOINT=mine"]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("$outputDir", '"$outputDir"', "double quotes"),
        ("$outputDir", "/output", r"does not use \$outputDir"),
        ("TORCH: cu126", "TORCH: two words", "holds a space"),
        ("default: pan24", "default: pan99", "no task 'pan99'; it has pan24, pan25, pan26"),
        ("tasks:", "tasks: [", "not valid YAML"),
        ("cases: pairs", "", "pan24.cases"),
    ],
)
def test_a_manifest_that_would_fail_on_tira_is_refused(tmp_path, old, new, message):
    (tmp_path / "tira.yml").write_text((ROOT / "tira.yml").read_text().replace(old, new))
    with pytest.raises(DetectorError, match=message):
        read_task(tmp_path, None, {})


def test_a_repository_that_tira_would_refuse_is_named_first(clone):
    assert repository_problems(clone) == []
    git(clone, "remote", "remove", "origin")
    git(clone, "checkout", "--detach")
    (clone / "notes.txt").touch()
    error = run("submit", "--path", clone, ok=False).stderr
    assert all(cause in error for cause in ("no remote", "no branch", "commit or ignore notes.txt"))


def test_submit_hands_over_to_the_real_client(clone, tmp_path):
    asked = []

    class NotLoggedIn(BaseHTTPRequestHandler):
        def do_GET(self):
            asked.append(self.path)
            self.send_response(200)
            self.end_headers()
            self.wfile.write(b'{"status": 1}')

    with HTTPServer(("127.0.0.1", 0), NotLoggedIn) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        urls = dict.fromkeys(["base_url", "base_url_api", "archive_base_url"], f"http://127.0.0.1:{server.server_port}")
        (tmp_path / ".tira-settings.json").write_text(json.dumps(urls))
        result = run("submit", "--path", clone, "--task", "pan25", env={"TIRA_CACHE_DIR": str(tmp_path)}, ok=False)
        server.shutdown()
    assert asked == ["/api/task/generative-ai-authorship-verification-panclef-2025"]
    assert "tira-cli stopped with status 1" in result.stderr


@pytest.mark.parametrize(
    ("answers", "message"),
    [
        ([], "format check"),
        ([0.1, 0.2, 0.3], "ids"),
        ([0.1, 0.2, 0.3, float("nan")], "not a number"),
        ([0.5] * 4, "0.5"),
    ],
)
def test_the_dry_run_refuses_output_that_would_score_nothing(tmp_path, answers, message):
    dataset = check_dataset(write_jsonl(tmp_path / "dataset.jsonl", pairs(4)))
    write_jsonl(tmp_path / "out/predictions.jsonl", [{"id": f"p{i}", "is_human": p} for i, p in enumerate(answers)])
    with pytest.raises(DetectorError, match=message):
        check_output(tmp_path / "out", dataset)
