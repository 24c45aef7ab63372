"""`detector predict`"""

import logging
import time
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import click

from detector.cli.common import Command, device_option, model_option, tie_rule_option
from detector.cli.mounts import require_mount
from detector.files import ensure_writable, refuse_to_replace
from detector.model.recipe import TieRule
from detector.pan.cases import ANSWERS_FILE, PAIRS, check_dataset, write_answers

log = logging.getLogger(__name__)


@click.command(cls=Command)
@click.argument("input_path", metavar="INPUT", type=click.Path(path_type=Path))
@click.argument("output_dir", type=click.Path(path_type=Path))
@model_option
@tie_rule_option
@device_option
def predict(input_path: Path, output_dir: Path, model: Path | None, tie_rule: TieRule | None, device: str) -> None:
    """Score a PAN file, or the directory that holds it, into OUTPUT_DIR/predictions.jsonl.

    Pairs (id, text1, text2) get is_human, the probability that text2 is the human's.
    Single texts (id, text) get label, the probability that a machine wrote the text.

    \b
    Example:
      detector predict dataset.jsonl out
    """
    started = time.monotonic()
    if not input_path.exists():
        require_mount(input_path)
    require_mount(output_dir)
    dataset = check_dataset(input_path)
    ensure_writable(output_dir)
    output = output_dir / ANSWERS_FILE
    refuse_to_replace(output, [dataset.path])

    from tqdm import tqdm

    from detector import Detector

    detector = Detector.load(model, device=device, tie_rule=tie_rule)
    log.info("Scoring on %s.", detector.device_name)
    undecided: Counter[str | None] = Counter()

    def probabilities() -> Iterator[float]:
        cases = dataset.cases()
        answers = detector.compare_many(cases) if dataset.format == PAIRS else detector.score_many(t for [t] in cases)
        for answer in tqdm(answers, total=len(dataset.ids), unit="case", leave=False, disable=None):
            undecided[answer.reason] += 1
            yield answer.probability

    write_answers(output, dataset, probabilities())
    empty = f", {undecided['empty']} with an empty text" if undecided["empty"] else ""
    click.echo(
        f"{len(dataset.ids)} cases, {undecided['tie']} ties{empty}, "
        f"on {detector.device_name}, in {time.monotonic() - started:.1f} s"
    )
