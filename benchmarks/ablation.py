"""The paper's Table 2 on any two labelled sets, and what each part of ConDA buys on the target."""

import subprocess
import sys
from collections.abc import Sequence
from itertools import permutations, product
from pathlib import Path

import click
import numpy as np
from tabulate import tabulate

from benchmarks.sets import EXISTING
from benchmarks.timing import DETECTOR
from detector.cli.common import Command
from detector.model.checkpoint import CONFIG_FILE
from detector.pan.cases import ANSWERS_FILE
from detector.pan.measures import MEASURES, measures
from detector.pan.truth import read_answers, read_truth
from detector.training.prepare import PAIRS_FILE, TRUTH_FILE

OBJECTIVES = {
    "ConDA": [],
    "without MMD": ["--mmd-weight", "0"],
    "without contrastive terms": ["--contrastive-weight", "0"],
    "cross-entropy alone": ["--mmd-weight", "0", "--contrastive-weight", "0"],
}
# The default recipe's additions would hide what equation 4 does.
EQUATION_4_ALONE = ["--pairwise-weight", "0", "--probe-pairs", "0", "--hold-out", "none"]


@click.command(cls=Command, context_settings={"ignore_unknown_options": True})
@click.argument("first", type=EXISTING)
@click.argument("second", type=EXISTING)
@click.argument("work", type=click.Path(path_type=Path))
@click.argument("train_flags", nargs=-1, type=click.UNPROCESSED)
@click.option("--seeds", default=3, show_default=True)
def main(first: Path, second: Path, work: Path, train_flags: Sequence[str], seeds: int) -> None:
    """Train FIRST to SECOND and back, and measure on the target's test pairs with no tie rule.

    Other flags go to `detector train`. Run it again with the same WORK folder and flags to go on.
    """
    names = {"a": first.name, "b": second.name}
    for side, data in (("a", first), ("b", second)):
        _detector("prepare", data, work / side, "--overwrite")
    rows = []
    for (source, target), (objective, flags) in product(permutations(names), OBJECTIVES.items()):
        truth, results = read_truth(work / target / TRUTH_FILE), []
        for seed in range(seeds):
            run = work / f"{source}-{target}" / objective.replace(" ", "-") / str(seed)
            if not (run / CONFIG_FILE).exists():
                data_flags = ["--source", work / source, "--val", work / source, "--target", work / target]
                settings = [*EQUATION_4_ALONE, *train_flags, *flags, "--seed", seed]
                _detector("train", *data_flags, *settings, "--resume", "--out", run)
            if not (run / ANSWERS_FILE).exists():
                _detector("predict", work / target / PAIRS_FILE, run, "--model", run, "--tie-rule", "off")
            results.append(measures(truth.positive, read_answers(run / ANSWERS_FILE, truth)))
        spread = np.ptp(results, axis=0)[-1]
        rows.append([f"{names[source]} to {names[target]}", objective, *np.mean(results, axis=0), spread])
    click.echo(tabulate(rows, ["direction", "objective", *MEASURES, "range of means"], "pipe", floatfmt=".3f"))


def _detector(*words: object) -> None:
    if subprocess.run([*DETECTOR, *map(str, words)], stdout=sys.stderr).returncode:
        raise click.ClickException(f"detector {words[0]} failed; its message is above")


if __name__ == "__main__":
    main()
