"""Holding answers against the truth, and PAN's two evaluation files."""

import json
import logging
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from sklearn.metrics import confusion_matrix

from detector.files import Row, excerpt, write_whole
from detector.pan.cases import ANSWERS_FILE, PAIRS, TEXTS, Format, Id, find_jsonl, is_number, rows_by_id
from detector.pan.measures import Measures, measures, rank

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Truth:
    format: Format
    positive: dict[Id, bool]  # text2 is the human's, or a machine wrote the text
    groups: dict[str, dict[str, list[Id]]]  # by grouping (source, model, genre), then by name


@dataclass(frozen=True)
class Evaluation:
    truth: Truth
    answers: dict[Id, float]

    def overall(self) -> Measures:
        return self._measure(list(self.truth.positive))

    def by(self, grouping: str) -> dict[str, Measures]:
        return {name: self._measure(ids) for name, ids in sorted(self.truth.groups.get(grouping, {}).items())}

    def rank(self) -> float:
        return rank([group["mean"] or 0 for group in self.by("source").values() or [self.overall()]])

    def confusion(self) -> list[list[int]]:
        """[[TN, FP], [FN, TP]]. PAN counts 0.5 as positive here, and only here."""
        called = [self.answers[id_] >= 0.5 for id_ in self.truth.positive]
        return confusion_matrix(list(self.truth.positive.values()), called, labels=[False, True]).tolist()

    def _measure(self, ids: Sequence[Id]) -> Measures:
        return measures([self.truth.positive[id_] for id_ in ids], [self.answers[id_] for id_ in ids])


def evaluate(answers: Path, truth: Path) -> Evaluation:
    known = read_truth(truth)
    return Evaluation(known, read_answers(answers, known))


def read_truth(path: Path) -> Truth:
    truth = None
    for id_, row in rows_by_id(find_jsonl(path, "truth.jsonl")):
        truth = truth or Truth(PAIRS if PAIRS.answer_key in row.fields else TEXTS, {}, {})
        truth.positive[id_] = _positive(row, truth.format)
        for grouping, name in _groups(row, truth.format).items():
            truth.groups.setdefault(grouping, defaultdict(list))[name].append(id_)
    assert truth is not None  # An empty file is refused as it is read.
    return truth


def read_answers(path: Path, truth: Truth) -> dict[Id, float]:
    answers = {}
    for id_, row in rows_by_id(find_jsonl(path, ANSWERS_FILE)):
        value = row.require(truth.format.answer_key)
        if not is_number(value):
            raise row.error(f'"{truth.format.answer_key}" must be a number, not {excerpt(value)}')
        if id_ not in truth.positive:
            raise row.error(f"the id {excerpt(id_)} is not in the truth file")
        answers[id_] = float(min(max(value, 0), 1))
    if missing := len(truth.positive) - len(answers):
        log.warning("Warning: %d of %d cases have no answer, and count as 0.5.", missing, len(truth.positive))
    return dict.fromkeys(truth.positive, 0.5) | answers


def write_evaluation(evaluation: Evaluation, folder: Path) -> None:
    overall = _rounded(evaluation.overall())
    report: dict[str, Any] = dict(overall)
    for grouping in evaluation.truth.groups:
        key = "_sources" if evaluation.truth.format == PAIRS else f"_eval-{grouping}"
        report[key] = {name: _rounded(group) for name, group in evaluation.by(grouping).items()}
    if evaluation.truth.format == TEXTS:
        report["confusion"] = evaluation.confusion()
    blocks = [
        f'measure{{\n  key: "{name.title()}"\n  value: "{value}"\n}}\n'
        for name, value in overall.items()
        if value is not None
    ]
    write_whole(folder / "evaluation.json", json.dumps(report, indent=2) + "\n")
    write_whole(folder / "evaluation.prototext", "".join(blocks))


def _positive(row: Row, format_: Format) -> bool:
    value = row.require(format_.answer_key)
    valid = ([True, False], [False, True]) if format_ == PAIRS else (0, 1)
    if value not in valid:
        raise row.error(
            f'in a truth file, "{format_.answer_key}" is {" or ".join(map(excerpt, valid))}, not {excerpt(value)}'
        )
    return value == valid[1]


def _groups(row: Row, format_: Format) -> dict[str, str]:
    given = {key: str(value) for key, value in row.fields.items() if value is not None}
    groups = {key: given[key] for key in ("source", "model", "genre") if key in given and format_ == TEXTS}
    return groups | ({"source": given["source_id"].partition("/")[0]} if "source_id" in given else {})


def _rounded(values: Measures) -> Measures:
    return {name: None if value is None else round(value, 3) for name, value in values.items()}
