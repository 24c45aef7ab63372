"""Reading tira.yml, and checking a repository for what TIRA will demand of it."""

import shlex
import shutil
import subprocess
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Literal

import yaml
from pydantic import TypeAdapter, ValidationError

from detector.errors import DetectorError, describe

MANIFEST = "tira.yml"


@dataclass(frozen=True)
class Task:
    task: str
    dataset: str
    cases: Literal["pairs", "texts"]
    command: str
    build_args: dict[str, str] = field(default_factory=dict)

    def build_flags(self) -> list[str]:
        return [word for name, value in self.build_args.items() for word in ("--build-arg", f"{name}={value}")]

    def upload_command(self, root: Path) -> list[str]:
        flags = {"path": str(root), "task": self.task, "dataset": self.dataset, "command": self.command}
        words = [word for name, value in flags.items() for word in (f"--{name}", value)]
        return ["tira-cli", "code-submission", *words, "--build-args=" + " ".join(self.build_flags())]


@dataclass(frozen=True)
class Manifest:
    default: str
    tasks: dict[str, Task]


def read_task(root: Path, name: str | None, build_args: dict[str, str]) -> Task:
    """A task by its short name or by TIRA's, with the user's build arguments over the manifest's."""
    path = root / MANIFEST
    try:
        # The base loader reads every value as a string, so 2024 and 12.6 need no quotes.
        manifest = TypeAdapter(Manifest).validate_python(yaml.load(path.read_bytes(), yaml.BaseLoader))
    except OSError as error:
        raise DetectorError(f"cannot read {path}: {describe(error)}; run this in a clone, or give --path") from None
    except yaml.YAMLError as error:
        raise DetectorError(f"{path} is not valid YAML: {' '.join(str(error).split())}") from None
    except ValidationError as error:
        raise DetectorError(f"{path}: {describe(error)}") from None
    name = name or manifest.default
    task = ({task.task: task for task in manifest.tasks.values()} | manifest.tasks).get(name)
    if task is None:
        raise DetectorError(f"{path} has no task {name!r}; it has {', '.join(manifest.tasks)}")
    task = replace(task, build_args=task.build_args | build_args)
    if '"' in task.command:
        raise DetectorError(f"{path}: the command holds double quotes, which do not survive on TIRA")
    for variable in ("$inputDataset", "$outputDir"):
        if variable not in task.command:
            raise DetectorError(f"{path}: the command does not use {variable}")
    for flag in task.build_flags():
        if flag.split() != [flag]:
            raise DetectorError(f"the build argument {shlex.quote(flag)} holds a space, where tira-cli would split it")
    return task


def repository_problems(root: Path) -> list[str]:
    """Why tira-cli would refuse to upload from here. None of it stops a dry run."""

    def git(*words: str) -> str:
        return subprocess.run(["git", "-C", root, *words], capture_output=True, text=True).stdout.strip()

    if not shutil.which("git"):
        return ["git is not installed"]
    if not git("rev-parse", "--verify", "--quiet", "HEAD"):
        return [f"{root} is not a git repository with a commit"]
    problems = []
    if not git("remote"):
        problems.append("the repository has no remote (git remote add origin URL)")
    if not git("branch", "--show-current"):
        problems.append("no branch is checked out (git switch -c NAME)")
    if changes := git("status", "--porcelain", "--untracked-files=normal").splitlines():
        problems.append(
            f"the tree is not clean: commit or ignore {', '.join(c.split(None, 1)[1] for c in changes[:5])}"
        )
    return problems
