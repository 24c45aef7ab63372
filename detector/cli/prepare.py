"""`detector prepare`"""

from pathlib import Path

import click

from detector.cli.common import Command
from detector.cli.mounts import require_mount


@click.command(cls=Command)
@click.argument("data", type=click.Path(exists=True, path_type=Path))
@click.argument("output_dir", type=click.Path(path_type=Path))
@click.option("--seed", default=0, show_default=True, help="Seed of the split.")
@click.option("--overwrite", is_flag=True, help="Replace the files of an earlier call.")
def prepare(data: Path, output_dir: Path, seed: int, overwrite: bool) -> None:
    """Convert labelled DATA to JSONL, split it 9:1:2, and write the test split as PAN pairs.

    DATA is PAN 2024's folder, a JSONL or CSV file, or a folder that comes split, whose splits are kept.
    OUTPUT_DIR gets train.jsonl, val.jsonl, test.jsonl, pairs/dataset.jsonl and pairs-truth.jsonl.

    \b
    Example:
      detector prepare pan24-generative-authorship-news data
    """
    from detector.training import prepare as preparing

    require_mount(output_dir)
    preparing.prepare(data, output_dir, seed, overwrite)
