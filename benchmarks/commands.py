"""Each command and interface on a small and a large input, as whole processes."""

import sys
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

import click
from tabulate import tabulate

from benchmarks.timing import DETECTOR, WARM_UP, long_text, machine, model_flags, timed, write_rows
from detector.cli.common import Command, model_option
from detector.pan.cases import check_dataset
from detector.training.formats import examples_in

EXISTING = click.Path(exists=True, path_type=Path)
SMALL_SOURCE = 200
ONE_CALL_EACH = """
import json, sys
from detector import Detector
detector = Detector.load(sys.argv[2] or None)
for line in open(sys.argv[1]):
    detector.score(json.loads(line)["text"])
"""

Job = tuple[str, str, Sequence[object]]  # the use, its input, the command


@click.command(cls=Command)
@click.argument("cases", type=EXISTING)
@click.argument("corpus", type=EXISTING)
@click.option("--image", help="Also score in this container image.")
@click.option("--steps", default=10, show_default=True, help="Steps of each training run.")
@click.option("--large", default=100, show_default=True, help="Texts, and thousands of characters or answers.")
@model_option
def main(cases: Path, corpus: Path, image: str | None, steps: int, large: int, model: Path | None) -> None:
    """Time scoring on the texts in CASES, and preparing and training on the labelled CORPUS."""
    texts = [text for case in check_dataset(cases).cases() for text in case]
    Random(0).shuffle(texts)
    with TemporaryDirectory() as name:
        folder = Path(name)
        warm_up = write_rows(folder / "warm-up.jsonl", ({"text": text} for text in WARM_UP))
        timed(*DETECTOR, "predict", warm_up, folder / "out", *model_flags(model))
        jobs = [
            *_scoring(folder, texts, (1, large), model, image),
            *_explaining(folder, texts, (1000, 1000 * large), model_flags(model)),
            *_evaluating(folder, (100, 1000 * large)),
            *_training(folder, corpus, steps, model),
        ]
        runs = [(use, size, timed(*command)) for use, size, command in sorted(jobs, key=lambda job: job[0])]
    # The engine's client says nothing of the container's memory.
    rows = [[use, size, run.seconds, None if use == "container" else run.megabytes] for use, size, run in runs]
    click.echo(machine() + "\n")
    click.echo(tabulate(rows, ["use", "input", "s", "MB"], "pipe", floatfmt=("", "", ".1f", ".0f")))


def _scoring(
    folder: Path, texts: Sequence[str], counts: Sequence[int], model: Path | None, image: str | None
) -> Iterator[Job]:
    for count in counts:
        cases = write_rows(folder / f"texts-{count}.jsonl", ({"text": text} for text in texts[:count]))
        size = f"{min(count, len(texts)):,} text{'s' * (count > 1)}"
        yield "predict", size, [*DETECTOR, "predict", cases, folder / "out", *model_flags(model)]
        yield "Python, one call each", size, [sys.executable, "-c", ONE_CALL_EACH, cases, model or ""]
        if image:
            mounts = ["-v", f"{cases}:/input/dataset.jsonl:ro", "-v", f"{folder / 'out'}:/output"]
            yield "container", size, ["docker", "run", "--rm", "--network", "none", *mounts, image]


def _explaining(folder: Path, texts: Sequence[str], sizes: Sequence[int], flags: Sequence[object]) -> Iterator[Job]:
    for size in sizes:
        path = folder / f"text-{size}.txt"
        path.write_text(long_text(texts, size))
        yield "explain --html", f"{size:,} characters", [*DETECTOR, "explain", path, "--html", f"{path}.html", *flags]


def _evaluating(folder: Path, counts: Sequence[int]) -> Iterator[Job]:
    rng = Random(0)
    for count in counts:
        truth = ({"label": i % 2, "source": f"source-{i // 2 % 10}"} for i in range(count))
        answers = ({"label": rng.random()} for _ in range(count))
        paths = write_rows(folder / f"answers-{count}", answers), write_rows(folder / f"truth-{count}", truth)
        yield "evaluate", f"{count:,} answers", [*DETECTOR, "evaluate", *paths]


def _training(folder: Path, corpus: Path, steps: int, model: Path | None) -> Iterator[Job]:
    total = sum(1 for _ in examples_in(corpus))
    sample = islice(examples_in(corpus), 0, None, max(total // SMALL_SOURCE, 1))
    rows = [{"text": example.text, "label": int(example.is_machine)} for example in islice(sample, SMALL_SOURCE)]
    small = write_rows(folder / "small.jsonl", rows)
    for number, (source, count) in enumerate([(small, len(rows)), (corpus, total)]):
        yield "prepare", f"{count:,} texts", [*DETECTOR, "prepare", source, folder / f"prepared-{number}"]
        flags = ["--source", source, "--target", small, "--max-steps", steps, "--out", folder / f"run-{number}"]
        yield f"train, {steps} steps", f"{count:,} texts", [*DETECTOR, "train", "--from", model or "bundled", *flags]


if __name__ == "__main__":
    main()
