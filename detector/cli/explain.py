"""`detector explain`"""

import json
import os
import shutil
from dataclasses import asdict
from pathlib import Path
from typing import BinaryIO

import click

from detector.cli.common import Command, check_page, device_option, model_option, page_option, tie_rule_option
from detector.errors import DetectorError
from detector.model.recipe import TieRule

MOST_BYTES = 8 * 2**20
WIDEST = 110


@click.command(cls=Command)
@click.argument("files", metavar="FILE [FILE]", nargs=-1, required=True, type=click.File("rb"))
@click.option("--json", "as_json", is_flag=True, help="Print data, with offsets into the original text.")
@page_option
@model_option
@tie_rule_option
@device_option
def explain(
    files: tuple[BinaryIO, ...],
    as_json: bool,
    page: Path | None,
    model: Path | None,
    tie_rule: TieRule | None,
    device: str,
) -> None:
    """Show how one or two plain text files score, passage by passage. A FILE of - is standard input.

    \b
    Example:
      detector explain essay.txt other.txt --html essay.html
    """
    from detector import Detector
    from detector.report.terminal import explanation_lines
    from detector.report.wording import BANDS, NOT_PROOF, Document, harmless, pair_verdict

    if len(files) > 2 or len(set(files)) < len(files):
        raise click.UsageError("give one or two files, and standard input only once")
    paths = [getattr(file, "name", "<stdin>") for file in files]
    names = [harmless(path) for path in paths]
    texts = [_read_text(file, name) for file, name in zip(files, names, strict=True)]
    check_page(page, map(Path, paths))

    detector = Detector.load(model, device=device, tie_rule=tie_rule)
    documents = [Document(name, text, detector.explain(text)) for name, text in zip(names, texts, strict=True)]
    comparison = detector.compare(*texts) if len(texts) == 2 else None
    headline = pair_verdict(comparison, documents) if comparison else None
    made_by = {"checkpoint": detector.checkpoint_id, "tie_rule": detector.tie_rule}
    if page:
        from detector.report.pages import write_page

        shown = {"headline": headline, "documents": documents, "bands": BANDS, "not_proof": NOT_PROOF}
        write_page(page, "explanation.html", **shown, **made_by)
    if as_json:
        explained = [{"name": d.name} | asdict(d.explanation) | {"notes": d.notes()} for d in documents]
        data = {"comparison": asdict(comparison) if comparison else None, "texts": explained, "note": NOT_PROOF}
        click.echo(json.dumps(data | made_by, indent=2))
    else:
        lines = explanation_lines(headline, documents, min(shutil.get_terminal_size().columns, WIDEST))
        click.echo("\n".join(lines), color=False if os.environ.get("NO_COLOR") else None)


def _read_text(file: BinaryIO, name: str) -> str:
    content = file.read(MOST_BYTES + 1)
    if len(content) > MOST_BYTES:
        raise DetectorError(f"{name}: longer than the limit of 8 MiB")
    # UTF-16 without a byte-order mark is valid UTF-8, with a zero beside each letter.
    bad = content.find(0)
    try:
        if bad < 0:
            return content.decode().removeprefix("\ufeff")
    except UnicodeDecodeError as error:
        bad = error.start
    line = content.count(b"\n", 0, bad) + 1
    raise DetectorError(f"{name}, line {line}: not plain text in UTF-8; save the file as that")
