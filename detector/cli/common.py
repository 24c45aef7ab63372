"""What every command shares: how it reports, how it stops, and the flags that several have."""

import logging
import os
import re
import signal
import sys
from collections.abc import Iterable
from io import TextIOWrapper
from pathlib import Path
from typing import Any, get_args

import click

from detector.cli.mounts import require_mount
from detector.errors import DetectorError
from detector.files import ensure_writable, refuse_to_replace
from detector.model.recipe import TieRule


class Command(click.Command):
    def invoke(self, ctx: click.Context) -> Any:
        os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
        # Triton, which torch would use for some CUDA operations, needs a C compiler at run time.
        os.environ.setdefault("TORCH_DISABLE_NATIVE_JIT", "1")
        if isinstance(sys.stdout, TextIOWrapper):  # A user's text may hold what the console's encoding lacks.
            sys.stdout.reconfigure(errors="backslashreplace")
        logging.basicConfig(format="%(message)s", force=True)
        logging.getLogger("detector").setLevel(logging.INFO)
        # Process 1 of a container ignores SIGTERM without a handler. Raising lets `finally` blocks tidy up.
        signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
        try:
            return super().invoke(ctx)
        except DetectorError as error:
            raise click.ClickException(str(error)) from None


def _check_device(ctx: click.Context, param: click.Parameter, value: str) -> str:
    if not re.fullmatch(r"auto|cpu|cuda(:\d+)?", value):
        raise click.BadParameter(f"{value!r} is not auto, cpu, cuda or cuda:N")
    return value


def check_page(page: Path | None, inputs: Iterable[Path]) -> None:
    """Refuse, before any slow work, a page that cannot be written or would replace an input."""
    if page:
        require_mount(page)
        refuse_to_replace(page, inputs)
        ensure_writable(page.parent)


def _check_page_name(ctx: click.Context, param: click.Parameter, page: Path | None) -> Path | None:
    # In `explain --html a.txt b.txt`, a.txt was meant as a text, and must not be replaced by the page.
    if page and page.suffix.lower() not in (".html", ".htm"):
        raise click.BadParameter(f"{page} does not end in .html")
    return page


page_option = click.option(
    "--html",
    "page",
    type=click.Path(dir_okay=False, path_type=Path),
    metavar="PAGE",
    callback=_check_page_name,
    help="Also write one self-contained page.",
)
device_option = click.option(
    "--device",
    default="auto",
    show_default=True,
    metavar="[auto|cpu|cuda|cuda:N]",
    callback=_check_device,
    help="auto takes a GPU where one works, and otherwise the CPU.",
)
model_option = click.option(
    "--model", type=click.Path(path_type=Path), help="A checkpoint folder.  [default: the bundled one]"
)
tie_rule_option = click.option(
    "--tie-rule",
    type=click.Choice(get_args(TieRule)),
    help="When a pair gets 0.5. paper: both texts fall in one class. margin: they are close as well. off: never.  "
    "[default: the checkpoint's, which is margin for the bundled one]",
)
