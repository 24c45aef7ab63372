"""PAN's truth files, and answers lined up with them."""

import logging
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from detector.errors import excerpt
from detector.pan.cases import ANSWERS_FILE, PAIRS, TEXTS, Format, Id, find_jsonl, is_number, rows_by_id
from detector.records import Row

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Truth:
    format: Format
    ids: list[Id]
    positive: np.ndarray  # [cases]: text2 is the human's, or a machine wrote the text
    groups: dict[str, dict[str, list[int]]]  # places, by grouping (source, model, genre) and then by name

    @property
    def sources(self) -> dict[str, list[int]]:
        return self.groups.get("source", {})


def read_truth(path: Path) -> Truth:
    format_, positive = None, {}
    groups: dict[str, dict[str, list[int]]] = defaultdict(lambda: defaultdict(list))
    for place, (id_, row) in enumerate(rows_by_id(find_jsonl(path, "truth.jsonl"))):
        format_ = format_ or (PAIRS if PAIRS.answer_key in row.fields else TEXTS)
        positive[id_] = _positive(row, format_)
        for grouping, name in _groups(row, format_).items():
            groups[grouping][name].append(place)
    assert format_ is not None  # An empty file is refused as it is read.
    ordered = {grouping: dict(sorted(named.items())) for grouping, named in groups.items()}
    return Truth(format_, list(positive), np.array(list(positive.values())), ordered)


def read_answers(path: Path, truth: Truth) -> np.ndarray:
    """[cases], in the truth's order."""
    answers, given = dict.fromkeys(truth.ids, 0.5), 0
    for id_, row in rows_by_id(find_jsonl(path, ANSWERS_FILE)):
        value = row.require(truth.format.answer_key)
        if not is_number(value):
            raise row.error(f'"{truth.format.answer_key}" must be a number, not {excerpt(value)}')
        if id_ not in answers:
            raise row.error(f"the id {excerpt(id_)} is not in the truth file")
        answers[id_] = float(min(max(value, 0), 1))
        given += 1
    if missing := len(answers) - given:
        log.warning("Warning: %d of %d cases have no answer in %s, and count as 0.5.", missing, len(answers), path)
    return np.array(list(answers.values()))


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
