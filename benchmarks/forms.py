"""What each change of form costs, made to one text of a pair alone."""

from pathlib import Path
from random import Random

import click
from tabulate import tabulate

from benchmarks.disguises import DISGUISES
from benchmarks.sets import read_set, sampling_command
from detector import Detector
from detector.pan.measures import mean_measure


@sampling_command(most=300)
def main(pairs: Path, truth: Path, sources: str, sample: int, model: Path | None) -> None:
    """Print the change in the five measures' mean, with the human's text disguised and with the machine's."""
    cases, text2_is_human = read_set(pairs, truth).sample(sources, sample)
    detector = Detector.load(model)

    def mean(cases: list[list[str]]) -> float:
        return mean_measure(text2_is_human, [answer.probability for answer in detector.compare_many(cases)])

    def disguised(name: str, of_human: bool) -> list[list[str]]:
        rng = Random(0)
        return [
            [DISGUISES[name](text, rng) if (side == human_side) == of_human else text for side, text in enumerate(case)]
            for case, human_side in zip(cases, text2_is_human, strict=True)
        ]

    clean = mean(cases)
    rows = [[name, *(mean(disguised(name, of_human)) - clean for of_human in (True, False))] for name in DISGUISES]
    click.echo(f"{len(cases)} pairs, mean {clean:.3f} as they are\n")
    click.echo(tabulate(rows, ["change", "to the human's text", "to the machine's"], "pipe", floatfmt="+.3f"))


if __name__ == "__main__":
    main()
