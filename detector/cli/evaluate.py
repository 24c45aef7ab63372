"""`detector evaluate`"""

from pathlib import Path

import click

from detector.cli.common import Command, check_page, page_option
from detector.cli.mounts import require_mount
from detector.files import ensure_writable

PATH = click.Path(path_type=Path)


@click.command(cls=Command)
@click.argument("answers", type=PATH)
@click.argument("truth_path", metavar="TRUTH", type=PATH)
@click.argument("output_dir", type=PATH, required=False)
@click.option("--against", type=PATH, metavar="OTHER_ANSWERS", help="Test the difference from another system.")
@click.option(
    "--format", "format_", type=click.Choice(["text", "markdown", "latex", "json"]), default="text", show_default=True
)
@page_option
def evaluate(
    answers: Path, truth_path: Path, output_dir: Path | None, against: Path | None, format_: str, page: Path | None
) -> None:
    """Print PAN's measures for ANSWERS, per source and overall, with 95% bootstrap intervals.

    With OUTPUT_DIR, also write PAN's evaluation.json and evaluation.prototext there.

    \b
    Example:
      detector evaluate out/predictions.jsonl truth.jsonl --html report.html
    """
    from detector.pan.bootstrap import SAMPLES, summarise
    from detector.pan.evaluation import write_evaluation
    from detector.pan.truth import read_answers, read_truth
    from detector.report.tables import format_summary, table
    from detector.report.wording import harmless

    truth = read_truth(truth_path)
    paths = {"answers": answers} | ({"other": against} if against else {})
    systems = {name: read_answers(path, truth) for name, path in paths.items()}
    check_page(page, [truth_path, *paths.values()])
    if output_dir:
        require_mount(output_dir)
        ensure_writable(output_dir)
        write_evaluation(truth, systems["answers"], output_dir)
    summary = summarise(truth, *systems.values())
    if page:
        from detector.report.pages import write_page
        from detector.report.plots import plots

        names = [harmless(str(path)) for path in paths.values()]
        drawn = plots(truth, systems)
        write_page(page, "evaluation.html", names=names, table=table(summary), plots=drawn, samples=SAMPLES)
    click.echo(format_summary(summary, format_))
