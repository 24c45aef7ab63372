"""`detector train`"""

import math
import os
from collections.abc import Callable
from dataclasses import fields
from pathlib import Path
from typing import Any, get_args

import click

from detector.cli.common import Command, device_option
from detector.cli.mounts import require_mount
from detector.model.recipe import RECIPES, Recipe, continued, flag, overridden

DATA = click.Path(exists=True, path_type=Path)


def recipe_options(command: Callable[..., None]) -> Callable[..., None]:
    """One flag for each setting of the recipe. A flag that is not given arrives as None."""
    for setting in reversed(fields(Recipe)):
        ranges = {int: click.IntRange, float: click.FloatRange}
        kind: Any = setting.type
        if kind in ranges:
            kind = ranges[kind](*setting.metadata["range"])
        elif get_args(kind):
            kind = click.Choice(get_args(kind))
        default, paper = (getattr(RECIPES[name], setting.name) for name in ("default", "paper"))
        values = f"default: {default}" + f"; paper: {paper}" * (paper != default)
        command = click.option(flag(setting.name), type=kind, help=f"{setting.metadata['help']}  [{values}]")(command)
    return command


@click.command(cls=Command)
@click.option("--source", type=DATA, required=True, help="Labelled texts.")
@click.option("--target", type=DATA, required=True, help="Texts of the domain to adapt to. Labels are not read.")
@click.option("--val", type=DATA, help="Labelled texts that pick the best state.  [default: part of the source]")
@click.option("--out", type=click.Path(path_type=Path), required=True, help="Folder for the checkpoint.")
@click.option("--recipe", "name", type=click.Choice(list(RECIPES)), help="The settings to start from.")
@click.option("--from", "start", metavar="DIR|bundled", help="Go on from a checkpoint's weights and settings.")
@click.option("--max-steps", type=click.IntRange(0), help="Stop at this step, counting those before a resume.")
@click.option("--max-minutes", type=click.FloatRange(0), help="Stop stepping after this long.")
@click.option("--resume", is_flag=True, help="Go on from the state saved in --out.")
@click.option("--overwrite", is_flag=True, help="Replace the run or checkpoint in --out.")
@device_option
@recipe_options
def train(
    source: Path,
    target: Path,
    val: Path | None,
    out: Path,
    name: str | None,
    start: str | None,
    max_steps: int | None,
    max_minutes: float | None,
    resume: bool,
    overwrite: bool,
    device: str,
    **settings: Any,
) -> None:
    """Train and calibrate a checkpoint.

    Data is JSONL with text and label (1 is machine), TuringBench's CSV, or PAN 2024's folder.

    \b
    Example:
      detector train --from bundled --source labelled.jsonl --target mine.jsonl --out model --max-minutes 10
    """
    from detector.model.checkpoint import bundled_folder, read_config

    if name and start:
        raise click.UsageError("--from takes its settings from that checkpoint, so it does not go with --recipe")
    require_mount(out)
    given = {key: value for key, value in settings.items() if value is not None}
    parent = bundled_folder() if start == "bundled" else Path(start) if start else None
    recipe = continued(read_config(parent).recipe, given) if parent else overridden(RECIPES[name or "default"], given)

    if Path("/sys/kernel/mm/transparent_hugepage").exists():
        # Batches of ever-changing length fragment the heap. On huge pages a run takes half the memory.
        os.environ.setdefault("THP_MEM_ALLOC_ENABLE", "1")
    from detector.training import run
    from detector.training.loop import Limits
    from detector.training.state import STATE_FILE, saved_progress

    if resume and name != "paper" and (out / STATE_FILE).exists():
        # The default recipe may have changed since the run began. The paper's cannot, so it is checked in full.
        recipe = overridden(saved_progress(out).recipe, given)

    limits = Limits(*(math.inf if limit is None else limit for limit in (max_steps, max_minutes)))
    run.train(run.Job(source, target, val, parent, out, limits, resume, overwrite, device), recipe)
