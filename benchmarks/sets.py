"""A PAN-format set in memory, and the options that choose a sample of it."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from random import Random

import click
import numpy as np

from detector.cli.common import Command, model_option
from detector.errors import DetectorError
from detector.pan.cases import check_dataset
from detector.pan.truth import Truth, read_truth

EXISTING = click.Path(exists=True, path_type=Path)


@dataclass(frozen=True)
class Labelled:
    cases: list[list[str]]  # in the truth's order
    truth: Truth

    def first_of_each_source(self, most: int | None) -> list[int]:
        return sorted(i for places in (self.truth.sources.values() or [range(len(self.cases))]) for i in places[:most])

    def only(self, places: list[int]) -> "Labelled":
        new = {old: i for i, old in enumerate(places)}
        sources = {name: [new[i] for i in own if i in new] for name, own in self.truth.sources.items()}
        ids = [self.truth.ids[i] for i in places]
        truth = Truth(self.truth.format, ids, self.truth.positive[places], {"source": sources})
        return Labelled([self.cases[i] for i in places], truth)

    def sample(self, sources: str, most: int) -> tuple[list[list[str]], np.ndarray]:
        """Some cases and their truth, from the sources whose names start with `sources`."""
        named = [i for name, places in self.truth.sources.items() if name.startswith(sources) for i in places]
        pool = named if sources else range(len(self.cases))
        if not pool:
            raise DetectorError(f"no source starts with {sources!r}")
        places = Random(0).sample(pool, min(most, len(pool)))
        return [self.cases[i] for i in places], self.truth.positive[places]


def sampling_command(most: int) -> Callable[[Callable[..., None]], click.Command]:
    """Makes a command that measures a checkpoint on a sample of pairs."""

    def command(main: Callable[..., None]) -> click.Command:
        for decorate in (
            model_option,
            click.option("--sample", default=most, show_default=True, help="Most pairs to use."),
            click.option("--sources", default="", help="Use only the sources whose names start with this."),
            click.argument("truth", type=EXISTING),
            click.argument("pairs", type=EXISTING),
        ):
            main = decorate(main)
        return click.command(cls=Command)(main)

    return command


def read_set(cases_path: Path, truth_path: Path) -> Labelled:
    dataset, truth = check_dataset(cases_path), read_truth(truth_path)
    if set(dataset.ids) != set(truth.ids) or dataset.format != truth.format:
        raise DetectorError(f"{cases_path} and {truth_path} do not hold the same cases")
    by_id = dict(zip(dataset.ids, dataset.cases(), strict=True))
    return Labelled([by_id[id_] for id_ in truth.ids], truth)
