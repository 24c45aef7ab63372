"""`detector predict` beside the transformers pipeline, as whole processes."""

import sys
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import cycle, islice
from pathlib import Path
from tempfile import TemporaryDirectory

import click
from tabulate import tabulate

from benchmarks.timing import DETECTOR, WARM_UP, Run, long_text, machine, model_flags, timed, write_rows
from detector.cli.common import Command, model_option
from detector.pan.cases import check_dataset

SMALL_REPEATS = 5
# The batch sizes that the pipeline may choose from, and the number of texts that it tries them on.
CPU_TRIAL, GPU_TRIAL = ((1, 4, 16), 32), ((16, 64, 256), 4000)
COLUMNS = ["input", "detector, s", "pipeline, s", "times faster", "detector, MB", "pipeline, MB", "share of memory"]


@click.command(cls=Command)
@click.argument("cases", type=click.Path(exists=True, path_type=Path))
@click.option("--device", default="cpu", show_default=True, help="cpu, cuda or cuda:N")
@click.option("--texts", "count", type=click.IntRange(6), help="Score this many, as numbered copies.  [default: all]")
@click.option("--growth", is_flag=True, help="Time the product alone, on longer texts and more cases.")
@model_option
def main(cases: Path, device: str, count: int | None, growth: bool, model: Path | None) -> None:
    """Time `detector predict` and the pipeline on the texts in CASES, which should all differ."""
    texts = [text for case in check_dataset(cases).cases() for text in case]
    with TemporaryDirectory() as folder:
        race = Race(Path(folder), device, model)
        race.product(race.write(WARM_UP))
        rows = list(_growth(race, texts) if growth else _side_by_side(race, texts, count))
    click.echo(f"{machine()}, on {device}\n")
    click.echo(tabulate(rows, COLUMNS, "pipe", floatfmt=("", ".2f", ".2f", ".1f", ".0f", ".0f", ".2f")))


@dataclass(frozen=True)
class Race:
    folder: Path
    device: str
    model: Path | None

    def write(self, *columns: Iterable[str]) -> Path:
        """Single texts from one column, and pairs from two."""
        keys = ["text"] if len(columns) == 1 else ["text1", "text2"]
        rows = (dict(zip(keys, case, strict=True)) for case in zip(*columns, strict=True))
        return write_rows(self.folder / "dataset.jsonl", rows)

    def product(self, cases: Path) -> Run:
        flags = ["--device", self.device, *model_flags(self.model)]
        return timed(*DETECTOR, "predict", cases, self.folder / "out", *flags)

    def peer(self, cases: Path, batch_size: int) -> Run:
        return timed(sys.executable, "-m", "benchmarks.pipeline", cases, self.device, batch_size)

    def row(self, name: str, cases: Path, batch_size: int, repeats: int = 1) -> list[object]:
        """The two take turns, and each is given its median run."""
        turns = [(self.product(cases), self.peer(cases, batch_size)) for _ in range(repeats)]
        ours, peer = (sorted(runs)[repeats // 2] for runs in zip(*turns, strict=True))
        times = [ours.seconds, peer.seconds, peer.seconds / ours.seconds]
        return [name, *times, ours.megabytes, peer.megabytes, ours.megabytes / peer.megabytes]


def _side_by_side(race: Race, texts: Sequence[str], count: int | None) -> Iterator[list[object]]:
    sizes, tried = CPU_TRIAL if race.device == "cpu" else GPU_TRIAL
    # Neighbours in length, as they would be in the whole sorted input.
    sample = race.write(islice(cycle(sorted(texts, key=len)[len(texts) // 2 :][:32]), tried))
    best = min(sizes, key=lambda size: float(race.peer(sample, size).printed))
    yield _alone("--help", sorted(timed(*DETECTOR, "--help") for _ in range(SMALL_REPEATS))[SMALL_REPEATS // 2])
    yield race.row("3 pairs", race.write(texts[0:6:2], texts[1:6:2]), best, SMALL_REPEATS)
    whole = race.write(_numbered(texts, count) if count else texts)
    yield race.row(f"{count or len(texts):,} texts (pipeline's batch: {best})", whole, best)


def _growth(race: Race, texts: Sequence[str]) -> Iterator[list[object]]:
    for size in 100_000, 1_000_000:
        yield _alone(f"one text of {size:,} characters", race.product(race.write([long_text(texts, size)])))
    for size in 10_000, 100_000:
        # Few of them differ, which keeps the run short. What grows with the cases is their ids.
        cases = race.write(islice(cycle(text[:200] for text in texts[:200]), size))
        yield _alone(f"{size:,} short cases, 200 distinct", race.product(cases))


def _numbered(texts: Sequence[str], count: int) -> Iterator[str]:
    """The product scores a repeated text once, so each copy gets a number."""
    return (f"{text} {i}" for i, text in enumerate(islice(cycle(texts), count)))


def _alone(name: str, run: Run) -> list[object]:
    return [name, run.seconds, None, None, run.megabytes, None, None]


if __name__ == "__main__":
    main()
