"""`detector train`"""

from collections.abc import Callable
from dataclasses import fields
from pathlib import Path
from typing import Any, get_args

import click

from detector.cli.common import Command, device_option
from detector.cli.mounts import require_mount
from detector.model.recipe import Recipe

DATA = click.Path(exists=True, dir_okay=False, path_type=Path)


def recipe_options(command: Callable[..., None]) -> Callable[..., None]:
    """One flag for each setting of the recipe. A flag that is not given arrives as None."""
    for setting in reversed(fields(Recipe)):
        ranges = {int: click.IntRange, float: click.FloatRange}
        kind: Any = setting.type
        if kind in ranges:
            kind = ranges[kind](*setting.metadata["range"])
        elif get_args(kind):
            kind = click.Choice(get_args(kind))
        flag = "--" + setting.name.replace("_", "-")
        help_text = f"{setting.metadata['help']}  [default: {setting.default}]"
        command = click.option(flag, type=kind, help=help_text)(command)
    return command


@click.command(cls=Command)
@click.option("--source", type=DATA, required=True, help="Labelled texts: JSONL with text and label (1 is machine).")
@click.option("--target", type=DATA, required=True, help="Unlabelled texts of the domain to adapt to.")
@click.option("--val", type=DATA, help="Labelled texts that pick the best state.  [default: part of the source]")
@click.option("--out", type=click.Path(path_type=Path), required=True, help="Folder for the checkpoint.")
@click.option("--max-steps", type=click.IntRange(0), help="Stop at this step, counting those before a resume.")
@click.option("--max-minutes", type=click.FloatRange(0), help="Stop stepping after this long.")
@click.option("--resume", is_flag=True, help="Go on from the state saved in --out.")
@device_option
@recipe_options
def train(
    source: Path,
    target: Path,
    val: Path | None,
    out: Path,
    max_steps: int | None,
    max_minutes: float | None,
    resume: bool,
    device: str,
    **settings: Any,
) -> None:
    """Train and calibrate a checkpoint.

    \b
    Example:
      detector train --source labelled.jsonl --target mine.jsonl --out model --max-minutes 60
    """
    require_mount(out)
    from detector.training import run
    from detector.training.loop import Limits

    given = {name: value for name, value in settings.items() if value is not None}
    if "encoder" in given:
        given.setdefault("revision", "main")  # The default revision belongs to the default encoder.
    run.train(run.DataFiles(source, target, val), Recipe(**given), out, Limits(max_steps, max_minutes), resume, device)
