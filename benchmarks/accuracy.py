"""The product under each tie rule, beside its peers, on any PAN-format set."""

import hashlib
import sqlite3
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from contextlib import closing
from functools import cache
from itertools import product
from pathlib import Path
from typing import get_args

import click
import numpy as np
from scipy.special import expit
from tabulate import tabulate
from tqdm import tqdm

from benchmarks import peers
from benchmarks.sets import EXISTING, Labelled, read_set
from detector import Detector
from detector.cli.common import Command, model_option
from detector.model.encoder import encoder_folder
from detector.model.recipe import Recipe, TieRule
from detector.pan.cases import PAIRS
from detector.pan.measures import mean_measure, rank
from detector.pan.truth import Truth, read_answers
from detector.text.repair import repair
from detector.text.windows import Windower
from detector.training.data import read_labelled
from detector.training.formats import checksum

# Each peer with the centre and slope that turn its number into a logit. The zero-shot ones have no scale of
# their own, so theirs are round figures, fitted to nothing. For pairs they move only the Brier score.
PEERS = {
    "tf-idf": (0, 1),
    "openai-detector": (0, 1),
    "small-binoculars": (-0.9, 20),
    "small-fast-detect-gpt": (1, 1),
}


@click.command(cls=Command)
@click.argument("cases", type=EXISTING)
@click.argument("truth", type=EXISTING)
@click.option("--corpus", type=EXISTING, help="Labelled texts to train TF-IDF on.")
@click.option("--peer", "wanted", multiple=True, type=click.Choice(list(PEERS)), help="[default: all]")
@click.option("--answers", multiple=True, type=(str, EXISTING), metavar="NAME FILE", help="Another system's answers.")
@click.option("--cache", "cache_file", type=click.Path(path_type=Path), default="out/peers.sqlite", show_default=True)
@click.option("--per-source", type=click.IntRange(2), help="Use only the first cases of each source.")
@model_option
def main(
    cases: Path,
    truth: Path,
    corpus: Path | None,
    wanted: Sequence[str],
    answers: Sequence[tuple[str, Path]],
    cache_file: Path,
    per_source: int | None,
    model: Path | None,
) -> None:
    """Print each system's mean by variant and its rank. A source named VARIANT-GROUP belongs to VARIANT."""
    labelled, wanted = read_set(cases, truth), wanted or list(PEERS)
    if "tf-idf" in wanted and not corpus:
        raise click.UsageError("tf-idf needs --corpus")
    places = labelled.first_of_each_source(per_source)
    systems = {name: read_answers(path, labelled.truth)[places] for name, path in answers}
    labelled = labelled.only(places)
    rarity = Windower(encoder_folder(Recipe.encoder, Recipe.revision), Recipe.window_tokens).rarity
    loaders: dict[str, Callable[[], peers.Peer]] = {
        "tf-idf": lambda: peers.tf_idf(read_labelled(corpus or Path(), rarity)),
        "openai-detector": peers.openai_detector,
        "small-binoculars": peers.small_binoculars,
        "small-fast-detect-gpt": peers.small_fast_detect_gpt,
    }
    texts = [repair(text, rarity) for case in labelled.cases for text in case]
    keyed = {name + (checksum(corpus) if corpus and name == "tf-idf" else ""): loaders[name] for name in wanted}
    by_peer = cached_numbers(cache_file, keyed, texts).reshape(len(keyed), len(labelled.cases), -1)
    for name, numbers in zip(dict.fromkeys(wanted), by_peer, strict=True):
        centre, slope = PEERS[name]
        logits = slope * (numbers[:, 0] - (numbers[:, 1] if labelled.truth.format == PAIRS else centre))
        systems[name] = np.nan_to_num(expit(logits), nan=0.5)
    rows = [{"system": name} | figures(labelled.truth, s) for name, s in (systems | _product(labelled, model)).items()]
    click.echo(tabulate(rows, "keys", "pipe", floatfmt=".3f"))


def cached_numbers(file: Path, loaders: Mapping[str, Callable[[], peers.Peer]], texts: Sequence[str]) -> np.ndarray:
    """[peers, texts]. Each is stored as it comes, so a stopped run loses none. A peer loads only if it is needed."""
    file.parent.mkdir(parents=True, exist_ok=True)
    peer, numbers = cache(lambda key: loaders[key]()), []
    with closing(sqlite3.connect(file, isolation_level=None)) as stored:
        stored.execute("CREATE TABLE IF NOT EXISTS numbers (digest TEXT PRIMARY KEY, number REAL)")
        for text, key in tqdm(list(product(texts, loaders)), desc="peers", leave=False, disable=None):
            digest = hashlib.sha256(f"{key}\n{text}".encode()).hexdigest()
            row = stored.execute("SELECT number FROM numbers WHERE digest = ?", [digest]).fetchone()
            if row is None:
                row = [peer(key)(text) if text else None]
                stored.execute("INSERT OR REPLACE INTO numbers VALUES (?, ?)", [digest, *row])
            numbers.append(row[0])
    return np.array(numbers, dtype=float).reshape(len(texts), -1).T


def figures(truth: Truth, answers: np.ndarray) -> dict[str, float]:
    if truth.format != PAIRS:
        false_alarms = float(np.mean(answers[~truth.positive] > 0.5))
        return {"mean": mean_measure(truth.positive, answers), "false alarms": false_alarms}
    variants = defaultdict(list)
    for source, places in (truth.sources or {"all": list(range(len(answers)))}).items():
        variants[source.partition("-")[0]].append(mean_measure(truth.positive[places], answers[places]))
    by_variant = {name: float(np.mean(means)) for name, means in variants.items()}
    return by_variant | {"rank": float(rank(np.concatenate(list(variants.values()))))}


def _product(labelled: Labelled, model: Path | None) -> dict[str, np.ndarray]:
    detector = Detector.load(model)
    if labelled.truth.format != PAIRS:
        return {"detector": np.array([s.probability for s in detector.score_many(text for [text] in labelled.cases)])}
    answers = {}
    for rule in get_args(TieRule):  # The detector remembers the texts, so only the first rule is slow.
        detector.tie_rule = rule
        compared = detector.compare_many(labelled.cases)
        answers[f"detector, tie rule {rule}"] = np.array([pair.probability for pair in compared])
    return answers


if __name__ == "__main__":
    main()
