"""`detector submit`"""

import logging
import shlex
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

import click

from detector.cli.common import Command
from detector.errors import DetectorError

log = logging.getLogger(__name__)


@click.command(cls=Command)
@click.option("--task", "name", metavar="NAME", help="A task in tira.yml.  [default: the one it names]")
@click.option("--dry-run", is_flag=True, help="Build, run and check here, then print the upload command.")
@click.option("--build-arg", "overrides", multiple=True, metavar="NAME=VALUE", help="Override one of tira.yml's.")
@click.option("--path", "root", type=click.Path(path_type=Path), default=".", help="The clone to submit.  [default: .]")
def submit(name: str | None, dry_run: bool, overrides: tuple[str, ...], root: Path) -> None:
    """Submit this clone to TIRA, as tira.yml describes it.

    \b
    Example:
      detector submit --task pan24 --dry-run --build-arg TORCH=cpu
    """
    from detector.pan.rehearsal import rehearse
    from detector.pan.submission import read_task, repository_problems

    if not all(override.find("=") > 0 for override in overrides):
        raise click.BadParameter("each takes the form NAME=VALUE", param_hint="--build-arg")
    task = read_task(root, name, dict(override.split("=", 1) for override in overrides))
    if not find_spec("tira"):
        raise DetectorError("the TIRA client is not installed; in the clone, run: pip install '.[tira]'")
    problems = repository_problems(root)
    upload = task.upload_command(root)
    if dry_run:
        rehearse(root, task)
        for problem in problems:
            log.warning("Before you upload: %s.", problem)
        log.info("The upload command:")
        click.echo(shlex.join(upload))
    elif problems:
        raise DetectorError("TIRA would refuse this upload: " + "; ".join(problems))
    else:
        # The client of this environment, which need not be on the PATH.
        client = [sys.executable, "-c", "import sys; from tira.tira_cli import main; sys.exit(main())"]
        if status := subprocess.run([*client, *upload[1:]]).returncode:
            raise DetectorError(f"tira-cli stopped with status {status}; its output is above")
