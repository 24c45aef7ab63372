"""Stepping, validating and saving until a limit or a signal ends the run."""

import logging
import math
import signal
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from statistics import fmean

from tqdm import tqdm
from tqdm.contrib.logging import logging_redirect_tqdm

from detector.training.history import write_log, write_plot
from detector.training.sampling import Batches
from detector.training.state import Progress, Weights, save_state
from detector.training.trainer import Trainer, copy
from detector.training.validation import HeldOutPairs

SAVE_SECONDS = 120
REPORT_STEPS = 20

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Limits:
    steps: float = math.inf  # in all, counting those before a resume
    minutes: float = math.inf  # of this call


@dataclass(frozen=True)
class Best:
    weights: Weights
    step: int
    auc: float


@dataclass
class Loop:
    trainer: Trainer
    batches: Batches
    validation: HeldOutPairs
    progress: Progress
    out: Path

    def run(self, limits: Limits) -> Best:
        progress, processes = self.progress, self.trainer.processes
        try:
            self._validate_when_due()
            self._step_until(limits)
        finally:
            self._save()

        # The last state competes too, but leaves no trace in the saved state: a resumed run is as if never stopped.
        last = progress.validations[progress.step] if progress.step in progress.validations else self._validate()
        shown = replace(progress, validations=progress.validations | {progress.step: last})
        if processes.is_main:
            write_log(self.out, shown)
            write_plot(self.out, shown)
        auc, step = max((auc, step) for step, auc in shown.validations.items())
        return Best(self.trainer.average if step == progress.step else self.trainer.best, step, auc)

    def _step_until(self, limits: Limits) -> None:
        progress, processes = self.progress, self.trainer.processes
        saved = time.monotonic()
        deadline = saved + 60 * limits.minutes
        total = None if limits.steps == math.inf else limits.steps
        recent: list[dict[str, float]] = []
        seconds_before = progress.seconds
        hidden = None if processes.is_main else True
        with tqdm(initial=progress.step, total=total, unit="step", disable=hidden) as bar, logging_redirect_tqdm():
            while processes.from_main(progress.step < limits.steps and time.monotonic() < deadline):
                with _signals_held():
                    before = time.monotonic()
                    recent.append(self.trainer.step(progress.step + 1, self.batches.at(progress.step + 1)))
                    progress.step += 1
                    progress.seconds += time.monotonic() - before
                bar.set_postfix(recent[-1], refresh=False)
                bar.update()
                if progress.step % REPORT_STEPS == 0 or progress.step == limits.steps:
                    self._report(recent, seconds_before, limits.steps - progress.step, deadline - time.monotonic())
                    recent, seconds_before = [], progress.seconds
                self._validate_when_due()
                if time.monotonic() - saved > SAVE_SECONDS:
                    self._save()
                    saved = time.monotonic()
        if recent:
            self._report(recent, seconds_before, 0, 0)

    def _report(
        self, recent: list[dict[str, float]], seconds_before: float, steps_left: float, seconds_left: float
    ) -> None:
        progress = self.progress
        means = {name: fmean(terms[name] for terms in recent) for name in recent[0]}
        progress.losses[progress.step] = means
        pace = (progress.seconds - seconds_before) / len(recent)  # Earlier steps may have run on another machine.
        terms = ", ".join(f"{name} {value:.3f}" for name, value in means.items())
        left = tqdm.format_interval(max(min(steps_left * pace, seconds_left), 0))
        log.info("step %d: %s; %.2f s a step, %s left", progress.step, terms, pace, left)

    def _validate(self) -> float:
        with self.trainer.engine(self.trainer.average) as engine:
            auc = self.validation.auc(engine)
        log.info("step %d: validation AUC %.4f", self.progress.step, auc)
        return auc

    def _validate_when_due(self) -> None:
        progress = self.progress
        if progress.step % progress.recipe.validate_every == 0 and progress.step not in progress.validations:
            auc = self._validate()
            with _signals_held():
                if auc >= max(progress.validations.values(), default=0):
                    self.trainer.best = copy(self.trainer.average)
                progress.validations[progress.step] = auc

    def _save(self) -> None:
        if self.trainer.processes.is_main:
            with _signals_held():
                save_state(self.out, self.progress, self.trainer.state())
                write_log(self.out, self.progress)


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
