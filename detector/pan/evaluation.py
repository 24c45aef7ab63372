"""PAN's two evaluation files."""

import json
import math
from pathlib import Path
from typing import Any

import numpy as np

from detector.files import write_whole
from detector.pan.cases import PAIRS, TEXTS
from detector.pan.measures import MEASURES, measures
from detector.pan.truth import Truth


def write_evaluation(truth: Truth, answers: np.ndarray, folder: Path) -> None:
    def rounded(places: list[int] | slice) -> dict[str, float | None]:
        values = measures(truth.positive[places], answers[places]).tolist()
        return {name: None if math.isnan(v) else round(v, 3) for name, v in zip(MEASURES, values, strict=True)}

    overall = rounded(slice(None))
    report: dict[str, Any] = dict(overall)
    for grouping, named in truth.groups.items():
        key = "_sources" if truth.format == PAIRS else f"_eval-{grouping}"
        report[key] = {name: rounded(places) for name, places in named.items()}
    if truth.format == TEXTS:
        # [[TN, FP], [FN, TP]]. PAN counts 0.5 as positive here, and only here.
        report["confusion"] = np.bincount(2 * truth.positive + (answers >= 0.5), minlength=4).reshape(2, 2).tolist()
    blocks = [
        f'measure{{\n  key: "{name.title()}"\n  value: "{value}"\n}}\n'
        for name, value in overall.items()
        if value is not None
    ]
    write_whole(folder / "evaluation.json", json.dumps(report, indent=2) + "\n")
    write_whole(folder / "evaluation.prototext", "".join(blocks))
