"""`detector evaluate`"""

from pathlib import Path

import click

from detector.cli.common import Command
from detector.cli.mounts import require_mount
from detector.files import ensure_writable, excerpt
from detector.pan.cases import PAIRS


@click.command(cls=Command)
@click.argument("answers", type=click.Path(path_type=Path))
@click.argument("truth", type=click.Path(path_type=Path))
@click.argument("output_dir", type=click.Path(path_type=Path), required=False)
def evaluate(answers: Path, truth: Path, output_dir: Path | None) -> None:
    """Print PAN's measures for ANSWERS, per source and overall.

    With OUTPUT_DIR, also write PAN's evaluation.json and evaluation.prototext there.

    \b
    Example:
      detector evaluate out/predictions.jsonl truth.jsonl out
    """
    from detector.pan import evaluation

    result = evaluation.evaluate(answers, truth)
    if output_dir:
        require_mount(output_dir)
        ensure_writable(output_dir)
        evaluation.write_evaluation(result, output_dir)

    # A source's name comes from the user's file, so control codes in it are shown, not obeyed.
    rows = [(name if name.isprintable() else excerpt(name), row) for name, row in result.by("source").items()]
    rows.append(("overall", result.overall()))
    width = max(len(name) for name, _ in rows)
    click.echo("source".ljust(width) + "".join(f"{measure:>9}" for measure in rows[-1][1]))
    for name, row in rows:
        cells = ("-" if value is None else f"{value:.3f}" for value in row.values())
        click.echo(name.ljust(width) + "".join(f"{cell:>9}" for cell in cells))
    if result.truth.format == PAIRS:
        click.echo(f"rank {result.rank():.3f}")
