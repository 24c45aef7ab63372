"""A submission without a server: build the image, run it as TIRA does, and check what it wrote."""

import json
import logging
import shutil
import subprocess
import tempfile
from pathlib import Path

from detector.errors import DetectorError
from detector.pan.cases import INPUT_FILE, PAIRS, TEXTS, Dataset, check_dataset, is_number, rows_by_id
from detector.pan.submission import Task

IMAGE = "detector-submission"
# Model-written, and only there to be answered. The German ones reach the second encoder.
SAMPLES = [
    "The ferry left late again, so we ate our sandwiches on the pier and watched the gulls fight over a chip.",
    "Regular ferry services play a vital role in connecting coastal communities and fostering economic growth.",
    "Die Fähre kam wieder zu spät, also haben wir unsere Brote am Steg gegessen und den Möwen zugeschaut.",
    "Regelmäßige Fährverbindungen spielen eine entscheidende Rolle für die Entwicklung der Küstenregionen.",
]

log = logging.getLogger(__name__)


def rehearse(root: Path, task: Task) -> None:
    engine = shutil.which("docker") or shutil.which("podman")
    if not engine:
        raise DetectorError("neither docker nor podman is installed")
    log.info("Building the image %s.", IMAGE)
    if subprocess.run(
        [engine, "build", "--platform", "linux/amd64", "-t", IMAGE, *task.build_flags(), root]
    ).returncode:
        raise DetectorError("the image did not build; the engine's output is above")

    with tempfile.TemporaryDirectory() as scratch:
        inputs, outputs = Path(scratch, "input"), Path(scratch, "output")
        dataset = _write_samples(inputs, task)
        outputs.mkdir()
        log.info("Running, with no network: %s", task.command)
        # TIRA ignores the exit status and evaluates whatever is there, so only the output is judged.
        subprocess.run(
            [
                *(engine, "run", "--rm", "--network", "none", "--entrypoint", "sh"),
                *("-v", f"{inputs}:/tira-data/input:ro", "-e", "inputDataset=/tira-data/input"),
                *("-v", f"{outputs}:/tira-data/output", "-e", "outputDir=/tira-data/output"),
                *(IMAGE, "-c", task.command),
            ]
        )
        check_output(outputs, dataset)
    log.info("The output passes TIRA's format check.")


def check_output(folder: Path, dataset: Dataset) -> None:
    from tira.check_format import _fmt, check_format

    key = dataset.format.answer_key
    level, message = check_format(folder, "*.jsonl", {"required_fields": ["id", key], "minimum_lines": 3})
    if level != _fmt.OK:
        raise DetectorError(f"the output fails TIRA's format check: {message}")
    # The client's check lets all of these through.
    answers = {id_: row.fields[key] for id_, row in rows_by_id(next(folder.glob("*.jsonl")))}
    if answers.keys() != set(dataset.ids):
        raise DetectorError("the output's ids are not the input's")
    if not all(is_number(value) and 0 <= value <= 1 for value in answers.values()):
        raise DetectorError("the output holds an answer that is not a number from 0 to 1")
    if set(answers.values()) == {0.5}:
        raise DetectorError("every answer in the output is 0.5")


def _write_samples(folder: Path, task: Task) -> Dataset:
    keys = (PAIRS if task.cases == "pairs" else TEXTS).text_keys
    cases = [{"id": f"sample-{i}"} | {key: SAMPLES[i ^ j] for j, key in enumerate(keys)} for i in range(len(SAMPLES))]
    folder.mkdir()
    (folder / INPUT_FILE).write_text("".join(json.dumps(case) + "\n" for case in cases))
    return check_dataset(folder)
