"""What a run leaves to show how it went: a JSONL log and a plot."""

import json
from io import BytesIO
from pathlib import Path

from detector.files import write_whole
from detector.training.state import Progress

LOG_FILE, PLOT_FILE = "training-log.jsonl", "training.png"


def write_log(folder: Path, progress: Progress) -> None:
    rows: dict[int, dict[str, float]] = {step: dict(terms) for step, terms in progress.losses.items()}
    for step, auc in progress.validations.items():
        rows.setdefault(step, {})["validation_auc"] = auc
    write_whole(folder / LOG_FILE, "".join(json.dumps({"step": step} | rows[step]) + "\n" for step in sorted(rows)))


def write_plot(folder: Path, progress: Progress) -> None:
    from matplotlib.figure import Figure

    figure = Figure(figsize=(10, 4), layout="constrained")
    losses, validation = figure.subplots(1, 2, sharex=True)
    for name in next(iter(progress.losses.values()), {}):
        losses.plot(list(progress.losses), [terms[name] for terms in progress.losses.values()], ".-", label=name)
    if progress.losses:
        losses.legend(fontsize="small", ncols=2)
    losses.set(title="Loss terms", xlabel="step")
    validation.plot(list(progress.validations), list(progress.validations.values()), "o-")
    validation.set(title="Validation AUC", xlabel="step")
    image = BytesIO()
    figure.savefig(image, format="png")
    write_whole(folder / PLOT_FILE, image.getvalue())
