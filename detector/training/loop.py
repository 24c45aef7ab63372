"""Stepping, validating and saving until a limit or a signal ends the run."""

import logging
import signal
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean

from tqdm import tqdm
from tqdm.contrib.logging import logging_redirect_tqdm

from detector.model.engine import Engine
from detector.training.sampling import Batches
from detector.training.state import Progress, Weights, save_state
from detector.training.trainer import Trainer, copy
from detector.training.validation import HeldOutPairs

SAVE_SECONDS = 120
REPORT_STEPS = 20

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Limits:
    steps: int | None  # in all, counting those before a resume
    minutes: float | None  # of this call


@dataclass(frozen=True)
class Best:
    weights: Weights
    step: int
    auc: float


def run_steps(
    trainer: Trainer, batches: Batches, validation: HeldOutPairs, progress: Progress, limits: Limits, out: Path
) -> Best:
    def validate() -> float:
        with trainer.averaged() as network:
            auc = validation.auc(Engine(network, trainer.device))
        log.info("step %d: validation AUC %.4f", progress.step, auc)
        return auc

    def validate_when_due() -> None:
        if progress.step % trainer.recipe.validate_every == 0 and progress.step not in progress.validations:
            auc = validate()
            with _signals_held():
                if auc > max(progress.validations.values(), default=-1):
                    trainer.best = copy(trainer.average)
                progress.validations[progress.step] = auc

    def within_limits() -> bool:
        return (limits.steps is None or progress.step < limits.steps) and (
            limits.minutes is None or time.monotonic() - started < 60 * limits.minutes
        )

    started = saved = time.monotonic()
    recent: list[dict[str, float]] = []
    with tqdm(initial=progress.step, total=limits.steps, unit="step", disable=None) as bar, logging_redirect_tqdm():
        try:
            validate_when_due()
            while within_limits():
                with _signals_held():
                    before = time.monotonic()
                    recent.append(trainer.step(progress.step + 1, batches.at(progress.step + 1)))
                    progress.step += 1
                    progress.seconds += time.monotonic() - before
                bar.set_postfix(recent[-1], refresh=False)
                bar.update()
                if progress.step % REPORT_STEPS == 0 or not within_limits():
                    means = (f"{name} {fmean(terms[name] for terms in recent):.3f}" for name in recent[0])
                    log.info("step %d: %s", progress.step, ", ".join(means))
                    recent = []
                validate_when_due()
                if time.monotonic() - saved > SAVE_SECONDS:
                    save_state(out, progress, trainer.state())
                    saved = time.monotonic()
        finally:
            with _signals_held():
                save_state(out, progress, trainer.state())

    step, auc = max(progress.validations.items(), key=lambda item: item[1])
    # The last state competes too, but leaves no trace in the saved state: a resumed run is as if never stopped.
    if progress.step not in progress.validations and (last := validate()) >= auc:
        return Best(trainer.average, progress.step, last)
    return Best(trainer.best, step, auc)


@contextmanager
def _signals_held() -> Iterator[None]:
    """Put off Ctrl-C and SIGTERM until the block ends, so that the state is never saved in mid-change."""
    caught: list[int] = []
    handlers = {
        number: signal.signal(number, lambda number, _: caught.append(number))
        for number in (signal.SIGINT, signal.SIGTERM)
    }
    try:
        yield
    finally:
        for number, handler in handlers.items():
            signal.signal(number, handler)
        if caught:
            signal.raise_signal(caught[0])
